"""A remark before a request, which may give its text or its day: "I must pay tonight, remind me at 7"."""

from tickler.language.phrases.facts import Clocks
from tickler.language.sentences.creating.reminder_openings import Opening
from tickler.language.sentences.creating.reminder_times import find_time
from tickler.language.sentences.text.mentions import find_mentions
from tickler.language.sentences.text.sentence import Sentence, parse_phrase
from tickler.language.sentences.text.time_split import (
    HOUR_ONLY,
    Split,
    differ,
    is_at_end,
    without_hour,
)

_OBLIGATION = """(i | we) (really | still | also)? ((need | have | want | got | am supposed) to | must | should | gotta)
    | (ive | i have) got to | need to | gotta | have to"""


def with_preamble_as_text(preamble: Sentence, when: str, opening: Opening) -> Split:
    if not preamble.last:
        return Split(when, "", needs_time=not when)
    preamble = preamble.part(0, preamble.last)
    duty = preamble.match(_OBLIGATION)
    start = duty.end if duty else 0
    if not when:
        return find_time(preamble, opening._replace(end=-1), start, "event")
    days = [one for one in find_mentions(preamble, start) if one.whole and not one.owner and Clocks not in one.facts]
    parsed = parse_phrase(when)
    if duty and len(days) == 1 and parsed and parsed.facts.kinds() <= HOUR_ONLY and is_at_end(preamble, days[0]):
        return Split(f"{days[0].phrase} {when}", preamble.said(start, days[0].start))
    return check_against_preamble(preamble, Split(when, preamble.said(start, preamble.length)))


def check_against_preamble(preamble: Sentence, split: Split) -> Split:
    """A day in the remark before the request may be the day of its hour: "My exam is on Friday, remind me at 8pm"."""
    parsed = parse_phrase(split.when)
    if split.readings or not parsed or not parsed.facts.kinds() <= HOUR_ONLY:
        return split
    for time in find_mentions(preamble)[:2]:
        both = f"{without_hour(time.phrase)} {split.when}"
        if time.facts.kinds() - {Clocks} and parse_phrase(both) and differ(preamble, split.when, both):
            return split._replace(readings=(both, split.when), doubt=time.phrase)
    return split
