"""From what was asked for to a schedule that is valid, canonical and has a time ahead."""

from dataclasses import replace
from datetime import UTC, datetime, time, timedelta
from itertools import chain, islice, pairwise

from tickler import limits
from tickler.errors import Invalid, quoted
from tickler.schedules import cron, rrule
from tickler.schedules.durations import format_duration, parse_duration
from tickler.schedules.instants import format_local, read_iso, resolve
from tickler.schedules.notations import translate
from tickler.schedules.recurrence import recurrence, rule_start
from tickler.schedules.schedule import Schedule, ScheduleType
from tickler.schedules.wall_clock import to_instant, to_unix, to_wall
from tickler.schedules.zones import find_zone, zone

GRACE = timedelta(seconds=120)  # a model's "now" is stale by the time its reply arrives
_DAY_WITH_NO_TIME = time(9)
_GAPS_CHECKED = 61  # enough to pass through every second of a minute


def make_schedule(
    type: ScheduleType,
    value: str,
    *,
    timezone: str,
    now: datetime,
    start_at: datetime | None = None,
    until: datetime | None = None,
    max_runs: int | None = None,
    anchor: datetime | None = None,
) -> Schedule:
    """A schedule, or `Invalid`. A zone in `value` wins over `timezone`. `anchor` keeps an earlier one's cadence."""
    if len(value) > limits.VALUE_CHARACTERS:
        raise Invalid("invalid_schedule", f"value is over the limit of {limits.VALUE_CHARACTERS} characters.")
    now = _whole(now)
    start_at, until = start_at and _whole(start_at), until and _whole(until)
    if type not in _READERS:
        raise Invalid("invalid_schedule", f"type must be one of {', '.join(_READERS)}.")
    asked = _translated(Schedule(type, value, find_zone(timezone), now, start_at, until, max_runs))
    _check_bounds(asked, now)
    try:
        schedule = _READERS[asked.type](asked)
    except Invalid as refusal:
        if refusal.code in ("invalid_time", "invalid_duration"):
            raise Invalid("invalid_schedule", refusal.detail) from None
        raise
    schedule = replace(schedule, anchor=anchor or schedule.anchor)
    if schedule.type != "once":
        _check_occurrences(schedule, now)
    return schedule


def in_zone(schedule: Schedule, timezone: str, now: datetime) -> Schedule:
    """The same wall-clock times in another zone. An interval has none, and keeps its phase."""
    timezone = find_zone(timezone)
    if timezone == schedule.timezone:
        return schedule

    def moved(instant: datetime, after: datetime | None = None) -> datetime:
        return to_instant(to_wall(instant, schedule.timezone), timezone, after)

    result = replace(schedule, timezone=timezone, until=schedule.until and moved(schedule.until))
    if schedule.type == "interval":
        return result
    if schedule.type == "once":
        instant = schedule.anchor if schedule.absolute else moved(schedule.anchor, now)
        return replace(result, anchor=instant, value=_once_value(instant, timezone, with_offset=False))
    result = replace(result, anchor=moved(schedule.anchor), start_at=schedule.start_at and moved(schedule.start_at))
    if schedule.type == "rrule" and rule_start(result) != (start := rule_start(schedule)):
        # The new zone skips the time that the rule counts from, so only a stated DTSTART can keep it.
        return replace(result, value=str(replace(rrule.parse(schedule.value), dtstart=start)))
    return result


def following(schedule: Schedule, timezone: str, now: datetime) -> Schedule:
    """As `in_zone`, for a user who travels. A one-shot that is past by either clock keeps its instant."""
    moved = in_zone(schedule, timezone, now)
    if schedule.type == "once" and min(schedule.anchor, moved.anchor) <= now:
        return in_zone(replace(schedule, absolute=True), timezone, now)
    return moved


def _translated(asked: Schedule) -> Schedule:
    """With another tool's notation as a type and value of Tickler's own, and the zone and years that it names."""
    found = translate(asked.type, asked.value, to_wall(asked.anchor, asked.timezone).year)
    if asked.type == "once" and found.type != "once":
        raise Invalid("invalid_schedule", f"value {quoted(asked.value)} repeats: give it the type {found.type}.")
    asked = _in_named_zone(replace(asked, type=found.type, value=found.value), found.timezone)
    starts = (asked.start_at, resolve(found.first_day, asked.timezone) if found.first_day else None)
    ends = (asked.until, resolve(found.last_day, asked.timezone, end_of_day=True) if found.last_day else None)
    return replace(asked, start_at=max(filter(None, starts), default=None), until=min(filter(None, ends), default=None))


def _once(asked: Schedule) -> Schedule:
    now, timezone = asked.anchor, asked.timezone
    written = read_iso(asked.value, field="value")
    if not isinstance(written, datetime):
        written = datetime.combine(written, _DAY_WITH_NO_TIME)
    has_offset = written.tzinfo is not None
    instant = _whole(written) if has_offset else to_instant(written, timezone, after=now - timedelta(seconds=1))
    if instant < now - GRACE:
        raise Invalid(
            "in_the_past",
            f"{format_local(instant, timezone)} is in the past: it is now {format_local(now, timezone)} "
            f"({to_wall(now, timezone).isoformat()}) in {timezone}. Give a later time.",
        )
    value = _once_value(instant, timezone, with_offset=has_offset)
    return replace(asked, value=value, anchor=instant, zone_named=asked.zone_named or has_offset, absolute=has_offset)


def _once_value(instant: datetime, timezone: str, *, with_offset: bool) -> str:
    local = instant.astimezone(zone(timezone))
    return (local if with_offset or local.fold else local.replace(tzinfo=None)).isoformat()


def _interval(asked: Schedule) -> Schedule:
    step = parse_duration(asked.value)
    _check_gap(step, asked.value)
    return replace(asked, value=format_duration(step), anchor=asked.start_at or asked.anchor + step)


def _cron(asked: Schedule) -> Schedule:
    return replace(asked, value=str(cron.parse(asked.value)))


def _rrule(asked: Schedule) -> Schedule:
    rule = rrule.parse(asked.value)
    if rrule.PERIOD_SECONDS[rule.freq] * rule.interval > limits.LONGEST_GAP.total_seconds():
        raise _too_rare(asked.value)
    if len(value := str(rule)) > limits.VALUE_CHARACTERS:
        raise Invalid("invalid_schedule", f"value, written in full, is over {limits.VALUE_CHARACTERS} characters.")
    return _in_named_zone(replace(asked, value=value), rule.timezone)


_READERS = {"once": _once, "interval": _interval, "cron": _cron, "rrule": _rrule}


def _in_named_zone(schedule: Schedule, named: str | None) -> Schedule:
    return schedule if named is None else replace(schedule, timezone=find_zone(named), zone_named=True)


def _whole(instant: datetime) -> datetime:
    return instant.astimezone(UTC).replace(microsecond=0)


def _check_bounds(asked: Schedule, now: datetime) -> None:
    given = [name for name in ("start_at", "until", "max_runs") if getattr(asked, name) is not None]
    if asked.type == "once" and given:
        raise Invalid("invalid_schedule", f"{given[0]} is only for a recurring task: leave it out of a one-shot.")
    if asked.max_runs is not None and asked.max_runs < 1:
        raise Invalid("invalid_schedule", "max_runs must be at least 1.")
    if asked.until and asked.until <= now:
        current = f"{format_local(now, asked.timezone)} in {asked.timezone}"
        raise Invalid("in_the_past", f"until is in the past: it is now {current}. Give a later time.")
    if asked.until and asked.start_at and asked.until < asked.start_at:
        raise Invalid("never_fires", "until is before start_at, so the task would never run. Give a later until.")


def _check_occurrences(schedule: Schedule, now: datetime) -> None:
    series = recurrence(schedule)
    begins = max(to_unix(now) + 1, series.first)
    times = list(islice(chain.from_iterable(series.between(begins)), _GAPS_CHECKED + 1))
    if not times:
        cause = "no time comes before until. Give a later one" if schedule.until else "no date ahead matches it"
        raise Invalid("never_fires", f"value {quoted(schedule.value)} would never run: {cause}.")
    if times[0] - begins > limits.LONGEST_GAP.total_seconds():
        raise _too_rare(schedule.value)
    for earlier, later in pairwise(times):
        _check_gap(timedelta(seconds=later - earlier), schedule.value)


def _check_gap(gap: timedelta, value: str) -> None:
    if gap < limits.SHORTEST_GAP:
        shortest = format_duration(limits.SHORTEST_GAP)
        raise Invalid("out_of_range", f"value {quoted(value)} repeats too often: the limit is once in {shortest}.")
    if gap > limits.LONGEST_GAP + timedelta(hours=1):  # ten years on the wall clock may span a clock change
        raise _too_rare(value)


def _too_rare(value: str) -> Invalid:
    return Invalid("out_of_range", f"value {quoted(value)} repeats too rarely: the limit is 10 years between runs.")
