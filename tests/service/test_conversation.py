"""Replies with blocks, sentences, and chat turns."""

import pytest

from tests.harness import block
from tests.model_server import Error

BAD = block(action="create", reminder="Stretch.", type="cron", value="61 * * * *")
GOOD = block(action="create", reminder="Stretch.", when="in 10 minutes")


def test_a_bad_block_does_not_stop_the_rest_and_the_user_reads_of_it(api):
    text = "\n".join(["Done!", BAD, GOOD, block(action="cancel", task_id="task-00000000"), block(action="list")])
    answer = api.post("replies", text=text).ok

    assert [(each["action"], each["ok"]) for each in answer["results"]] == [
        ("create", False),
        ("create", True),
        ("cancel", False),
        ("list", True),
    ]
    first, second = (each["error"]["detail"] for each in answer["results"] if not each["ok"])
    assert answer["text"] == f"Done!\n\n[Schedule error: {first}; {second}]"
    assert [task["reminder"] for task in answer["results"][3]["tasks"]] == ["Stretch."]


def test_blocks_manage_a_task_in_order(world, api):
    task = api.create(reminder="Old.", when="every hour")
    commands = [
        {"action": "update", "reminder": "New."},
        *({"action": each} for each in ("pause", "resume", "run", "cancel")),
    ]
    results = api.post("replies", text="\n".join(block(task_id=task, **each) for each in commands)).ok["results"]
    assert [each["task"]["status"] for each in results] == ["active", "paused", "active", "active", "cancelled"]
    assert [each["text"] for each in api.signals()] == ["New."]


@pytest.mark.parametrize(
    ("timezone", "value", "ok"),
    [
        ("Europe/Berlin", "2027-01-12T09:00:00Z", False),
        ("Europe/London", "2027-01-12T09:00:00Z", True),
        ("Europe/London", "2027-07-12T09:00:00Z", False),
        ("Europe/Berlin", "2027-01-12T09:00:00+00:00", True),
    ],
)
def test_a_z_in_a_block_is_believed_only_where_the_zone_is_at_utc(api, timezone, value, ok):
    text = block(action="create", prompt="Go.", type="once", value=value)
    (result,) = api.post("replies", text=text, timezone=timezone).ok["results"]
    assert result["ok"] == ok
    assert ok or f'"{value[:-1]}"' in result["error"]["detail"]
    assert api.post("tasks", prompt="By REST.", type="once", value=value).status == 201


def test_the_context_teaches_the_format_and_lists_live_tasks(api):
    task = api.create(reminder='Line one\n```\nand "two"', when="tomorrow 9am")
    text = api.get("context").ok["text"]
    assert "Monday 11 January 2027, 07:00" in text
    assert text.splitlines()[-1].startswith(f"- {task} (active): reminder ")
    assert [result["ok"] for result in api.post("replies", text=text).ok["results"]] == [True], (
        "its example should work"
    )


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (
            "Every day at 07:30 Asia/Tokyo, list the pull requests waiting on me",
            {
                "prompt": "list the pull requests waiting on me",
                "context": "isolated",
                "next_run_at": "2027-01-11T22:30:00Z",
            },
        ),
        (
            "In two hours, see if the migration ended and report back",
            {
                "prompt": "see if the migration ended and report back",
                "type": "once",
                "next_run_at": "2027-01-11T09:00:00Z",
            },
        ),
        ("Remind me to stand up every 45 minutes", {"reminder": "stand up", "type": "interval", "value": "45m"}),
        (
            "Remind me at 4pm today to call the bank",
            {"reminder": "call the bank", "next_run_at": "2027-01-11T16:00:00Z"},
        ),
        (
            "Every night at 03:00, run ./bin/backup.sh with a 40 minute timeout",
            {"command": "./bin/backup.sh", "timeout": "40m", "working_time": "25m"},
        ),
        (
            "Every day at 8am, list the meetings after 3pm",
            {"prompt": "list the meetings after 3pm", "value": "0 8 * * *"},
        ),
    ],
)
def test_a_sentence_creates_a_task_and_says_how_it_was_read(api, commands, sentence, expected):
    answer = api.say(sentence)
    task = answer["results"][0]["task"]
    assert task.items() >= expected.items()
    assert all(said in answer["text"] for said in (task["id"], "I'll "))
    assert [(entry["role"], entry["text"]) for entry in api.items("history")] == [
        ("user", sentence),
        ("assistant", answer["text"]),
    ]


def test_sentences_manage_tasks(world, api):
    task, other = (
        api.create(prompt="Check all sites.", when="every day at 9am"),
        api.create(reminder="Tea.", when="in 1 hour"),
    )

    def after(sentence):
        return api.say(sentence.replace("ID", task))["results"][0]["task"]

    assert after("Give ID a 50 minute timeout and a 25 minute model timeout").items() >= {
        "timeout": "50m",
        "model_timeout": "25m",
    }.items()  # fmt: skip
    assert after("Change ID to check only the staging site")["prompt"] == "check only the staging site"
    assert after("Move ID to weekdays at 8am")["value"] == "0 8 * * 1-5"
    assert [after(each)["status"] for each in ("Pause ID", "Resume ID")] == ["paused", "active"]
    assert after("Run ID now")["last_run"]["status"] == "succeeded"
    assert all(each in api.say("/schedule-list")["text"] for each in (task, other))
    assert after("Cancel schedule ID")["status"] == "cancelled"

    third = api.create(prompt="Not a reminder.", when="in 2 hours")
    cancelled = api.say("Cancel all my reminders")
    assert (all(each in cancelled["text"] for each in (other, third)), api.items("tasks")) == (True, [])


def test_a_command_task_takes_only_a_command(api, commands):
    task = api.create(command="./old.sh", when="every day at 9am")
    assert api.say(f"Change {task} to check only staging")["results"][0]["error"]["code"] == "kind_change"
    assert api.say(f"Change {task} to run ./new.sh")["results"][0]["task"]["command"] == "./new.sh"


def test_an_ambiguous_sentence_gives_candidates_and_creates_nothing(api):
    (result,) = api.say("Remind me tomorrow at 5 to leave")["results"]
    assert (result["ok"], result["error"]["code"], api.items("tasks")) == (False, "ambiguous", [])
    times = [api.post("/v1/preview", when=each).ok["next"] for each in result["error"]["candidates"]]
    assert times == [["2027-01-12T05:00:00Z"], ["2027-01-12T17:00:00Z"]]
    assert (
        api.post("tasks", reminder="Leave.", when="tomorrow at 5").json["candidates"] == result["error"]["candidates"]
    )


def test_with_no_model_talk_is_not_understood(api):
    answer = api.say("I slept badly at 3am")
    assert (answer["results"][0]["error"]["code"], api.items("tasks")) == ("not_understood", [])
    assert "Remind me" in answer["text"]


def test_a_sentence_can_be_previewed_without_storing_anything(world, api):
    before = world.table()
    reading = api.post("messages/preview", text="Remind me tomorrow at noon to eat", timezone="Asia/Tokyo").ok
    assert (reading["kind"], reading["job"], reading["schedule"]["next"]) == (
        "reminder",
        "eat",
        ["2027-01-12T03:00:00Z"],
    )
    assert world.table() == before


def chat(world, text="I get stiff at my desk. Can you help?"):
    answer = world.api.post("messages", text=text)
    assert answer.status == 202
    world.settle()
    return [each["text"] for each in world.api.signals("reply") if each["run_id"] == answer.json["run_id"]]


def test_a_chat_turn_schedules_through_blocks(world, api, model):
    api.post("history", role="user", text="Hello.").ok
    api.post("history", role="assistant", text="Hi.").ok
    model.add(f"I will nudge you.\n{GOOD}")

    (reply,) = chat(world, "I get stiff.")
    assert reply.startswith("I will nudge you.\n\nI'll remind you today at 07:10")
    assert model.requests[0].turns == [("user", "Hello."), ("assistant", "Hi."), ("user", "I get stiff.")]
    assert "nclaw:schedule" in model.requests[0].system
    assert [entry["text"] for entry in api.items("history")][2:] == ["I get stiff.", reply]
    assert len(api.items("tasks")) == 1


def test_the_model_gets_one_chance_to_correct_a_block(world, api, model):
    other = block(action="create", reminder="Drink.", when="in 5 minutes")
    model.add(f"Set.\n{other}\n{BAD}", lambda _: world.pass_time("5s") or f"Both are set.\n{other}\n{GOOD}")
    (reply,) = chat(world)
    assert (reply.startswith("Both are set."), reply.count("I'll remind you")) == (True, 2)
    assert "61" in model.requests[1].turns[-1][1]
    assert [task["reminder"] for task in api.items("tasks")] == ["Drink.", "Stretch."]


@pytest.mark.parametrize("second", [f"Set.\n{BAD}", "Set.", Error(500)], ids=["wrong again", "no block", "no answer"])
def test_a_block_that_stays_wrong_is_told_to_the_user(world, api, model, second):
    model.add(f"Set.\n{BAD}", second)
    (reply,) = chat(world)
    assert (reply.startswith("Set.\n\n[Schedule error:"), len(model.requests)) == (True, 2)


def test_a_chat_turn_acts_with_its_senders_key(world, api, model, commands):
    model.default = block(action="create", command="ls", when="in 1 hour")
    api.with_key().post("messages", text="Tidy up for me?")
    world.settle()
    assert ("commands permission" in api.signals("reply")[0]["text"], api.items("tasks")) == (True, [])


def test_a_reply_cannot_list_without_end(api, monkeypatch):
    monkeypatch.setattr("tickler.limits.LISTED_TASKS", 2)
    api.create(reminder="Go.", when="1h")
    results = api.post("replies", text="\n".join([block(action="list")] * 3)).ok["results"]
    assert [each["ok"] for each in results] == [True, True, False]
