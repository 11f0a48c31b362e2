"""Reminders, alarms and timers: an opening, with the time and the text before it, inside it or after it."""

from msgspec.structs import replace

from tickler.language.phrases.facts import (
    Ahead,
    Cadence,
    Clocks,
    Date,
    Holiday,
    Lasting,
    Month,
    Parts,
    Period,
    Recurs,
    Relative,
    Shift,
    Weekday,
    Year,
)
from tickler.language.phrases.rules.cadences import ADVERBS
from tickler.language.sentences.advance_notice import split_advance_notice
from tickler.language.sentences.commands import unquoted
from tickler.language.sentences.courtesy import without_full_stop
from tickler.language.sentences.intents import NewTask
from tickler.language.sentences.mentions import (
    TIMED_VERBS,
    Mention,
    find_mentions,
    speaks_of_time,
    time_at,
)
from tickler.language.sentences.options import DEFAULT_NAG
from tickler.language.sentences.reminder_openings import NEWS, TO_BE_LOOKED_UP, Opening, opening_at, skip_restatement
from tickler.language.sentences.sentence import POSSESSIVE, SEPARATORS, Match, Sentence, parse_phrase
from tickler.language.sentences.time_split import (
    HOUR_ONLY,
    JobForm,
    Split,
    differ,
    first_clause,
    is_at_end,
    split_after_time,
    split_around_time,
    two_tasks,
    unclear_time,
    without_hour,
)
from tickler.language.sentences.vague_times import find_vague_hour, is_misspelt_day
from tickler.language.sentences.verbs import ARRANGING, order_verb

_LONGEST_PREAMBLE = 40
_LINK = """
    (action: to :? | that? (i | we) (need | have | want | ought) to | that? i (must | should | gotta))
    | (event: about | of | for | regarding | re :? | concerning | that says | saying | that | on (?= my | the)
    | (called | named | name | titled | labeled | labelled | label) (it | as)? | with the (label | name
    | title | text | message))
"""
_RECALLING = """(of | about)? (what | whats | how | why | who | whos | where | which | whether | if)
    | (of | about) _{0,3} (alarms | reminders | timers | schedule | agenda | calendar | events | things | list)
      (i | that | for | on | set | today | tomorrow | this | next | $)"""
_MORE_TIME = """
    after | before | around | between | but | early | except | from | in | late | later | on | only | or | past
    | until | unless | if | when | while | during | at | by | and | # | _ time (?! to | sheet)
"""
_VAGUE_TIME = """
    after | before | around | between | early | late | later | soon | sometime | some time | when | once
    | while | during | by | first thing | at (breakfast | lunch | lunchtime | dinner | dinnertime | bedtime
    | sunset | sunrise) | in a (bit | while | little | few) | on (my | the) way
"""
_ELAPSED = """(when | once | after) ((time: _{1,6}?) (is | are | has | have) (up | passed | over | elapsed | gone by)
    | (its | it has) been (length: _{1,6}?) ((?= to) | $))"""
_SPAN = "from (start: # (am | pm) | noon) (to | until | -) (# (am | pm) | noon)"
_NO_TEXT = "((about | of | for | to do)? (it | this | that | them | something) | then | to)? $"
_PREAMBLE_IS_NO_REQUEST = """
    if | unless | when | whenever | once | why | did | didnt | dont | not | never | stop | cancel | delete
    | remove | how | what | said | says | asked | told
"""
_OBLIGATION = """(i | we) (really | still | also)? ((need | have | want | got | am supposed) to | must | should | gotta)
    | (ive | i have) got to | need to | gotta | have to"""
_FILLER_LABEL = """
    (new | second | third | additional | extra | quick | simple | little | single | one -? (time | off)
    | recurring | repeating | regular | calendar)+
"""
_PREPARING = ARRANGING | {"buy", "get", "order", "pack", "prepare", "prep", "study", "cook", "bake", "find", "save"}


def read_reminder(sentence: Sentence) -> NewTask | None:
    if not (opening := _find_opening(sentence)):
        return None
    if span := sentence.search(_SPAN, opening.end):
        sentence = _with_start_only(sentence, span)
    when, label, cadence = _read_label(sentence, opening)
    preamble = sentence.part(0, opening.start)
    if (
        preamble.last
        and (leading := time_at(preamble, int(preamble.words[0] == "for")))
        and leading.end >= preamble.last
    ):
        when, preamble = f"{leading.phrase} {when}".strip(), sentence.with_text("")
    split = _read_body(sentence, opening, when, preamble)
    if split is None:
        return None
    split = _with_cadence(split, cadence)
    options = {"nag": DEFAULT_NAG} if opening.nags and " every " not in f" {split.when.lower()} " else {}
    task = NewTask("reminder", "", split.when, split.needs_time, split.readings, split.doubt, {**options})
    job = _text(opening, label, split)
    link = next((word for word in ("to", "about") if f" {word} {job.partition(' ')[0]}" in sentence.text), "")
    return replace(task, job=job, link=link)


def _with_start_only(sentence: Sentence, span: Match) -> Sentence:
    """One reminder for something that lasts "from 5pm to 7pm" comes at its start."""
    if any(Recurs in time.facts and _is_an_interval(time.phrase) for time in find_mentions(sentence)):
        return sentence
    rest = sentence.said(span.end, sentence.length)
    return sentence.with_text(f"{sentence.said(0, span.start)} at {sentence.group(span, 'start')} {rest}".rstrip())


def _find_opening(sentence: Sentence) -> Opening | None:
    """At the start, after a time, or after a remark: "I must pay the invoice, remind me at 7"."""
    if opening := opening_at(sentence, 0):
        return opening
    leading = time_at(sentence, 0)
    if leading and (opening := opening_at(sentence, sentence.skip(leading.end, SEPARATORS))):
        return opening
    if order_verb(sentence.words[:8]) and not sentence.search("(, | . | ;) please? remind me (_{1,6}) $"):
        return None  # "check the site and tell me at 5pm"
    for at in range(2, min(sentence.last, _LONGEST_PREAMBLE)):
        apart = sentence.words[at - 1] in (*SEPARATORS, "!", "so", "and")
        plain_opening = sentence.match("please | (can | could) you | remind me | set (a | an) | i need to be", at)
        if (apart or plain_opening) and (opening := opening_at(sentence, at)):
            refused = opening.terse or opening.style == "tell" or sentence.search(_PREAMBLE_IS_NO_REQUEST, 0, at)
            end = at - (sentence.words[at - 1] in ("so", "and", "that", "which"))
            return None if refused or sentence.words[at - 1] in ("to", "you") else opening._replace(start=end)
    return None


def _read_label(sentence: Sentence, opening: Opening) -> tuple[str, str, str]:
    """The time, the text and how often, from the words before the noun: "a daily 6am gym alarm"."""
    at, end = opening.label
    words = sentence.part(at, end)
    when, label, cadence, at = [], [], "", 0
    while at < words.length:
        if words.words[at] in (*ADVERBS, "nightly", "weekday", "recurring", "repeating"):
            cadence = {"weekday": "weekdays", "repeating": "recurring"}.get(words.words[at], words.words[at])
            at += 1
        elif filler := words.match(_FILLER_LABEL, at):
            at = filler.end
        elif (time := time_at(words, at)) and time.facts.kinds() & {Ahead, Clocks, Parts, Recurs, Relative, Weekday}:
            when.append(_as_delay(time) if Ahead in time.facts else time.phrase)
            at = time.end + (words.words[time.end] == POSSESSIVE)
        else:
            label.append(at)
            at += 1
    return " ".join(when), words.said(label[0], label[-1] + 1) if label else "", cadence


def _as_delay(time: Mention) -> str:
    """ "10 minutes" and "for 10 minutes" as "in 10 minutes"."""
    first, _, rest = time.phrase.partition(" ")
    if first.lower() == "for":
        return f"in {rest}"
    return f"in {time.phrase}" if len(time.facts) == 1 and parse_phrase(f"in {time.phrase}") else time.phrase


def _read_body(sentence: Sentence, opening: Opening, when: str, preamble: Sentence) -> Split | None:
    at = opening.end
    if sentence.match(_RECALLING, at) and opening.style in ("remind", "tell") and not when:
        return None
    is_work = _is_work(sentence, opening, when)
    if (not is_work or sentence.match("# | a | an | one | half", at)) and (
        notice := split_advance_notice(sentence, at, preamble, when)
    ):
        return notice
    if is_work:
        return None
    if lead := _time_after_opening(sentence, opening):
        when, at = _joined(when, lead), skip_restatement(sentence, lead.end)
    if vague := _split_vague_time(sentence, at, when):
        return vague
    start, form = _find_text(sentence, opening, at, timed=bool(when))
    if start is None:
        return None
    if start >= sentence.last:
        return _with_preamble_as_text(preamble, when, opening)
    split = split_after_time(sentence, when, start, form) if when else _find_time(sentence, opening, start, form)
    if sentence.with_text(split.job).match(_NO_TEXT) and preamble.last:
        return _with_preamble_as_text(preamble, "" if split.needs_time else split.when, opening)
    return _checked_against(preamble, _with_vague_hour(sentence, start, split))


def _split_vague_time(sentence: Sentence, at: int, when: str) -> Split | None:
    """For "tomorrow after lunch to call Mum": words that say when, but name no hour, and then the text."""
    vague = sentence.match(f"(?= {_VAGUE_TIME}) (time: _{{1,10}}?) ((to | about | that) (?! #) | $)", at)
    known = parse_phrase(when)
    if not vague or (known and known.facts.kinds() & {Clocks, Ahead}):
        return None
    words = sentence.part(*vague.groups["time"])
    if any(Clocks in time.facts for time in find_mentions(words)) and not words.match("before | after | by | between"):
        return None
    text = sentence.part(vague.end)
    if (
        not when
        and any(Clocks in time.facts and not time.owner for time in find_mentions(text))
        and words.match("later")
    ):
        return None  # "later to call Mum at 5pm"
    days = [time.phrase for time in find_mentions(words) if time.whole and Clocks not in time.facts]
    return Split(when or "".join(days[:1]), text.text, doubt=words.text, needs_time=True)


def _is_work(sentence: Sentence, opening: Opening, when: str) -> bool:
    """ "Ping me to stretch" is a reminder, but "ping me if the site is down" and "tell me about Rome" are work."""
    lead = _time_after_opening(sentence, opening)
    if opening.style == "remind" and not opening.start:
        series = lead or next((time for time in find_mentions(sentence) if Recurs in time.facts), None)
        return bool(
            series and Recurs in series.facts and sentence.match(TO_BE_LOOKED_UP, lead.end if lead else opening.end)
        )
    if opening.style != "tell":
        return False
    at = sentence.skip(lead.end if lead else opening.end, SEPARATORS)
    if sentence.match("to | not to | that? (its | it is) time", at) or (at >= sentence.last and (lead or when)):
        return False
    if sentence.search("tell | inform | email", opening.start, opening.end):
        return not sentence.match("that", at)
    if sentence.match("when | once", at):
        return bool(when or lead or sentence.search(f"every | hourly | daily | {NEWS}", at))
    if sentence.search(NEWS, at):
        return True
    verb = order_verb(sentence.words[at : at + 8])
    return not (
        verb or sentence.match("about | of | that | for | re | before | # | a | an | one | two | half", at)
    ) or bool(
        sentence.search("text | message | call | dm", opening.start, opening.end) and sentence.match("# | a | an", at)
    )


def _time_after_opening(sentence: Sentence, opening: Opening) -> Mention | None:
    at = sentence.skip(opening.end, (",", ":", "-", "please"))
    if passed := sentence.match("when (its | it is | it turns | it hits) (?! been) (time: _{1,4}?) ((?= to) | $)", at):
        return time_at(sentence, passed.groups["time"][0], bare_hour=True)
    if passed := sentence.match(_ELAPSED, at):
        time = time_at(sentence.part(*next(iter(passed.groups.values()))), 0)
        return time._replace(end=passed.end) if time and Ahead in time.facts else None
    time = time_at(sentence, at)
    links = ("for", "at", "on", "to", "from", "of", "by", "about") if opening.style != "remind" else ("for", "at", "on")
    if sentence.words[at] in links and not (time and time.whole):
        time = time_at(sentence, at + 1, bare_hour=opening.style != "timer") or time
    elif not time and opening.style in ("alarm", "wake"):
        time = time_at(sentence, at, bare_hour=True)
    if not time or sentence.words[time.end] == POSSESSIVE or _describes_the_text(sentence, time):
        return None
    return time if time.whole or sentence.words[time.start] != "for" else None


def _describes_the_text(sentence: Sentence, time: Mention) -> bool:
    """As in "a reminder for Christmas shopping" and "for the 3pm meeting"."""
    introduced = sentence.words[time.start] in (
        "at",
        "in",
        "on",
        "every",
        "tomorrow",
        "today",
        "tonight",
        "this",
        "next",
    )
    if introduced or time.facts.kinds() & {Ahead} or sentence.reader.kinds[time.end] != "word":
        return False
    if sentence.match(f"{_LINK} | i | so | and | with | because | please", time.end):
        return False
    names_both = Clocks in time.facts and len(time.facts) > 1
    return (
        not (names_both or order_verb(sentence.words[time.end : time.end + 8]))
        and sentence.words[time.start - 1] != "me"
    )


def _joined(when: str, lead: Mention) -> str:
    phrase = _as_delay(lead) if Ahead in lead.facts else lead.phrase
    return f"{when} {phrase}".strip()


def _find_text(sentence: Sentence, opening: Opening, at: int, *, timed: bool) -> tuple[int | None, JobForm]:
    """Where the reminder's text begins. None if what follows shows that this is no request."""
    start = sentence.skip(at, (*SEPARATORS, "please", "again"))
    if start >= sentence.last or sentence.match(_NO_TEXT, start):
        return sentence.last, "event"
    if link := sentence.match(f"(and | so)? ({_LINK})", start):
        more = time_at(sentence, link.end, bare_hour=True)
        if timed and more and sentence.words[more.end] in ("to", "that") and Clocks in more.facts:
            raise unclear_time(sentence, start)  # "at 5pm to 6pm to leave"
        again = sentence.match("not to? forget (to | about)? | remember to", link.end)
        return sentence.skip(again.end if again else link.end, (":",)), "action" if "action" in link.groups else "event"
    if order_verb(sentence.words[start : start + 8]) or sentence.match("not to | <quote>", start):
        return start, "action"
    if opening.terse and (not timed or start == at):
        return None, "event"  # "alarm went off at 6am", "Reminder: we meet at 3pm"
    if later := sentence.match("later on? to", start):
        return later.end, "action"
    if timed and _is_more_time(sentence, start):
        raise unclear_time(sentence, start)
    return start, "event"


def _is_more_time(sentence: Sentence, at: int) -> bool:
    if sentence.words[at - 1] == ":" and sentence.reader.kinds[at] == "word":
        return bool(time_at(sentence, at))
    return bool(sentence.match(_MORE_TIME, at) or time_at(sentence, at)) or is_misspelt_day(sentence.words[at])


def _find_time(sentence: Sentence, opening: Opening, start: int, form: JobForm) -> Split:
    """For a time that is inside the text or after it."""
    found = find_mentions(sentence, start)
    if again := _find_second_opening(sentence, start):
        return again
    if time := _choose_time(sentence, opening, start, found, form):
        chosen = time._replace(owner="" if time.owner == "preposition" else time.owner)
        if Lasting in time.facts and len(time.facts) == 1:
            chosen = chosen._replace(phrase=_as_delay(time), whole=True)
        return split_around_time(sentence, start, [chosen if one is time else one for one in found], chosen, form)
    unread = next(
        (one for one in found if not one.facts and speaks_of_time(sentence.reader, one.start, sentence.last)), None
    )
    if unread and any(Clocks in one.facts for one in found):
        raise unclear_time(sentence, unread.start)
    suggested = tuple(
        one.phrase for one in found if one.whole and one.facts.kinds() & {Clocks, Relative, Weekday, Date}
    )
    doubt = sentence.said(unread.start, sentence.last) if unread else ""
    return Split("", sentence.said(start, sentence.last), suggested[:2], doubt, needs_time=True)


def _find_second_opening(sentence: Sentence, start: int) -> Split | None:
    """ "Create a reminder to feed the cat. Remind me daily at noon"."""
    again = sentence.search("(. | , | ; | and)+ please? (remind me | set it | make it | have it go off) (for)?", start)
    time = time_at(sentence, again.end, bare_hour=True) if again else None
    if not (again and time and is_at_end(sentence, time)):
        return None
    text = sentence.part(0, again.start)
    if rivals := [one for one in find_mentions(text, start) if Clocks in one.facts and not one.owner]:
        raise two_tasks(rivals[0].phrase)
    return split_after_time(text, time.phrase, start, "action")


def _choose_time(
    sentence: Sentence, opening: Opening, start: int, found: list[Mention], form: JobForm
) -> Mention | None:
    usable = [one for one in found if (one.phrase and one.facts and Shift not in one.facts) or one.whole]
    last = usable[-1] if usable and is_at_end(sentence, usable[-1]) else None
    if last and _ends_the_request(sentence, opening, start, last, form):
        return last
    clause = first_clause(sentence, start)
    free = [one for one in usable if one.whole and not one.owner and (one.start < clause or form == "event")]
    if free := [one for one in free if one.facts.kinds() - {Holiday, Month, Year}]:
        return free[0]
    if form != "event":
        return None
    named = [one for one in usable if one.whole and one.owner == "noun" and _dates_an_event(sentence, one)]
    return named[0] if named else None


def _ends_the_request(sentence: Sentence, opening: Opening, start: int, time: Mention, form: JobForm) -> bool:
    before = sentence.words[time.start - 1]
    if time.facts.kinds() == {Lasting}:
        return opening.style == "timer" or (opening.style == "alarm" and form == "event")
    if not time.whole:
        return False
    if time.owner == "verb":
        return before not in TIMED_VERBS and form == "event"
    if time.owner and before == "for" and Holiday not in time.facts:
        prepares = sentence.words[start] in _PREPARING
        return form == "event" or (opening.style not in ("remind", "tell") and not prepares)
    return not time.owner or (before == "the" and Date in time.facts)


def _dates_an_event(sentence: Sentence, time: Mention) -> bool:
    """ "My 4pm appointment" and "Friday's game" do. "My morning run" and "Sunday school" do not."""
    kinds = time.facts.kinds()
    possessive = sentence.words[time.end] == POSSESSIVE and bool(kinds & {Relative, Weekday, Period})
    return possessive or Clocks in kinds or Relative in kinds or {Date} == kinds


def _with_vague_hour(sentence: Sentence, start: int, split: Split) -> Split:
    """ "Tomorrow to call Mum after work" has no hour yet."""
    parsed = parse_phrase(split.when)
    if split.needs_time or not parsed or parsed.facts.kinds() & {Clocks, Ahead, Parts} or _is_an_interval(split.when):
        return split
    vague = find_vague_hour(sentence, start, sentence.last)
    return split if vague is None else split._replace(needs_time=True, doubt=sentence.said(vague, sentence.last))


def _is_an_interval(when: str) -> bool:
    cadence = parsed.facts.get(Cadence) if (parsed := parse_phrase(when)) else None
    return cadence is not None and cadence.unit == "second"


def _with_preamble_as_text(preamble: Sentence, when: str, opening: Opening) -> Split:
    if not preamble.last:
        return Split(when, "", needs_time=not when)
    preamble = preamble.part(0, preamble.last)
    duty = preamble.match(_OBLIGATION)
    start = duty.end if duty else 0
    if not when:
        return _find_time(preamble, opening._replace(end=-1), start, "event")
    days = [one for one in find_mentions(preamble, start) if one.whole and not one.owner and Clocks not in one.facts]
    parsed = parse_phrase(when)
    if duty and len(days) == 1 and parsed and parsed.facts.kinds() <= HOUR_ONLY and is_at_end(preamble, days[0]):
        return Split(f"{days[0].phrase} {when}", preamble.said(start, days[0].start))
    return _checked_against(preamble, Split(when, preamble.said(start, preamble.length)))


def _checked_against(preamble: Sentence, split: Split) -> Split:
    """A day in the remark before the request may be the day of its hour: "My exam is on Friday, remind me at 8pm"."""
    parsed = parse_phrase(split.when)
    if split.readings or not parsed or not parsed.facts.kinds() <= HOUR_ONLY:
        return split
    for time in find_mentions(preamble)[:2]:
        both = f"{without_hour(time.phrase)} {split.when}"
        if time.facts.kinds() - {Clocks} and parse_phrase(both) and differ(preamble, split.when, both):
            return split._replace(readings=(both, split.when), doubt=time.phrase)
    return split


def _with_cadence(split: Split, cadence: str) -> Split:
    """Applies the "weekly" of "a weekly reminder" to a time that does not say so itself."""
    parsed = parse_phrase(split.when)
    if parsed and parsed.facts.kinds() == {Clocks, Lasting}:
        cadence = "daily"  # "at 7am for the next 3 days"
    if not cadence:
        return split
    if cadence == "recurring":
        if parsed and Weekday in parsed.facts and not parsed.recurring:
            cadence = "weekly"
        else:
            return split if parsed and parsed.recurring else split._replace(needs_time=True)

    def repeated(when: str) -> str:
        facts = found.facts if (found := parse_phrase(when)) else None
        if facts and Recurs in facts:
            alone = cadence in ("daily", "weekly", "weekdays", "nightly") or Cadence in facts
            return when if alone else f"{cadence} {when}"
        starts = facts and facts.kinds() & {Relative, Ahead, Period}
        day = without_hour(when) if starts else ""
        return f"{cadence} {when.replace(day, '')} starting {day}" if day else f"{cadence} {when}".strip()

    needs_time = split.needs_time and bool(split.doubt or split.readings or not split.job)
    return split._replace(
        when=repeated(split.when), readings=tuple(map(repeated, split.readings)), needs_time=needs_time
    )


def _text(opening: Opening, label: str, split: Split) -> str:
    job = unquoted(without_full_stop(split.job.rstrip("?, ")))
    text = f"{label}: {job}" if label and job else label or job
    if opening.style == "wake" or (opening.style == "alarm" and text.lower() in ("wake up", "wake me up", "wake-up")):
        return f"Wake up: {text}" if text and "wake" not in text.lower() else "Wake up"
    if opening.style in ("alarm", "timer"):
        return f"{opening.style.title()}: {text}" if text else opening.style.title()
    return text
