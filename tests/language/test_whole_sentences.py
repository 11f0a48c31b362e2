"""Each part of a sentence is acted on, shown to be harmless, or stops the request."""

import pytest

from tests.harness import World
from tests.language.saying import NOW
from tests.language.test_dialogues import assert_refused, code, done, say
from tests.language.test_new_task_sentences import intent, reading, table
from tickler.drafts.days import read_day
from tickler.errors import Invalid
from tickler.language.sentences import read_sentence
from tickler.language.sentences.intents import NewTask, SignalAnswer, TaskChange

JOBS = """
look for flats in York, do this every day at 8am | look for flats in York | 01-14 08:00 / 01-15 08:00
keep an eye on the tide, check every 6 hours | keep an eye on the tide | 01-13 16:00 / 01-13 22:00
schedule a comparison of kettles for Friday at 11am | give me a comparison of kettles | 01-15 11:00
schedule a weekly audit for Friday at 11am | give me an audit | 01-15 11:00 / 01-22 11:00
teach me one knot a day at 7pm | teach me one knot | 01-13 19:00 / 01-14 19:00
check the kiln at 6am this Friday only | check the kiln | 01-15 06:00
check the kiln tues and thurs 7am | check the kiln | 01-14 07:00 / 01-19 07:00
check the kiln 7am weekdays | check the kiln | 01-14 07:00 / 01-15 07:00
read my diary for tomorrow every night at 9 | read my diary for tomorrow | 01-13 21:00 / 01-14 21:00
send me a poem every day at 8am, 1 times then stop | send me a poem | 01-14 08:00
send me a poem every day at 8am, Fridays off | send me a poem | 01-14 08:00 / 01-16 08:00
every day after lunch at 2pm send me a poem | send me a poem | 01-13 14:00 / 01-14 14:00
first Monday of the month at 9am, review the bill | review the bill | 02-01 09:00 / 03-01 09:00
check the kiln every 4 hours from 9 to 5 | check the kiln | 01-13 13:00 / 01-13 17:00
kick off `make` on Friday at 1pm so it is ready | make | 01-15 13:00
shell command for Friday at 1pm: `make` | make | 01-15 13:00
on Friday at 1pm, run `make` | make | 01-15 13:00
remind me to uh ring Ana tomorrow at like ten no eleven | ring Ana | 01-14 11:00
remember me to buy rice at 5pm | buy rice | 01-13 17:00
alert me in 50 minutes so I can leave | so I can leave | 01-13 10:50
set a weekend alarm for 9am | Alarm | 01-16 09:00 / 01-17 09:00
"""


@pytest.mark.parametrize(("sentence", "job", "first_times"), table(JOBS))
def test_the_job_holds_nothing_of_the_request(sentence, job, first_times):
    assert reading(sentence) == (job, first_times)


@pytest.mark.parametrize(
    "sentence",
    [
        "send me a psalm every day at 7am for lent",
        "send me a poem every day at 8am, Berlin",
        "send me a poem every day at 9am, 10am on weekends",
        "check the kiln every 15 minutes, business hours only",
        "check the kiln every 15 minutes till 6",
        "check the index at market close every weekday",
        "remind me to ring Ana at 3pm her time",
        "send me a poem at 9am daily, west coast time",
        "send me a poem every day at 9am for a few days",
        "send me a poem every day at 9am for February",
        "send me a poem every Monday at 9am till the cup final",
        "send me a poem 5 days a week at 9am",
        "send me a poem at 9am on school days",
        "send me my daily poem at 9am",
        "set an alarm for the whole week at 8am",
        "cancel the vet reminder and remind me to ring Ana at 3pm",
        "pause the digest, resume the backup",
    ],
)
def test_what_cannot_be_accounted_for_stops_the_request(sentence):
    with pytest.raises(Invalid):
        read_sentence(sentence, timezone="UTC", now=NOW)


@pytest.mark.parametrize(
    ("sentence", "notify"),
    [
        ("every 6 hours search for fares, alert me if any are under 90", "output"),
        ("check the kiln daily at 8am. Don't message me otherwise", "output"),
        ("every day at 7am send me the forecast and warn me if it will freeze", None),
        ("every day at 7am tell me if it will freeze", None),
    ],
)
def test_a_prompt_is_silent_only_if_that_was_asked(sentence, notify):
    assert intent(sentence).options.get("notify") == notify


@pytest.mark.parametrize(
    ("sentence", "verb", "when"),
    [
        ("Monday's a holiday so skip the digest that day", "skip", "Monday"),
        ("cancel the digest, I'm away tomorrow", "cancel", "tomorrow"),
        ("I'm away until the 25th, pause everything", "pause", "the 25th"),
        ("skip fridays pull request digest, nobody reads it", "skip", "friday"),
        ("pause the digest from the 20th to the 25th", "skip", "from the 20th to the 25th"),
        ("make the digest run every day not just weekdays", "move", "every day"),
        ("put the vet off until Monday", "move", "Monday"),
        ("no AI news tomorrow thanks", "skip", "tomorrow"),
    ],
)
def test_a_change_takes_its_days_from_the_whole_sentence(sentence, verb, when):
    change = intent(sentence)
    assert (change.verb, change.phrase or change.targets[0].when) == (verb, when)


@pytest.mark.parametrize(
    "sentence",
    [
        "did I already cancel the vet reminder",
        "I usually skip the gym on Fridays",
        "on Friday, cancel the vet reminder",
        "later, run the report",
        "no the vet is tomorrow",
        "I want the digest early",
        "cancel the vet reminder, not the gym",
    ],
)
def test_what_is_no_plain_change_is_not_read_as_one(sentence):
    assert not isinstance(intent(sentence), TaskChange)


@pytest.mark.parametrize(
    ("sentence", "when"),
    [("snooze till 3", "at 3"), ("gimme another half hour", "in half hour"), ("not home, try again at 4pm", "at 4pm")],
)
def test_snoozes(sentence, when):
    answer = intent(sentence)
    assert (type(answer), answer.when) == (SignalAnswer, when)


@pytest.mark.parametrize(
    ("phrase", "days"),
    [
        ("from Friday to Wednesday", (15, 21)),
        ("from Friday until Monday", (15, 18)),
        ("for a week starting Monday", (18, 25)),
    ],
)
def test_a_skip_may_span_days(phrase, days):
    assert tuple(edge.day for edge in read_day(phrase, timezone="UTC", now=NOW)) == days


@pytest.fixture
def api():
    api = World("2027-01-13T10:00:00Z").api
    assert api.post("tasks", reminder="Ring Rosie's vet", when="tomorrow at 2pm").ok
    assert api.post("tasks", reminder="Collect Rosie", when="Mondays and Fridays at 5pm").ok
    assert api.post("tasks", reminder="Pay the rent", when="on the 1st of every month").ok
    assert api.post("tasks", prompt="Write a meal plan for the week", when="every day at 7am").ok
    return api


def test_a_doubtful_change_changes_nothing(api):
    assert_refused(
        api,
        "skip fridays",
        "pause them",
        "pause the rosie reminder",
        "pause everything except the vitamins",
        "cancel everything tomorrow",
        "cancel the monthly report",
        "move the collect reminder to Thursday",
        "push the vet to whenever suits at 5pm",
        "remind me at 6pm",
        "at 5pm run python3 tidy.py --all",
    )


def test_a_conversation_about_tasks(api):
    assert done(api, "move the vet to 4")["next_run_at"] == "2027-01-14T16:00:00Z"
    assert done(api, "sorry, Friday")["next_run_at"] == "2027-01-15T16:00:00Z"
    assert done(api, "already rang the vet, you can drop that reminder")["status"] == "cancelled"
    assert "You also have 1 other task" in say(api, "show me all my reminders")["text"]
    assert done(api, "get rid of the meal plan")["status"] == "cancelled"
    assert code(api, "send me a digest of climate news") == "needs_time"
    assert done(api, "every day at 7am")["prompt"] == "send me a digest of climate news"
    assert done(api, "call Mum every Sunday at 5pm")["reminder"] == "call Mum"
    assert "repeat it every 10 minutes" in say(api, "remind me at 8pm to lock up until I mark it done")["text"]
    assert code(api, "remind me at 6pm") == "needs_confirmation"
    assert done(api, "to feed the cat")["reminder"] == "feed the cat"


def assert_snoozes(*steps):
    """Snoozes a daily reminder by each sentence, to the time beside it, and checks that its series stays."""
    world = World("2027-01-13T10:00:00Z")
    task_id = done(world.api, "remind me every day at 10:05am to take the bins out")["id"]
    world.advance("5m")
    for sentence, until in steps:
        say(world.api, sentence)
        assert world.api.items("signals")[0]["snoozed_until"] == f"2027-01-13T{until}:00Z"
    assert world.api.task(task_id)["next_run_at"] == "2027-01-14T10:05:00Z"
    return world.api


def test_a_snooze_is_corrected_and_its_series_is_left_alone():
    api = assert_snoozes(("snooze till 3", "15:00"), ("actually make it an hour", "11:05"))
    assert code(api, "I forgot the bins") == "not_understood"
    assert say(api, "took the bins out")["results"][0]["action"] == "done"


@pytest.mark.parametrize(
    ("sentence", "verb", "words"),
    [
        ("cancel the UPS reminder", "cancel", ("ups",)),
        ("rm the kiln check", "cancel", ("kiln", "check")),
        ("Would you be so kind as to pause the kiln check, if you would", "pause", ("kiln", "check")),
        ("kiln reminder: move to 6pm", "move", ("kiln",)),
        ("put the kiln reminder at 3pm", "move", ("kiln",)),
        ("make the kiln check hourly", "move", ("kiln", "check")),
        ("kiln check on mondays only", "move", ("kiln", "check")),
    ],
)
def test_terse_and_formal_changes(sentence, verb, words):
    change = intent(sentence)
    assert (change.verb, change.targets[0].words) == (verb, words)


@pytest.mark.parametrize("sentence", ["cancel that and the kiln reminder", "reset the kiln limit to every hour"])
def test_half_of_a_request_is_not_acted_on(sentence):
    assert not isinstance(intent(sentence), NewTask)
    assert not (isinstance(intent(sentence), TaskChange) and intent(sentence).verb == "cancel")


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        ("every day at 8am check https://example.com/tides and tell me what changed", "prompt"),
        ("I want to know when something new is posted on https://example.com/tides", "reminder"),
        ("I sail a lot. Tell me when https://example.com/tides changes", "reminder"),
    ],
)
def test_a_question_about_how_a_page_changed_watches_it(sentence, kind):
    task = intent(sentence)
    assert (task.kind, task.options["watch"]) == (kind, {"url": "https://example.com/tides"})


def test_putting_off_the_reminder_that_just_fired_is_a_snooze():
    assert_snoozes(("push the bins reminder to 10:20", "10:20"), ("make it 5", "10:10"))
