from datetime import UTC, date, timedelta
from itertools import islice, product

import pytest
from dateutil.rrule import rrulestr
from hypothesis import given
from hypothesis import strategies as st

from tests.schedules.asking import NOW, at, days, make, refusal, seeded, times
from tickler.schedules import latest_due, upcoming


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("DTSTART:20270105T170000\nRRULE:FREQ=WEEKLY;INTERVAL=2", "2027-01-05 2027-01-19 2027-02-02"),
        ("FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1", "2027-01-29 2027-02-26 2027-03-31"),
        ("FREQ=MONTHLY;BYDAY=1MO,FR", "2027-01-04 2027-01-08 2027-01-15"),
        ("FREQ=WEEKLY;BYDAY=MO,SA;BYSETPOS=2", "2027-01-02 2027-01-09 2027-01-16"),
        ("DTSTART:20270131\nFREQ=MONTHLY", "2027-01-31 2027-03-31 2027-05-31"),
        ("DTSTART:19600229\nFREQ=YEARLY", "2028-02-29 2032-02-29 2036-02-29"),
        ("FREQ=YEARLY;INTERVAL=10", "2037-01-01 2047-01-01 2057-01-01"),
        ("FREQ=DAILY;COUNT=2", "2027-01-02 2027-01-03"),
        ("DTSTART:20261231T120000\nFREQ=DAILY;COUNT=3", "2027-01-01 2027-01-02"),
        ("FREQ=DAILY;UNTIL=20270103", "2027-01-02 2027-01-03"),
        ("FREQ=DAILY;BYHOUR=9;UNTIL=20270103T085959Z", "2027-01-02"),
        ("FREQ=DAILY;BYHOUR=9\nEXDATE:20270103,20270104T090000", "2027-01-02 2027-01-05 2027-01-06"),
        ("FREQ=DAILY;BYHOUR=9;COUNT=3\nEXDATE;TZID=Asia/Tokyo:20270103T180000", "2027-01-02 2027-01-04"),
    ],
)
def test_days(value, expected):
    assert days(make("rrule", value), 3) == expected


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("FREQ=DAILY", "2027-01-02 10:17:23"),
        ("FREQ=DAILY;BYHOUR=17", "2027-01-01 17:00:00"),
        ("FREQ=HOURLY;BYMINUTE=5", "2027-01-01 11:05:00"),
        ("DTSTART:20270101T083000\nFREQ=DAILY;BYHOUR=17", "2027-01-01 17:30:00"),
        ("DTSTART:19000101T000000\nFREQ=SECONDLY;INTERVAL=10", "2027-01-01 10:17:30"),
    ],
)
def test_the_time_of_day(value, expected):
    assert times(make("rrule", value), 1) == [f"{expected}+00:00"]


def test_start_at_stands_in_for_dtstart():
    schedule = make("rrule", "FREQ=WEEKLY;INTERVAL=2;COUNT=2", start_at=at("2027-02-02T17:00Z"))
    assert times(schedule, 5) == ["2027-02-02 17:00:00+00:00", "2027-02-16 17:00:00+00:00"]


@pytest.mark.parametrize(
    ("start", "timezone", "named"),
    [
        ("DTSTART;TZID=Asia/Tokyo:20270105T090000", "Asia/Tokyo", True),
        ("DTSTART:20270105T090000Z", "UTC", True),
        ("DTSTART:20270105T090000", "Europe/Berlin", False),
    ],
)
def test_dtstart_may_name_the_zone(start, timezone, named):
    schedule = make("rrule", f"{start}\nRRULE:FREQ=DAILY", "Europe/Berlin")
    assert (schedule.timezone, schedule.zone_named) == (timezone, named)
    assert times(schedule, 1)[0].startswith("2027-01-05 09:00:00")


@pytest.mark.parametrize(
    "value",
    [
        "DTSTART:20270105T090000\r\nRRULE:FREQ=WEEKLY;BYDAY=TU,TH\r\n",
        "dtstart:2027-01-05T09:00 rrule:byday=th, tu; freq=weekly; interval=1;",
        "DTSTART:20270105T090000\\nRRULE:FREQ=WEEKLY;BYDAY=TU,TH",
        "FREQ=WEEKLY;DTSTART=20270105T090000;BYDAY=TU,TH;WKST=MO",
    ],
)
def test_one_spelling(value):
    assert make("rrule", value).value == "DTSTART:20270105T090000\nRRULE:FREQ=WEEKLY;BYDAY=TU,TH"


@pytest.mark.parametrize(
    ("value", "code", "cause"),
    [
        ("", "invalid_schedule", "FREQ"),
        ("FREQ=DAILY;BYEASTER=0", "invalid_schedule", "BYEASTER"),
        ("FREQ=DAILY;INTERVAL=0", "invalid_schedule", "INTERVAL"),
        ("FREQ=MONTHLY;BYMONTHDAY=0", "invalid_schedule", "BYMONTHDAY"),
        ("FREQ=DAILY\nRRULE:FREQ=WEEKLY", "invalid_schedule", "twice"),
        ("FREQ=WEEKLY;BYDAY=2TU", "invalid_schedule", "MONTHLY"),
        ("FREQ=MONTHLY;BYDAY=9TU", "invalid_schedule", "at most 5"),
        ("FREQ=DAILY;COUNT=2;UNTIL=20280101", "invalid_schedule", "not both"),
        ("FREQ=DAILY;UNTIL=20270230", "invalid_schedule", "UNTIL"),
        ("DTSTART;TZID=Nowhere:20270105T090000\nFREQ=DAILY", "invalid_timezone", "Nowhere"),
        ("FREQ=DAILY;UNTIL=20260101", "never_fires", "never"),
        ("FREQ=SECONDLY;BYMONTH=2;BYMONTHDAY=30", "never_fires", "never"),
        ("FREQ=MINUTELY;BYSETPOS=2;COUNT=5", "never_fires", "never"),
        ("FREQ=HOURLY;INTERVAL=2;BYHOUR=9", "never_fires", "never"),
        ("FREQ=SECONDLY;INTERVAL=4", "out_of_range", "5s"),
        ("FREQ=DAILY;BYSECOND=0,1", "out_of_range", "5s"),
        ("FREQ=YEARLY;INTERVAL=11", "out_of_range", "10 years"),
        ("FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=29;BYDAY=TU", "out_of_range", "10 years"),
    ],
)
def test_refusals(value, code, cause):
    error = refusal(make, "rrule", value)
    assert error.code == code
    assert cause in error.detail


# Parts that leave a rule with plenty of occurrences, since dateutil does not return from one that has none.
CLOCK = ["", ";BYHOUR=0,9,23", ";BYMINUTE=0,45;BYSECOND=10,40"]
PARTS = {
    "YEARLY": [
        "",
        ";BYMONTH=2,7",
        ";BYWEEKNO=1,20;BYDAY=MO",
        ";BYYEARDAY=100,-1",
        ";BYDAY=20MO",
        ";BYMONTH=3;BYDAY=-1SU",
    ],
    "MONTHLY": ["", ";BYMONTHDAY=31,-3", ";BYDAY=2TU,-1FR", ";BYDAY=MO,FR;BYSETPOS=2,-1"],
    "WEEKLY": ["", ";BYDAY=TU,SU", ";BYDAY=TU,SU;WKST=SU", ";BYDAY=MO,SA;BYSETPOS=-1", ";BYMONTH=1,12"],
    "DAILY": ["", ";BYMONTH=1", ";BYDAY=MO,WE", ";BYSETPOS=-1"],
    "HOURLY": ["", ";BYDAY=SA", ";BYSETPOS=1"],
    "MINUTELY": ["", ";BYMONTHDAY=2"],
}


@seeded
@given(st.data(), st.sampled_from(list(PARTS)), st.integers(0, 20 * 86400))
def test_rules_agree_with_dateutil_on_its_own(data, freq, age):
    interval = data.draw(st.sampled_from([1, 11, 29] if freq in ("HOURLY", "MINUTELY") else [1, 2, 3]))
    parts = data.draw(st.sampled_from(PARTS[freq])) + data.draw(st.sampled_from(CLOCK))
    value = f"DTSTART:{NOW - timedelta(seconds=age):%Y%m%dT%H%M%S}\nRRULE:FREQ={freq};INTERVAL={interval}{parts}"
    theirs = islice(rrulestr(value).xafter(NOW.replace(tzinfo=None)), 10)
    schedule = make("rrule", value)
    assert upcoming(schedule, NOW, 10) == [time.replace(tzinfo=UTC) for time in theirs]
    assert make("rrule", schedule.value) == schedule


@pytest.mark.parametrize("timezone", ["America/New_York", "America/Santiago", "Australia/Lord_Howe"])
@pytest.mark.parametrize(
    "rule",
    ["FREQ=DAILY;BYHOUR=0,2,3;BYMINUTE=0,15", "FREQ=HOURLY;INTERVAL=5", "FREQ=HOURLY;BYHOUR=1,2,23", "FREQ=WEEKLY"],
)
def test_a_count_of_several_years_ends_where_listing_its_times_does(rule, timezone):
    value, end = f"DTSTART:20231230T020000\nRRULE:{rule}", at("2027-06-01T00:00Z")
    before = at("2023-01-01T00:00Z")
    last, count = latest_due(make("rrule", value, timezone), before, end)
    assert latest_due(make("rrule", f"{value};COUNT={count}", timezone), before, end + timedelta(30)) == (last, count)


def test_a_count_too_large_to_end_soon_is_not_counted(monkeypatch):
    monkeypatch.setattr("tickler.schedules.recurrence.nth_occurrence", None)
    assert days(make("rrule", "FREQ=DAILY;COUNT=100000"), 2) == "2027-01-02 2027-01-03"


def test_week_numbers_are_iso_8601s():
    schedule = make("rrule", "FREQ=YEARLY;BYWEEKNO=1,52,53;BYDAY=MO,SU")
    every_day = (date(2027, 1, 2) + timedelta(day) for day in range(30 * 365))
    expected = [str(day) for day in every_day if day.isocalendar()[1:] in product((1, 52, 53), (1, 7))]
    assert days(schedule, len(expected)).split() == expected
