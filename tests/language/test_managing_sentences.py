"""Everyday ways to manage tasks that exist. It is 10:00 on Wednesday 13 January 2027."""

import pytest

from tests.harness import World
from tests.language.test_dialogues import assert_refused, code, done, say

FERRY = "Check the ferry times from Oban"
REPORT = "Write a research and development report"
TASKS = (
    {"prompt": FERRY, "when": "every day at 7am"},
    {"prompt": REPORT, "when": "every month on the 2nd at 9am"},
    {"prompt": "Summarise the New York Times", "when": "Mondays and Thursdays at 8am"},
    {"reminder": "Count the till", "when": "weekdays at 5pm"},
    {"reminder": "Meet Ines in room 12", "when": "Friday at 2pm"},
)


@pytest.fixture
def world():
    """A reminder has just fired."""
    world = World("2027-01-13T09:59:00Z")
    world.api.create(reminder="Feed the hens", when="every day at 10am")
    world.advance("1m")
    return world


@pytest.fixture
def api():
    """With nothing that "it" could mean."""
    world = World("2027-01-13T10:00:00Z")
    for fields in TASKS:
        world.api.create(**fields)
    return world.api


@pytest.mark.parametrize(
    ("messages", "job"),
    [
        (["have the ferry check also list cancellations"], f"{FERRY}. Also list cancellations"),
        (["can the ferry check compare fares too?"], f"{FERRY}. Also compare fares"),
        (["add the tides to the ferry check"], f"{FERRY}. Include the tides"),
        (["the R&D report is a slog, make it shorter"], f"{REPORT}. Make it shorter"),
        (["edit the ferry check so it mentions delays"], f"{FERRY}. Make sure that it mentions delays"),
        (["add the float to the till reminder"], "Count the till and the float"),
        (["for the ferry check, use Mallaig rather than Oban"], "Check the ferry times from Mallaig"),
        (["we've moved to Uig, so the ferry check should use that instead of Oban"], "Check the ferry times from Uig"),
        (["the Ines reminder should say room 30, not 12"], "Meet Ines in room 30"),
        (["She's in the annexe now, not room 12. Fix the reminder"], "Meet Ines in the annexe"),
        (["add to the Ines reminder that she has the keys"], "Meet Ines in room 12. She has the keys"),
        (["narrow the ferry check to car sailings"], f"{FERRY}. Only cover car sailings"),
        (["update the till reminder so it says to bank the takings"], "bank the takings"),
        (["rephrase the till reminder: Bank the takings"], "Bank the takings"),
        (["change the wording of the till reminder", "Bank the takings"], "Bank the takings"),
    ],
)
def test_rewording(api, messages, job):
    for message in messages[:-1]:
        say(api, message)
    task = done(api, messages[-1])
    assert (task["prompt"] or task["reminder"]) == job


@pytest.mark.parametrize(
    ("messages", "next_run"),
    [
        (["give the ferry check a miss tomorrow"], "01-15T07:00"),
        (["skip the ferry check for the next three mornings"], "01-17T07:00"),
        (["skip the NYT summary for the next two Thursdays"], "01-18T08:00"),
        (["skip the NYT summary this week and next"], "01-25T08:00"),
        (["skip February's R&D report"], "03-02T09:00"),
        (["I don't need the ferry check tomorrow, back to normal after that"], "01-15T07:00"),
        (["cancel the ferry check, just for tomorrow"], "01-15T07:00"),
        (["tomorrow is a holiday so no ferry check"], "01-15T07:00"),
        (["the shop stays open longer now so make the till reminder 7pm"], "01-13T19:00"),
        (["I need the Ines reminder an hour sooner"], "01-15T13:00"),
        (["Ines has moved to Monday at 3pm, so update the reminder"], "01-18T15:00"),
        (["change the time of the ferry check", "6am"], "01-14T06:00"),
        (["remind me at 4pm to ring Ola", "tomorrow would suit me better"], "01-14T16:00"),
    ],
)
def test_skips_and_moves(api, messages, next_run):
    for message in messages:
        results = say(api, message)["results"]
    assert results[-1]["task"]["next_run_at"] == f"2027-{next_run}:00Z"


def test_a_second_thought_about_a_break_does_not_move_the_series(api):
    say(api, "pause the ferry check until Monday")
    assert done(api, "make that Tuesday")["paused_until"] == "2027-01-19T00:00:00Z"
    series = done(api, "remind me every Friday at 9am to tune the harp")["description"]
    say(api, "skip the harp reminder on Friday")
    assert code(api, "sorry, Thursday") == "not_understood"
    assert series in [task["description"] for task in api.items("tasks")]


def test_days_are_added_to_a_weekly_task(api):
    assert done(api, "add Saturdays to the NYT summary")["description"].startswith("every Monday, Thursday and Sat")


@pytest.mark.parametrize(
    ("sentence", "until"),
    [
        ("stop the ferry check, I'll let you know when I need it", None),
        ("stop the ferry check but don't delete it", None),
        ("would you mind pausing the ferry check?", None),
        ("pause the ferry check and start it again on Monday", "2027-01-18T00:00:00Z"),
        ("What a mess! The car died, but who cares. Pause the ferry check. You star!", None),
        ("We're on the mainland till Monday, so pause the ferry check until then", "2027-01-18T00:00:00Z"),
        ("no ferry check until Monday, the pier gets new planks", "2027-01-18T00:00:00Z"),
    ],
)
def test_pauses(api, sentence, until):
    task = done(api, sentence)
    assert (task["prompt"], task["status"], task["paused_until"]) == (FERRY, "paused", until)


@pytest.mark.parametrize("sentence", ["resume whatever's on hold", "unpause both the paused ones"])
def test_paused_tasks_are_named_together(api, sentence):
    say(api, "pause the ferry check and the till reminder")
    say(api, "when is the Ines reminder")
    assert len(say(api, sentence)["results"]) == 2
    assert {task["status"] for task in api.items("tasks")} == {"active"}


def test_one_of_several_is_asked_for(api):
    assert code(api, "remove one of my reminders") == "ambiguous"
    assert done(api, "the till one")["status"] == "cancelled"


@pytest.mark.parametrize(
    ("sentence", "action"),
    [
        ("stop the ferry check, the harbour office texts us the times", "cancel"),
        ("cancel the till reminder but keep the Ines one", "cancel"),
        ("send me today's ferry check again", "run"),
        ("do the ferry check now and leave the schedule alone", "run"),
        ("summarise the New York Times right away", "run"),
        ("I've lost track. What's due to run on Friday?", "list"),
        ("have I already got something scheduled about the ferry, or not?", "list"),
        ("remind me what I've got lined up", "list"),
    ],
)
def test_other_requests(api, sentence, action):
    assert [(one["action"], one["ok"]) for one in say(api, sentence)["results"]] == [(action, True)]


@pytest.mark.parametrize("regret", ["undo that, wrong task", "that was a mistake", "I still use that, please undo it"])
def test_undo_with_a_reason(api, regret):
    say(api, "cancel the ferry check")
    say(api, regret)
    assert FERRY in [task["prompt"] for task in api.items("tasks")]


def test_nothing_changes(api):
    assert_refused(
        api,
        "Omar has taken over, update the Ines reminder so it says to meet him",
        "cancel the ferry check, at weekends it's noise",
        "cancel the ferry check, wait, I still read it",
        "cancel my reminders but keep the till one",
        "pause the ferry check, a fortnight should do it",
        "move the ferry check to 8am, Fridays stay the same",
        "move the ferry check to 8am, that's Tokyo time",
        "move the ferry check to 8am but keep the usual schedule",
        "I'm busy on Friday, move the Ines reminder",
        "for the ferry check, use Mallaig instead of Ullapool",
        "the ferry check should also run at 5pm",
        "tell Ines to also bring the keys",
        "add milk to my shopping list",
        "Cancel the ferry check. Weekends only.",
        "Cancel the ferry check? Why would I do that!",
        "Don't do this yet. Cancel the ferry check.",
        "Move the Ines reminder to Monday. Say 3ish.",
    )


@pytest.mark.parametrize("report", ["fed them", "yep, hens are fed", "all fed, they were starving", "dealt with it"])
def test_a_report_answers_the_reminder(world, report):
    assert say(world.api, report)["results"][0]["action"] == "done"


def test_other_news_does_not(world):
    for news in ("fed the cat", "forgot", "fed half of them", "it snowed", "went out", "fed them?", "not fed yet"):
        assert code(world.api, news) == "not_understood", news


@pytest.mark.parametrize(
    ("excuse", "until"),
    [
        ("the plumber just arrived, remind me in 20 minutes", "13T10:20"),
        ("hands full, ask me again in 20", "13T10:20"),
        ("on the phone until 11, remind me then", "13T11:00"),
        ("snooze until noon, I'll be outside anyway", "13T12:00"),
        ("not today, nudge me tomorrow morning", "14T09:00"),
    ],
)
def test_an_excuse_snoozes(world, excuse, until):
    say(world.api, excuse)
    assert world.api.items("signals")[0]["snoozed_until"] == f"2027-01-{until}:00Z"


@pytest.mark.parametrize("text", ["the bread is in the oven", "I have to ring Ola", "Ola's present"])
def test_what_is_no_excuse_makes_a_reminder(world, text):
    assert say(world.api, f"{text}, remind me in 20 minutes")["results"][0]["action"] == "create"


@pytest.mark.parametrize(
    ("sentence", "field", "value"),
    [
        ("check the ferry times on Fridays rather than every day", "value", "0 7 * * 5"),
        ("From now on send the ferry check at 7pm", "value", "0 19 * * *"),
        ("I only need the ferry check on Fridays", "value", "0 7 * * 5"),
        ("ferry check should be at 6:30am going forward", "value", "30 6 * * *"),
        ("No ferry check tomorrow, thanks. Carry on Friday as usual.", "next_run_at", "2027-01-15T07:00:00Z"),
        ("Cancel the ferry check. We've booked.", "status", "cancelled"),
        ("turn off the ferry check, but keep it on file", "status", "paused"),
    ],
)
def test_a_task_is_changed_and_no_other_is_made(api, sentence, field, value):
    task = done(api, sentence)
    assert (task["prompt"], task[field]) == (FERRY, value)


def test_a_pause_is_corrected_and_the_series_keeps_going(api):
    say(api, "pause the ferry check until Jan 25")
    task = done(api, "sorry, I meant until Feb 8")
    assert (task["paused_until"], task["until"]) == ("2027-02-08T00:00:00Z", None)


@pytest.mark.parametrize("question", ["show me the reminders that mention Ines", "list my reminders to do with Ines"])
def test_a_list_is_not_empty_for_want_of_a_word(api, question):
    assert [task["reminder"] for task in say(api, question)["results"][0]["tasks"]] == ["Meet Ines in room 12"]


def test_two_hours_of_one_day_make_two_tasks_that_are_undone_together(api):
    before = api.items("tasks")
    results = say(api, "tomorrow at 9am and again at 3:30pm check the storm")["results"]
    assert [result["task"]["next_run_at"] for result in results] == ["2027-01-14T09:00:00Z", "2027-01-14T15:30:00Z"]
    say(api, "undo")
    assert api.items("tasks") == before


def test_a_name_that_ends_in_a_preposition_gives_it_to_no_time(api):
    api.create(reminder="Check in for the flight", when="tomorrow at 2pm")
    assert done(api, "make the flight check in an hour later")["next_run_at"] == "2027-01-14T15:00:00Z"


def test_a_new_task_is_not_taken_for_a_remark_about_the_last_one(api):
    ferry = done(api, "move the ferry check to 8am")
    new = done(api, "on the 16th of every month list what came in, evening is best")
    assert (new["prompt"], new["value"]) == ("list what came in", "0 18 16 * *")
    assert api.task(ferry["id"]) == ferry


def test_a_setback_leaves_the_reminder_open():
    world = World("2027-01-13T09:59:00Z")
    world.api.create(reminder="Call the garage", when="10am")
    world.advance("1m")
    setbacks = ("garage is closed", "the garage called", "messed it up", "left it at home", "rang them, engaged")
    for news in (*setbacks, "to be done"):
        assert code(world.api, news) == "not_understood", news
    assert say(world.api, "phoned the garage")["results"][0]["action"] == "done"


@pytest.mark.parametrize(
    ("correction", "text", "hour"),
    [
        ("4, not 2", "buy 4 loaves", "18"),
        ("make it 5 instead of 2", "buy 5 loaves", "18"),
        ("7, not 6", "buy 2 loaves", "19"),
    ],
)
def test_a_number_of_the_text_is_no_hour(api, correction, text, hour):
    say(api, "remind me at 6pm to buy 2 loaves")
    task = say(api, correction)["results"][0]["task"]
    assert (task["reminder"], task["next_run_at"]) == (text, f"2027-01-13T{hour}:00:00Z")


@pytest.mark.parametrize("thing", ["a nag", "a note", "another one"])
def test_what_is_no_text_is_not_added(api, thing):
    say(api, f"add {thing} to the till reminder")
    assert "Count the till" in [task.get("reminder") for task in api.items("tasks")]


@pytest.mark.parametrize(("day", "refusal"), [("Wednesday", "not_understood"), ("today", "in_the_past")])
def test_two_hours_of_a_day_stay_on_one_day(api, day, refusal):
    assert code(api, f"remind me {day} at 8am and 6pm to air the loft") == refusal
    assert len(api.items("tasks")) == len(TASKS)


@pytest.mark.parametrize(
    ("reminder", "report", "is_done"),
    [
        ("Take the tablets", "ordered the tablets", False),
        ("Take the tablets", "tablets are out", False),
        ("Get stamps", "bought the stamps", True),
        ("Put the bins out", "bins are out", True),
    ],
)
def test_a_report_must_be_of_what_was_asked(reminder, report, is_done):
    world = World("2027-01-13T09:59:00Z")
    world.api.create(reminder=reminder, when="10am")
    world.advance("1m")
    assert (say(world.api, report)["results"][0]["action"] == "done") == is_done
