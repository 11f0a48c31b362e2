import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tickler.errors import Invalid
from tickler.language.blocks import read_reply, with_errors
from tickler.requests import Cancel, Create, ListTasks, OnFire, Pause, Resume, RunNow, TaskFields, Update

FIELDS = {"prompt": "Check the alerts.", "type": "cron", "value": "0 8 * * 1-5", "context": "isolated"}
COMMAND = {"action": "create", **FIELDS}
BODY = json.dumps(COMMAND)
PRETTY = json.dumps(COMMAND, indent=2)
CREATE = Create(TaskFields(**FIELDS))
LIST = '{"action":"list"}'

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def fenced(body):
    return f"```nclaw:schedule\n{body}\n```"


def prefixed(prefix, text):
    return "\n".join(prefix + line for line in text.split("\n"))


def requests_in(text):
    return [block.request for block in read_reply(text).blocks]


UNTIDY = {
    "clean": fenced(BODY),
    "CRLF": fenced(PRETTY).replace("\n", "\r\n"),
    "BOM before the fence": "\ufeff" + fenced(BODY),
    "BOM before the JSON": fenced("\ufeff" + BODY),
    "indented": prefixed("    ", fenced(PRETTY)),
    "in a blockquote": prefixed("> ", fenced(PRETTY)),
    "in a list": f"1. ```nclaw:schedule\n   {BODY}\n   ```",
    "closes after the JSON": f"```nclaw:schedule\n{BODY}```",
    "on one line": f"```nclaw:schedule {BODY} ```",
    "no space at all": f"```nclaw:schedule{BODY}```",
    "spaces and capitals in the tag": f"``` NClaw : Schedule  \n{BODY}\n```",
    "json before the tag": f"```json nclaw:schedule\n{BODY}\n```",
    "tag on the next line": f"```\nnclaw:schedule\n{BODY}\n```",
    "tildes": f"~~~nclaw:schedule\n{BODY}\n~~~",
    "long fences": f"`````nclaw:schedule\n{BODY}\n`````",
    "unequal fences": f"````nclaw:schedule\n{BODY}\n```",
    "blank lines": fenced(f"\n\n{BODY}\n\n"),
    "trailing comma": fenced(PRETTY[:-2] + ",\n}"),
    "comments": fenced(PRETTY.replace("{", "{ // daily\n /* at eight */")),
    "no-break spaces": fenced(PRETTY.replace("  ", "\u00a0\u00a0")),
    "capitals in values": fenced(json.dumps({**COMMAND, "action": "Create", "type": "CRON", "context": "Isolated"})),
    "capitals in names": fenced(json.dumps({name.title(): value for name, value in COMMAND.items()})),
    "unused fields": fenced(json.dumps({**COMMAND, "task_id": "", "when": None, "reminder": "", "max_runs": None})),
}


@pytest.mark.parametrize("block", UNTIDY.values(), ids=UNTIDY)
def test_an_untidy_block_reads_as_a_clean_one(block):
    reply = read_reply(f"Done.\n\n{block}\n\nAnything else?")
    assert [(block.request, block.error) for block in reply.blocks] == [(CREATE, None)]
    assert reply.text == "Done.\n\nAnything else?"


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (fenced(BODY), ""),
        (f"\ufeffDone. {fenced(BODY)}", "Done."),
        (f"Done. {fenced(BODY)} Bye.", "Done. Bye."),
        (f"Done~~~\n{fenced(BODY)}\n", "Done~~~"),
        (f"One\n\n\n\ntwo\n{fenced(BODY)}\n    code", "One\n\n\n\ntwo\n\n    code"),
        (f"Type ```\n{fenced(BODY)}", "Type ```"),
        (f"Run ```ls```\n{fenced(BODY)}", "Run ```ls```"),
        (f"```sh\nls\n```\n{fenced(BODY)}", "```sh\nls\n```"),
        (f"See: ```sh\nls\n```\n{fenced(BODY)}", "See: ```sh\nls\n```"),
        (f"```sh\nls```\n{fenced(BODY)}", "```sh\nls```"),
        (f"```nclaw:sendfile\n{{}}\n```\n{fenced(BODY)}", "```nclaw:sendfile\n{}\n```"),
    ],
)
def test_only_the_block_is_stripped(text, left):
    assert requests_in(text) == [CREATE]
    assert read_reply(text).text == left


@pytest.mark.parametrize("between", ["", " ", "\n", "\n\nand\n\n"])
@pytest.mark.parametrize("newline", ["\n", " "])
def test_blocks_keep_their_order(between, newline):
    text = between.join(fenced(body).replace("\n", newline) for body in (BODY, LIST, BODY))
    assert requests_in(text) == [CREATE, ListTasks(), CREATE]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Run ```ls``` now", "Run ```ls``` now"),
        ("Run:\n```sh\nls\n```\nand report", "Run:\n```sh\nls\n```\nand report"),
        ("one\r\ntwo\tthree", "one\ntwo\tthree"),
        ("Keep ,} and // and /* this */", "Keep ,} and // and /* this */"),
        (r"It\'s C:\\'s", r"It's C:\'s"),
        (json.dumps(fenced(LIST))[1:-1], fenced(LIST)),
    ],
)
def test_a_string_keeps_what_is_in_it(written, meant):
    [request] = requests_in(fenced(f'{{"action":"create","prompt":"{written}","when":"5m"}}'))
    assert request.fields.prompt == meant


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ({"action": "pause", "task_id": "task-1", "context": "group", "prompt": ""}, Pause("task-1")),
        ({"action": "resume", "task_id": " task-1 "}, Resume("task-1")),
        ({**COMMAND, "action": "cancel", "task_id": "task-1"}, Cancel("task-1")),
        ({"action": "run", "task_id": "task-1"}, RunNow("task-1")),
        ({"action": "list", "task_id": None}, ListTasks()),
        (
            {"action": "update", "task_id": "task-1", "max_runs": "3", "retries": 0.0, "summarize": "False"},
            Update("task-1", TaskFields(max_runs=3, retries=0, summarize=False)),
        ),
        (
            {"action": "create", "reminder": "Tea", "when": "5m", "on_fire": {"skill": "brew", "input": None}},
            Create(TaskFields(reminder="Tea", when="5m", on_fire=OnFire(skill="brew"))),
        ),
    ],
)
def test_each_action_becomes_its_request(command, expected):
    [block] = read_reply(fenced(json.dumps(command))).blocks
    assert (block.action, block.request) == (command["action"], expected)


@pytest.mark.parametrize(
    ("body", "code", "cause"),
    [
        ("", "invalid_block", "not valid JSON"),
        (BODY[:-1], "invalid_block", "not valid JSON"),
        (BODY[:40], "invalid_block", "not valid JSON"),
        (f"{LIST} /* and", "invalid_block", "other than"),
        ("{'action': 'list'}", "invalid_block", "not valid JSON"),
        (f"{BODY}\n{BODY}", "invalid_block", "one command"),
        (f"{BODY},{BODY}", "invalid_block", "one command"),
        (f"[{BODY}]", "invalid_block", "one command"),
        (f"{BODY} thanks", "invalid_block", "other than"),
        ('"list"', "invalid_block", "other than"),
        ('{"action":"list","action":"cancel"}', "invalid_block", '"action" twice'),
        ('{"action":"list","Action":"cancel"}', "invalid_block", '"action" twice'),
        ('{"action":"create","retries":NaN}', "invalid_block", "finite"),
        ('{"action":"create","retries":1e999}', "invalid_block", "finite"),
        pytest.param('{"retries":' + "9" * 5000 + "}", "invalid_block", "too long", id="long number"),
        (r'{"action":"create","prompt":"\ud83d"}', "invalid_block", "surrogate"),
        ('{"a":' * 33 + "1" + "}" * 33, "invalid_block", "32"),
        ("{}", "missing_field", "action"),
        ('{"action":"delete"}', "unknown_action", "cancel"),
        ('{"action":["list"]}', "unknown_action", "cancel"),
        ('{"action":"cancel"}', "missing_field", "task_id"),
        ('{"action":"cancel","task_id":["task-1"]}', "invalid_field", "task_id"),
        ('{"action":"update","task_id":"task-1"}', "missing_field", "nothing to change"),
        ('{"action":"resume","task_id":"task-1","until":"2027-01-01"}', "unknown_field", "until"),
        ('{"action":"create","promt":"x"}', "unknown_field", "promt"),
        ('{"action":"create","type":"weekly"}', "invalid_field", "type"),
    ],
)
def test_a_bad_block_is_an_error_and_does_not_stop_the_next(body, code, cause):
    reply = read_reply(f'One.\n{fenced(body)}\nSay "two".\n{fenced(LIST)}')
    bad, good = reply.blocks
    assert (bad.request, bad.source, bad.error.code) == (None, body, code)
    assert cause in bad.error.detail
    assert good.request == ListTasks()
    assert reply.text == 'One.\n\nSay "two".'


def test_a_reply_cut_off_anywhere_in_a_block_does_nothing():
    text = f"Done.\n{fenced(PRETTY)}"
    for cut in range(text.index("\n{"), len(text)):
        reply = read_reply(text[:cut])
        assert [block.error.code for block in reply.blocks] == ["invalid_block"]
        assert reply.text == "Done."


def test_an_unclosed_block_spares_what_follows():
    reply = read_reply(f"```nclaw:schedule\n{BODY}\n\nAlso:\n{fenced(LIST)}")
    assert [block.request for block in reply.blocks] == [None, ListTasks()]
    assert reply.text == "Also:"


@pytest.mark.parametrize(
    "example",
    [
        f"````\n{fenced(BODY)}\n````",
        f"```markdown\n{fenced(BODY)}\n{fenced(BODY)}\n```",
        f"~~~\n{fenced(BODY)}\n~~~",
        f"Like so: ````text\n{fenced(BODY)}\n````",
        f"```\n~~~nclaw:schedule\n{BODY}\n~~~\n```",
        f"````\n```nclaw:schedule\n{BODY[:30]}\n````",
        f"```json\n{BODY}\n```",
        f"```nclaw:schedules\n{BODY}\n```",
        "I write a ```nclaw:schedule``` block.",
        "```nclaw:schedule``` is the tag.",
        "Open with ```nclaw:schedule and go on.",
        f"Write `` ```nclaw:schedule {LIST}``` `` for that.",
    ],
)
def test_an_example_stays_and_does_not_run(example):
    assert read_reply(f" {example}\n\n\n").text == f" {example}\n\n\n"
    reply = read_reply(f"{example}\n\n{fenced(LIST)}")
    assert [block.request for block in reply.blocks] == [ListTasks()]
    assert reply.text == example


def test_a_reply_holds_200_blocks():
    assert len(requests_in(f"{fenced(LIST)}\n" * 200)) == 200
    with pytest.raises(Invalid) as refusal:
        read_reply(f"{fenced(LIST)}\n" * 201)
    assert refusal.value.code == "too_many_blocks"


def test_errors_are_appended():
    assert with_errors("Done.", ["first", "second"]) == "Done.\n\n[Schedule error: first; second]"
    assert with_errors("", ["first"]) == "[Schedule error: first]"
    assert with_errors("Done.\n", []) == "Done.\n"


SCRAPS = st.lists(
    st.sampled_from(["```", "~~~", "`", "nclaw:schedule", "\n", "\r\n", " ", "> ", "//", "x", LIST, *'"\\{}[],']),
    max_size=30,
).map("".join)


@seeded
@given(SCRAPS.filter(str.strip), st.sampled_from([None, 2]))
def test_any_prompt_survives(prompt, indent):
    [request] = requests_in(fenced(json.dumps({"action": "create", "prompt": prompt}, indent=indent)))
    assert request.fields.prompt == prompt


@seeded
@given(SCRAPS)
def test_every_block_has_a_request_or_an_error(scraps):
    blocks = read_reply(f"```nclaw:schedule\n{scraps}").blocks
    assert blocks
    assert all((block.request is None) != (block.error is None) for block in blocks)
