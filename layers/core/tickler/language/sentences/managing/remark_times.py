"""What a remark says of when a change applies: the days of an absence, a new time, or a reason that will pass."""

from collections.abc import Callable

from msgspec.structs import replace

from tickler.language.phrases.facts import Clocks, Days, Holiday, Recurs, Relative
from tickler.language.sentences.creating.options import find_zone_named
from tickler.language.sentences.intents import TaskChange
from tickler.language.sentences.managing.change_parts import make_change
from tickler.language.sentences.text.corrections import as_time
from tickler.language.sentences.text.mentions import Mention, find_mentions, speaks_of_time, time_at
from tickler.language.sentences.text.sentence import Sentence, parse_phrase
from tickler.language.sentences.text.statements import PAST
from tickler.language.sentences.text.time_split import DAY_KINDS

_MOVED_TO = "(moved | rescheduled | changed | pushed | switched | shifted) _{0,3} to | (is | are | its) now"
_FROM_NOW = "now | from now on | going forward | these days | this (semester | term | season)"
_UPDATE = """
    ((can | could) you | please)* (update | change | fix | adjust | move) (target: it | that
    | (the | my | that) _{0,3} (reminder | task | one)) (accordingly | to match | (then: to (then | that)))? $
"""
RETURN = "(until | back on? | (through: through)) (time: _{1,6}?) ($ | , | .)"
_ABSENCE = """
    away | off | out | holiday | vacation | leave | closed | sick | trip | travelling | traveling | busy | gone
    | cancelled | canceled | not (going | ~ing | here | home | around) | (wont | cant) (be | go | make) | no
"""
_A_LENGTH = "(day | days | week | weeks | fortnight | month | months) (?! ago)"
_ONLY_A_BEGINNING = "from | starting | leaving | after | before | as of | (~day | #) through"
_LASTING = """
    permanently | forever | these days | nowadays | anymore | any more | no longer | never | for good | quit | sold
    | left | switched | (?! right) _ now | annoying | useless | too (much | many | noisy) | (sick | tired) of
    | (dont | not | no) (need | needed | want | use | using | read | reading | care | like | interested)
    | changed my mind | mistake | over | is off | finished | ended | died | gave up | stopped | ever again
    | from here on | from now on | going forward | (each | every) (day | week | month) | redundant | useful | noise
    | spam | autopay | automatic | automatically | the same | duplicate | this year | waste | retired | moved
"""
_PASSING = """
    late | behind | stuck | sick | busy | meeting | today | tonight | tomorrow | ~day
    | this (morning | afternoon | evening | week | weekend)
"""
# What is left says how things stay, or what is over and done: "my niece does it", "we've booked".
_NO_HABIT = f"""
    im | am | is | are | isnt | arent | its | were | was | hes | shes | theyre | 's | (got | have) (a | an) | ill
    | will | wont | cant | didnt | feel | hurts | aches | ~ing | {_ABSENCE}
"""
_SHORTEST_HABIT = 4
Read = Callable[[Sentence], TaskChange | None]


def update_from(news: Sentence, request: Sentence) -> TaskChange | None:
    """ "Choir has moved to Thursdays, so update the reminder"."""
    update = request.match(_UPDATE)
    moved = news.search(_MOVED_TO) if update else None
    times = find_mentions(news) if update else []
    time = (moved and time_at(news, moved.end, bare_hour=True)) or next(iter(times), None)
    if not (update and time and time.phrase) or any(one.start >= time.end or one.end <= time.start for one in times):
        return None
    lasts = news.search(_FROM_NOW, time.start) or news.search("(is | are | its) now")
    if not ("then" in update.groups or ((lasts or moved) and not news.search(_ABSENCE))):
        return None
    phrase = time.phrase.removesuffix(" from now on").removesuffix(" now")
    if Days in time.facts and Recurs not in time.facts:
        phrase = f"every {phrase.removeprefix('on ')}"
    change = make_change("move", request.part(*update.groups["target"]), phrase)
    return change and replace(change, may_be_once=not (lasts or Recurs in time.facts))


def without_on_that_day(before: Sentence, request: Sentence, read: Read) -> TaskChange | None:
    """ "Monday is a holiday, so no digest" is a request only with its day."""
    plainly = before.search(_ABSENCE) or request.search("(reminder | needed) $")
    days = days_in(before) if request.match("no _") and plainly else []
    return read(request.with_text(f"{request.text} {days[0].phrase}")) if len(days) == 1 else None


def limited_by(
    change: TaskChange, request: Sentence, remarks: Sentence, read: Read, *, asked: bool
) -> TaskChange | None:
    """With the days of "I'm off on Friday" or "I'm back on Monday". `asked` if the request says "that day"."""
    if change.phrase or change.targets[0].when or change.days or change.count:
        return change
    if (back := remarks.search(RETURN)) and (until := as_time(remarks.group(back, "time"))):
        link = "through" if "through" in back.groups else "until"
        paused = (
            None if remarks.search(_ONLY_A_BEGINNING) else read(request.with_text(f"{request.text} {link} {until}"))
        )
        return paused if paused and paused.verb == "pause" else None
    times, absent = days_in(remarks), remarks.search(_ABSENCE)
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


def says_more_of_the_time(change: TaskChange, remarks: Sentence) -> bool:
    """As "it's on Friday now" and "I'm in London" do for a move, and "I'm back on Monday" for a resume."""
    if change.verb == "resume" and remarks.search("(im | i am | were | i get | we get | ill be) back"):
        return any(
            time.phrase.lower() not in ("today", "now") and not time.phrase.startswith("this")
            for time in days_in(remarks)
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


def days_in(remarks: Sentence) -> list[Mention]:
    """A holiday beside a day only says why: "we're shut on Monday for Easter"."""
    times = [time for time in find_mentions(remarks) if not _is_past(time) and time.phrase.lower() != "this year"]
    return [time for time in times if Holiday not in time.facts] or [time for time in times if time.owner != "noun"]


def _is_past(time: Mention) -> bool:
    day = time.facts.get(Relative)
    return day is not None and day.days < 0


def may_pass(change: TaskChange, request: Sentence, remarks: Sentence) -> bool:
    """A reason that will pass, such as "I'm sick", is no reason to cancel or move a series for good."""
    if change.verb not in ("cancel", "move") or remarks.search(_LASTING) or request.search(_LASTING):
        return False
    if change.verb == "move":
        return bool(remarks.search(_PASSING))
    for_good = request.search("delete | remove | get rid | kill")
    if remarks.search(f"{_PASSING} | already"):
        return True
    is_too_short = remarks.last < _SHORTEST_HABIT and not remarks.search(f"(i | ive | we | weve) {PAST}")
    return not for_good and (is_too_short or bool(remarks.search(_NO_HABIT)))
