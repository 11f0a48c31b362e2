import socket
from ipaddress import ip_address

import pytest

from tests.outbound.loopback import resolver
from tests.receiver import Answer
from tickler.errors import Failure, Invalid
from tickler.outbound import Outbound, is_public

PRIVATE = """
    0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 127.255.255.254 169.254.1.1 172.16.0.1 172.31.255.255 192.0.0.100 192.0.2.1
    192.88.99.1 192.168.1.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255
    :: ::1 ::10.0.0.1 ::8.8.8.8 ::ffff:127.0.0.1 ::ffff:0.0.0.0 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 100::1
    2001::1 2001:db8::1 2002:7f00:1:: 2002:a9fe:101:: 3fff::1 fc00::1 fd12::1 fe80::1 fe80::1%eth0 fec0::1 ff0e::1
"""
PUBLIC = "1.2.3.4 100.128.0.1 172.32.0.1 2600::1 ::ffff:1.2.3.4 64:ff9b::1.2.3.4 2002:102:304::"
LOOPBACK_SPELLINGS = """
    127.0.0.1 127.1 2130706433 0x7f000001 0x7F.1 0177.0.0.1 127.0.0.1. １２７.０.０.１ 127。0。0。1
    localhost LOCALHOST. app.localhost [::1] [::ffff:127.0.0.1] [::ffff:7f00:1]
"""


def no_lookup(*_, **__):
    raise AssertionError("the name was looked up")


@pytest.mark.parametrize("address", PRIVATE.split())
def test_addresses_that_are_not_public(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize("address", PUBLIC.split())
def test_public_addresses(address):
    assert is_public(ip_address(address))


@pytest.mark.parametrize("host", LOOPBACK_SPELLINGS.split())
def test_a_private_literal_is_refused_when_saved_unless_allowed(host):
    with pytest.raises(Invalid) as refusal:
        Outbound(False, no_lookup).check(f"http://{host}/s3cret", field="api_url")
    assert refusal.value.code == "private_address"
    assert refusal.value.detail.startswith("api_url")
    assert "--allow-private-hosts" in refusal.value.detail
    assert "s3cret" not in refusal.value.detail
    Outbound(True, no_lookup).check(f"http://{host}/s3cret")


@pytest.mark.parametrize(
    "url",
    [
        "",
        "a.test/s3cret",
        "ftp://a.test/s3cret",
        "file:///s3cret",
        "https:///s3cret",
        "https://me:s3cret@a.test/",
        "https://a.test\\@b.test/s3cret",
        "https://a.test:s3cret/",
        "https://a.test:0/",
        "https://a.test:70000/",
        "https://a b.test/",
        "https://a..test/",
        "https://%61.test/",
        "https://[::1/s3cret",
        "https://[v1.a]/",
        "https://[fe80::1%25eth0]/",
        "https://127：0/",
        "https://a.test/s3cret\r\nX: y",
        "https://a.test/\ud800",
        pytest.param("https://a.test/" + "s3cret" * 2000, id="long"),
    ],
    ids=ascii,
)
def test_a_malformed_url_is_refused_without_being_quoted(url):
    outbound = Outbound(True, no_lookup)
    with pytest.raises(Invalid) as refusal:
        outbound.check(url)
    with pytest.raises(Failure) as failure:
        outbound.request("GET", url, timeout=5, max_bytes=10)
    assert refusal.value.code == "invalid_url"
    assert failure.value.permanent
    assert "s3cret" not in refusal.value.detail + failure.value.detail


@pytest.mark.parametrize("host", ["innocent.test", *LOOPBACK_SPELLINGS.split()])
def test_nothing_is_sent_to_a_private_address(receiver, host):
    with pytest.raises(Failure, match="private address") as failure:
        Outbound(False, resolver(receiver)).request("GET", f"http://{host}:{receiver.port}/", timeout=5, max_bytes=10)
    assert failure.value.permanent
    assert receiver.requests == []


@pytest.fixture
def two_faced(receiver, monkeypatch):
    """Answers for a resolver. Both lead to `receiver`, and only the first is made to count as public."""
    for module in ("client", "guard"):
        monkeypatch.setattr(f"tickler.outbound.{module}.is_public", lambda address: str(address) == "127.0.0.1")
    return (
        (socket.AF_INET, socket.SOCK_STREAM, 0, "", ("127.0.0.1", receiver.port)),
        (socket.AF_INET6, socket.SOCK_STREAM, 0, "", ("::ffff:127.0.0.1", receiver.port, 0, 0)),
    )


@pytest.mark.parametrize("location", ["http://inside.test/", "/same-name-new-address"])
def test_every_redirect_is_checked(receiver, two_faced, location):
    answers = iter(two_faced)
    receiver.script(Answer(302, headers={"Location": location}))
    outbound = Outbound(False, lambda *_, **__: [next(answers)])
    with pytest.raises(Failure, match="private address"):
        outbound.request("GET", "http://outside.test/start", timeout=5, max_bytes=10, redirects=5)
    assert [request.path for request in receiver.requests] == ["/start"]


def test_a_name_is_resolved_once_and_proxies_are_ignored(receiver, monkeypatch):
    monkeypatch.setenv("http_proxy", receiver.url)
    asked = []
    Outbound(True, resolver(receiver, asked)).request("GET", "http://a.test/x", timeout=5, max_bytes=10)
    assert asked == [("a.test", 80)]
    assert receiver.requests[0].path == "/x"  # A proxy would be sent the whole URL.


@pytest.mark.parametrize(
    ("written", "resolved"),
    [("faß.test", "xn--fa-hia.test"), ("BÜCHER.test", "xn--bcher-kva.test"), ("my_host.test.", "my_host.test.")],
)
def test_a_name_is_resolved_as_a_browser_would(receiver, written, resolved):
    asked = []
    Outbound(True, resolver(receiver, asked)).request("GET", f"http://{written}/", timeout=5, max_bytes=10)
    assert asked == [(resolved, 80)]


def test_a_plain_socket_passes_the_same_guard(receiver):
    with Outbound(True, resolver(receiver)).open_socket("mail.test", 25, timeout=5) as sock:
        assert sock.getpeername() == ("127.0.0.1", receiver.port)
    guarded = Outbound(False, resolver(receiver))
    with pytest.raises(Failure, match="private address"), guarded.open_socket("mail.test", 25, timeout=5):
        pass
    with pytest.raises(Invalid, match="private address"):
        guarded.check_host("::1", field="url")
