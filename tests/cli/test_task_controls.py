import json

import pytest

from tests.model_server import Error
from tests.receiver import Answer

TERMINAL = {"TTY_COMPATIBLE": "1", "TERM": "unknown", "COLUMNS": "60", "LINES": "24"}


def test_a_task_is_moved_skipped_and_paused_by_its_name(tickler):
    options = ["--name", "run-digest", "--metadata", '{"team": "ops"}', "--nag", "10m", "--urgent"]
    assert "Repeats every 10m" in tickler("add", "weekdays at 10am", "-r", "Digest", *options).ok
    assert "Every weekday at 11:00" in tickler("move", "Run-Digest", "an", "hour", "later").ok
    assert "Every weekday at 12:00" in tickler("edit", "run-digest", "--move", "noon", "--no-urgent").ok
    assert "Skips Mon 11 Jan 12:00.\n  Next run: Tue 12 Jan 12:00" in tickler("skip", "run-digest").ok
    assert "Skips Mon 11 Jan 12:00; Wed 13 Jan.\n" in tickler("skip", "run-digest", "Wednesday").ok
    assert "Resumes Fri 15 Jan 00:00" in tickler("pause", "run-digest", "--until", "Friday").ok
    assert "run-digest  paused until Fri 15 Jan 00:00" in tickler("list").ok
    shown = tickler("show", "run-digest").ok
    assert ('{"team": "ops"}' in shown, "Urgent" in shown) == (True, False)
    tickler("cancel", "run-digest")
    assert tickler("show", "run-digest", "--json").json["status"] == "cancelled"


def test_a_name_comes_before_the_start_of_another_tasks_id(tickler, default):
    start = default.create(reminder="a", when="daily")[5:8]
    named = default.create(reminder="b", when="daily", name=start)
    assert tickler("show", start, "--json").json["id"] == named


def test_a_dry_run_saves_nothing(tickler, default):
    assert "Then: Wed 13 Jan 07:00" in tickler("add", "daily at 7am", "-r", "a", "--dry-run").ok
    assert default.items("tasks") == []
    task = tickler("add", "daily at 7am", "-r", "a", "--json").json
    assert "Every day at 09:00" in tickler("move", task["id"], "9am", "--dry-run").ok
    assert default.task(task["id"])["value"] == task["value"]


def test_delivery_options_and_quiet_hours_are_set_and_reset(tickler, receiver):
    tickler("channels", "add", "hook", "webhook", "--url", receiver.url)
    task = tickler(
        "add", "daily", "-p", "Look", "--name", "a", "--notify", "failures", "--channel", "hook", "--json"
    ).json
    assert (task["notify"], task["channels"]) == ("failures", ["hook"])
    assert tickler("edit", "a", "--channel", "", "--json").json["channels"] == []
    task = tickler("edit", "a", "--reset", "channel,notify", "--json").json
    assert (task["notify"], task["channels"]) == ("always", None)
    assert "22:00-07:00" in tickler("session", "--quiet-hours", "22:00-07:00").ok
    assert tickler("session", "--quiet-hours", "off", "--json").json["quiet_hours"] is None


def test_a_watch_shows_its_last_change_and_an_edit_keeps_its_other_parts(tickler, receiver, world):
    pages = [Answer(200, f"<b>{price} EUR</b>", headers={"Content-Type": "text/html"}) for price in (20, 15, 15)]
    receiver.script(*pages)
    tickler("add", "every hour", "-r", "Price", "--name", "price", "--watch", receiver.url, "--watch-select", "b")
    world.advance("2h")
    assert "found no change" in tickler("run", "price", "--wait").err
    change = tickler("show", "price").ok.partition("Last change")[2]
    assert ("20 EUR" in change, "15 EUR" in change) == (True, True)
    assert "No change" in tickler("runs", "price").ok
    watch = tickler("edit", "price", "--watch-ignore", "Updated *", "--json").json["watch"]
    assert (watch["url"], watch["select"], watch["ignore"]) == (receiver.url, "b", ["Updated *"])
    watch = tickler("edit", "price", "--reset", "watch-select", "--json").json["watch"]
    assert (watch["select"], watch["ignore"]) == (None, ["Updated *"])
    assert tickler("edit", "price", "--reset", "watch", "--json").json["watch"] is None
    assert tickler("edit", "price", "--watch-select", "b").code == 2


def test_input_reaches_one_run_and_memory_is_shown_and_cleared(model, tickler):
    model.add("Two errors.")
    tickler("add", "daily", "-p", "Read the log", "--name", "log", "--memory")
    assert "nothing yet" in tickler("memory", "log").ok
    assert tickler("run", "log", "--input", "-", input="é" * 16_001).code == 1
    assert tickler("run", "log", "--input", "-", "--wait", input="E1 disk full\n").ok == "Two errors.\n"
    assert "E1 disk full" in json.dumps(model.requests[0].turns)
    assert tickler("memory", "log").ok == "Last result\n  Two errors.\n"
    tickler("memory", "log", "--clear")
    assert tickler("memory", "log", "--json").json == {"notes": None, "last_result": None}


def test_runs_shows_a_failure_that_later_runs_would_bury(model, tickler, world):
    model.add(Error(401))
    tickler("add", "in 10 minutes", "-p", "Back up", "--name", "backup")
    tickler("add", "every hour", "-r", "Blink")
    tickler("add", "in 3 hours", "-r", "Elsewhere", "-s", "work")
    world.advance("4h")
    shown = tickler("runs", "-n", "3").ok
    assert (shown.count("succeeded"), "Elsewhere" in shown) == (3, False)
    assert "Also failed in the last 24 hours: backup." in shown
    assert [run["task_name"] for run in tickler("runs", "--status", "failed", "--json").json] == ["backup"]
    for command in (["runs"], ["inbox"], ["list", "--all"]):
        shown = tickler(*command, "--all-sessions").ok
        assert ("work" in shown, "Elsewhere" in shown, "Blink" in shown) == (True, True, True)


def test_usage_is_totalled_over_sessions(model, tickler):
    assert "No tokens" in tickler("usage").ok
    for session in ("a", "b"):
        tickler("say", "How are you?", "-s", session)
    assert tickler("usage").ok.splitlines()[-2].split()[:3] == ["Total", "20", "10"]
    assert [row["session"] for row in tickler("usage", "-s", "b", "--json").json] == ["b"]


MARKDOWN = """\
# Report

- **3 open** in `main`, see [the list](https://example.com/prs) for a longer line that wraps
- 2*3*4 is List<String> \x1b]0;title\x07&#x202e;

![chart](https://example.com/c.png) <img src=x> [bad](javascript:alert(1))

> Quoted

```
a  **b**
```
"""


def test_a_models_markdown_is_rendered_on_a_terminal_and_nothing_else_is(model, tickler):
    model.add(MARKDOWN)
    tickler("add", "daily", "-p", "Report", "--name", "report")
    assert tickler("run", "report", "--wait", **TERMINAL).ok.rpartition("Report\n")[2].splitlines() == [
        "• 3 open in main, see the list (https://example.com/prs) for",
        "  a longer line that wraps",
        "• 2*3*4 is List<String> �",
        "",
        "chart (https://example.com/c.png) <img src=x>",
        "[bad](javascript:alert(1))",
        "",
        "│ Quoted",
        "",
        "  a  **b**",
    ]
    assert "**3 open**" in tickler("inbox").ok
    tickler("add", "daily", "-r", "**Literal**", "--name", "literal")
    tickler("run", "literal")
    for command in (["inbox"], ["show", "run-report-1"]):
        assert "• 3 open" in tickler(*command, **TERMINAL).ok
    assert "**Literal**" in tickler("inbox", **TERMINAL).ok


@pytest.fixture
def person(monkeypatch):
    """Makes the command line believe that it is at a terminal."""
    monkeypatch.setattr("tickler_cli.commands.messages.is_interactive", lambda: True)


@pytest.mark.parametrize(("typed", "due"), [("b", "2027-01-12T15:00:00Z"), ("am", "2027-01-12T03:00:00Z"), ("", None)])
def test_a_person_answers_a_question_in_place(tickler, default, person, typed, due):
    ran = tickler("say", "Remind me tomorrow at 4 to call", input=f"{typed}\n")
    assert "  b) tomorrow at 4pm" in ran.out
    assert (ran.code, [task["next_run_at"] for task in default.items("tasks")]) == ((0, [due]) if due else (1, []))


def test_a_person_confirms_cancelling_everything_and_a_script_does_not(tickler, default, person):
    for text in "ab":
        default.create(reminder=text, when="daily")
    assert "Say yes or no" in tickler("say", "Cancel all my tasks", input="no\n").out
    assert len(default.items("tasks")) == 2
    assert tickler("say", "Cancel all my tasks", "--json").code == 0
    assert default.items("tasks") == []
