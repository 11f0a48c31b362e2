"""The ways to ask for a task, each with the time and the job that it must give."""

import pytest

from tests.language.saying import NOW, times
from tickler.language.sentences.intents import NewTask
from tickler.language.sentences.reading import read_intent


def intent(text):
    return read_intent(text, timezone="UTC", now=NOW)


def reading(text):
    """The job and its first two times, without the year."""
    task = intent(text)
    assert (task.certainty, task.needs_time, task.readings) == ("sure", False, ())
    return task.job, " / ".join(time[5:] for time in times(task.when, 2))


def table(text):
    return [tuple(cell.strip() for cell in line.split("|")) for line in text.strip().splitlines()]


REMINDERS = """
set a reminder for me to call Sam at 8pm | call Sam | 01-13 20:00
ping me in 45 min about the laundry | the laundry | 01-13 10:45
set a monthly reminder to read the meter | read the meter | 02-13 09:00 / 03-13 09:00
I must post the form tonight, remind me at 7 | post the form | 01-13 19:00
remind me an hour before my 6pm workout | my 6pm workout | 01-13 17:00
remind me about the gala on Friday at 8pm 2 hours before | the gala on Friday at 8pm | 01-15 18:00
I have a viewing on Friday at 3pm, remind me an hour before | I have a viewing on Friday at 3pm | 01-15 14:00
Remind me to study a week ahead of the exam on March 3 | study a week ahead of the exam on March 3 | 02-24 09:00
I'd like to be reminded at 5pm to defrost the fish | defrost the fish | 01-13 17:00
make sure I don't forget to sign the lease tomorrow | sign the lease | 01-14 09:00
add descale the kettle to my reminders for tomorrow | descale the kettle | 01-14 09:00
note to self: oil the gate at 5pm | oil the gate | 01-13 17:00
reminder for optician tomorrow 3pm | optician | 01-14 15:00
set a reminder for Christmas shopping tomorrow | Christmas shopping | 01-14 09:00
set a reminder for choir on Tuesdays for 7pm | choir | 01-19 19:00 / 01-26 19:00
remind me about Friday's launch at 2pm | Friday's launch | 01-15 14:00
remind me to leave at 5pm for the airport | leave for the airport | 01-13 17:00
remind me that the rent is due on the 1st | the rent is due on the 1st | 02-01 09:00
remind me about the workshop from 2pm to 4pm tomorrow | the workshop | 01-14 14:00
remind me at 9am to feed the fish every day | feed the fish | 01-14 09:00 / 01-15 09:00
remind me every day to stretch until January 14 | stretch | 01-14 09:00
remind me to take my evening drops every day | take my evening drops | 01-13 18:00 / 01-14 18:00
Remind me tomorrow at 9am to call Sam. Actually make it 10. | call Sam | 01-14 10:00
Remind me tomorrow at 11am to call Sam, no wait, 1 | call Sam | 01-14 13:00
remind me tomorrow to call Sam. No, Friday. | call Sam | 01-15 09:00
remind me on Friday at 5pm to call Sam. Sorry, I meant Saturday | call Sam | 01-16 17:00
Remind me tomorrow at 9am to call Sam. I'm in Tokyo. | call Sam | 01-14 00:00
Remind me at 5pm to "say never mind. Actually, make it 6" | say never mind. Actually, make it 6 | 01-13 17:00
wake me at 6am | Wake up | 01-14 06:00
I need to get up at 5am on Friday for the ferry | Wake up: the ferry | 01-15 05:00
alarm for every weekday at 7:15 | Alarm | 01-14 07:15 / 01-15 07:15
set a daily 9pm alarm to lock up | Alarm: lock up | 01-13 21:00 / 01-14 21:00
set a second alarm for 7am and label it gym | Alarm: gym | 01-14 07:00
for Friday, set an alarm at 7am | Alarm | 01-15 07:00
Set an alarm for 7am for the next 3 days | Alarm | 01-14 07:00 / 01-15 07:00
10 minute timer | Timer | 01-13 10:10
set a timer for the eggs for 7 minutes | Timer: the eggs | 01-13 10:07
put half an hour on the timer | Timer | 01-13 10:30
tell me when 12 minutes are up | | 01-13 10:12
"""
PROMPTS = """
I want a daily briefing at 7:30am with the weather | Give me a briefing with the weather | 01-14 07:30 / 01-15 07:30
email me every Friday at 5pm with the totals | email me with the totals | 01-15 17:00 / 01-22 17:00
create a task that checks the disk every hour | check the disk | 01-13 11:00 / 01-13 12:00
can I get a riddle every day at noon | Give me a riddle | 01-13 12:00 / 01-14 12:00
summarise the news at 7am on weekdays, skip Fridays | summarise the news | 01-14 07:00 / 01-18 07:00
send me a Spanish word every day at 8am. Stop after 1 day. | send me a Spanish word | 01-14 08:00
Mornings, get the weather for the next 3 days | get the weather for the next 3 days | 01-14 09:00 / 01-15 09:00
Every day at 8am count the days until Christmas | count the days until Christmas | 01-14 08:00 / 01-15 08:00
Daily at 8am send a tip, but skip Fridays. Be brief. | send a tip. Be brief. | 01-14 08:00 / 01-16 08:00
Starting Monday, check the logs every day at 6am | check the logs | 01-18 06:00 / 01-19 06:00
Daily at 8am: weather for Berlin | Give me: weather for Berlin | 01-14 08:00 / 01-15 08:00
remind me every morning what's in my diary | remind me what's in my diary | 01-14 09:00 / 01-15 09:00
delete old logs every night at 3am | delete old logs | 01-14 03:00 / 01-15 03:00
notify me of new issues every hour | notify me of new issues | 01-13 11:00 / 01-13 12:00
"""


@pytest.mark.parametrize(
    ("kind", "sentence", "job", "first_times"),
    [(kind, *row) for kind, rows in (("reminder", REMINDERS), ("prompt", PROMPTS)) for row in table(rows)],
)
def test_a_request_gives_its_job_and_its_times(kind, sentence, job, first_times):
    assert reading(sentence) == (job, first_times)
    assert intent(sentence).kind == kind


@pytest.mark.parametrize(
    ("sentence", "when", "options"),
    [
        ("remind me at 8pm to lock up until I mark it done", "at 8pm", {"nag": "10m"}),
        ("remind me at 8pm to lock up and keep nagging me every 5 minutes until I confirm", "at 8pm", {"nag": "5m"}),
        ("remind me every 15 minutes to lock up until I do it", "in 15m", {"nag": "15m"}),
        ("remind me at 8pm to lock up, it's urgent", "at 8pm", {"urgent": True}),
        ("run ./a.sh hourly, only if it fails", "hourly", {"notify": "failures"}),
        ("run ./a.sh hourly and tell me only if there is output", "hourly", {"notify": "output"}),
        ("run ./a.sh hourly. Only notify me when the output changes", "hourly", {"notify": "changes"}),
        ("run ./a.sh hourly and name it Disk Check", "hourly", {"name": "disk-check"}),
        (
            "tell me when https://example.com/a?b=1 changes.",
            "every hour",
            {"watch": {"url": "https://example.com/a?b=1"}},
        ),
        (
            "watch www.example.com for changes daily at 9am",
            "daily at 9am",
            {"watch": {"url": "https://www.example.com"}},
        ),
        ("every hour, list the new issues", "every hour", {"memory": True, "context": "isolated"}),
        ("every hour, give me the time in New York", "every hour", {"context": "isolated"}),
    ],
)
def test_options(sentence, when, options):
    task = intent(sentence)
    assert (task.when, task.options) == (when, options)


def test_a_condition_on_what_a_prompt_checks_stays_in_the_prompt():
    task = intent("check the build every hour and only tell me if it fails")
    assert task.job == "check the build and only tell me if it fails"
    assert task.options["notify"] == "output"


@pytest.mark.parametrize(
    ("sentence", "known"),
    [
        ("remind me to buy stamps", ""),
        ("set an alarm", ""),
        ("remind me about my anniversary in one day advance", ""),
        ("set a timer for 1:30", "1:30"),
        ("remind me when I get home to feed the cat", ""),
        ("remind me to buy a gift for Friday", ""),
        ("remind me to book the 5pm train", ""),
        ("warn me 20 minutes before my lesson tomorrow", ""),
        ("remind me to call Mum after work tomorrow", "tomorrow"),
        ("remind me later today to call Sam", "today"),
        ("set a repeating alarm for 6am", "6am"),
    ],
)
def test_a_request_with_no_whole_time_needs_one(sentence, known):
    task = intent(sentence)
    assert (task.needs_time, task.when) == (True, known)


@pytest.mark.parametrize(
    ("sentence", "certainty"),
    [
        ("check the logs at 5pm", "sure"),
        ("order a pizza at 7pm", "likely"),
        ("email Sam to meet at 3pm", "likely"),
        ("find yoga classes every Saturday morning", "likely"),
        ("book a table at 7pm", "unlikely"),
        ("add lunch with Sam to my calendar tomorrow at noon", "unlikely"),
        ("give me a weekly meal plan", "unlikely"),
    ],
)
def test_an_orders_time_may_belong_to_its_job(sentence, certainty):
    assert intent(sentence).certainty == certainty


@pytest.mark.parametrize(
    "sentence",
    [
        "alarm went off at 6am",
        "is my alarm set for 7am",
        "open my alarms for tomorrow",
        "remind me of the alarms I set for tomorrow",
        "don't remind me at 5pm",
        "why did you remind me at 5pm",
        "if it rains, remind me to take a coat at 8am",
        "remind Sam to lock up at 6pm",
        "I need coffee every morning",
        "let me know if it will rain tomorrow",
        "give me the hourly forecast for tomorrow",
        "drop the lunch alert at noon",
    ],
)
def test_what_asks_for_no_task_makes_none(sentence):
    assert not isinstance(intent(sentence), NewTask)
