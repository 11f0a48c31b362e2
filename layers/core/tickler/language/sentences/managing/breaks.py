"""How long a task is to rest: "until Monday", "for two weeks", "from the 20th to the 25th"."""

from datetime import timedelta

from msgspec.structs import replace

from tickler.language.phrases.facts import Date, ForDuration, Period, Relative, Start, Weekday, Year
from tickler.language.phrases.grammar import read_span
from tickler.language.phrases.words import MONTHS, PLURAL_WEEKDAYS, SMALL_NUMBERS
from tickler.language.sentences.intents import TaskChange
from tickler.language.sentences.managing.change_parts import make_change, split_at
from tickler.language.sentences.text.corrections import as_time
from tickler.language.sentences.text.sentence import Sentence, parse_phrase
from tickler.schedules import to_wall

_DAYS = frozenset({Date, Period, Relative, Weekday, Year})
_EVENT = """
    _{1,4}? (starting | starts | begins | resumes | reopens | opens | returns | (is | are | get | gets) back) (back
    | again | up)* on?
"""
_MOST_SKIPS = 10
_NEXT_TIMES = f"""
    (for | on)? the? next (count: _) (times | runs | ones | mornings | afternoons | evenings | nights
    | (days: {" | ".join(PLURAL_WEEKDAYS)})) ($ | of | for)
"""
_NEXT_TASKS = "the? next (count: _) (?! days | weeks | months | hours)"
_AFTER_THE_REST = {
    "day": "tomorrow",
    "today": "tomorrow",
    "week": "Monday of next week",
    "month": "the 1st of next month",
}


def read_break(words: Sentence, links: str = "until | for") -> TaskChange | None:
    """A pause, or a skip if the break has not begun. `words` follow the verb, and `links` may come before its end."""
    return _next_times(words) or _between(words) or _until(words, links) or _for_the_rest(words)


def _next_times(words: Sentence) -> TaskChange | None:
    """ "The next three digests", "the digest for the next two mornings"."""
    found = words.search(_NEXT_TIMES) or words.match(_NEXT_TASKS)
    said = words.group(found, "count").lower() if found else ""
    count = int(said) if said.isdecimal() else SMALL_NUMBERS.get(said, 0)
    if not found or not 1 < count <= _MOST_SKIPS:
        return None
    if not (change := make_change("skip", words.with_text(words.without(found[:2])))):
        return None
    change = replace(change, targets=tuple(replace(target, several=False) for target in change.targets))
    if "days" not in found.groups:
        return replace(change, count=count)
    today = to_wall(words.now, words.timezone).date()
    ahead = (PLURAL_WEEKDAYS[words.words[found.groups["days"][0]]] - today.isoweekday() - 1) % 7 + 1
    return replace(change, days=tuple(str(today + timedelta(ahead, weeks=week)) for week in range(count)))


def _between(words: Sentence) -> TaskChange | None:
    for target, _, rest in split_at(words, "(?= from | between | starting | for | _{1,3} (through | to | -))"):
        said = rest.said(0, rest.last)
        if rest.match("(monday | mon) _ (friday | fri) $"):
            return None  # it may mean every weekday
        for span in (said, f"from {said}"):
            if (facts := read_span(span)) and (start := facts.get(Start)) and start.moment.kinds() <= _DAYS:
                return make_change("skip", target, span)
    return None


def _until(words: Sentence, links: str) -> TaskChange | None:
    for target, link, rest in split_at(words, f"({links} | through) ((im | i am | i get | were | we get) back)?"):
        time = rest.said(0, rest.last)
        if rest.match("(further notice | i (say | tell you) _{0,3}) $"):
            return make_change("pause", target)
        if event := rest.match(_EVENT):  # "until term starts on the 25th"
            time = rest.said(event.end, rest.last)
        if link == "for" and (month := rest.match("(the (whole | entire)? month of | all of) (?= _ $)")):
            named = rest.said(month.end, rest.last)
            return make_change("skip", target, f"in {named}") if named.lower() in MONTHS else None
        if link != "for" and (phrase := as_time(time)):
            return make_change("pause", target, f"the day after {phrase}" if link == "through" else phrase)
        length = rest.match("(the (next | coming))? (length: _+)")
        for amount in (rest.group(length, "length"), f"1 {rest.group(length, 'length')}") if length else ():
            if link == "for" and (parsed := parse_phrase(f"for {amount}")) and parsed.facts.kinds() == {ForDuration}:
                return make_change("pause", target, f"in {amount}")
    return None


def _for_the_rest(words: Sentence) -> TaskChange | None:
    if not (rest := words.search("for? the rest of (the | this)? (period: _) $")):
        return None
    period = words.words[rest.groups["period"][0]]
    until = f"the day after the last day of {period}" if period in MONTHS else _AFTER_THE_REST.get(period)
    return make_change("pause", words.part(0, rest.start), until) if until else None
