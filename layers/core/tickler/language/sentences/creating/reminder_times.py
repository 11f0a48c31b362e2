"""Finds a reminder's time: after its opening, or inside or after its text."""

from tickler.language.phrases.facts import (
    Cadence,
    Clocks,
    Date,
    DayParts,
    ForDuration,
    FromNow,
    Holiday,
    Month,
    Period,
    Recurs,
    Relative,
    Shift,
    Weekday,
    Year,
)
from tickler.language.sentences.creating.reminder_openings import Opening
from tickler.language.sentences.text.mentions import (
    TIMED_VERBS,
    Mention,
    find_mentions,
    speaks_of_time,
    time_at,
)
from tickler.language.sentences.text.sentence import POSSESSIVE, Sentence, parse_phrase
from tickler.language.sentences.text.time_split import (
    JobForm,
    Split,
    first_clause,
    is_at_end,
    is_daily_for_a_while,
    split_after_time,
    split_around_time,
    two_tasks,
    unclear_time,
    without_hour,
)
from tickler.language.sentences.text.vague_times import find_vague_hour
from tickler.language.sentences.text.verbs import ARRANGING, order_verb

LINK = """
    (action: to :? | that? (i | we) (need | have | want | ought) to | that? i (must | should | gotta))
    | (event: about | of | for | regarding | re :? | concerning | that says | saying | that | on (?= my | the)
    | (called | named | name | titled | labeled | labelled | label) (it | as)? | with the? (label | name
    | title | text | message))
"""
SOME_TIME = """
    sometime | after? some time | at some point | one of these days | regularly | periodically | occasionally
    | every so often | every? (now and then | once in a while) | on a (regular | recurring)? (schedule | basis)
    | from time to time
"""
_VAGUE_TIME = f"""
    {SOME_TIME} | after | before | around | between | early | late | later | soon | when | once
    | while | during | by | first thing | at (breakfast | lunch | lunchtime | dinner | dinnertime | bedtime
    | sunset | sunrise) | in a (bit | while | little | few) | on (my | the) way
"""
_ELAPSED = """(when | once | after) ((time: _{1,6}?) (is | are | has | have) (up | passed | over | elapsed | gone by)
    | (its | it has) been (length: _{1,6}?) ((?= to) | $))"""
_PREPARING = ARRANGING | {"buy", "get", "order", "pack", "prepare", "prep", "study", "cook", "bake", "find", "save"}


def as_delay(time: Mention) -> str:
    """ "10 minutes" and "for 10 minutes" as "in 10 minutes"."""
    first, _, rest = time.phrase.partition(" ")
    if first.lower() == "for":
        return f"in {rest}"
    return f"in {time.phrase}" if len(time.facts) == 1 and parse_phrase(f"in {time.phrase}") else time.phrase


def split_vague_time(sentence: Sentence, at: int, when: str) -> Split | None:
    """For "tomorrow after lunch to call Mum": words that say when, but name no hour, and then the text."""
    vague = sentence.match(f"(?= {_VAGUE_TIME}) (time: _{{1,10}}?) ((to | about | that) (?! #) | $)", at)
    known = parse_phrase(when)
    if not vague or (known and known.facts.kinds() & {Clocks, FromNow}):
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


def time_after_opening(sentence: Sentence, opening: Opening) -> Mention | None:
    at = sentence.skip(opening.end, (",", ":", "-", "please"))
    if passed := sentence.match("when (its | it is | it turns | it hits) (?! been) (time: _{1,4}?) ((?= to) | $)", at):
        return time_at(sentence, passed.groups["time"][0], bare_hour=True)
    if passed := sentence.match(_ELAPSED, at):
        time = time_at(sentence.part(*next(iter(passed.groups.values()))), 0)
        return time._replace(end=passed.end) if time and FromNow in time.facts else None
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
    if introduced or time.facts.kinds() & {FromNow} or sentence.reader.kinds[time.end] != "word":
        return False
    if sentence.match(f"{LINK} | i | so | and | with | because | please", time.end):
        return False
    names_both = Clocks in time.facts and len(time.facts) > 1
    return (
        not (names_both or order_verb(sentence.words[time.end : time.end + 8]))
        and sentence.words[time.start - 1] != "me"
    )


def find_time(sentence: Sentence, opening: Opening, start: int, form: JobForm) -> Split:
    """For a time that is inside the text or after it."""
    found = find_mentions(sentence, start)
    if again := _find_second_opening(sentence, start):
        return again
    if time := _choose_time(sentence, opening, start, found, form):
        chosen = time._replace(owner="" if time.owner == "preposition" else time.owner)
        if ForDuration in time.facts and len(time.facts) == 1:
            chosen = chosen._replace(phrase=as_delay(time), whole=True)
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
    if time.facts.kinds() == {ForDuration}:
        return opening.style == "timer" or (opening.style == "alarm" and form == "event")
    if not time.whole:
        return is_daily_for_a_while(time.facts)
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


def with_vague_hour(sentence: Sentence, start: int, split: Split) -> Split:
    """ "Tomorrow to call Mum after work" has no hour yet."""
    parsed = parse_phrase(split.when)
    if (
        split.needs_time
        or not parsed
        or parsed.facts.kinds() & {Clocks, FromNow, DayParts}
        or is_an_interval(split.when)
    ):
        return split
    vague = find_vague_hour(sentence, start, sentence.last)
    return split if vague is None else split._replace(needs_time=True, doubt=sentence.said(vague, sentence.last))


def is_an_interval(when: str) -> bool:
    cadence = parsed.facts.get(Cadence) if (parsed := parse_phrase(when)) else None
    return cadence is not None and cadence.unit == "second"


def with_cadence(split: Split, cadence: str) -> Split:
    """Applies the "weekly" of "a weekly reminder" to a time that does not say so itself."""
    parsed = parse_phrase(split.when)
    if parsed and is_daily_for_a_while(parsed.facts):
        cadence = "daily"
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
            alone = cadence in ("daily", "weekly", "weekdays", "weekends", "nightly") or Cadence in facts
            return when if alone else f"{cadence} {when}"
        starts = facts and facts.kinds() & {Relative, FromNow, Period}
        day = without_hour(when) if starts else ""
        return f"{cadence} {when.replace(day, '')} starting {day}" if day else f"{cadence} {when}".strip()

    needs_time = split.needs_time and bool(split.doubt or split.readings or not split.job)
    return split._replace(
        when=repeated(split.when), readings=tuple(map(repeated, split.readings)), needs_time=needs_time
    )


def lacks_its_time(opening: Opening, when: str) -> bool:
    """A day's default hour does not do for an alarm, and a timer's "1:30" may not be a time of day."""
    if not (parsed := parse_phrase(when)):
        return False
    if opening.style == "timer":
        clocks = parsed.facts.get(Clocks)
        return clocks is not None and clocks.each[0].form in ("bare", "padded")
    timed = parsed.facts.kinds() & {Clocks, DayParts, FromNow} or is_an_interval(when)
    return opening.style in ("alarm", "wake") and not timed
