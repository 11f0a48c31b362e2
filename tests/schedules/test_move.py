import pytest

from tests.schedules.asking import at, make, refusal, times
from tickler.drafts.move import move_names_count, move_schedule
from tickler.language.description import describe
from tickler.language.phrases import read_when
from tickler.schedules import next_after

NOW = at("2027-01-13T10:00:00Z")  # a Wednesday
FRIDAY = "Friday at 9am"
FORTNIGHTLY = "every other Tuesday at 9am"
OFFICE_HOURS = "every 15 minutes from 9am to 5pm on weekdays"


def task(when):
    return read_when(when, timezone="UTC", now=NOW)


def move(old, phrase, now=NOW):
    old = task(old) if isinstance(old, str) else old
    return move_schedule(old, phrase, next_time=next_after(old, now), now=now)


@pytest.mark.parametrize(
    ("when", "phrase", "description"),
    [
        (FRIDAY, "4pm", "on Friday 15 January 2027 at 16:00"),
        (FRIDAY, " To 9:30. ", "on Friday 15 January 2027 at 09:30"),
        (FRIDAY, "Monday", "on Monday 18 January 2027 at 09:00"),
        (FRIDAY, "next week", "on Friday 22 January 2027 at 09:00"),
        (FRIDAY, "in March", "on Monday 15 March 2027 at 09:00"),
        (FRIDAY, "same time tomorrow", "on Thursday 14 January 2027 at 09:00"),
        (FRIDAY, "in 2 hours", "on Wednesday 13 January 2027 at 12:00"),
        (FRIDAY, "by 2 hours", "on Friday 15 January 2027 at 11:00"),
        (FRIDAY, "10 hours earlier", "on Thursday 14 January 2027 at 23:00"),
        (FRIDAY, "back a day at 8am", "on Saturday 16 January 2027 at 08:00"),
        (FRIDAY, "weekly", "every Friday at 09:00"),
        ("Friday at 11pm", "midnight", "on Saturday 16 January 2027 at 00:00"),
        ("daily at 9am", "8am", "every day at 08:00"),
        ("daily at 9am", "starting 7am Friday", "every day at 07:00, starting Friday 15 January 2027"),
        ("daily at 9am", "8am and 5:30pm", "every day at 08:00 and 17:30"),
        ("daily at 9am", "once on Friday", "on Friday 15 January 2027 at 09:00"),
        ("daily at 7am", "every weekday", "every weekday at 07:00"),
        ("daily at 7am", "Monday and Thursday", "every Monday and Thursday at 07:00"),
        ("daily at 7am", "until Friday", "every day at 07:00, until Friday 15 January 2027"),
        ("daily at 7am", "for 3 more times", "every day at 07:00, for 3 runs"),
        ("daily at 7am", "one more time", "every day at 07:00, for 1 run"),
        ("daily at 7am 5 times", "starting Monday", "every day at 07:00, starting Monday 18 January 2027, for 5 runs"),
        ("daily at 7am from Monday until March 3", "forever", "every day at 07:00"),
        ("Mondays at 7am until March 3", "every day at 8pm", "every day at 20:00, until Wednesday 3 March 2027"),
        ("Mondays at 7am until March 3", "0 8 * * 2", "every Tuesday at 08:00, until Wednesday 3 March 2027"),
        ("Mondays at 7am", "Friday", "every Friday at 07:00"),
        ("Mondays at 7am", "Friday night at 1", "every Saturday at 01:00"),
        ("Fridays at 11:30pm", "an hour later", "every Saturday at 00:30"),
        ("every day at 9am and 11pm", "+2h", "every day at 01:00 and 11:00"),
        ("0 0 1 * *", "30 minutes earlier", "every month on the last day at 23:30"),
        ("0 23 31 12 *", "2 hours later", "every year on 1 January at 01:00"),
        ("0 9 15 * *", "the 20th", "every month on the 20th at 09:00"),
        ("0 9 * * 5#1", "Monday", "every month on the first Monday at 09:00"),
        ("0 9 13 * 5", "8am", "every month on the 13th day and on Fridays at 08:00"),
        ("*/15 * * * *", "on weekdays", "every 15 minutes on the clock on weekdays"),
        ("every July 4", "March 3", "every year on 3 March at 09:00"),
        (FORTNIGHTLY, "8am", "every other Tuesday at 08:00, starting Tuesday 19 January 2027"),
        (FORTNIGHTLY, "Thursday", "every other Thursday at 09:00, starting Thursday 21 January 2027"),
        (FORTNIGHTLY, "a week later", "every other Tuesday at 09:00, starting Tuesday 26 January 2027"),
        (FORTNIGHTLY, "starting January 25", "every other Tuesday at 09:00, starting Tuesday 2 February 2027"),
        (OFFICE_HOURS, "every 30 minutes", "every 30 minutes from 09:00 to 17:00 on weekdays"),
        (OFFICE_HOURS, "from 10am to 2pm", "every 15 minutes from 10:00 to 14:00 on weekdays"),
    ],
)
def test_a_move_changes_only_what_it_names(when, phrase, description):
    assert describe(move(when, phrase)) == f"{description} (UTC)"


@pytest.mark.parametrize(
    ("value", "phrase", "first"),
    [
        ("2h", "30 minutes earlier", "2027-01-13 11:30"),
        ("2h", "until Friday", "2027-01-13 12:00"),
        ("2h", "every 2 hours for 3 times", "2027-01-13 12:00"),
        ("2h", "starting tomorrow at 8:15am", "2027-01-14 08:15"),
        ("1d", "8am", "2027-01-14 08:00"),
        ("1d", "starting Monday", "2027-01-18 10:00"),
        ("1w", "Friday", "2027-01-22 10:00"),
    ],
)
def test_an_interval_keeps_its_step(value, phrase, first):
    old = make("interval", value, now=NOW)
    new = move(old, phrase)
    assert (new.type, new.value, times(new, 1, NOW)[0][:16]) == ("interval", old.value, first)


@pytest.mark.parametrize(
    ("when", "phrase", "candidates"),
    [
        (FRIDAY, "8", ["8am", "8pm"]),
        ("daily at 9pm", "8:30", ["8:30am", "8:30pm"]),
        (FRIDAY, "2 hours", ["in 2 hours", "2 hours later"]),
        (FRIDAY, "forward an hour", ["an hour earlier", "an hour later"]),
        ("daily at 9am", "tomorrow at 4pm", ["starting tomorrow at 4pm", "once tomorrow at 4pm"]),
        ("daily at 9am", "2027-02-01", ["starting 2027-02-01", "once 2027-02-01"]),
        ("daily at 9am", "Monday", ["every Monday", "starting Monday", "once Monday"]),
        ("every day at 9am and 5pm", "8am", ["08:00 and 17:00", "08:00 and 09:00", "only 8am"]),
        ("every 2 hours", "8am", ["starting at 8am", "every day at 8am"]),
        ("every 2 hours", "the 20th", ["every month on the 20th", "starting the 20th", "once the 20th"]),
    ],
)
def test_two_readings_are_offered_as_phrases_that_work(when, phrase, candidates):
    refused = refusal(move, when, phrase)
    assert (refused.code, refused.extra["candidates"]) == ("ambiguous", candidates)
    assert len({move(when, candidate) for candidate in candidates}) == len(candidates)


@pytest.mark.parametrize(
    ("when", "phrase", "code"),
    [
        ("today at 5pm", "8am", "in_the_past"),
        (FRIDAY, "forever", "invalid_schedule"),
        (FRIDAY, "banana", "not_understood"),
        (FRIDAY, "", "not_understood"),
        (FRIDAY, "8am " * 200, "too_long"),
        (FRIDAY, "999999999 years later", "out_of_range"),
        ("daily at 9am", "back a day", "invalid_schedule"),
        (FORTNIGHTLY, "999999999 days later", "out_of_range"),
        ("0 23 LW * *", "2 hours later", "invalid_schedule"),
        (OFFICE_HOURS, "10 hours earlier", "invalid_schedule"),
        (FORTNIGHTLY, "until Friday", "never_fires"),
    ],
)
def test_what_cannot_be_done_is_refused(when, phrase, code):
    assert refusal(move, when, phrase).code == code


@pytest.mark.parametrize("when", [FRIDAY, "in 47 hours", "Fridays at 9am"])
def test_a_zone_alone_keeps_the_time_on_the_wall(when):
    new = move(when, "Tokyo time")
    assert (times(new, 1, NOW), new.zone_named) == (["2027-01-15 09:00:00+09:00"], True)


def test_a_whole_schedule_keeps_the_zone():
    assert times(move("Mondays at 9am Asia/Tokyo", "every day at 11am"), 1, NOW) == ["2027-01-14 11:00:00+09:00"]


@pytest.mark.parametrize("phrase", ["8am", "every other Tuesday at 8am", "an hour earlier"])
def test_a_fortnightly_task_keeps_its_week_when_moved_in_the_other_one(phrase):
    later = at("2027-01-21T10:00:00Z")
    assert times(move(FORTNIGHTLY, phrase, later), 1, later) == ["2027-02-02 08:00:00+00:00"]


def test_a_calendars_end_and_exceptions_outlive_a_new_time_and_a_new_pattern():
    value = "DTSTART:20270114T090000Z RRULE:FREQ=DAILY;UNTIL=20270118T090000Z EXDATE:20270115T090000Z"
    old = make("rrule", value, now=NOW)
    assert [time[8:13] for time in times(move(old, "8pm"), 9, NOW)] == ["14 20", "16 20", "17 20", "18 20"]
    assert [time[8:13] for time in times(move(old, "every weekday"), 9, NOW)] == ["14 09", "18 09"]
    assert len(times(move(old, "forever"), 9, NOW)) == 9
    assert len(times(move(old, "until January 20"), 9, NOW)) == 6


def test_a_move_to_what_already_holds_changes_nothing():
    for when in ("daily at 9am", FORTNIGHTLY, FRIDAY):
        assert move(when, "9am") == task(when)


def test_a_count_is_reported():
    counts = ["for 3 more times", "every day at 8pm for 3 times", "0 9 * * * for 3 times"]
    others = ["8am", "3 times an hour", "until Friday", "2 hours later"]
    assert [phrase for phrase in counts + others if move_names_count(phrase, "UTC", NOW)] == counts
