import json
import os
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from tests.model.service_model import validate
from tests.model_server import Call, Drop, Error, Hang, ModelServer, Reply
from tickler.errors import Failure
from tickler_runner.model import Answered, NoAnswer, Provider, Said, TimedOut, Tool, ToolCall, TooLong, ToolResult, ask

MODELS = {
    "openai": "openai:gpt-4o",
    "anthropic": "anthropic:claude-sonnet-5-5",
    "bedrock": "bedrock:global.anthropic.claude-sonnet-5-5",
}
KEY = "sk-4f9a1c77e2b04d5fa3c8"
SESSION_TOKEN = "FwoGZXIvYXdzEBYaDHqa0AP"
HELLO = [Said("user", "Hello")]
RAISE = Tool("signal.raise", "Tell the user.", {"type": "object", "properties": {"text": {"type": "string"}}})
every_provider = pytest.mark.parametrize("kind", MODELS)


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("AWS_", "OPENAI_", "ANTHROPIC_")):
            monkeypatch.delenv(name)
    for name, value in {
        "AWS_ACCESS_KEY_ID": "AKIAOWNCREDENTIALS",
        "AWS_SECRET_ACCESS_KEY": "not-a-real-secret",
        "AWS_SESSION_TOKEN": SESSION_TOKEN,
        "AWS_REGION": "eu-west-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server
    for request in server.requests:
        if request.protocol == "bedrock":
            validate("bedrock-runtime", "Converse", {"modelId": request.model, **request.body})


def send(server, kind, turns=HELLO, tools=(), timeout=30, key=None):
    return ask(Provider(MODELS[kind], server.url, key), "Be brief.", turns, tools, timeout)


def fail(server, kind, step, **options):
    server.add(step)
    before = len(server.requests)
    with pytest.raises(Failure) as caught:
        send(server, kind, **options)
    assert len(server.requests) == before + 1
    return caught.value


@every_provider
def test_an_answer_comes_with_its_tokens_and_cost(server, kind):
    server.add(Reply("Hi \ud83d", input_tokens=1000, output_tokens=200))
    answer = send(server, kind)
    assert (answer.text, answer.calls, answer.input_tokens, answer.output_tokens) == ("Hi \ufffd", (), 1000, 200)
    assert 0.001 < answer.cost_usd < 0.1
    [request] = server.requests
    assert (request.protocol, request.system, request.turns) == (kind, "Be brief.", [("user", "Hello")])
    assert request.body.get("inferenceConfig", {"maxTokens": request.body.get("max_tokens")}) == {"maxTokens": 8192}
    assert not any(request.body.get(name) for name in ("temperature", "top_p", "stream", "max_completion_tokens"))


def test_a_local_model_needs_no_key_and_has_no_price(server):
    answer = ask(Provider("openai:my-own:0.5b", server.url + "/v1"), "", HELLO, [], 30)
    assert (answer.text, answer.cost_usd, server.requests[0].model) == ("Done.", None, "my-own:0.5b")


@every_provider
def test_turns_alternate_and_start_and_end_with_the_user(server, kind):
    said = [
        ("assistant", "a"),
        ("user", " "),
        ("assistant", "b"),
        ("user", "c"),
        ("user", "d\ud800"),
        ("assistant", "e"),
    ]
    send(server, kind, [Said(*turn) for turn in said])
    turns = server.requests[0].turns
    assert [role for role, _ in turns] == ["user", "assistant", "user", "assistant", "user"]
    assert [text for _, text in turns[1:4]] == ["a\n\nb", "c\n\nd\ufffd", "e"]


@every_provider
def test_a_tool_call_goes_round_with_its_reasoning(server, kind):
    calls = [Call("signal_raise", {"text": "hi"}, "one"), Call("made.up", {}, "two")]
    server.add(Reply("Looking.", calls, signature="c2lnbmVk"))
    answer = send(server, kind, tools=[RAISE])
    assert answer.calls == (ToolCall("one", "signal.raise", {"text": "hi"}), ToolCall("two", "made.up", {}))

    turns = [*HELLO, Answered(answer.raw), ToolResult("one", "signal.raise", "sent"), ToolResult("two", "made.up", "")]
    send(server, kind, turns, [RAISE])
    request = server.requests[1]
    assert (request.tools, request.tool_results) == (["signal_raise"], ["sent", "(empty)"])
    assert "made.up" not in json.dumps(request.body)
    assert kind == "openai" or "c2lnbmVk" in json.dumps(request.body)

    send(server, kind, turns, tools=[])
    assert server.requests[2].tool_results == []
    assert "Result of signal.raise:\nsent" in server.requests[2].text


def test_a_model_that_takes_tools_only_without_reasoning_gets_them_so(server):
    ask(Provider("openai:gpt-5.6", server.url), "", HELLO, [RAISE], 30)
    assert (server.requests[0].tools, server.requests[0].body["reasoning_effort"]) == (["signal_raise"], "none")


def test_refused_reasoning_is_one_request_and_may_pass(server):
    assert not fail(server, "anthropic", Error(400, "The block is bound to a different conversation.")).permanent


def test_a_bound_too_large_for_a_servers_grammar_is_not_sent(server):
    properties = {"text": {"anyOf": [{"type": "string", "maxLength": 16_000}]}, "title": {"maxLength": 160}}
    send(server, "openai", tools=[Tool("tell", "", {"properties": properties})])
    sent = json.dumps(server.requests[0].body["tools"])
    assert ("16000" in sent, '"maxLength": 160' in sent) == (False, True)


def test_tool_names_never_collide(server):
    names = ["a.b", "a_b", "a b", "a_b_2", "x" * 64 + ".one", "x" * 64 + ".two"]
    server.add(lambda request: Reply(calls=[Call(name) for name in request.tools]))
    answer = send(server, "bedrock", tools=[Tool(name, "", {}) for name in names])
    assert [call.name for call in answer.calls] == names
    assert server.requests[0].tools[1] == "a_b"


def test_arguments_that_are_no_object_are_none_and_ids_are_distinct(server):
    written = ['{"text": "hi', "[1]", "null", '{"n": NaN}', "", '{"text": "\\ud83d"}']
    server.add(Reply(calls=[Call("signal_raise", arguments, "same") for arguments in written]))
    answer = send(server, "openai", tools=[RAISE])
    assert [call.input for call in answer.calls] == [None, None, None, None, {}, {"text": "\ufffd"}]
    assert len({call.id for call in answer.calls}) == len(written)


@every_provider
def test_an_answer_that_was_cut_off_says_so_and_its_last_call_is_not_trusted(server, kind):
    server.add(Reply("First,", [Call("a", {"n": 1}), Call("a", {"command": "rm -r build"})], stop="length"))
    answer = send(server, kind, tools=[RAISE])
    assert answer.text.startswith("First,\n\n[… cut off")
    assert [call.input for call in answer.calls] == [{"n": 1}, None]


@every_provider
def test_no_answer_is_a_failure_that_still_counts_its_tokens(server, kind):
    for reply, cause, permanent in [
        (Reply(" \n"), "empty", False),
        (Reply(stop="length", signature="c2ln"), "8,192 tokens", False),
        (Reply(stop="filter"), "refused", True),
    ]:
        failure = fail(server, kind, reply)
        assert isinstance(failure, NoAnswer)
        assert cause in failure.detail
        assert (failure.permanent, failure.input_tokens, failure.output_tokens) == (permanent, 10, 5)


@every_provider
def test_only_errors_that_cannot_pass_are_permanent(server, kind):
    for status in (307, 400, 401, 403, 404, 408, 409, 429, 500, 503, 529):
        failure = fail(server, kind, Error(status, "the reason", {"Location": server.url + "/v1/messages"}))
        assert failure.permanent == (status < 408), status
        assert f"answered {status}: " in failure.detail
        assert "the reason" in failure.detail


@every_provider
def test_a_broken_server_may_pass(server, kind):
    page = b"<html>" + b"gateway " * 5000
    for step in (Drop(), Error(502, body=page), Error(200, body=page), Error(200, body=b"{}")):
        failure = fail(server, kind, step)
        assert not failure.permanent
        assert len(failure.detail) < 500


def test_a_small_servers_bare_answer_is_read(server):
    call = {"function": {"name": "signal_raise", "arguments": {"text": "Hi"}}}
    bare = {"created": 1.5, "choices": [{"message": {"tool_calls": [call]}}], "usage": {"prompt_tokens": 7}}
    server.add(Error(200, body=json.dumps(bare).encode()))
    answer = ask(Provider("openai:small", server.url), "", HELLO, [RAISE], 30)
    (made,) = answer.calls
    assert (made.name, made.input, bool(made.id), answer.input_tokens) == ("signal.raise", {"text": "Hi"}, True, 7)


def test_an_account_with_no_credit_is_not_retried(server):
    body = json.dumps({"error": {"message": "You exceeded your current quota", "code": "insufficient_quota"}})
    assert fail(server, "openai", Error(429, body=body.encode())).permanent


@every_provider
def test_retry_after_is_passed_on(server, kind):
    assert fail(server, kind, Error(429, headers={"Retry-After": 300})).retry_after == timedelta(minutes=5)
    assert fail(server, kind, Error(429, headers={"Retry-After": "soon"})).retry_after is None


@every_provider
def test_an_echoed_key_is_never_shown(server, kind):
    echo = Error(401, f"Bad key {KEY}, or {KEY[:12]}***")
    failure = fail(server, kind, echo, key=KEY + "\n")
    assert KEY in str(server.requests[0].headers)
    assert KEY[:12] not in "".join(traceback.format_exception(failure))
    assert KEY not in repr(Provider("openai:x", None, KEY))


def test_bedrock_signs_with_the_environments_credentials_and_keeps_them_out_of_errors(server):
    failure = fail(server, "bedrock", Error(403, f"token:{SESSION_TOKEN}", code="InvalidSignatureException"))
    assert SESSION_TOKEN not in failure.detail
    assert "AKIAOWNCREDENTIALS/" in server.requests[0].headers["authorization"]
    assert "/eu-west-1/bedrock/" in server.requests[0].headers["authorization"]


def test_a_bedrock_access_error_names_its_cure(server):
    for error in (Error(403), Error(404, "Model use case details have not been submitted for this account.")):
        failure = fail(server, "bedrock", error)
        assert failure.permanent
        assert "Marketplace subscription" in failure.detail


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        (Error(403, "User: arn:aws:sts::1:x is not authorized to perform: bedrock:InvokeModel"), "project/default"),
        (Error(403, "Not authorized to perform the required AWS Marketplace actions"), "use-case form"),
        (Error(429, "Too many tokens per day, please wait before trying again."), "Service Quotas"),
        (Error(400, "Your request exceeds the quota.", code="ServiceQuotaExceededException"), "Service Quotas"),
    ],
)
def test_each_bedrock_refusal_names_only_its_own_fix(server, error, advice):
    detail = fail(server, "bedrock", error).detail
    assert [each for each in ("project/default", "use-case form", "Service Quotas") if each in detail] == [advice]


@pytest.mark.parametrize(
    ("kind", "message", "limit", "output_only"),
    [
        ("openai", "This model's maximum context length is 8192 tokens. However, you requested 8400", 8192, False),
        ("openai", "'max_tokens' is too large: 8192. This model's maximum context length is 4096 tokens", 4096, False),
        ("openai", "request (5210 tokens) exceeds the available context size (4096 tokens)", 4096, False),
        ("openai", "the request exceeds the available context size, try increasing it", None, False),
        ("openai", "`inputs` tokens + `max_new_tokens` must be <= 4096. Given: 90 `inputs` tokens", 4096, False),
        ("openai", "max_tokens is too large: 8192. This model supports at most 4096 completion tokens", 4096, True),
        ("anthropic", "prompt is too long: 210000 tokens > 200000 maximum", 200_000, False),
        ("anthropic", "max_tokens: 8192 > 4096, which is the maximum allowed for claude-3-haiku-20240307", 4096, True),
        ("bedrock", "The maximum tokens you requested exceeds the model limit of 2048. Try again.", 2048, True),
        ("bedrock", "Input is too long for requested model.", None, False),
    ],
)
def test_a_refusal_for_size_gives_the_limit_that_it_names(server, kind, message, limit, output_only):
    failure = fail(server, kind, Error(400, message))
    assert (type(failure), failure.limit, failure.output_only) == (TooLong, limit, output_only)


@every_provider
def test_a_turn_that_ended_for_a_missing_call_is_no_answer(server, kind):
    assert isinstance(fail(server, kind, Reply("Let me look.", stop="call"), tools=[RAISE]), NoAnswer)


@every_provider
def test_a_call_written_as_text_goes_round_as_a_real_one(server, kind):
    server.add('<think>Hm.</think>Telling.\n<tool_call>{"name": "signal_raise", "arguments": {"text": "hi"}}')
    answer = send(server, kind, tools=[RAISE])
    (call,) = answer.calls
    assert (answer.text, call.name, call.input) == ("Telling.", "signal.raise", {"text": "hi"})

    send(server, kind, [*HELLO, Answered(answer.raw), ToolResult(call.id, call.name, "sent")], [RAISE])
    assert (server.requests[1].tool_results, "<t" in json.dumps(server.requests[1].body)) == (["sent"], False)


def test_the_providers_usual_variables_work(server, monkeypatch):
    for kind in ("openai", "anthropic"):
        monkeypatch.setenv(f"{kind.upper()}_BASE_URL", server.url)
        monkeypatch.setenv(f"{kind.upper()}_API_KEY", KEY)
        ask(Provider(MODELS[kind]), "", HELLO, [], 30)
        assert KEY in str(server.requests[-1].headers)


def test_wrong_settings_fail_for_good_before_any_request(server, monkeypatch):
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.delenv(name)
    for provider, cure in [
        (Provider("gpt-4o", server.url), "openai:ID"),
        (Provider("openai:gpt-4o"), "OPENAI_API_KEY"),
        (Provider("openai:gpt-4o", server.url.removeprefix("http://")), "http://"),
        (Provider("openai:gpt-4o", server.url, "two\nlines"), "line break"),
        (Provider(MODELS["bedrock"], server.url), "AWS credentials"),
    ]:
        with pytest.raises(Failure, match=cure) as caught:
            ask(provider, "", HELLO, [], 30)
        assert caught.value.permanent
    assert server.requests == []


@every_provider
@pytest.mark.parametrize("trickle", [False, True])
def test_the_timeout_bounds_the_whole_request(server, kind, trickle):
    server.add(Hang(trickle=trickle))
    with pytest.raises(TimedOut):
        send(server, kind, timeout=0.25)


def test_requests_run_side_by_side(server):
    hangs = [Hang(then=lambda request: request.protocol) for _ in MODELS]
    server.add(*hangs)
    with ThreadPoolExecutor(len(MODELS)) as pool:
        answers = pool.map(lambda kind: send(server, kind).text, MODELS)
        assert all(hang.reached.wait(30) for hang in hangs)
        for hang in hangs:
            hang.release()
        assert list(answers) == list(MODELS)


def test_only_the_chosen_provider_is_imported_and_only_on_first_use(server):
    program = f"""
import sys
from concurrent.futures import ThreadPoolExecutor
from tickler_runner.model import Provider, ask
assert "pydantic_ai" not in sys.modules
list(ThreadPoolExecutor(4).map(lambda _: ask(Provider("openai:x", "{server.url}"), "", [], [], 30), range(4)))
assert "anthropic" not in sys.modules and "pydantic_ai.models.bedrock" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
    assert len(server.requests) == 4
