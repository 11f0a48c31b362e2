"""Schedules as calendars, Go and AWS write them."""

from datetime import date, timedelta
from textwrap import indent

import pytest

from tests.schedules.asking import NOW, at, days, make, refusal, times
from tickler.drafts.schedule import new_schedule
from tickler.language.description import describe
from tickler.requests import ScheduleFields
from tickler.schedules import find_zone

OUTLOOK = """BEGIN:VCALENDAR
BEGIN:VTIMEZONE
TZID:W. Europe Standard Time
BEGIN:STANDARD
DTSTART:16011028T030000
RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10
END:STANDARD
END:VTIMEZONE
BEGIN:VEVENT
DESCRIPTION:Bring the plan\\nand the numbers. The old rule was
  RRULE:FREQ=DAILY
DTEND;TZID="W. Europe Standard Time":20270105T173000
DTSTART;TZID="W. Europe Standard Time":20270105T170000
EXDATE;TZID=W. Europe Standard Time:2027011
 9T170000
RRULE:FREQ=WEEKLY;INTERVAL=2;BY
\tDAY=TU;COUNT=4
BEGIN:VALARM
TRIGGER:-PT15M
END:VALARM
END:VEVENT
END:VCALENDAR
"""
EVENT = "BEGIN:VEVENT\nSUMMARY:Dentist\nDTSTART{}\nEND:VEVENT"


def when(text, timezone="UTC"):
    return new_schedule(ScheduleFields(when=text), timezone, NOW)


@pytest.mark.parametrize(
    ("text", "value", "description"),
    [
        ("@every 2h", "2h", "every 2 hours"),
        ("@EVERY 1h30m10s", "1h30m10s", "every 90 minutes and 10 seconds"),
        ("rate(1 day)", "1d", "every 24 hours"),
        ("Rate( 5 minutes )", "5m", "every 5 minutes"),
        ("at(2027-03-01T09:30:00)", "2027-03-01T09:30:00", "on Monday 1 March 2027 at 09:30 (UTC)"),
        ("cron(0 18 ? * 2-6 *)", "0 18 * * 1-5", "every weekday at 18:00 (UTC)"),
        ("cron(0 18 ? * MON-FRI)", "0 18 * * 1-5", "every weekday at 18:00 (UTC)"),
        ("cron(0 9 ? * 1 *)", "0 9 * * 0", "every Sunday at 09:00 (UTC)"),
        ("cron(0 9 ? * L *)", "0 9 * * 6", "every Saturday at 09:00 (UTC)"),
        ("cron(0 9 ? * FRI-MON *)", "0 9 * * 0,1,5,6", "every Monday, Friday, Saturday and Sunday at 09:00 (UTC)"),
        ("cron(0 9 ? * 3#2 *)", "0 9 * * 2#2", "every month on the second Tuesday at 09:00 (UTC)"),
        ("cron(0/15 * * * ? *)", "*/15 * * * *", "every 15 minutes on the clock (UTC)"),
        ("cron(0 22-1 * * ? *)", "0 0,1,22,23 * * *", "every day at 00:00, 01:00, 22:00 and 23:00 (UTC)"),
        ("cron(0 9 LW * ? *)", "0 9 LW * *", "every month on the last weekday at 09:00 (UTC)"),
        ("0 9 15W * *", "0 9 15W * *", "every month on the weekday nearest the 15th at 09:00 (UTC)"),
        ("cron(0 9 3W JUL ? *)", "0 9 3W 7 *", "every year on the weekday nearest 3 July at 09:00 (UTC)"),
        (
            "cron(15 10 ? * 6L 2028-2029)",
            "15 10 * * 5L",
            "every month on the last Friday at 10:15, starting Saturday 1 January 2028, "
            "until Monday 31 December 2029 (UTC)",
        ),
    ],
)
def test_a_notation_is_the_same_as_a_value_and_as_a_phrase(text, value, description):
    schedule = make("cron", text)
    assert (schedule.value, describe(schedule)) == (value, description)
    assert when(text) == when(f" `{text}` ") == make(schedule.type, text) == schedule


@pytest.mark.parametrize(
    ("text", "value"), [("PT15M", "15m"), ("PT5M", "5m"), ("p1dt2h", "1d2h"), ("P2W", "14d"), ("PT0,5H", "30m")]
)
def test_iso_durations(text, value):
    assert make("interval", text).value == value


def test_the_year_field_narrows_the_bounds_that_are_given():
    schedule = make("cron", "cron(0 9 1 * ? 2020-2027)", "Asia/Tokyo", start_at=at("2027-10-15T00:00Z"))
    assert days(schedule, 5) == "2027-11-01 2027-12-01"


@pytest.mark.parametrize(
    ("type", "value", "code", "cause"),
    [
        ("interval", "P1M", "invalid_schedule", "length varies"),
        ("interval", "PT", "invalid_schedule", "not a duration"),
        ("interval", "P", "invalid_schedule", "not a duration"),
        ("cron", "@every", "invalid_schedule", "not a duration"),
        ("cron", "@every 1s", "out_of_range", "too often"),
        ("once", "rate(5 minutes)", "invalid_schedule", "repeats"),
        ("once", "at(2020-01-01T00:00:00)", "in_the_past", "past"),
        ("cron", "cron(0 9 ? * 0 *)", "invalid_schedule", "from 1 to 7"),
        ("cron", "cron(0 9 1 * 2 *)", "invalid_schedule", "must be ?"),
        ("cron", "cron(0 9 * * 3)", "invalid_schedule", "six fields"),
        ("cron", "cron(0 9 L-2 * ? *)", "invalid_schedule", "BYMONTHDAY"),
        ("cron", "cron(0 9 * * ? 2020)", "never_fires", "passed"),
        ("cron", "cron(0 9 * * ? 2027,2029)", "invalid_schedule", "skips years"),
        ("rrule", OUTLOOK * 2, "invalid_schedule", "2 events"),
        ("rrule", EVENT.format(":20270105\nRDATE:20270106"), "invalid_schedule", "RDATE"),
        ("rrule", EVENT.format(":soon"), "invalid_schedule", "DTSTART"),
        ("rrule", EVENT.format(""), "invalid_schedule", "DTSTART"),
        ("rrule", "BEGIN:VEVENT\nEND:VEVENT", "invalid_schedule", "DTSTART"),
        ("rrule", EVENT.format(';TZID="(UTC+01:00) Custom":20270105T090000'), "invalid_timezone", "Custom"),
        ("rrule", "FREQ=DAILY" + " " * 8000, "invalid_schedule", "8000 characters"),
    ],
    ids=lambda text: text[:30],
)
def test_refusals(type, value, code, cause):
    error = refusal(make, type, value)
    assert error.code == code
    assert cause in error.detail


@pytest.mark.parametrize(
    ("value", "candidates"),
    [
        ("0 0 9 * * *", ["0 9 * * *", "0 0 9 * *"]),
        ("0 30 9 ? * 2", ["30 9 * * 2", "30 9 * * 1"]),
        ("0 18 ? * 2-6 *", ["18 * * 2-6 *", "0 18 * * 1-5"]),
        ("0 9 * * 2 2027", ["0 9 * * 1"]),
        ("0 0 12 ? * WED *", ["0 12 * * 3"]),
    ],
)
def test_six_fields_are_refused_with_the_five_of_each_reading(value, candidates):
    for error in (refusal(make, "cron", value), refusal(when, value)):
        assert (error.code, error.extra["candidates"]) == ("invalid_schedule", candidates)
        assert all(f'"{candidate}"' in error.detail for candidate in candidates)


@pytest.mark.parametrize("text", [OUTLOOK, OUTLOOK.replace("\n", "\r\n"), indent(OUTLOOK, "    ")], ids=len)
def test_an_event_from_outlook(text):
    schedule = make("rrule", text)
    assert (schedule.timezone, schedule.zone_named) == ("Europe/Berlin", True)
    assert days(schedule, 9) == "2027-01-05 2027-02-02 2027-02-16"


@pytest.mark.parametrize("newline", ["\n", " ", "\\n", "\\r\\n"])
@pytest.mark.parametrize(
    ("start", "first"),
    [
        (";TZID=Tokyo Standard Time:20270105T170000", "2027-01-05 17:00:00+09:00"),
        (";TZID=/mozilla.org/20050126_1/Asia/Tokyo:20270105T170000", "2027-01-05 17:00:00+09:00"),
        (":20270105T170000Z", "2027-01-05 18:00:00+01:00"),
        (";VALUE=DATE:20270105", "2027-01-05 09:00:00+01:00"),
    ],
)
def test_an_event_with_no_rule_runs_once(start, first, newline):
    assert times(when(EVENT.format(start).replace("\n", newline), "Europe/Berlin"), 2) == [first]


def test_a_line_may_be_folded_anywhere():
    value = "DTSTART;TZID=Pacific Standard Time:20270105T090000\r\nRRULE:FREQ=WEEKLY;BYDAY=TU,TH\r\nEXDATE:20270107"
    cuts = [index for index in range(1, len(value)) if not {value[index - 1], value[index]} & {"\r", "\n"}]
    assert {make("rrule", f"{value[:cut]}\r\n {value[cut:]}") for cut in cuts} == {make("rrule", value)}


def test_indented_lines_are_not_folded_ones():
    assert make("rrule", "DTSTART:20270105T090000\n  RRULE:FREQ=DAILY\n  EXDATE:20270106").value == (
        "DTSTART:20270105T090000\nRRULE:FREQ=DAILY\nEXDATE:20270106"
    )


def test_hundreds_of_exceptions():
    stamps = ",".join(f"{date(2026, 12, 1) + timedelta(day):%Y%m%d}T090000" for day in range(480))
    schedule = make("rrule", f"FREQ=DAILY;BYHOUR=9\nEXDATE:{stamps}")
    assert days(schedule, 2) == "2028-03-25 2028-03-26"
    assert describe(schedule).endswith("Sunday 3 January 2027 at 09:00 and 446 later dates (UTC)")


def test_every_windows_zone_is_a_real_one():
    from tzlocal.windows_tz import win_tz

    assert find_zone("pacific standard time") == "America/Los_Angeles"
    assert all(find_zone(find_zone(name)) == find_zone(name) for name in win_tz)
