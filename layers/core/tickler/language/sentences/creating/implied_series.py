"""Times that do not say whether they repeat. Each is made a series, or given its two readings."""

import re

from msgspec.structs import replace

from tickler.language.phrases.facts import Cadence, Clocks, DayParts, Days, End, Months, Start, Within
from tickler.language.sentences.intents import NewTask
from tickler.language.sentences.text.sentence import parse_phrase
from tickler.language.sentences.text.time_split import HOUR_ONLY, is_daily_for_a_while

_DAY_OF_THE_MONTH = re.compile(r"(?:\w|business |working )day of the month\b", re.IGNORECASE)
_OF_THE_MONTH = re.compile(r"\bof (?:the )?month\b", re.IGNORECASE)
_NAMED_DAY = re.compile(r"(?:mon|tues|wednes|thurs|fri|satur|sun)day of", re.IGNORECASE)
_OF_THE_DAY = re.compile(r"\b(?:word|quote|joke|fact|verse|phrase|tip|puzzle) of the day\b", re.IGNORECASE)
_ON_ONE_DAY = re.compile(r"\bon ((?:mon|tues|wednes|thurs|fri|satur|sun)day)\b", re.IGNORECASE)


def with_implied_series(task: NewTask) -> NewTask:
    return _one_day_or_weekly(_once_or_monthly(_as_a_series(task)))


def _as_a_series(task: NewTask) -> NewTask:
    """Work "at 8am for a week", on "the 1st and 15th" or "Tue and Thu" repeats. On days in a row, it may not."""
    if task.kind == "reminder" or not (parsed := parse_phrase(task.when)):
        return task
    if parsed.facts.kinds() <= HOUR_ONLY and _OF_THE_DAY.search(task.job) and not task.readings:
        return replace(task, readings=(f"daily {task.when}", task.when))
    clocks = parsed.facts.get(Clocks) if len(parsed.facts) == 1 else None
    if clocks and len(clocks.each) > 1 and not task.readings:
        return replace(task, readings=(f"every day {task.when}",))
    undated = parsed.facts.copy()
    undated.take(Start)
    if is_daily_for_a_while(undated) or parsed.facts.kinds() == {Clocks, Start, End}:
        return replace(task, when=f"daily {task.when}")
    days = (
        parsed.facts.get(Days)
        if parsed.facts.kinds() - {Clocks, DayParts, Start, End, Within, Months} == {Days}
        else None
    )
    if days and days.numbers:
        return replace(task, when=f"monthly {task.when}")
    are_apart = days and days.weekdays and all(day % 7 + 1 not in days.weekdays for day in days.weekdays)
    return replace(task, when=f"weekly {task.when}") if are_apart else task


def _once_or_monthly(task: NewTask) -> NewTask:
    """ "The last weekday of the month" may be this month's or every month's."""
    in_doubt = _DAY_OF_THE_MONTH.search(task.when) or (task.kind != "reminder" and _OF_THE_MONTH.search(task.when))
    parsed = parse_phrase(task.when) if in_doubt else None
    if not parsed or parsed.recurring or task.readings or task.needs_time:
        return task
    monthly = _OF_THE_MONTH.sub("of every month", task.when)
    if task.kind == "prompt" and _NAMED_DAY.search(task.when):
        return replace(task, when=monthly)  # work is seldom planned once for "the first Monday"
    return replace(task, readings=(task.when, monthly))


def _one_day_or_weekly(task: NewTask) -> NewTask:
    """ "Every hour on Friday" may be for this Friday or for every one."""
    day, parsed = _ON_ONE_DAY.search(task.when), parse_phrase(task.when)
    cadence, days = (parsed.facts.get(Cadence), parsed.facts.get(Days)) if parsed else (None, None)
    if not (day and cadence and days) or cadence.unit != "second" or len(days.weekdays) > 1 or task.readings:
        return task
    return replace(task, readings=tuple(_ON_ONE_DAY.sub(form, task.when) for form in (r"this \1", r"on \1s")))
