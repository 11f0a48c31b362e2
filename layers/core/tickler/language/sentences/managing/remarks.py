"""Remarks around a change, which say why it is wanted: "I'm away, pause it", "cancel it, I've already called".

A remark is passed over only if it is a statement. What it says of the task or of the time is made part of the change.
"""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from tickler.language.phrases.facts import Clocks, Days, Holiday, Recurs, Relative
from tickler.language.sentences.creating.options import find_zone_named
from tickler.language.sentences.intents import TaskChange
from tickler.language.sentences.managing.assurances import take_assurances
from tickler.language.sentences.managing.change_parts import make_change
from tickler.language.sentences.managing.targets import GENERAL_WORDS, content_words, read_target
from tickler.language.sentences.text.corrections import as_time
from tickler.language.sentences.text.courtesy import without_courtesy
from tickler.language.sentences.text.mentions import Mention, find_mentions, speaks_of_time, time_at
from tickler.language.sentences.text.sentence import Sentence, parse_phrase
from tickler.language.sentences.text.statements import BREAK, PAST, is_harmless, is_statement
from tickler.language.sentences.text.time_split import DAY_KINDS
from tickler.language.sentences.text.verbs import order_verb

_LONGEST = 60
_MOST_CUTS = 5
_GENERAL = " | ".join(sorted(GENERAL_WORDS - {"email", "message", "run", "thing", "update", "watch"}))
_CHANGING = "cancel | delete | remove | drop | pause | resume | skip | move | push | stop | remind | keep | turn"
_BEFORE_A_REQUEST = f"""
    ({BREAK} | so | and so)+
    | (?! to | ~ly | always | often | sometimes | never | just | also | i | we | you | ill | will | can | could | should
        | must | would | dont | not | cant | wont | didnt | gonna | wanna | lets | the | a | my | and | or | please)
      _ (?= {_CHANGING} | you can | (can | could) you | please | go ahead | get rid | no need to)
"""
_BEFORE_A_REMARK = f"""
    (apart: ({BREAK} | because | since (?= i | im | we | its | the | my) | cause | cuz | as (?= i | im | we | its
    | the | my)
    | while | now that)+
    | so that? (?= i | we))
    | (?= i | im | ive | ill | its | thats | theyre | we | he | hes | she | shes | they)
"""
_MORE_THAN_A_REASON = (
    f"but | instead | only | rather | (and | to) ({_CHANGING}) | (one | reminder) _? too $ | i still | joke"
)
_IMPATIENCE = "(dont | do not | no need to) wait ((for | until) _{1,3})? $"
_A_WISH = f"""
    (i | we) (still | just)? (want | need | prefer | like)
    (?! to (?! {_CHANGING} | get | see | have | hear | know) | a (break | rest) | some | the (sleep | rest | quiet))
    | id
"""
_MOVED_TO = "(moved | rescheduled | changed | pushed | switched | shifted) _{0,3} to | (is | are | its) now"
_FROM_NOW = "now | from now on | going forward | these days | this (semester | term | season)"
_UPDATE = """
    ((can | could) you | please)* (update | change | fix | adjust | move)
    (target: it | that | (the | my | that) _{0,3} (reminder | task | one)) (accordingly | to match)? $
"""
THAT_TIME = """
    (for | on | until)? (then | (that | those) (day | days | morning | afternoon | evening | night | week | weekend)) $
"""
_RETURN = "(until | back on? | (through: through)) (time: _{1,6}?) ($ | , | .)"
_ABSENCE = """
    away | off | out | holiday | vacation | leave | closed | sick | trip | travelling | traveling | busy | gone
    | cancelled | canceled | not (going | ~ing | here | home | around) | (wont | cant) (be | go | make) | no
"""
_A_LENGTH = "(day | days | week | weeks | fortnight | month | months) (?! ago)"
_ONLY_A_BEGINNING = "from | starting | leaving | after | before | as of | (~day | #) through"
_NAMES_NOTHING = "it | its | thats | that (is | was) | _* (it | that | them | her | him | my mind) already? $"
_A_TASK_AS_SUBJECT = f"(task: (the | my | that) _{{1,4}}? (reminder | task | {_GENERAL})) (is | isnt | comes | runs)"
_LASTING = """
    permanently | forever | these days | nowadays | anymore | any more | no longer | never | for good | quit | sold
    | left | switched | (?! right) _ now | annoying
    | useless | too (much | many | noisy) | (sick | tired) of
    | (dont | not | no) (need | needed | want | use | using | read | reading
    | care | like | interested) | changed my mind | mistake | over | is off | finished | ended | died | gave up
    | stopped | noise | spam | autopay | automatic | automatically | the same | duplicate | this year | waste
    | retired | moved
"""
_PASSING = """
    late | behind | stuck | sick | busy | meeting | today | tonight | tomorrow | ~day
    | this (morning | afternoon | evening | week | weekend)
"""
# What is left is in the simple present, which says how things stay: "my niece does it".
_NO_HABIT = f"""
    im | am | is | are | isnt | arent | its | were | was | hes | shes | theyre | 's | ive | have | ill | will | wont
    | cant
    | didnt | feel | hurts | aches | ~ing | {PAST} | {_ABSENCE}
"""
_SHORTEST_HABIT = 4

Read = Callable[[Sentence], TaskChange | None]


def read_among_remarks(sentence: Sentence, read: Read) -> TaskChange | None:
    if sentence.length < _LONGEST and (assured := take_assurances(sentence)):
        change = _read_among_statements(assured.request, read)
        if change and assured.days and change.verb != "move":
            limited = sentence.with_text(f"{assured.request.said(0, assured.request.last)} for {assured.days}")
            change = _read_among_statements(limited, read)
        if change and change.verb != "reword":
            return assured.fit(change)
    return _read_among_statements(sentence, read)


def _read_among_statements(sentence: Sentence, read: Read) -> TaskChange | None:
    if sentence.length < _LONGEST:
        for before, start in [*_opening_remarks(sentence), (sentence.part(0, 0), 0)]:
            for end, after, apart in _closing_remarks(sentence, start):
                change = _read_between(before, sentence.part(start, end), after, read)
                # "The reminder I set on Monday" goes on to say which one.
                if change and (apart or change.targets[0].words or sentence.words[end - 1] in ("it", "that")):
                    return change
    return read(sentence)


def _opening_remarks(sentence: Sentence) -> Iterator[tuple[Sentence, int]]:
    """Each remark that the sentence may open with, and where the request would begin."""
    at = 1
    for _ in range(_MOST_CUTS):
        if not (gap := sentence.search_gap(_BEFORE_A_REQUEST, at)):
            return
        apart = sentence.match(f"{BREAK} | so | and", gap.start)
        remark, at = sentence.part(0, gap.start if apart else gap.end), gap.end
        passes = is_harmless(remark) or remark.match(_IMPATIENCE) if apart else _stands_alone(remark)
        if passes and not remark.search(_MORE_THAN_A_REASON):
            yield remark, gap.end


def _stands_alone(remark: Sentence) -> bool:
    """With no punctuation after it, it must be a whole statement, or name the task first: "the gym one cancel that"."""
    if remark.match("(you know | about)? (the | that | my) _{0,3} (reminder | task | thing | one) (about _{1,3})? $"):
        return True
    return (
        (remark.last > 2 or bool(remark.match("im _")))
        and is_statement(remark)
        and not remark.search("im (~ing | gonna) $")
    )


def _closing_remarks(sentence: Sentence, start: int) -> Iterator[tuple[int, Sentence, bool]]:
    """Each place where a request from `start` may end, the remark after it, and whether that is set apart."""
    at = start + 2
    for _ in range(_MOST_CUTS):
        if at >= sentence.last or not (gap := sentence.search_gap(_BEFORE_A_REMARK, at)):
            break
        remark, at = sentence.part(gap.end), gap.end + 1
        if is_statement(remark) and not remark.search(_MORE_THAN_A_REASON):
            yield gap.start, remark, "apart" in gap.groups
    if start:
        yield sentence.length, sentence.part(0, 0), True


def _read_between(before: Sentence, request: Sentence, after: Sentence, read: Read) -> TaskChange | None:
    remarks = before.with_text(", ".join(filter(None, [before.text, after.text])))
    whole, that_time = request.with_text(without_courtesy(request.text)), request.search(THAT_TIME)
    request = request.with_text(without_courtesy(request.said(0, that_time.start if that_time else request.last)))
    if updated := _update_from(before, request):
        return _named_by(before, updated)
    change = read(_with_thing_named(request, before)) or _without_on_that_day(before, request, read)
    if change and change.verb == "reword":  # what follows may be more of the text
        change = read(whole) if not after.last or request.words[request.last - 1] == "<quote>" else None
        that_time = None
    if not change or (whole.search("until then $") and not remarks.search(_RETURN)):
        return None
    if change.verb in ("append", "substitute") and remarks.search(_PASSING):
        return None
    if change.verb in ("cancel", "pause", "skip"):
        change = None if remarks.search(_A_WISH) else _limited(change, request, remarks, read, asked=bool(that_time))
    elif that_time or _says_more_of_the_time(change, remarks):
        return None
    if not change:
        return None
    change = _named_by(before, change)
    return replace(change, may_be_once=True) if _may_pass(change, request, remarks) else change


def _named_by(remark: Sentence, change: TaskChange) -> TaskChange:
    target = change.targets[0]
    if not remark.last or target.words or target.ids or target.status or target.unnamed or change.old:
        return change
    if target.several and target.noun:
        return change
    subject = remark.match(_A_TASK_AS_SUBJECT)
    named = read_target(remark.part(*subject.groups["task"])) if subject and target.is_pronoun else None
    if named and named.words and not named.when and not remark.search(", | .", subject.end if subject else 0):
        return replace(change, targets=(named,), may_be_chat=False)
    if remark.match(_NAMES_NOTHING):
        return change
    return replace(change, targets=(replace(target, hints=_names_in(remark) or (remark.text,)),), may_be_chat=True)


def _update_from(news: Sentence, request: Sentence) -> TaskChange | None:
    """ "Choir has moved to Thursdays, so update the reminder"."""
    update = request.match(_UPDATE)
    moved = news.search(_MOVED_TO) if update else None
    times = find_mentions(news) if update else []
    time = (moved and time_at(news, moved.end, bare_hour=True)) or next(iter(times), None)
    if not (update and time and time.phrase) or any(one.start >= time.end or one.end <= time.start for one in times):
        return None
    lasts = news.search(_FROM_NOW, time.end - 1) or news.search("(is | are | its) now")
    if not (lasts or moved) or news.search(_ABSENCE):
        return None
    phrase = time.phrase.removesuffix(" now")
    if Days in time.facts and Recurs not in time.facts:
        phrase = f"every {phrase.removeprefix('on ')}"
    change = make_change("move", request.part(*update.groups["target"]), phrase)
    return change and replace(change, may_be_once=not (lasts or Recurs in time.facts))


def _without_on_that_day(before: Sentence, request: Sentence, read: Read) -> TaskChange | None:
    """ "Monday is a holiday, so no digest" is a request only with its day."""
    plainly = before.search(_ABSENCE) or request.search("(reminder | needed) $")
    days = _days_in(before) if request.match("no _") and plainly else []
    return read(request.with_text(f"{request.text} {days[0].phrase}")) if len(days) == 1 else None


def _with_thing_named(request: Sentence, before: Sentence) -> Sentence:
    """ "We've moved to Slack, so use that instead of email"."""
    that = request.search("(use | say | check) (it: that | them | it) (instead of | rather than | , not)")
    news = before.search("(switched | moved | changed) over? to (thing: _{1,3}?) now? $") if that else None
    if not (that and news):
        return request
    at = that.groups["it"][0]
    return request.with_text(
        f"{request.said(0, at)} {before.group(news, 'thing')} {request.said(at + 1, request.last)}"
    )


def _limited(change: TaskChange, request: Sentence, remarks: Sentence, read: Read, *, asked: bool) -> TaskChange | None:
    """With the days of "I'm off on Friday" or "I'm back on Monday". `asked` if the request says "that day"."""
    if change.phrase or change.targets[0].when or change.days or change.count:
        return change
    if (back := remarks.search(_RETURN)) and (until := as_time(remarks.group(back, "time"))):
        link = "through" if "through" in back.groups else "until"
        paused = (
            None if remarks.search(_ONLY_A_BEGINNING) else read(request.with_text(f"{request.text} {link} {until}"))
        )
        return paused if paused and paused.verb == "pause" else None
    times, absent = _days_in(remarks), remarks.search(_ABSENCE)
    if not asked and not absent and remarks.search(f"already | did | {PAST}"):
        return change
    if not times:
        unread = asked or (
            absent
            and speaks_of_time(remarks.reader, 0, remarks.last)
            and remarks.search("(for | all | a) (?! _* this year)")
        )
        return None if unread or (change.verb != "cancel" and remarks.search(_A_LENGTH)) else change
    if not (asked or absent or change.verb == "skip"):
        return change if change.verb == "cancel" and not any(Days in time.facts for time in times) else None
    if len(times) > 1 or times[0].facts.kinds() & {Clocks, Recurs} or remarks.search(_ONLY_A_BEGINNING):
        return None
    limited = read(request.with_text(f"{request.text} {times[0].phrase}"))
    return limited if limited and (limited.phrase or limited.targets[0].when) else None


def _says_more_of_the_time(change: TaskChange, remarks: Sentence) -> bool:
    """As "it's on Friday now" and "I'm in London" do for a move, and "I'm back on Monday" for a resume."""
    if change.verb == "resume" and remarks.search("(im | i am | were | i get | we get | ill be) back"):
        return any(
            time.phrase.lower() not in ("today", "now") and not time.phrase.startswith("this")
            for time in _days_in(remarks)
        )
    if change.verb != "move":
        return False
    for zone in (
        "(im | i am | were) in (place: _{1,2}?) (now | $ | ,)",
        "(thats | its | is | in) (place: _{1,2}?) (time | $)",
    ):
        if (place := remarks.search(zone)) and find_zone_named(remarks.group(place, "place")):
            return True
    times = find_mentions(remarks)
    if times and remarks.search("stay | stays | remain | remains | the same | (is | are) fine"):
        return True
    wanted = parse_phrase(change.phrase)
    if wanted and wanted.facts.kinds() & DAY_KINDS and not any(Clocks in time.facts for time in times):
        return False  # it has a day of its own
    return any(remarks.words[time.start - 1] in ("its", "is") and time.facts for time in times)


def _days_in(remarks: Sentence) -> list[Mention]:
    """A holiday beside a day only says why: "we're shut on Monday for Easter"."""
    times = [time for time in find_mentions(remarks) if not _is_past(time) and time.phrase.lower() != "this year"]
    return [time for time in times if Holiday not in time.facts] or [time for time in times if time.owner != "noun"]


def _is_past(time: Mention) -> bool:
    day = time.facts.get(Relative)
    return day is not None and day.days < 0


def _names_in(remark: Sentence) -> tuple[str, ...]:
    """The words that may name a task. Verbs and times are in the texts of too many."""
    times = [time for time in find_mentions(remark) if Holiday not in time.facts]
    timed = {at for time in times for at in range(time.start, time.end)}
    verbs = {
        at
        for at, word in enumerate(remark.words[: remark.last])
        if remark.words[at - 1] not in ("the", "my", "that", "this")
        and not (word in GENERAL_WORDS and remark.words[at - 1] not in ("i", "to", "we"))
        and (remark.match(f"~ing | {PAST}", at) or (at and remark.words[at - 1] != "no" and order_verb([word])))
    }
    return tuple(content_words(remark, frozenset(timed | verbs)))


def _may_pass(change: TaskChange, request: Sentence, remarks: Sentence) -> bool:
    """A reason that will pass, such as "I'm sick", is no reason to cancel or move a series for good."""
    if change.verb not in ("cancel", "move") or remarks.search(_LASTING) or request.search(_LASTING):
        return False
    if change.verb == "move":
        return bool(remarks.search(_PASSING))
    for_good = request.search("delete | remove | get rid | kill")
    if remarks.search(f"{_PASSING} | already"):
        return True
    return not for_good and (remarks.last < _SHORTEST_HABIT or bool(remarks.search(_NO_HABIT)))
