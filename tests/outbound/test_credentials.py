"""Where a connection's headers go, and that their values never come back."""

import base64
import html
import json
from datetime import UTC, datetime
from urllib.parse import quote

import pytest

from tests.outbound.samples import pdf, rss
from tests.receiver import Answer
from tickler.errors import Failure
from tickler.outbound.redaction import Redactor, secrets_in_url, secrets_in_values
from tickler.records.connection import Connection
from tickler_runner.fetch import fetch

TOKEN = "tok_9f/Xq+7&Lm=="


def connection(url="http://api.test/v1/me", **headers):
    headers = headers or {"Authorization": f"Bearer {TOKEN}"}
    now = datetime.now(UTC)
    return Connection(tenant="t", session_ref=None, name="api", type="http", url=url, headers=headers, created_at=now)


UNDER = """
    http://api.test/v1/me http://api.test/v1/me/ http://API.test:80/v1/me/a?b=../../c http://api.test/v1/me?x=1
    http://api.test/v1/me/group%2Fproject http://api.test/v1/me/compare/a...b http://api.test/v1/me/caf%C3%A9/.env
"""
OUTSIDE = r"""
    http://other.test/v1/me http://api.test.other.test/v1/me http://sub.api.test/v1/me http://api.test:81/v1/me
    http://api.test/ http://api.test/v1 http://api.test/v1/meow http://api.test/V1/ME http://api.test/v1/me%2Fx
    http://api.test/x?/v1/me http://api.test/x#/v1/me http://api.test//v1/me http://api.test/x/../v1/me
    http://api.test/v1/me/.. http://api.test/v1/me/../you http://api.test/v1/me/%2e%2E/you http://api.test/v1/me/.%2e/you
    http://api.test/v1/me/..%2fyou http://api.test/v1/me/..\you http://api.test/v1/me/..%5Cyou
    http://api.test/v1/me/%252e%252e/you http://api.test/v1/me/%2525252e%2525252e/you http://api.test/v1/me/..;/you
    http://api.test/v1/me/%c0%ae%c0%ae/you http://api.test/v1/me/．．/you http://api.test/v1/me/..%20/you
"""


@pytest.mark.parametrize("url", UNDER.split() + OUTSIDE.split())
def test_headers_go_to_addresses_under_the_url_and_no_others(receiver, outbound, url):
    fetch(outbound, url, timeout=5, connections=[connection()])
    assert ("authorization" in receiver.requests[0].headers) == (url in UNDER.split())


def test_headers_for_https_never_go_over_http(receiver, outbound):
    fetch(outbound, "http://api.test:443/v1/me", timeout=5, connections=[connection("https://api.test/v1/me")])
    assert "authorization" not in receiver.requests[0].headers


def test_each_redirect_is_judged_by_itself(receiver, outbound):
    hops = ["http://other.test/v1/me", "http://api.test/v1/me/a", "../you", "//api.test:81/v1/me", "//api.test/v1/me/b"]
    receiver.script(*(Answer(302, headers={"Location": hop}) for hop in hops))
    fetch(outbound, "http://api.test/v1/me", timeout=5, connections=[connection()])
    assert ["authorization" in each.headers for each in receiver.requests] == [True, False, True, False, False, True]


def test_only_the_longest_url_gives_its_headers(receiver, outbound):
    connections = [connection("http://api.test", Wide="1"), connection("http://api.test/v1/", Accept="text/x-mine")]
    fetch(outbound, "http://api.test/v1/x", timeout=5, connections=connections)
    headers = receiver.requests[0].headers
    assert (headers.getlist("accept"), "wide" in headers) == (["text/x-mine"], False)


@pytest.mark.parametrize(
    "answer",
    [
        Answer(body=f"You sent {TOKEN}."),
        Answer(body={"headers": {"Authorization": f"Bearer {TOKEN}"}}),
        Answer(body=json.dumps(TOKEN).replace("/", "\\/")),
        Answer(body=f"<html><p>{html.escape(TOKEN)}"),
        Answer(body=f"<html><p>{TOKEN[:5]}<!-- -->{''.join(f'&#{ord(each)};' for each in TOKEN[5:])}"),
        Answer(body=f"?t={quote(TOKEN, safe='')}"),
        Answer(body=TOKEN.encode("utf-16")),
        Answer(body=rss([1], description="x" * 390 + html.escape(TOKEN))),
        Answer(body=pdf(TOKEN)),
        Answer(body="x" * 28_990 + TOKEN),
        Answer(401, "x" * 490 + TOKEN),
    ],
    ids=["text", "json", "php", "html", "entities", "query", "utf-16", "feed", "pdf", "at the cut", "error"],
)
def test_an_echo_is_redacted(receiver, outbound, answer):
    receiver.script(answer)
    try:
        text = fetch(outbound, "http://api.test/v1/me", timeout=5, connections=[connection()])
    except Failure as failure:
        text = failure.detail
    assert "[redacted]" in text
    assert "tok_" not in text


@pytest.mark.parametrize("before", ["", "a", "ab"])
def test_base64_is_redacted_wherever_the_secret_starts(before):
    assert "[redacted]" in Redactor([TOKEN]).redact(base64.b64encode(f"{before}{TOKEN}!".encode()).decode())


@pytest.mark.parametrize(
    ("values", "echo", "shown"),
    [
        ({"Authorization": "Basic bWU6aHVudGVyMg=="}, "password hunter2", "password [redacted]"),
        ({"Cookie": "theme=dark; sid=a1b2c3d4e5"}, "dark a1b2c3d4e5", "dark [redacted]"),
        ({"X-Api-Key": "abc"}, "abc abcdef", "[redacted] abcdef"),
        ({"DATABASE": "postgres://me:pa55w0rd9@db/x"}, "bad pa55w0rd9", "bad [redacted]"),
        ({"X-GitHub-Api-Version": "2022-11-28", "DEBUG": "true"}, "2022-11-28 true", "2022-11-28 true"),
    ],
)
def test_parts_of_a_value_are_secret_and_plain_settings_are_not(values, echo, shown):
    assert Redactor(secrets_in_values(values)).redact(echo) == shown


def test_a_urls_path_and_query_are_secret():
    redactor = Redactor(secrets_in_url("https://a.test/webhooks/T0K3N-0123?key=xyz&format=json"))
    echo = "Cannot POST /webhooks/T0K3N-0123?key=xyz&format=json: webhooks on a.test need json, not T0K3N-0123 or xyz"
    assert redactor.redact(echo) == "Cannot POST [redacted]: webhooks on a.test need json, not [redacted] or [redacted]"
