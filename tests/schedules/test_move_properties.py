from datetime import datetime, timedelta

from hypothesis import assume, given, reject, settings
from hypothesis import strategies as st

from tests.schedules.asking import at, make, seeded
from tickler.drafts.move import move_schedule
from tickler.errors import Invalid
from tickler.schedules import next_after, to_instant, to_wall
from tickler.schedules.instants import resolve

# Santiago and Havana change their clocks at midnight, and Lord Howe by half an hour.
ZONES = ["UTC", "America/New_York", "Europe/Berlin", "America/Santiago", "America/Havana", "Australia/Lord_Howe"]
DAYS_BEFORE_CHANGES = ["2027-03-08", "2027-03-25", "2027-03-31", "2027-08-30", "2027-09-29", "2027-10-28"]
CRON_DAYS = ["* * *", "* * 0", "* * 1-5", "1,15 * *", "L * *", "LW * *", "* * 0#2", "* * 0L", "13 * 5", "1 1,7 *"]
RULES = [
    "FREQ=DAILY",
    "FREQ=DAILY;INTERVAL=3",
    "FREQ=WEEKLY;INTERVAL=2",
    "FREQ=WEEKLY;INTERVAL=2;BYDAY=SU,MO,TH",
    "FREQ=WEEKLY;INTERVAL=3;BYDAY=SA,SU;WKST=SU",
    "FREQ=MONTHLY",
    "FREQ=MONTHLY;INTERVAL=2;BYDAY=2SU",
    "FREQ=MONTHLY;INTERVAL=3;BYMONTHDAY=1",
    "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=1,-1",
    "FREQ=YEARLY",
    "FREQ=YEARLY;INTERVAL=2;BYMONTH=1;BYMONTHDAY=1",
    "FREQ=HOURLY;INTERVAL=24",
]


def walls(schedule, after, count=12):
    found = []
    while len(found) < count and (after := next_after(schedule, after)):
        found.append(to_wall(after, schedule.timezone))
    return found


@st.composite
def schedules(draw, kinds, hours):
    """A schedule with one time a day, and the midnight at which it was made."""
    timezone = draw(st.sampled_from(ZONES))
    today = datetime.fromisoformat(draw(st.sampled_from(DAYS_BEFORE_CHANGES)))
    now = to_instant(today, timezone) - timedelta(seconds=1)
    kind = draw(st.sampled_from(kinds))
    start = today + timedelta(draw(st.integers(1, 9)), hours=draw(hours), minutes=draw(st.sampled_from([0, 30])))
    if kind == "once":
        return make(kind, start.isoformat(), timezone, now), now
    until = draw(st.sampled_from([None, resolve((today + timedelta(400)).date(), timezone, end_of_day=True)]))
    if kind == "interval":
        value = draw(st.sampled_from(["1d", "3d", "2w"]))
        return make(kind, value, timezone, now, start_at=to_instant(start, timezone), until=until), now
    if kind == "cron":
        value = f"{start.minute} {start.hour} {draw(st.sampled_from(CRON_DAYS))}"
        return make(kind, value, timezone, now, until=until), now
    rule = draw(st.sampled_from(RULES))
    if "HOURLY" not in rule and draw(st.booleans()):
        value = f"{rule};BYHOUR={start.hour};BYMINUTE={start.minute}"
        return make(kind, value + draw(st.sampled_from(["", ";COUNT=4"])), timezone, now), now
    value = f"DTSTART:{start:%Y%m%dT%H%M%S} RRULE:{rule}"
    stamps = [
        f"{to_instant(wall, timezone):%Y%m%dT%H%M%SZ}" for wall in walls(make(kind, value, timezone, now), now, 5)
    ]
    value += draw(st.sampled_from(["", ";COUNT=4", f";UNTIL={stamps[-1]}"]))
    return make(kind, value + draw(st.sampled_from(["", f" EXDATE:{stamps[1]}"])), timezone, now), now


def move(old, phrase, now):
    return move_schedule(old, phrase, next_time=next_after(old, now), now=now)


@settings(seeded, max_examples=250)
@given(schedules(["once", "interval", "cron", "rrule", "rrule"], st.integers(0, 23)), st.integers(0, 47))
def test_a_time_only_move_changes_no_date(made, half_hours):
    old, now = made
    hour, minute = half_hours // 2, half_hours % 2 * 30
    before = walls(old, now)
    # Elapsed time drifts over midnight by itself when the clocks change, and an hourly rule does not run in a gap.
    assume(old.type != "interval" or {hour, before[0].hour}.isdisjoint({23, 0, 1}))
    assume("HOURLY" not in old.value or before[0].hour > 3)
    new = move(old, f"{hour % 12 or 12}:{minute:02}{'am' if hour < 12 else 'pm'}", now)
    after = walls(new, now)
    assert [wall.date() for wall in after] == [wall.date() for wall in before]
    assert (new.timezone, new.until, new.type == "once") == (old.timezone, old.until, old.type == "once")
    wanted = [to_instant(wall.replace(hour=hour, minute=minute), old.timezone) for wall in before]
    checked = 1 if old.type == "interval" else len(wanted)
    assert after[:checked] == [to_wall(instant, old.timezone) for instant in wanted[:checked]]


@settings(seeded, max_examples=150)
@given(schedules(["cron", "rrule"], st.integers(8, 14)), st.sampled_from([-48, -24, -16, -2, 3, 9, 24, 120]))
def test_a_shift_moves_every_time_by_as_much(made, hours):
    old, now = made
    shift = timedelta(hours=hours)
    try:
        new = move(old, f"{abs(hours)} hours {'later' if hours > 0 else 'earlier'}", now)
    except Invalid:
        reject()
    first, last = to_wall(now, old.timezone) + timedelta(6), at("2028-01-01")
    expected = [wall + shift for wall in walls(old, now, 40) if first < wall + shift < last]
    assert [wall for wall in walls(new, now, 50) if first < wall < last][: len(expected)] == expected
