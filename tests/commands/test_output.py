import re

from hypothesis import given, settings
from hypothesis import strategies as st

from tickler import limits
from tickler.text.truncation import Collector, cut

MARK = re.compile(r"\n\[… ([\d,]+) bytes cut …\]\n")
seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def test_text_at_the_limit_is_kept_whole():
    text = "é" * (limits.OUTPUT_BYTES // 2)
    assert cut(text) == text
    assert MARK.search(cut(text + "x"))


def test_lone_surrogates_are_replaced():
    assert cut("a\ud83db") == "a\ufffdb"


def test_a_limit_too_small_for_the_mark_still_holds():
    assert cut("é" * 50, 5) == "éé"
    assert cut("abc", 0) == ""


@seeded
@given(st.text("aé€😀\n", min_size=100, max_size=300), st.integers(30, 99))
def test_head_mark_and_tail_account_for_every_byte(text, limit):
    short = cut(text, limit)
    head, missing, tail = MARK.split(short)
    assert limit - 8 <= len(short.encode()) <= limit
    assert text.startswith(head)
    assert text.endswith(tail)
    assert len((head + tail).encode()) + int(missing.replace(",", "")) == len(text.encode())


@seeded
@given(st.binary(max_size=200) | st.text(max_size=100).map(str.encode), st.integers(1, 9), st.integers(0, 120))
def test_a_stream_gives_the_same_however_it_is_split(data, step, limit):
    collector = Collector(limit)
    for at in range(0, len(data), step):
        collector.add(data[at : at + step])
        collector.text()
    assert collector.text() == cut(data.decode(errors="replace"), limit)
    assert len(collector.text().encode()) <= limit
