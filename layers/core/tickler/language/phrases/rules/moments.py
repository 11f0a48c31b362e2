"""A moment: clauses about one day and time, in any order."""

from tickler.language.phrases.facts import ClauseFacts, Facts, Shift, WeekdayOffset
from tickler.language.phrases.reader import Reader, Rule
from tickler.language.phrases.rules import clocks, days, durations, holidays, numeric_dates, relative_days
from tickler.language.phrases.words import MONTHS, PARTS_OF_DAY, WEEKDAYS

# Where two rules could start on the same words, the one that needs more of them comes first.
MOMENT: tuple[Rule[ClauseFacts], ...] = (
    days.relative_day,
    holidays.on_holiday,
    relative_days.nth_day_from,
    days.weekday,
    days.written_date,
    numeric_dates.week_date,
    numeric_dates.numeric_date,
    clocks.times_of_day,
    relative_days.a_week_on,
    durations.offset,
    relative_days.day_part_from,
    clocks.part_of_day,
    relative_days.counted_weekdays,
    days.nth_day,
    days.day_of_month,
    days.period,
    relative_days.next_workday,
    numeric_dates.instant,
    durations.now,
    clocks.qualified_part_of_day,
)

_BETWEEN_CLAUSES = (",", "(", "[", ";")
_AFTER_A_CLAUSE = (")", "]")
_MOST_CLAUSES = 16


def clauses(reader: Reader, rules: tuple[Rule[ClauseFacts], ...]) -> Facts:
    """Reads clauses until none fits or one repeats a fact, and leaves the cursor after the last.

    There are only so many kinds of fact, so a phrase has only so many clauses. A word such as "every" may repeat its
    fact, so their number is also limited outright, and the work is linear.
    """
    facts = Facts()
    end = reader.at
    for _ in range(_MOST_CLAUSES):
        if reader.done:
            break
        if facts:
            _skip_punctuation(reader)
        found = reader.first_of(rules)
        if found is None or not facts.add(found):
            break
        reader.take(*_AFTER_A_CLAUSE)
        end = reader.at
        if reader.done and isinstance(found[0], Shift | WeekdayOffset) and reader.peek(-1) not in ("week", "fortnight"):
            # "2 hours before" what?
            reader.at -= 1
            return facts
    reader.at = end
    return facts


def _skip_punctuation(reader: Reader) -> None:
    reader.take(*_BETWEEN_CLAUSES)
    # A dash or colon joins a date to a time, but between two numbers it may be a range.
    before, after = reader.kinds[reader.at - 1], reader.kinds[reader.at + 1]
    after_a_day = before in ("word", "date", "ordinal") or (
        before == "number" and len(reader.peek(-1)) == 4 and reader.peek() == ":"
    )
    date_then_time = reader.peek(-2) in MONTHS and (after == "clock" or reader.kinds[reader.at + 2] == "meridiem")
    time_then_day = before in ("clock", "meridiem") and reader.peek(1) in (*WEEKDAYS, *MONTHS, "today", "tomorrow")
    if reader.peek() in ("-", ":") and (
        date_then_time or time_then_day or (after in ("clock", "number") and after_a_day)
    ):
        reader.at += 1
    elif (
        reader.peek() == "of" and (before == "meridiem" or reader.peek(-1) in PARTS_OF_DAY) and reader.peek(1) != "the"
    ):
        reader.at += 1  # "the evening of May 5"


def moment(reader: Reader) -> Facts | None:
    return clauses(reader, MOMENT) or None
