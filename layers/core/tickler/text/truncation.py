"""Long output is cut in the middle: how it began and how it ended are what a reader needs."""

import codecs
import re

from tickler import limits

_SURROGATE = re.compile("[\ud800-\udfff]")
_EXCERPT_BYTES = 800
_CUT_MARK = re.compile(r"\n\[… [^\n]{0,80}\bcut\b[^\n]{0,80} …\]\n")
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))


def well_formed(text: str) -> str:
    """JSON can carry half a surrogate pair, which UTF-8 cannot."""
    return _SURROGATE.sub("\ufffd", text)


def cut(text: str, limit: int = limits.OUTPUT_BYTES) -> str:
    """`text` in at most `limit` bytes of UTF-8, the mark included. Lone surrogates become U+FFFD."""
    collector = Collector(limit)
    collector.add(well_formed(text).encode())
    return collector.text()


def was_cut(output: str) -> bool:
    """Whether output lost its middle to the limit on what is stored."""
    return len(output) > _EXCERPT_BYTES and bool(_CUT_MARK.search(output))


def excerpt(output: str, why: str) -> str:
    """What stands in for a summary that could not be written."""
    return f"[Excerpt, not a summary: {why}]\n{cut(output.strip(), _EXCERPT_BYTES) or '(no output)'}"


class Collector:
    """Gathers any amount of bytes, in flat memory, into what `cut` would give.

    Bytes that are not UTF-8 become U+FFFD, and the mark counts each such character as its three bytes.
    """

    def __init__(self, limit: int = limits.OUTPUT_BYTES) -> None:
        self._limit = limit
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._head = bytearray()
        self._tail = bytearray()
        self._size = 0

    def add(self, chunk: bytes) -> None:
        clean = self._decoder.decode(chunk).encode()
        self._size += len(clean)
        self._head += clean[: self._limit - len(self._head)]
        self._tail += clean
        del self._tail[: max(0, len(self._tail) - self._limit)]

    def text(self) -> str:
        """What was added so far."""
        unfinished = self._decoder.getstate()[0].decode(errors="replace").encode()
        head, size = bytes(self._head) + unfinished, self._size + len(unfinished)
        if size <= self._limit:
            return head.decode()
        return _join(head, bytes(self._tail) + unfinished, size, self._limit)


def _join(head: bytes, tail: bytes, size: int, limit: int) -> str:
    room = limit - len(_mark(size).encode())
    if room < 0:  # too small even for the mark
        return head[:limit].decode(errors="ignore")
    start = head[: room // 2].decode(errors="ignore").encode()
    end = tail[len(tail) - (room - len(start)) :].lstrip(_CONTINUATION_BYTES)
    return start.decode() + _mark(size - len(start) - len(end)) + end.decode()


def _mark(missing: int) -> str:
    return f"\n[… {missing:,} bytes cut …]\n"
