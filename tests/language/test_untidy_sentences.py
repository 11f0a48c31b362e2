"""Requests among remarks, courtesies and second thoughts, said at 10:00 on Wednesday 13 January 2027."""

import pytest

from tests.harness import World
from tests.language.saying import NOW
from tests.language.test_dialogues import code, done, say
from tests.language.test_new_task_sentences import intent
from tickler.language.sentences.intents import SignalAnswer, Undo
from tickler.language.sentences.reading import read_intent


@pytest.fixture
def api():
    api = World("2027-01-13T10:00:00Z").api
    assert api.post("tasks", prompt="Archive the logs.", when="every day at 1am").ok
    assert api.post("tasks", prompt="Send a weather briefing", when="every day at 7am").ok
    assert api.post("tasks", reminder="Ring the vet", when="Friday at 3pm").ok
    return api


@pytest.mark.parametrize(
    ("messages", "job", "due"),
    [
        (["remind me on Monday to pay Ana at 2 or 3pm", "3pm"], "pay Ana", "01-18T15:00"),
        (["remind me on Monday to pay Ana at 9 or 10", "10am"], "pay Ana", "01-18T10:00"),
        (["remind me at 1pm, sorry 2pm, to eat"], "eat", "01-13T14:00"),
        (["remind me at 5pm to buy 4 or 5 pears"], "buy 4 or 5 pears", "01-13T17:00"),
        (["thu and fri at 8pm quiz me on verbs", "yes"], "quiz me on verbs", "01-14T20:00"),
        (["would you mind sending me a riddle every day at 6pm thanks a lot"], "send me a riddle", "01-13T18:00"),
        (["I'm vegan, send me a recipe every day at 4pm"], "I'm vegan. Send me a recipe", "01-13T16:00"),
        (["I'm in Tokyo, send me a haiku every day at 9pm"], "send me a haiku", "01-13T12:00"),
        (["the briefing is too early, make it 8:15am"], "Send a weather briefing", "01-14T08:15"),
        (["the briefing should come at 6am"], "Send a weather briefing", "01-14T06:00"),
        (["reschedule the vet reminder", "5pm"], "Ring the vet", "01-15T17:00"),
        (["remind me at 4pm to leave", "no, 4:30pm"], "leave", "01-13T16:30"),
        (["skip tonight's archive job"], "Archive the logs.", "01-15T01:00"),
        (["rename the vet reminder to ring Dr Ito"], "ring Dr Ito", "01-15T15:00"),
    ],
)
def test_the_task_that_results(api, messages, job, due):
    for message in messages[:-1]:
        say(api, message)
    task = done(api, messages[-1])
    assert (task[task["kind"]], task["next_run_at"]) == (job, f"2027-{due}:00Z")


@pytest.mark.parametrize(
    ("sentence", "action"),
    [
        ("stop the briefing for the moment", "pause"),
        ("we're travelling, pause the briefing until Monday", "pause"),
        ("delete the vet reminder! already rang them", "cancel"),
        ("send the briefing now instead of tomorrow", "run"),
        ("anything tomorrow?", "list"),
    ],
)
def test_the_action(api, sentence, action):
    assert [(one["ok"], one["action"]) for one in say(api, sentence)["results"]] == [(True, action)]


@pytest.mark.parametrize(
    "sentence",
    [
        "cancel the briefing, I'm away from tomorrow",
        "I start on Friday so pause the briefing",
        "I already paid the gas, skip this month",
        "if it snows, cancel the vet reminder",
        "can I delete a reminder",
        "change the briefing to French",
        "remind me on Monday to ring Ana before 4pm",
        "every hour check the queue, only during office hours",
    ],
)
def test_nothing_changes(api, sentence):
    before = api.items("tasks")
    assert code(api, sentence)
    assert api.items("tasks") == before


def test_several_times_are_skipped(api):
    assert say(api, "skip the next two briefings")["results"][-1]["task"]["next_run_at"] == "2027-01-16T07:00:00Z"


def test_a_title_has_no_full_stop_of_its_own(api):
    assert say(api, "cancel the archive job")["text"].startswith('Cancelled "Archive the logs".\n')


@pytest.mark.parametrize(
    ("sentence", "intent"),
    [
        ("no wait, revert that change", Undo()),
        ("change it back to how it was", Undo()),
        ("all done thank you", SignalAnswer("done")),
        ("driving, ping me again at 2pm", SignalAnswer("snooze", "at 2pm")),
    ],
)
def test_short_replies(sentence, intent):
    assert read_intent(sentence, timezone="UTC", now=NOW) == intent


def test_part_of_a_day_does_not_skip_all_of_it(api):
    done(api, "remind me every hour to blink")
    assert code(api, "skip the blink reminder this evening") == "not_understood"
    assert done(api, "skip the 11am blink reminder")["next_run_at"] == "2027-01-13T12:00:00Z"


@pytest.mark.parametrize("sentence", ["change the backup job to copy my photos", "let's meet on Friday instead"])
def test_the_rest_is_a_chat_turn(world, model, commands, sentence):
    assert world.api.post("tasks", command="./backup.sh", when="every day at 2am").ok
    assert world.api.post("messages", text=sentence, interactive=True).status == 202
    world.settle()
    assert sentence in model.requests[0].text


@pytest.mark.parametrize("quotes", ['""', "“”", "''"])
def test_please_inside_quotes_is_part_of_the_text(quotes):
    task = intent(f"remind me at 5pm to {quotes[0]}Lock up, please. Then leave{quotes[1]}")
    assert task.job == "Lock up, please. Then leave"
