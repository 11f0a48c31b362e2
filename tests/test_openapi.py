"""openapi.json is current and valid, and the API keeps to it whatever it is sent.

To search deeper: FUZZ_EXAMPLES=300 FUZZ_SEED=2 pytest tests/test_openapi.py
"""

import json
import os
import re
from pathlib import Path

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tests.harness import ADMIN_KEY, World, block
from tests.mcp_server.mcp_calls import use
from tickler.outbound import Outbound
from tickler_api.mcp.toolbox import TOOLS
from tickler_api.routing import ROUTES
from tickler_cli.local.gateway import Gateway

DOCUMENT = json.loads((Path(__file__).parents[1] / "openapi.json").read_text())
SCHEMA = schemathesis.openapi.from_dict(DOCUMENT)
OPERATIONS = {
    operation["operationId"]: (path, method)
    for path, methods in DOCUMENT["paths"].items()
    for method, operation in methods.items()
}
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]

HOOK = {"type": "webhook", "url": "https://hooks.invalid/"}
SKILL = {"description": "Deploys.", "url": "https://skills.invalid/"}
RAISE = {"name": "signal.raise", "input": {"title": "Hello."}}
JOB = {"reminder": "Drink water.", "when": "every day at 9am"}
# Random text is never a time or a URL, so generated fields are also tried on top of a body that works.
WORKING = {
    "add_history": {"role": "user", "text": "Hello."},
    "answer_signal": {"answer": "not_now", "snooze": "1h"},
    "create_task": JOB,
    "edit_task": {"when": "every 2 hours"},
    "invoke_skill": RAISE,
    "invoke_studio_skill": RAISE,
    "mcp": {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "list_tasks"}},
    "preview": {"when": "every day at 9am"},
    "preview_message": {"text": "Remind me to stand up every 45 minutes"},
    "preview_time": {"when": "every day at 9am"},
    "put_channel": HOOK,
    "put_tenant_channel": HOOK,
    "register_skill": SKILL,
    "take_message": {"text": "Remind me to stand up every 45 minutes"},
    "take_reply": {"text": block(action="create", **JOB) + "\n" + block(action="list") + "\n" + block(action="run")},
}


def fuzzed(test):
    chosen = settings(
        max_examples=int(os.environ.get("FUZZ_EXAMPLES", "4")),
        database=None,
        deadline=None,
        phases=[Phase.generate],  # the stack remembers each request, so a case cannot be replayed to shrink it
        suppress_health_check=list(HealthCheck),
    )
    return seed(int(os.environ.get("FUZZ_SEED", "1")))(chosen(test))


@pytest.fixture(scope="module")
def sealed():
    """No model, no commands, no private hosts, and only the api function is ever called."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Outbound, "request", lambda *_, **__: pytest.fail("the api function tried to call out"))
        world = World()
        assert not world.services.settings.allow_private_hosts
        yield world
        world.stack.close()


@pytest.fixture(scope="module")
def send(sealed):
    gateway = Gateway(0, sealed.stack, lambda _: pytest.fail("moving the clock would run the other functions")).start()
    with requests.Session() as http:
        http.trust_env = False
        key = {"Authorization": f"Bearer {ADMIN_KEY}"}
        yield lambda case: case.call_and_validate(gateway.url, http, headers=key, checks=CHECKS, allow_redirects=False)
    gateway.stop()


@pytest.fixture(scope="module")
def shared(sealed):
    """One of everything, for the operations that only read."""
    return furnished(sealed.api, ["name", "key_id", "task_id", "run_id", "signal_id"])


def furnished(api, parameters):
    """Real things in the client's session, under the names of the parameters that take them."""
    real = {"session": api.session}
    if "name" in parameters or "signal_id" in parameters:
        assert api.put("/v1/skills/real", **SKILL).ok
        assert api.put("/v1/channels/real", **HOOK).ok
        assert api.put("channels/real", **HOOK).ok
        real["name"] = "real"
    if "key_id" in parameters:
        real["key_id"] = api.post("/v1/keys").ok["id"]
    if "task_id" in parameters:
        real["task_id"] = api.create(prompt="Check the alerts.", when="every hour")
    if "run_id" in parameters:
        real["run_id"] = api.post(f"tasks/{real['task_id']}/run").ok["id"]
    if "signal_id" in parameters:
        real["signal_id"] = api.with_key().post("skills/invoke", name="real").ok["signal_id"]
    return real


def valid_or_not(operation):
    return st.one_of([operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode])


def on_top_of(working, generated, data):
    if not (isinstance(generated, dict) and generated):
        return generated
    names = data.draw(st.lists(st.sampled_from(sorted(generated)), min_size=1, max_size=2))
    return working | {name: generated[name] for name in names}


def test_the_committed_document_is_current(sealed):
    assert sealed.api.get("/v1/openapi.json").ok == DOCUMENT, "openapi.json is out of date: run `make openapi`"


def test_the_document_is_valid_and_names_things_plainly():
    SCHEMA.validate()

    assert len(OPERATIONS) == sum(route.documented or route.takes_oauth for route in ROUTES)
    assert OPERATIONS["mcp"] == ("/v1/sessions/{session}/mcp", "post")
    assert all(name.isalpha() for name in DOCUMENT["components"]["schemas"])
    assert "chat_id" in DOCUMENT["components"]["schemas"]["TelegramChannelRequest"]["required"]


@pytest.mark.parametrize("name", OPERATIONS)
def test_no_request_gets_a_500_or_an_answer_outside_the_schema(sealed, shared, send, name):
    path, method = OPERATIONS[name]
    operation = SCHEMA[path][method]
    parameters = re.findall(r"\{(\w+)\}", path)
    real = shared if method == "get" else furnished(sealed.api.in_session(name), parameters)
    ids = {parameter: real[parameter] for parameter in parameters}
    working = {"body": WORKING.get(name, {})} if "requestBody" in DOCUMENT["paths"][path][method] else {}

    assert send(operation.Case(path_parameters=ids, **working)).status_code < 300

    @fuzzed
    @given(valid_or_not(operation), st.data())
    def fuzz(case, data):
        send(case)
        body = {"body": on_top_of(working["body"], case.body, data)} if working else {}
        send(operation.Case(path_parameters=ids, query=case.query, media_type=case.media_type, **body))

    fuzz()


@pytest.mark.parametrize("name", TOOLS)
def test_no_arguments_make_a_tool_fail_without_saying_why(sealed, shared, name):
    schema, reads = TOOLS[name].definition()["inputSchema"], TOOLS[name].hints["readOnlyHint"]
    api = sealed.api if reads else sealed.api.in_session(f"tool-{name}")
    real = shared if reads else furnished(api, schema["properties"])
    working = WORKING.get(name, {}) | {key: value for key, value in real.items() if key in schema["properties"]}
    as_body = {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}
    operation = schemathesis.openapi.from_dict({"openapi": "3.1.0", "paths": {"/": {"post": as_body}}})["/"]["post"]

    assert use(api, name, **working)["ok"]

    @fuzzed
    @given(valid_or_not(operation), st.data())
    def fuzz(case, data):
        if isinstance(case.body, dict):
            result = use(api, name, **on_top_of(working, case.body, data))
            assert result["ok"] or result["error"]["detail"]

    fuzz()
