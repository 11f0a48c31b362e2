import random
import re

import pytest

from tests.outbound.samples import pdf, rss
from tests.receiver import Answer
from tickler.errors import Failure
from tickler_runner.fetch import DOWNLOAD_BYTES, fetch

PAGE = """<!DOCTYPE html><html><head><title>Nightly  builds</title><style>p { color: red }</style>
<script>if (a < b) document.write("<p>no</p>")</script></head><body><!-- unseen -->
<h1><svg><title>logo</title></svg>Status</h1><p>Build <b>41</b>2
   &amp; <a href="../log?id=1&amp;all">its <i>log</i></a>.<br><img alt="passing" src="badge.svg">
<ul><li><a href="#top">Top</a><li><a href="javascript:go()">Go</a><a href="/empty"></a></li></ul>
<table><tr><th>Job<th>Note<th>Time<tr><td>lint</td> <td></td> <td>3s</td></table>
<pre>def f():
    pass</pre>AT&T"""

TEXT = """Nightly builds

# Status

Build **41**2 & [its *log*](http://b.test/log?id=1&all).
passing

- Top
- Go

| Job | Note | Time |
| --- | --- | --- |
| lint |  | 3s |

```
def f():
    pass
```

AT&T"""


@pytest.fixture
def fetched(receiver, outbound):
    def fetched(body, content_type, status=200, **options):
        receiver.script(Answer(status, body, {"Content-Type": content_type} if content_type else {}))
        return fetch(outbound, "http://a.test/", timeout=5, **options)

    return fetched


@pytest.mark.parametrize("content_type", ["Text/HTML; charset=utf-8", None])
def test_a_page_becomes_text_with_links_from_where_it_was_found(receiver, fetched, content_type):
    receiver.script(Answer(302, headers={"Location": "http://b.test/builds/"}))
    assert fetched(PAGE, content_type) == TEXT


@pytest.mark.parametrize("content_type", ["application/json", "text/plain", "application/octet-stream", None])
def test_other_text_is_left_as_it_is(fetched, content_type):
    text = '{"html":  "<b>é</b>"}\n\x1b[0m'
    assert fetched(text, content_type) == text


@pytest.mark.parametrize(
    ("body", "content_type", "text"),
    [
        ("“café”".encode("cp1252"), "text/plain; charset=ISO-8859-1", "“café”"),
        ("café crème".encode("cp1252"), "text/plain", "café crème"),
        ("成功".encode("shift_jis"), 'text/plain; charset="Shift_JIS"', "成功"),
        ('<meta charset="koi8-r">да'.encode("koi8-r"), "text/html", "да"),
        ("café".encode("utf-16"), "text/plain; charset=utf-8", "café"),
        ("café".encode("utf-8-sig"), "text/plain", "café"),
        *(("café", f"text/plain; charset={name}", "café") for name in ("nonsense", "zlib", "punycode")),
    ],
)
def test_charsets(fetched, body, content_type, text):
    assert fetched(body, content_type) == text


@pytest.mark.parametrize(
    "markup", ["<![what]>", "<a href='http://['></a>", "<svg/>", "</script>", "<svg><svg></svg></svg>"]
)
def test_broken_markup_hides_nothing_after_it(fetched, markup):
    assert fetched(f"before {markup} after <a href='cut", "text/html").split() == ["before", "after"]


@pytest.mark.parametrize("markup", ["<img src='data:{}'>", "<script>{}>hidden</script>", "<!-- {} > hidden -->"])
def test_huge_markup_is_skipped(fetched, markup):
    assert fetched(f"before {markup.format('x ' * 100_000)} after", "text/html") == "before after"


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (b"GIF89a", "image/gif"),
        (random.Random(1).randbytes(500), "application/octet-stream"),
    ],
    ids=["image", "unnamed"],
)
def test_binary_is_refused_with_its_type(fetched, body, content_type):
    with pytest.raises(Failure, match=f"binary.*{content_type}"):
        fetched(body, content_type)


def test_an_error_status_is_told_with_the_start_of_the_body(fetched):
    with pytest.raises(Failure, match=r'^HTTP 503 Service Unavailable: "Back at noon\.+…"$'):
        fetched("<p>Back at noon" + "." * 5000, "text/html", 503)


def test_an_empty_answer_says_so(fetched):
    assert fetched("", None, 204) == "[The answer has no text]"


def test_a_long_text_is_cut_once_and_can_be_read_to_its_end(fetched):
    whole = "".join(f"€{number} " for number in range(12_000))
    parts, offset = [], 0
    while offset is not None:
        result = fetched(whole, "text/plain; charset=utf-8", offset=offset)
        assert len(result.encode()) <= 30_000
        text, _, note = result.partition("\n[cut")
        parts.append(text)
        offset = int(re.search(r"offset (\d+)", note)[1]) if note else None
    assert (len(parts), "".join(parts)) == (4, whole)
    with pytest.raises(Failure, match="past the end"):
        fetched("short", "text/plain", offset=5)


def test_a_download_or_a_page_that_is_over_a_limit_says_so(fetched):
    assert fetched("<p>Top<script>" + "x" * DOWNLOAD_BYTES, "text/html").startswith("Top\n[cut: only the first")
    assert fetched("<p>Top" + "<wbr>" * 200_000, "text/html").startswith("Top\n[cut: the page has too many tags")


def test_a_page_is_read_as_a_person_sees_it(fetched):
    page = """<style>/* .now { display: none } */ body { display: none }
        .sold, #gone { display: none } .was { text-decoration: line-through } .tab.on { display: block }
        .tab { display: none } @media print { .now { display: none } } a:nonsense( { display: none }</style>
        <p><del>$99</del> <s>$89</s> <strike>$79</strike> <span class=was>$69</span>
        <span style="TEXT-DECORATION: line-through red">$59</span> <span class=now>$49</span></p>
        <p hidden>No<p style="display : none !important">No<p style=visibility:hidden>No<p class="x sold">No
        <p id=gone><b>No</b></p><template>No</template><dialog>No</dialog><input type=hidden value=No>
        <p class=tab>No<p class="tab on">First tab<p class=sold style=display:block>Shown<nav>Menu</nav>"""
    assert fetched(page, "text/html").split("\n\n") == [
        "~~$99~~ ~~$89~~ ~~$79~~ ~~$69~~ ~~$59~~ $49",
        "First tab",
        "Shown",
        "Menu",
    ]


@pytest.mark.parametrize(
    ("page", "lines"),
    [
        ("<table><tr><td>Menu<td><h1>Title</h1><table><tr><td>a<td>b</table>End", ["Menu", "# Title", "| a | b |"]),
        ('<div hidden id="S:1"><p>Streamed</div>', ["Streamed"]),
        ('<b class=hidden>No</b><b class="d-none">No</b><i class=line-through>$99</i> $49', ["*~~$99~~* $49"]),
        ('<p class="hidden md:flex">Wide<p class="d-none d-lg-block">Too', ["Wide", "Too"]),
        ("<style>.hide { display: block }</style><p class=hide>Shown", ["Shown"]),
        ('<p style="opacity:0">No<p style="position:absolute; left:-9999px">No<p style="opacity:0.5">Dim', ["Dim"]),
        ('<p style="opacity:0;transform:translateY(9px)">Fades in', ["Fades in"]),
        ("<span aria-hidden=true>$49</span><span class=sr-only>49 dollars</span>", ["$49 49 dollars"]),
        ("<div hidden=until-found>Fol&shy;ded</div>", ["Folded"]),
        ("<p>$49<sup>99</sup><input type=submit value='Sold out'>", ["$49^99^ Sold out"]),
    ],
)
def test_layouts_that_real_sites_use(fetched, page, lines):
    assert list(filter(None, fetched(page, "text/html").splitlines()))[: len(lines)] == lines


@pytest.mark.parametrize("markup", ["<i></i>" * 280_000, "<span>" * 3_000], ids=["empty", "unclosed"])
def test_text_after_very_many_tags_is_found(fetched, markup):
    assert fetched(f"before {markup} after", "text/html").split() == ["before", "after"]


def test_a_page_that_only_scripts_fill_is_refused(fetched):
    with pytest.raises(Failure, match="until its scripts run"):
        fetched("<title>Shop</title><div id=root></div><script src=app.js></script>", "text/html")


@pytest.mark.parametrize(
    "start",
    ['<!DOCTYPE rss [<!ENTITY a "b">]>', f"<!--{'x' * 3_000}-->", "<b>Warning</b>: no such index<br>"],
    ids=["entities", "long comment", "PHP warning"],
)
def test_a_feed_is_recognised_after_what_precedes_it(fetched, start):
    assert "- Story 1\n" in fetched(start + rss([1]).partition("\n")[2], "application/rss+xml")


def test_an_entrys_link_is_always_an_address(fetched):
    items = '<item><link>//b.test/1</link></item><item><guid>tag:a,2</guid><enclosure url="/2.mp3"/></item>'
    text = fetched(f"<rss><channel>{items}</channel></rss>", "text/xml")
    assert re.findall(r"\n  (.*)", text) == ["http://b.test/1", "http://a.test/2.mp3"]


def test_a_page_that_would_take_minutes_to_parse_is_refused(fetched):
    with pytest.raises(Failure, match="too complex"):
        fetched("<div>" * 400_000, "text/html")


@pytest.mark.parametrize("content_type", ["application/rss+xml", "text/html"])
def test_a_feed_is_its_entries_newest_first(fetched, content_type):
    text = fetched(
        rss(range(300), description="&lt;p&gt;More &lt;b&gt;news&lt;/b&gt;" + " and more" * 30), content_type
    )
    heading, first, second, *_ = text.split("\n\n")
    assert heading == "Feed: News (300 entries, newest first)"
    assert first.startswith("- Story 299\n  2027-01-01 04:59 UTC\n  http://a.test/stories/299\n  More news and more")
    assert second.startswith("- Story 298")
    assert text.count("[cut") == 1


@pytest.mark.parametrize("numbers", [range(9_000), range(8_999, -1, -1)], ids=["oldest first", "newest first"])
def test_a_huge_feed_gives_its_newest_entries(fetched, numbers):
    assert fetched(rss(numbers), "text/xml").split("\n\n")[1].startswith("- Story 8999\n")


def test_an_untidy_atom_feed_in_another_charset(fetched):
    feed = """<?xml version="1.0" encoding="koi8-r"?><!-- made by hand --><feed xmlns="http://www.w3.org/2005/Atom">
        <title>Q & A</title><entry><title>да</title><link href="/1"/><content type="html">A&lt;br&gt;B</content></entry>
        <entry><title>a &lt; b</title><updated>2027-01-01T12:00:00+02:00</updated></entry></feed>"""
    assert fetched(feed.encode("koi8-r"), "application/atom+xml").split("\n\n")[1:] == [
        "- a < b\n  2027-01-01 10:00 UTC",
        "- да\n  http://a.test/1\n  A B",
    ]


def test_a_pdf_is_read_as_text(fetched):
    assert fetched(pdf("Total due", "Thank you"), None) == "[Page 1]\nTotal due\n\n[Page 2]\nThank you"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"%PDF-1.7 and no more", "could not be read as PDF"),
        (pdf(""), "holds no text"),
        (pdf("Private", password="x"), "encrypted"),
        (b"%PDF-1.7" + bytes(DOWNLOAD_BYTES), "over the limit"),
    ],
    ids=["broken", "scan", "encrypted", "large"],
)
def test_a_pdf_that_cannot_be_read_says_why(fetched, body, cause):
    with pytest.raises(Failure, match=cause):
        fetched(body, "application/pdf")


def test_five_redirects_are_followed_and_no_more(receiver, outbound):
    receiver.default = Answer(302, headers={"Location": "/again"})
    with pytest.raises(Failure, match="after 5 redirects"):
        fetch(outbound, "http://a.test/", timeout=5)
    assert len(receiver.requests) == 6
