"""Both eras of the protocol, on the wire."""

import pytest
from mcp_types import methods

from tests.harness import Client
from tests.mcp_server.mcp_calls import CURRENT, META, current, older

VERSION = "io.modelcontextprotocol/protocolVersion"


def fault(answer):
    return answer.status, answer.json["error"]["code"]


def test_results_have_the_shapes_of_their_revision(api):
    call = {"name": "get_time"}
    for method, params in [("server/discover", {}), ("tools/list", {}), ("tools/call", call)]:
        result = current(api, method, **params).ok["result"]
        methods.validate_server_result(method, CURRENT, result)
        assert result["resultType"] == "complete"
    for method, params in [("initialize", {}), ("ping", {}), ("tools/list", {}), ("tools/call", call)]:
        result = older(api, method, **params).ok["result"]
        methods.validate_server_result(method, "2025-11-25", result)
        assert "resultType" not in result


def test_initialize_agrees_on_the_clients_version_or_offers_the_latest(api):
    for wanted, agreed in [("2025-06-18",) * 2, ("2025-03-26",) * 2, (CURRENT, "2025-11-25"), ([], "2025-11-25")]:
        answer = older(api, "initialize", protocolVersion=wanted)
        assert (answer.json["id"], answer.json["result"]["protocolVersion"]) == (7, agreed)
        assert "mcp-session-id" not in answer.headers


def test_a_notification_is_accepted_and_does_nothing(api):
    create = {"name": "create_task", "arguments": {"reminder": "Hi.", "when": "in 1 hour"}}
    for message in [{"method": "notifications/initialized"}, {"method": "tools/call", "params": create}]:
        answer = api.send("POST", "mcp", {"jsonrpc": "2.0"} | message)
        assert (answer.status, answer.text) == (202, "")
    assert api.items("tasks") == []


def test_a_batch_is_answered_in_the_one_revision_that_has_batches(api):
    def create(number):
        call = {"name": "create_task", "arguments": {"reminder": f"Number {number}.", "when": "in 1 hour"}}
        return {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": call}

    notification = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    batch = [create(1), notification, 5, {"jsonrpc": "2.0", "id": 3, "method": "nothing"}, create(4)]
    assert fault(api.send("POST", "mcp", batch, {"MCP-Protocol-Version": "2025-06-18"})) == (400, -32600)

    replies = api.send("POST", "mcp", batch).ok

    codes = [(each["id"], each.get("error", {}).get("code")) for each in replies]
    assert codes == [(1, None), (None, -32600), (3, -32601), (4, None)]
    assert len(api.items("tasks")) == 2
    assert api.send("POST", "mcp", [notification], {"MCP-Protocol-Version": "2025-03-26"}).status == 202


def test_the_short_address_is_the_keys_own_session_or_else_default(api):
    for client, session in [(api.with_key(session="work"), "work"), (api, "default")]:
        older(client, "tools/call", path="/mcp", name="create_task", arguments={"reminder": "Hi.", "when": "in 1h"}).ok
        assert len(api.in_session(session).items("tasks")) == 1


def test_there_is_no_stream_to_get_and_no_session_to_delete(api):
    for answer in (api.get("mcp"), api.delete("mcp")):
        assert (answer.status, answer.headers["allow"]) == (405, "POST")


def test_only_the_servers_own_origin_is_let_in(api):
    for host, origin, status in [
        ("127.0.0.1:8700", "http://127.0.0.1:8700", 200),
        ("api.example", "https://api.example", 200),
        ("127.0.0.1:8700", "https://other.example", 403),
        ("127.0.0.1:8700", "http://127.0.0.1:3000", 403),
        ("127.0.0.1:8700", "null", 403),
        ("rebound.example:8700", "http://rebound.example:8700", 403),
    ]:
        assert current(api, "tools/list", {"Host": host, "Origin": origin}).status == status, origin


def test_it_takes_a_key_that_sees_the_session(world, api):
    stranger = api.with_key(session="other").in_session("main")

    assert older(Client(world, None), "initialize").status == 401
    assert older(stranger, "initialize").refusal == (404, "not_found")
    assert current(stranger, "tools/call", name="list_tasks").refusal == (404, "not_found")


def test_a_broken_message_gets_a_json_rpc_error(api):
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    for body, code in [
        (b'{"jsonrpc":', -32700),
        (b"", -32600),
        ([], -32600),
        ([ping] * 11, -32600),
        (ping | {"jsonrpc": "1.0"}, -32600),
        (ping | {"method": 5}, -32600),
        (ping | {"id": None}, -32600),
        (ping | {"id": True}, -32600),
        (ping | {"params": []}, -32602),
        (ping | {"params": {"_meta": "x"}}, -32602),
    ]:
        assert fault(api.send("POST", "mcp", body)) == (400, code), body
    assert api.send("POST", "mcp", ping | {"id": 0}).json == {"jsonrpc": "2.0", "id": 0, "result": {}}


def test_an_unknown_method_is_a_404_only_in_the_current_revision(api):
    assert fault(current(api, "resources/list")) == (404, -32601)
    assert fault(current(api, "initialize")) == (404, -32601)
    assert fault(older(api, "resources/list")) == (200, -32601)


@pytest.mark.parametrize("send", [current, older])
def test_an_unknown_tool_is_a_protocol_error_that_names_the_tools(api, send):
    answer = send(api, "tools/call", name="make_tea")

    assert fault(answer) == (200, -32602)
    assert "create_task" in answer.json["error"]["message"]
    assert fault(send(api, "tools/call")) == (200, -32602)
    assert fault(send(api, "tools/call", name="get_time", arguments=[1])) == (200, -32602)


def test_the_headers_must_say_what_the_body_says(api):
    for header, other in [("MCP-Protocol-Version", "2025-11-25"), ("Mcp-Method", "ping"), ("Mcp-Name", "=?base64?!?=")]:
        for value in (other, None):
            assert fault(current(api, "tools/call", {header: value}, name="get_time")) == (400, -32020)
    assert current(api, "tools/call", {"Mcp-Name": "=?base64?Z2V0X3RpbWU=?="}, name="get_time").status == 200


def test_the_current_revision_needs_its_meta(api):
    assert fault(current(api, "tools/list", _meta={})) == (400, -32602)
    assert fault(current(api, "tools/list", _meta={VERSION: CURRENT})) == (400, -32602)


def test_an_unknown_version_is_told_the_known_ones(api):
    header = {"MCP-Protocol-Version": "2031-01-01"}
    for answer in (
        current(api, "server/discover", header, _meta=META | {VERSION: "2031-01-01"}),
        older(api, "tools/list", header),
    ):
        assert fault(answer) == (400, -32022)
        assert answer.json["error"]["data"]["requested"] == "2031-01-01"
        assert answer.json["error"]["data"]["supported"][:2] == [CURRENT, "2025-11-25"]
