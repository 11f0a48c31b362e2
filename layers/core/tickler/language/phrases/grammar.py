"""The two kinds of phrase, each a list of the clauses that it may be made of."""

from typing import NamedTuple

from tickler.language.phrases.facts import ClauseFacts, End, Facts, ForDuration, Recurs, Start
from tickler.language.phrases.reader import Reader, Rule
from tickler.language.phrases.rules import bounds, cadences, clocks, day_sets, days, exceptions, zones
from tickler.language.phrases.rules.moments import MOMENT, clauses
from tickler.language.phrases.tokens import tokenize

_ONE_TIME: tuple[Rule[ClauseFacts], ...] = (*MOMENT, zones.zone, days.once, clocks.top_of_the_hour)
BOUNDS: tuple[Rule[ClauseFacts], ...] = (
    bounds.start,
    bounds.endless,
    bounds.end,
    bounds.count,
    bounds.lasting,
    zones.zone,
)
_SERIES: tuple[Rule[ClauseFacts], ...] = (
    cadences.times_per,
    cadences.every,
    cadences.adverb,
    cadences.at_intervals,
    bounds.next_few,
    bounds.dates_in_a_month,
    day_sets.before_the_end,
    day_sets.on_dates,
    day_sets.on_nth_of_days,
    day_sets.on_days,
    cadences.marks,
    bounds.window,
    clocks.times_in_parts,
    clocks.times_of_day,
    clocks.part_of_day,
    cadences.plural_parts_of_day,
    day_sets.in_months,
    day_sets.within,
    day_sets.in_weeks,
    day_sets.only_on,
    exceptions.exceptions,
    exceptions.excepted_dates,
    *BOUNDS,
    bounds.during,
    bounds.beyond,
    clocks.qualified_part_of_day,
)


class Parsed(NamedTuple):
    facts: Facts
    end: int
    """The index of the first token that is not part of the phrase."""
    recurring: bool


def longest_phrase(reader: Reader, start: int = 0) -> Parsed:
    """As much as can be read from `start` on. It may be nothing, and it may make no sense."""
    reader.at = start
    once = Parsed(clauses(reader, _ONE_TIME), reader.at, recurring=False)
    if reader.done:
        return once
    series = series_clauses(reader, start)
    return series if series.end > once.end and Recurs in series.facts else once


def series_clauses(reader: Reader, start: int) -> Parsed:
    reader.at = start
    return Parsed(clauses(reader, _SERIES), reader.at, recurring=True)


def read_span(text: str) -> Facts | None:
    """The start, and the end or length, of "from Monday to Thursday" or "for a week starting Monday"."""
    reader = Reader(tokenize(text.rstrip(".?")))
    facts = clauses(reader, BOUNDS)
    return facts if reader.done and facts.kinds() in ({Start, End}, {Start, ForDuration}) else None
