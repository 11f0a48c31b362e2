"""The wall-clock times of a recurrence rule, in bounded time.

dateutil walks every period from DTSTART and cannot be stopped between matches, so a rule that is old, dense or
impossible would hold it for minutes. It is asked only which days of one year match. INTERVAL, BYSETPOS and the times
of day are arithmetic, which costs the same at any distance from DTSTART.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from itertools import groupby, product

from tickler.schedules.rrule import PERIOD_SECONDS, Rule
from tickler.schedules.wall_clock import DAY

_SEARCH = timedelta(days=41 * 366)  # dates and weekdays pair up again within 40 years


class Expansion:
    """A `wall_clock.Pattern`. `start` gives the phase and whatever the rule leaves unsaid; it is not a bound."""

    def __init__(self, rule: Rule, start: datetime) -> None:
        self._rule = rule
        self._start = start
        self._period = PERIOD_SECONDS[rule.freq]
        self._times = self._times_in_a_period()
        self._times_by_phase: dict[int, Sequence[int]] = {}

    @property
    def follows_real_time(self) -> bool:
        return self._period < DAY

    def days(self, first: date, last: date) -> Iterator[tuple[date, Sequence[int]]]:
        week = timedelta(days=7)  # BYSETPOS needs the whole of a week that straddles New Year
        years = range((first - week).year, (last + week).year + 1)
        matching = (day for year in years for day in _matching_days(self._rule, self._start.date(), year))
        if self._period < DAY:
            found: Iterator[tuple[date, Sequence[int]]] = ((day, self._times_on(day)) for day in matching)
        else:
            found = self._in_chosen_periods(matching)
        return ((day, times) for day, times in found if times and first <= day <= last)

    def first_from(self, earliest: datetime) -> datetime | None:
        """The first wall-clock time at or after `earliest`."""
        for day, times in self.days(earliest.date(), earliest.date() + _SEARCH):
            midnight = datetime.combine(day, time.min)
            index = bisect_left(times, (earliest - midnight).total_seconds())
            if index < len(times):
                return midnight + timedelta(seconds=times[index])
        return None

    def _times_in_a_period(self) -> Sequence[int]:
        """Seconds from the start of a day, or of a period that is shorter."""
        rule, start = self._rule, self._start
        hours = rule.byhour or [start.hour] if self._period > 3600 else [0]
        minutes = rule.byminute or [start.minute] if self._period > 60 else [0]
        seconds = rule.bysecond or [start.second] if self._period > 1 else [0]
        times = [hour * 3600 + minute * 60 + second for hour, minute, second in product(hours, minutes, seconds)]
        if rule.bysetpos and self._period < DAY:
            return [times[index] for index in self._positions(len(times))]
        return times

    def _positions(self, size: int) -> list[int]:
        return sorted({nth - 1 if nth > 0 else size + nth for nth in self._rule.bysetpos if abs(nth) <= size})

    def _in_chosen_periods(self, matching: Iterator[date]) -> Iterator[tuple[date, Sequence[int]]]:
        origin = self._period_number(self._start.date())
        per_day = len(self._times)
        for number, group in groupby(matching, self._period_number):
            if (number - origin) % self._rule.interval:
                continue
            if not self._rule.bysetpos:
                yield from ((day, self._times) for day in group)
                continue
            days = list(group)
            for nth_day, indexes in groupby(self._positions(len(days) * per_day), lambda index: index // per_day):
                yield days[nth_day], [self._times[index % per_day] for index in indexes]

    def _period_number(self, day: date) -> int:
        match self._rule.freq:
            case "YEARLY":
                return day.year
            case "MONTHLY":
                return day.year * 12 + day.month
            case "WEEKLY":
                return (day.toordinal() - 1 - self._rule.wkst) // 7  # day 1 was a Monday
        return day.toordinal()

    def _times_on(self, day: date) -> Sequence[int]:
        """For periods under a day. Days whose first period begins at the same time are alike."""
        step = self._period * self._rule.interval
        since_midnight = (self._start - datetime(day.year, day.month, day.day)) // timedelta(seconds=1)
        phase = (since_midnight - since_midnight % self._period) % step
        if phase >= DAY:
            return ()
        if phase not in self._times_by_phase:
            periods = filter(self._allows, range(phase, DAY, step))
            self._times_by_phase[phase] = [begins + offset for begins in periods for offset in self._times]
        return self._times_by_phase[phase]

    def _allows(self, begins: int) -> bool:
        """A BY part no finer than the period chooses among periods."""
        rule = self._rule
        return (
            (not rule.byhour or begins // 3600 in rule.byhour)
            and (not rule.byminute or self._period > 60 or begins // 60 % 60 in rule.byminute)
            and (not rule.bysecond or self._period > 1 or begins % 60 in rule.bysecond)
        )


@lru_cache(maxsize=256)
def _matching_days(rule: Rule, start: date, year: int) -> list[date]:
    """The days of a year that the rule's BY parts allow, whatever its INTERVAL."""
    from dateutil import rrule  # only rrule tasks need it

    months, monthdays, byday = rule.bymonth, rule.bymonthday, rule.byday
    if not (rule.byweekno or rule.byyearday or monthdays or byday):
        if rule.freq == "YEARLY":
            months = months or (start.month,)
        if rule.freq in ("YEARLY", "MONTHLY"):
            monthdays = (start.day,)
        if rule.freq == "WEEKLY":
            byday = ((start.weekday(), 0),)
    if rule.freq == "MONTHLY":
        months = months or tuple(range(1, 13))  # so that 2TU counts within each month
    # dateutil ANDs plain weekdays with numbered ones, where the RFC ORs them.
    plain = [rrule.weekday(weekday) for weekday, nth in byday if not nth] if byday else rrule.weekdays
    numbered = [rrule.weekday(weekday, nth) for weekday, nth in byday if nth]
    days: set[datetime] = set()
    for weekdays in filter(None, (plain, numbered)):
        days.update(
            rrule.rrule(
                rrule.YEARLY,
                dtstart=datetime(year, 1, 1),
                interval=date.max.year,  # there is no second period
                wkst=rule.wkst,
                bymonth=months or None,
                byweekno=rule.byweekno or None,
                byyearday=rule.byyearday or None,
                bymonthday=monthdays or None,
                byweekday=weekdays,
            )
        )
    return [day.date() for day in sorted(days)]
