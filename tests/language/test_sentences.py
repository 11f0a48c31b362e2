import pytest

from tests.language.saying import NOW
from tickler import limits
from tickler.errors import Invalid
from tickler.language.confirmations import EXAMPLES
from tickler.language.sentences import read_sentence
from tickler.language.sentences.reading import read_intent
from tickler.requests import (
    Cancel,
    CancelAll,
    Create,
    ListTasks,
    Pause,
    Resume,
    Reword,
    RunNow,
    Skip,
    TaskFields,
    Update,
)

ID = "task-1a2b3c4d"


def said(text):
    return read_sentence(text, timezone="UTC", now=NOW)


def refused(text):
    with pytest.raises(Invalid) as caught:
        said(text)
    return caught.value


@pytest.mark.parametrize(
    ("sentence", "when", "reminder"),
    [
        ("Remind me to stand up every 45 minutes", "every 45 minutes", "stand up"),
        ("Remind me at 4pm today to call the bank", "at 4pm today", "call the bank"),
        ("Tomorrow at 9am, remind me to buy Milk & Œufs!", "Tomorrow at 9am", "buy Milk & Œufs!"),
        ("Tomorrow, remind me at 5pm to call Mum", "Tomorrow at 5pm", "call Mum"),
        ("Could you please REMIND ME in an hour about Mum’s visit? Thanks!", "in an hour", "Mum’s visit"),
        ("Remind me at 5 p.m. to call Mum.", "at 5 p.m.", "call Mum"),
        ("Set a reminder for 5pm: Dentist", "5pm", "Dentist"),
        ("Remind me at 9pm not to eat", "at 9pm", "not to eat"),
        ("Remind me tomorrow to call Mum at 3pm", "tomorrow at 3pm", "call Mum"),
        ("Remind me tomorrow that the meeting is at 3pm", "tomorrow", "the meeting is at 3pm"),
        ("Remind me tomorrow to book a table for 7pm", "tomorrow", "book a table for 7pm"),
        ("Remind me at 9am to prepare for the meeting at 3pm", "at 9am", "prepare for the meeting at 3pm"),
        ('Remind me at 5pm to "call Mum tomorrow"', "at 5pm", "call Mum tomorrow"),
        ("Remind me about the 3pm meeting tomorrow", "tomorrow 3pm", "the 3pm meeting"),
        ("Remind me to call room 12 tomorrow", "tomorrow", "call room 12"),
        ("Remind me to turn the heating on tomorrow", "tomorrow", "turn the heating on"),
        ("Remind me to check every door tonight", "tonight", "check every door"),
        ("Remind me to plan my day at 8am", "at 8am", "plan my day"),
        ("Remind me to get some sun at 3pm", "at 3pm", "get some sun"),
        ("Remind me to walk for 30 minutes every day", "every day", "walk for 30 minutes"),
        ("Remind me to wrap presents Christmas Eve at 5pm", "Christmas Eve at 5pm", "wrap presents"),
        ("Remind me to run for 20 minutes at 6pm", "at 6pm", "run for 20 minutes"),
        ("Remind me to call June at 5pm", "at 5pm", "call June"),
        ("Remind me to tie up loose ends at 5pm", "at 5pm", "tie up loose ends"),
        ("Remind me to install Ubuntu 24.04 at 5pm", "at 5pm", "install Ubuntu 24.04"),
        ("Remind me to do this first tomorrow", "tomorrow", "do this first"),
        ("Remind me at 5pm to call Mum, Tokyo time", "at 5pm Tokyo time", "call Mum"),
        ("Send me a reminder at 6pm to feed the cat", "at 6pm", "feed the cat"),
        ("Don't let me forget to lock up tonight", "tonight", "lock up"),
        ("Ping me in an hour to stretch", "in an hour", "stretch"),
    ],
)
def test_reminders(sentence, when, reminder):
    assert said(sentence) == Create(TaskFields(when=when, reminder=reminder))


@pytest.mark.parametrize(
    ("when", "joint", "prompt"),
    [
        ("Every day at 07:30 Asia/Tokyo", ", ", "list the pull requests waiting on me"),
        ("In two hours", ", ", "see if the migration ended and report back"),
        ("Every day at 8am", ", ", "list the meetings after 3pm"),
        ("Every day at 8am", ", ", "tell me what's due tomorrow"),
        ("Every day at 8am", " ", "run the tests and tell me"),
        ("Every day at 8am", ", ", "vacuum the database"),
        ("Every Friday at 5pm", " – ", "write a report on this week"),
        ("Every day at 9am except weekends", ", ", "check the logs"),
        ("Every day at 9am", ", ", "what's on my calendar?"),
        ("Every hour", ", can you ", "check the logs"),
        ("Every Monday at 9am", ":\n", "Summarise the alerts.\n\n- Then list what is due on Friday."),
    ],
)
def test_prompts_after_their_time(when, joint, prompt):
    assert said(when + joint + prompt) == Create(TaskFields(when=when, prompt=prompt, context="isolated"))


def test_a_prompt_that_opens_with_its_condition_is_otherwise_silent():
    prompt = "if the site is down, tell me"
    wanted = TaskFields(when="Every hour", prompt=prompt, context="isolated", notify="output")
    assert said(f"Every hour, {prompt}") == Create(wanted)


@pytest.mark.parametrize(
    ("sentence", "when", "prompt"),
    [
        ("Summarise my inbox tomorrow at 9am", "tomorrow at 9am", "Summarise my inbox"),
        ("Schedule a task to check the logs every hour", "every hour", "check the logs"),
        ("Please see if the build is green in 20 minutes.", "in 20 minutes", "see if the build is green"),
        ("Check the logs every day at 9am except Sunday", "every day at 9am except Sunday", "Check the logs"),
        ("Daily at 9am, check the logs, except on weekends", "Daily at 9am except on weekends", "check the logs"),
    ],
)
def test_prompts_before_their_time(sentence, when, prompt):
    assert said(sentence) == Create(TaskFields(when=when, prompt=prompt, context="isolated"))


@pytest.mark.parametrize(
    ("sentence", "fields"),
    [
        ("at 03:00, run ./bin/backup.sh with a 40 minute timeout", {"command": "./bin/backup.sh", "timeout": "40m"}),
        ("Run `make test` at 03:00 with a timeout of an hour.", {"command": "make test", "timeout": "1h"}),
        ("Run ./a.sh with a 5m timeout at 03:00", {"command": "./a.sh", "timeout": "5m"}),
        ("Run ./lights.sh on at 03:00", {"command": "./lights.sh on"}),
        ("at 03:00, run ./a.sh --to s3 > a.log 2>&1", {"command": "./a.sh --to s3 > a.log 2>&1"}),
        ('at 03:00, run /bin/say --at 9:00 "A and B"', {"command": '/bin/say --at 9:00 "A and B"'}),
        ("at 03:00 run `echo every day && ls ..`.", {"command": "echo every day && ls .."}),
    ],
)
def test_commands(sentence, fields):
    assert said(sentence) == Create(TaskFields(when="at 03:00", **fields))


@pytest.mark.parametrize(
    ("sentence", "request_"),
    [
        ("/schedule-list", ListTasks()),
        ("List my reminders.", ListTasks()),
        (f"Pause {ID}", Pause(ID)),
        (f"Pause {ID} until Friday", Pause(ID, "Friday")),
        (f"Skip {ID}", Skip(ID)),
        (f"please unpause {ID.upper()}!", Resume(ID)),
        (f"Can you run {ID} now?", RunNow(ID)),
        (f"Cancel schedule {ID}", Cancel(ID)),
        (f"delete the reminder `{ID}`", Cancel(ID)),
        ("Cancel all my reminders", CancelAll()),
        (f"Move {ID} to weekdays at 8am", Update(ID, TaskFields(when="weekdays at 8am"))),
        (f"Change {ID} to run every hour", Update(ID, TaskFields(when="every hour"))),
        (f"Postpone {ID} to Friday", Update(ID, TaskFields(when="Friday"))),
        (f"Set the timeout of {ID} to 50 minutes", Update(ID, TaskFields(timeout="50m"))),
        (f"Disable {ID}", Pause(ID)),
        ("What reminders do I have?", ListTasks()),
        (
            f"Give {ID} a 50 minute timeout and a 25 minute model timeout",
            Update(ID, TaskFields(timeout="50m", model_timeout="25m")),
        ),
        (f"Change {ID} to check only the Staging site", Reword(ID, "check only the Staging site")),
        (f"Change {ID} to run ./b.sh --all", Reword(ID, "run ./b.sh --all", "./b.sh --all")),
        (f"Change {ID} to `make lint`", Reword(ID, "`make lint`", "make lint")),
    ],
)
def test_sentences_about_tasks(sentence, request_):
    assert said(sentence) == request_


@pytest.mark.parametrize(
    "sentence",
    [
        "",
        "I slept badly at 3am",
        "Tomorrow I fly to Rome",
        "Every day I feel worse",
        "On Friday, what's the weather?",
        "At 5pm, my train leaves",
        "Tomorrow, review is cancelled",
        "Daily report looks wrong",
        "Morning, check the logs",
        "First, check the logs",
        "Today, list my meetings",
        "List my meetings tomorrow",
        "Book a table tomorrow at 7pm",
        "Draft an email asking for a meeting tomorrow at 3pm",
        "Translate this: see you tomorrow at 5pm",
        "Explain why I wake at 3am every night",
        "Build failed at 3am",
        "Reminder: we meet at 3pm",
        "Every Monday is a holiday?",
        "Tomorrow at 9am, check it again",
        "Write a script that runs every day",
        "List the jobs that run every day",
        "Give me a workout I can do in 20 minutes",
        "Find a restaurant open at 11pm",
        "Suggest a film to watch at 9pm",
        "Tell Mum to come at 5pm",
        "List the commits pushed at 2am",
        "Describe the sky at noon",
        "Do not check the logs at 5pm",
        "Stop checking the logs every hour",
        "Remind me that the parking ends at 1pm",
        "Remind me what we said at 3pm",
        "Remind me to call Mum",
        "Cancel all my meetings",
        "Cancel all my reminders for tomorrow",
    ],
)
def test_talk_schedules_nothing(sentence):
    assert said(sentence) is None


@pytest.mark.parametrize(
    ("sentence", "candidates"),
    [
        ("Remind me on Friday at 5ish to leave", ["on Friday at 5am", "on Friday at 5pm"]),
        ("Remind me tomorrow to call Mum at 3", ["tomorrow at 3am", "tomorrow at 3pm"]),
        ("Remind me at 4pm to call the bank tomorrow", ["at 4pm tomorrow", "at 4pm"]),
        ("Remind me to call Mum tomorrow about the invoice at 3pm", ["tomorrow at 3pm", "at 3pm"]),
        ("Remind me tomorrow about my 8am meeting", ["tomorrow 8am", "tomorrow"]),
        ("Remind me to call at 3pm about the meeting at 5pm", ["at 3pm", "at 5pm"]),
        ("My exam is on Friday, remind me at 8pm to revise", ["on Friday at 8pm", "at 8pm"]),
        ("Daily at 8am list the classes on Sundays", ["Daily at 8am on Sundays", "Daily at 8am"]),
        ("Send me the weather daily at 8am in Tokyo", ["daily at 8am Tokyo time", "daily at 8am"]),
        ("At 9am, run ./report.sh daily", ["At 9am daily", "At 9am"]),
        (f"Move {ID} to 03/04", ["4 March", "3 April"]),
    ],
)
def test_an_ambiguous_sentence_gives_candidates(sentence, candidates):
    error = refused(sentence)
    assert (error.code, error.extra["candidates"]) == ("ambiguous", candidates)


@pytest.mark.parametrize(
    "sentence",
    [
        "Every day at 9am except holidays, check the logs",
        "Every day at 9am, check the logs except on holidays",
        "Every day at 9am Mars time, check the logs",
        "Every day at 9am, run ./a.sh and email me",
        "Remind me to check in 5 minutes before the flight",
        "Remind me to stretch every other weekday at 9am",
        "Remind me to stretch most days at 9am",
        "Remind me to call Mum in a few days at 3pm",
        "Remind me to call Mum the day after the party at 3pm",
        "Remind me to call Mum on my birthday at 3pm",
        "Remind me to call Mum on Fridya at 3pm",
        "Remind me to call Mum Tues at 3pm",
        "Remind me tomorrow about 3pm to call Mum",
        "Remind me at 5pm to 6pm to leave",
        "Remind me after lunch to call Mum",
        "Remind me at 5pm to call Mum and at 6pm to call Dad",
        "Remind me to cancel the trial before it renews on March 10",
        f"Move {ID} to an hour later",
        f"Postpone {ID} for 2 hours",
        f"Change {ID} to check the logs every hour",
        "Remind me to call Mum at 5pm. Never mind",
        "Every day at 8am send me a tip. Hmm, let's do 9am.",
        "Every day at 8am send me a tip, or maybe 9",
        "Every day at 8am send me a tip (9am on weekends)",
        "Every day at 8am send me a tip. Make it 9am on weekends.",
        "Every day at 8am send me a tip for a week then weekly",
        "Every day at 8am send me a tip, though not Fridays or Saturdays",
        "Remind me every day to revise until my exam",
        "Remind me in 5 minutes to call Mum. Actually make it 10",
        "Remind me at 5pm to call Mum. I'm in Narnia",
        "Remind me daily to stretch. Stop after a few weeks",
        "Remind me at 5pm to call Mum and cancel the dentist reminder",
        "Remind me at 5pm to stretch every 10 minutes",
        "Remind me at 5pm to call Mum, only if it fails",
        "Check the logs every day at 9am until I mark it done",
    ],
)
def test_no_part_of_the_time_is_dropped(sentence):
    assert refused(sentence).code == "not_understood"


@pytest.mark.parametrize(
    "sentence",
    [
        "At 5pm, run ./a.sh if the build is green",
        "At 5pm, run ./a.sh on staging",
        "At 5pm, run ./a.sh twice",
        "At 5pm, run ./a.sh quietly",
        "At 5pm, run ./a.sh (it is safe)",
        "At 5pm, run ./a.sh. Tell me how it went",
        "Run ./a.sh as root at 5pm",
        "Run ./a.sh --period daily at 5pm",
        f"Change {ID} to ./a.sh for staging",
    ],
)
def test_a_command_takes_no_english(sentence):
    assert refused(sentence).detail.endswith("put it in backticks.")


def test_a_past_time_is_refused():
    assert refused("Remind me today at 8am to wake").code == "in_the_past"


@pytest.mark.parametrize("form", ["Remind me at 5pm to {}", "Remind me to {} at 5pm"])
def test_the_limit_on_a_job(form):
    longest = "x" * limits.JOB_CHARACTERS
    assert said(form.format(longest)).fields.reminder == longest
    assert refused(form.format(longest + "x")).code == "too_long"
    assert refused(form.format(longest * 50)).code == "too_long"


@pytest.mark.parametrize("example", EXAMPLES)
def test_the_examples_are_understood(example):
    assert read_intent(example, timezone="UTC", now=NOW) is not None
