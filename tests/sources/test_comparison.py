"""What counts as a change, and how it is shown."""

import random

import msgspec
import pytest

from tickler.errors import Failure
from tickler.records.job import Watch
from tickler_runner.documents import feeds
from tickler_runner.documents.document import Document, Entry
from tickler_runner.watch.comparison import compare


def difference(before, after, *ignore):
    watch = Watch(url="u", ignore=ignore)
    found = compare(watch, compare(watch, None, Document(before)).baseline, Document(after))
    return found and found.difference


def feed(numbers, omitted=None, text=""):
    return Document("", [Entry(f"id-{number}", f"- Story {number}{text}") for number in numbers], omitted)


def reports(*readings, ignore=()):
    """The numbers of the entries that each reading after the first reports."""
    watch, told = Watch(url="u", ignore=ignore), []
    baseline = compare(watch, None, readings[0]).baseline
    for reading in readings[1:]:
        found = compare(watch, baseline, reading)
        baseline = found.baseline if found else baseline
        lines = found.difference.splitlines() if found else []
        told.append([int(line.split()[2]) for line in lines if line.startswith("- Story")])
    return told


@pytest.mark.parametrize(
    ("before", "after", "ignore"),
    [
        ("a b\nc", "  a\tb\xa0c\r\n\n", []),
        ("[Shop](https://a.test/shop?sid=1)", "[Shop](https://a.test/shop?sid=2)", []),
        ("Price 5\nUpdated 10:00", "Price 5\nUpdated 11:00", ["updated  *"]),
        ("- *Updated* [10:00](http://a.test/1)", "- *Updated* [11:00](http://a.test/2)", ["Updated ??:??"]),
        ("ok\n[INFO] 1", "ok\n[INFO] 2\n[INFO] 3", ["[INFO]*"]),
        ("7 viewers", "9 viewers", ["[0-9] viewers"]),
    ],
)
def test_what_does_not_count(before, after, ignore):
    assert difference(before, after, *ignore) is None


def test_a_difference_shows_each_change_under_the_line_above_it():
    before, after = "Kettle\n$49\nAt 1\nToaster\n$20\nOld", "Kettle\n$39\nAt 2\nToaster\n$20"
    assert difference(before, after, "At *") == "  Kettle\n- $49\n+ $39\n  $20\n- Old"
    assert difference("", "Now open") == "+ Now open"


def test_an_edit_in_a_long_line_is_shown_with_its_surroundings():
    removed, added = difference(*(f"{'a ' * 9_000}{word}{' z' * 9_000}" for word in ("shut", "open"))).splitlines()
    assert (" shut " in removed, " open " in added, len(added) < 200) == (True, True, True)


@pytest.mark.parametrize("changed", [[0], [4_000], [0, 4_999], [30_000]])
def test_a_change_anywhere_in_a_huge_text_is_found_and_the_baseline_stays_small(changed):
    noise = random.Random(0)
    lines = [noise.randbytes(20).hex() for _ in range(40_000)]
    after = ["NEW" if number in changed else line for number, line in enumerate(lines)]
    shown = difference("\n".join(lines), "\n".join(after))
    assert shown.count("+ NEW") == len(changed) or shown == "The change is after the first 5,000 lines."
    assert len(msgspec.json.encode(compare(Watch(), None, Document("\n".join(lines))).baseline)) < 140_000


def test_an_edit_of_the_watch_starts_afresh():
    baseline = compare(Watch(url="u"), None, Document("a")).baseline
    assert compare(Watch(url="u", select="b"), baseline, Document("b")).difference is None


def test_a_feed_reports_each_entry_once_whatever_else_moves():
    readings = [[2, 1], [3, 3, 2], [2], [], [1, 3, 2], [5, 4, 3]]
    assert reports(*map(feed, readings), feed([5], text=" (edited)")) == [[3], [], [], [], [5, 4], []]
    assert reports(feed([1]), feed([22, 3, 1]), ignore=("Story 2*",)) == [[3]]


def item(number, link="http://a.test/1", day=1, guid="", edit=""):
    date = day and f"2027-01-0{day}T10:00:00Z"
    tags = {"title": f"Story {number} {edit}", "link": link, "pubDate": date, "guid": guid}
    return "<item>" + "".join(f"<{tag}>{value}</{tag}>" for tag, value in tags.items() if value) + "</item>"


@pytest.mark.parametrize(
    ("before", "after", "new"),
    [
        pytest.param(item(1), item(1, edit="(updated)"), [], id="no id, title edited"),
        pytest.param(item(1, day=0), item(2, day=0), [2], id="one entry with no date that is replaced"),
        pytest.param(*(item(1, day=0, edit=it) + item(2, "/2", day=0) for it in "ab"), [], id="no date, title edited"),
        pytest.param(item(1), item(1, day=2), [], id="no id, date moved"),
        pytest.param(item(1), item(1, "https://a.test/1?utm_source=7"), [], id="no id, link rewritten"),
        pytest.param(item(1, guid="a"), item(1, guid="b"), [], id="id regenerated"),
        pytest.param(item(1), item(2, day=2), [2], id="one entry that is replaced"),
        pytest.param(item(1), item(1, day=2) + item(1), [1], id="the same again on another day"),
        pytest.param(item(1, guid="a"), item(1, guid="b") + item(1, guid="a"), [1], id="only the ids differ"),
        pytest.param(
            item(1, guid="a"), item(1, guid="a") + item(2, "http://a.test/2", guid="a"), [2], id="one id for all"
        ),
    ],
)
def test_an_entry_is_recognised_in_an_untidy_feed(before, after, new):
    first, second = (feeds.convert(f"<rss><channel>{it}</channel></rss>".encode(), "", None) for it in (before, after))
    assert reports(first, second, second) == [new, []]


def test_entries_that_do_not_fit_one_report_come_in_the_next():
    many = feed(range(300, 0, -1), text=" long" * 30)
    told = reports(feed([0]), many, many, many, many)
    assert ([number for report in told[::-1] for number in report], told[-1]) == (list(range(300, 0, -1)), [])


def test_old_entries_that_come_into_view_in_a_huge_feed_are_not_new():
    assert reports(feed([9, 8], "cut"), feed([10, 9, 8, 7], "cut")) == [[10]]


def test_a_reading_that_could_lose_or_repeat_a_change_fails():
    with pytest.raises(Failure, match="was a feed"):
        reports(feed([1]), Document("Back soon"))
    with pytest.raises(Failure, match="Narrow it with select"):
        compare(Watch(), None, Document("a", omitted="cut"))
