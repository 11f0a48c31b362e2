"""Sentences that could be taken for more, or other, than they mean. It is 10:00 on Wednesday 13 January 2027."""

import pytest

from tests.harness import World
from tests.language.saying import NOW
from tests.language.test_dialogues import assert_refused, code, done, say
from tickler.errors import Invalid
from tickler.language.sentences import read_sentence

DIGEST = "Write a digest of the football and the markets"


@pytest.fixture
def api():
    api = World("2027-01-13T10:00:00Z").api
    assert api.post("tasks", reminder="Collect the parcel", when="Friday at 2pm").ok
    assert api.post("tasks", reminder="Practise the piano", when="Tuesdays and Fridays at 5pm").ok
    assert api.post("tasks", prompt="Look up train fares to Leeds", when="every day at noon").ok
    assert api.post("tasks", prompt=DIGEST, when="every day at 7am").ok
    return api


def test_nothing_changes(api):
    assert_refused(
        api,
        "run the digest on Saturday at 5am",
        "drop the football from my digest",
        "cancel the train to Leeds",
        "cancel my parcel",
        "run to the piano",
        "clear Friday",
        "hold on",
        "look up the exchange rate yesterday at 3pm",
        "delete the upcoming digest",
        "write me at 5pm instead",
        "send Ana an invitation for every Monday at 4pm",
        "delete a reminder",
        "cancel the piano reminder, I've got a cold",
        "don't send the digest now",
        "I'm running late, push the piano reminder back an hour",
        "push everything back 20 minutes",
        "move the digest to 9am on Sundays",
        "stop the digest after 6pm",
        "stop the digest next week",
        "cancel tomorrow's digest and Friday's piano reminder",
        "change the digest to plain text",
        "change the digest to show more tables",
        "add weekends to the digest",
        "make the piano reminder Monday too",
    )


@pytest.mark.parametrize(
    ("messages", "field", "value"),
    [
        (["when is the digest", "skip Thursday and Friday"], "next_run_at", "2027-01-16T07:00:00Z"),
        (["cancel the digest tomorrow, Friday and Saturday"], "next_run_at", "2027-01-17T07:00:00Z"),
        (["stop the digest for tomorrow"], "next_run_at", "2027-01-15T07:00:00Z"),
        (["cancel fridays piano reminder"], "next_run_at", "2027-01-19T17:00:00Z"),
        (["cancel fridays piano reminder"], "description", "every Tuesday and Friday at 17:00 (UTC)"),
        (["skip saturdays digest"], "next_run_at", "2027-01-14T07:00:00Z"),
        (["check the kiln every 2 hours, give up after 3 days"], "prompt", "check the kiln"),
        (["delete the next digest"], "next_run_at", "2027-01-15T07:00:00Z"),
        (["cancel the digest just this once"], "next_run_at", "2027-01-15T07:00:00Z"),
        (["cancel the fares check and the digest tomorrow"], "next_run_at", "2027-01-15T07:00:00Z"),
        (["cancel the digest for 2 weeks"], "paused_until", "2027-01-27T10:00:00Z"),
        (["remove Tuesday from the piano reminder"], "description", "every Friday at 17:00 (UTC)"),
        (
            ["don't send the digest from Monday"],
            "description",
            "every day at 07:00, until Sunday 17 January 2027 (UTC)",
        ),
        (["move the parcel reminder to 3:15"], "next_run_at", "2027-01-15T15:15:00Z"),
        (["move the digest to 9am", "scratch that"], "next_run_at", "2027-01-14T07:00:00Z"),
        (["run the digest on Saturday at 5am", "yes"], "prompt", DIGEST),
        (["change the digest to list the cricket scores", "yes"], "prompt", "list the cricket scores"),
        (["cancel the piano reminder, I've got a cold", "yes"], "status", "cancelled"),
        (["quiz me every day at 6pm, no weekends"], "description", "every weekday at 18:00 (UTC)"),
        (["every day at 8am send me a poem starting tomorrow"], "prompt", "send me a poem"),
        (["remind me at 4pm to feed the cat pls 🙏"], "reminder", "feed the cat"),
        (["remind me at 4pm to feed the cat thanks"], "reminder", "feed the cat"),
        (["remind me at 4pm to text Ana thanks"], "reminder", "text Ana thanks"),
    ],
)
def test_the_task_that_results(api, messages, field, value):
    for message in messages[:-1]:
        say(api, message)
    results = say(api, messages[-1])["results"]
    assert all(result["ok"] for result in results), results
    assert results[-1]["task"][field] == value


@pytest.mark.parametrize(
    "sentence",
    [
        "run ./tidy.sh at 5pm and tell me unless it fails",
        "every day at 8am send me a poem, Sundays too",
        "every day at 8am send me a poem, no Monday",
        "every day at 8am send me a poem, pacific",
        "every day at 8am send me a poem until the wedding",
        "every day at 8am send me a poem and pause the digest",
        "every Monday at 8am send me a poem, same on Thursday",
        "every morning send me a poem before I get up",
        "send me a poem every evening, Sundays at 9",
        "every 30 minutes check the ticket queue overnight",
        "remind me at 4pm to ring Ana on thurdsay",
        "remind me on Friday at 4pm to ring Ana, and repeat",
        "remind me to invoice Ana on the first Monday of the month at 9am",
    ],
)
def test_no_job_keeps_a_piece_of_the_request(sentence):
    with pytest.raises(Invalid):
        read_sentence(sentence, timezone="UTC", now=NOW)


def test_muting_a_command_does_not_stop_it(world, commands):
    done(world.api, "run ./backup.sh every day at 2am")
    assert code(world.api, "stop telling me about the backup") == "not_understood"
    assert [task["status"] for task in world.api.items("tasks")] == ["active"]


def test_cancelling_a_weekly_task_on_its_day_skips_that_day(api):
    done(api, "remind me every Monday at 8am to put the bins out")
    assert done(api, "cancel the bins reminder on Monday")["next_run_at"] == "2027-01-25T08:00:00Z"


def test_thanks_are_acknowledged(api):
    assert say(api, "great, thanks!")["text"] == "Any time."


def test_a_time_alone_snoozes_only_a_reminder_that_has_just_fired():
    world = World("2027-01-13T10:00:00Z")
    done(world.api, "remind me in 5 minutes to stir the soup")
    assert code(world.api, "in 2 hours") == "not_understood"
    world.advance("5m")
    assert say(world.api, "in 2 hours")["results"][0]["action"] == "snooze"
    assert world.api.items("signals")[0]["snoozed_until"] == "2027-01-13T12:05:00Z"
