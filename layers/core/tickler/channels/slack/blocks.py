"""Rich text and buttons as Block Kit. Text in a `rich_text` block is literal, so it can mention nobody."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from tickler.channels.formatting.rich_text import RichText, Segment, slice_of, text_of
from tickler.records.button import Button

Block = dict[str, Any]

_CONTAINERS = {"paragraph": "rich_text_section", "quote": "rich_text_quote", "code": "rich_text_preformatted"}
_LABEL_CHARACTERS = 75
# Slack does not make links of the URLs in a block.
_URL = re.compile(r"(https?://[A-Za-z0-9][^\s<>|]*[A-Za-z0-9/_=#-])")


def text_block(rich: RichText) -> Block:
    containers = []
    for block, group in groupby(rich, key=lambda segment: segment.block):
        segments = _trim_line_breaks(tuple(group))
        if elements := [element for segment in segments for element in _elements(segment)]:
            containers.append({"type": _CONTAINERS[block], "elements": elements})
    return {"type": "rich_text", "elements": containers}


def plain_block(text: str) -> Block:
    """With nothing in it that Slack could object to."""
    return {
        "type": "rich_text",
        "elements": [{"type": "rich_text_section", "elements": [{"type": "text", "text": text}]}],
    }


def buttons_block(buttons: Sequence[Button]) -> Block:
    elements = [
        {
            "type": "button",
            "action_id": f"button-{index}",
            "text": {"type": "plain_text", "text": button.label[:_LABEL_CHARACTERS]},
            "value": button.data,
        }
        for index, button in enumerate(buttons)
    ]
    return {"type": "actions", "elements": elements}


def _trim_line_breaks(rich: RichText) -> RichText:
    """Each container starts on a line of its own."""
    text = text_of(rich)
    return slice_of(rich, len(text) - len(text.lstrip("\n")), len(text.rstrip("\n")))


def _elements(segment: Segment) -> Iterator[Block]:
    style = {"style": dict.fromkeys(sorted(segment.styles), True)} if segment.styles else {}
    if segment.url:
        yield {"type": "link", "url": segment.url, "text": segment.text} | style
    elif segment.block == "code" or "code" in segment.styles:
        yield {"type": "text", "text": segment.text} | style
    else:
        for index, text in enumerate(_URL.split(segment.text)):
            if text:
                yield ({"type": "link", "url": text} if index % 2 else {"type": "text"}) | {"text": text} | style
