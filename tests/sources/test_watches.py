"""Watches, through the handlers."""

import pytest

from tests.model_server import Error
from tests.outbound.samples import rss
from tests.receiver import Answer
from tickler.actions.runs.watches import LISTED_CHECKS


def page(price, at="now"):
    body = f"<h1>Kettle</h1><p class=price>{price}</p><p>Rendered at {at}</p><script>var t='{at}'</script>"
    return Answer(body=body, headers={"Content-Type": "text/html"})


def texts(api, kind=None):
    return [signal["text"] for signal in api.signals(kind)]


@pytest.fixture
def watching(world, api, receiver):
    """Makes an hourly watch of the receiver, and lets it read each of `answers`."""

    def watching(*answers, job="reminder", options=None, **watch):
        receiver.script(*answers)
        task = api.create(**{job: "Look."}, when="every hour", watch={"url": receiver.url} | watch, **options or {})
        world.advance(f"{len(answers)}h")
        return task

    return watching


def test_a_day_of_hourly_checks_with_one_change_costs_two_model_calls(api, model, watching):
    model.add("It costs $49.", "It fell to $39.")
    day = [page("$49" if hour < 15 else "$39", f"{hour}:00") for hour in range(24)]
    task = watching(*day, job="prompt", ignore=["Rendered at *"])

    first, changed = model.requests
    assert ("first reading" in first.text, "$49" in first.text) == (True, True)
    assert "<difference>\n  # Kettle\n- $49\n+ $39\n</difference>\n<new_text>\n# Kettle\n\n$39" in changed.text
    assert texts(api) == ["It costs $49.", "It fell to $39."]
    quiet = [run for run in api.runs(task) if run["unchanged"]]
    assert (len(quiet), {(run["status"], run["usage"]["input_tokens"]) for run in quiet}) == (22, {("succeeded", 0)})


def test_a_change_is_reported_once_the_model_is_back(world, api, model, receiver, watching):
    task = watching(Answer(body="shut"), job="prompt")
    receiver.default, model.default = Answer(body="open"), Error(503)
    world.advance("2h30m")
    assert api.get(f"tasks/{task}/watch").ok == {"last_change": None}
    model.default = "It is open."
    world.advance("3h")

    assert [run["status"] for run in api.runs(task)] == ["succeeded", "failed", "failed", *["succeeded"] * 3]
    assert texts(api).count("It is open.") == 1
    assert "- shut\n+ open" in model.requests[-1].text


def test_a_reminder_keeps_its_first_reading_and_then_carries_each_difference(api, watching):
    task = watching(page("$49", 1), page(" $49\n", 2), page("<s>$49</s> $39", 3), page("$49", 4), select=".price")
    assert texts(api, "reminder") == ["Look.\n\n- $49\n+ ~~$49~~ $39", "Look.\n\n- ~~$49~~ $39\n+ $49"]
    last = api.runs(task)[-1]
    change = {"run_id": last["id"], "due_at": last["due_at"], "difference": last["difference"]}
    assert api.get(f"tasks/{task}/watch").ok == {"last_change": change}


@pytest.mark.parametrize(
    ("select", "before", "after", "difference"),
    [
        ("td.n", "<table><tr><td class=n>1<td>x<td class=n>2", "<table><tr><td class=n>1<td>y<td class=n>3", "+ 3"),
        ("b", "<b>$9</b>", "<del><b>$9</b></del>", "- **$9**\n+ **~~$9~~**"),
        ("meta[name=price]", "<meta name=price content=5>", "<meta name=price content=4>", "- 5\n+ 4"),
        ("#out", "<p id=out>Sold out</p>", "<div hidden><p id=out>Sold out</p></div>", "- Sold out"),
        ("tag", {"tag": "v1", "at": 1}, {"at": 2, "tag": "v2"}, "- v1\n+ v2"),
        ("[?red].name", [{"name": "a"}], [{"name": "a", "red": True}], '+ "a"\n+ ]'),
        (None, {"a": 1, "b": 2, "c": 3}, {"c": 3, "b": 5, "a": 1}, '  "a": 1,\n- "b": 2,\n+ "b": 5,'),
    ],
)
def test_select_takes_css_or_jmespath(api, watching, select, before, after, difference):
    watching(Answer(body=before), Answer(body=after), select=select)
    (text,) = texts(api)
    assert text.endswith(difference)


@pytest.mark.parametrize(
    ("answer", "error"),
    [(Answer(503), "HTTP 503"), (Answer(body="<p>Redesigned"), "matches nothing"), (Answer(raw=b""), "cut short")],
)
def test_a_source_that_fails_is_no_change(api, watching, answer, error):
    task = watching(page("$49"), answer, page("$49"), select=".price", options={"retries": 0})
    _, failed, last = api.runs(task)
    assert (failed["status"], error in failed["error"], last["unchanged"]) == ("failed", True, True)
    assert [signal["kind"] for signal in api.signals()] == ["failure"]


@pytest.mark.parametrize(("answer", "language"), [(page(1), "CSS"), (Answer(body={}), "JMESPath")])
def test_a_malformed_selector_is_not_retried(api, watching, answer, language):
    (run,) = api.runs(watching(answer, select="a[["))
    assert (run["status"], language in run["error"]) == ("failed", True)


def test_a_feed_gives_a_prompt_each_entry_once(model, watching):
    watching(*(Answer(body=rss(numbers)) for numbers in ([1, 2], [1, 2], [2, 3, 4], [1, 4, 3], [5, 4])), job="prompt")
    told = [[number for number in range(6) if f"Story {number}" in request.text] for request in model.requests]
    assert told == [[1, 2], [3, 4], [5]]


def test_unchanged_checks_do_not_bury_the_run_that_found_something(world, api, receiver):
    receiver.script(Answer(body="a"))
    receiver.default = Answer(body="b")
    task = api.create(reminder="Look.", when="every 15 minutes", watch={"url": receiver.url})
    world.advance("30h")
    listed = api.get(f"tasks/{task}/runs").ok
    assert (len(listed["items"]), listed["next"]) == (LISTED_CHECKS + 2, None)
    assert listed["items"][-2]["difference"] == "- a\n+ b"
    assert len(api.items("/v1/runs")) == LISTED_CHECKS + 2


def test_a_watch_sends_a_connections_headers_and_keeps_none_of_them(world, api, receiver, watching):
    api.put("connections/shop", type="http", url=receiver.url, headers={"X-Key": "tok-0123456789"})
    watching(Answer(body={"key": "a"}), Answer(body={"key": "tok-0123456789"}), select="reverse(key)")
    assert receiver.requests[0].headers["x-key"] == "tok-0123456789"
    assert texts(api) == [f"Look.\n\n- a\n+ {'[redacted]'[::-1]}"]


def test_a_key_in_the_watched_address_does_not_reach_the_model(model, receiver, watching):
    watching(Answer(body="a"), job="prompt", url=f"{receiver.url}/status?key=s3cret")
    assert (f"{receiver.url}/status" in model.requests[0].text, "s3cret" in model.requests[0].text) == (True, False)


def test_a_command_is_a_source(world, api, commands, workspace):
    watch = {"command": "cat state.json", "select": "up"}
    assert api.with_key().post("tasks", reminder="Look.", when="hourly", watch=watch).status == 403
    task = api.create(reminder="Look.", when="every hour", watch=watch, retries=0)
    world.advance("61m")
    for state in ('{"up": true, "at": 1}', '{"up": true, "at": 2}', '{"up": false}'):
        (workspace / "state.json").write_text(state)
        world.advance("1h")
    assert "No such file" in api.runs(task)[0]["error"]
    assert texts(api, "reminder") == ["Look.\n\n- true\n+ false"]


def test_colours_in_a_commands_output_are_dropped_and_output_that_was_cut_is_refused(world, api, commands, workspace):
    task = api.create(reminder="Look.", when="every hour", watch={"command": "cat state"}, retries=0)
    for state in ("\x1b[32mup\x1b[0m", "\x1b[31mdown\x1b[0m", "line\n" * 30_000):
        (workspace / "state").write_text(state)
        world.advance("61m")
    assert texts(api, "reminder") == ["Look.\n\n- up\n+ down"]
    assert "too long to watch" in api.runs(task)[-1]["error"]


def test_an_unchanged_check_leaves_the_last_result_for_memory_and_notify(api, model, watching):
    model.add("Still dear.", "Still dear.")
    options = {"memory": True, "notify": "changes", "context": "isolated"}
    watching(Answer(body="a"), Answer(body="a"), Answer(body="b"), job="prompt", options=options)
    assert ("Still dear." in model.requests[1].text, texts(api)) == (True, ["Still dear."])


def test_with_no_model_the_prompt_is_handed_on_with_the_difference(api, watching):
    watching(Answer(body="a"), Answer(body="a"), Answer(body="b"), job="prompt")
    _, changed = texts(api, "prompt.due")
    assert (changed.startswith("Look."), "- a\n+ b" in changed) == (True, True)
