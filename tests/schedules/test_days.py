import pytest

from tests.schedules.asking import at, refusal
from tickler.drafts.days import read_day, read_until

BERLIN = {"timezone": "Europe/Berlin", "now": at("2027-01-13T10:00:00+01:00")}  # a Wednesday


@pytest.mark.parametrize(
    ("phrase", "start", "end"),
    [
        ("today", "01-13T00+01", "01-14T00+01"),
        ("Wednesday", "01-13T00+01", "01-14T00+01"),
        ("Tomorrow morning", "01-14T00+01", "01-15T00+01"),
        ("on Friday", "01-15T00+01", "01-16T00+01"),
        ("2027-03-28", "03-28T00+01", "03-29T00+02"),
        ("2027-01-15T23:30:00Z", "01-16T00+01", "01-17T00+01"),
        ("next week", "01-18T00+01", "01-25T00+01"),
    ],
)
def test_a_day_runs_from_midnight_to_midnight(phrase, start, end):
    assert read_day(phrase, **BERLIN) == (at(f"2027-{start}"), at(f"2027-{end}"))


@pytest.mark.parametrize(
    ("phrase", "end"),
    [
        ("2h", "01-13T12"),
        ("for 2 hours", "01-13T12"),
        ("for a week", "01-20T10"),
        ("5pm", "01-13T17"),
        ("until Monday", "01-18T00"),
        ("Wednesday", "01-20T00"),
        ("next month", "02-01T00"),
        ("2027-01-20", "01-20T00"),
        ("2027-01-20T08:00:00", "01-20T08"),
        ("2027-01-20T08:00:00Z", "01-20T09"),
    ],
)
def test_a_pause_ends_at_a_time_or_at_the_start_of_a_day(phrase, end):
    assert read_until(phrase, **BERLIN) == at(f"2027-{end}+01")


@pytest.mark.parametrize("read", [read_day, read_until])
@pytest.mark.parametrize(
    ("phrase", "code"),
    [
        ("2027-01-01", "in_the_past"),
        ("next Friday", "ambiguous"),
        ("daily", "not_understood"),
        ("", "not_understood"),
        ("in 999999999 days", "out_of_range"),
    ],
)
def test_anything_else_is_refused(read, phrase, code):
    assert refusal(read, phrase, **BERLIN).code == code


def test_a_pause_cannot_end_at_the_start_of_today():
    assert refusal(read_until, "today", **BERLIN).code == "in_the_past"
