"""A model's Markdown as a tree of elements, which the console builds without ever handling HTML."""

from collections.abc import Sequence
from typing import Any

from markdown_it.token import Token

from tickler.channels.formatting.markdown_parser import parse

Node = str | dict[str, Any]
"""Text, or an element: its `tag`, its `children`, and for some `href`, `start` or `align`."""


def build_tree(text: str) -> list[Node] | None:
    """None for text that is too long or too deeply nested to parse, and so is shown as it is."""
    tokens = parse(text)
    return None if tokens is None else _nest(tokens)


def _nest(tokens: Sequence[Token]) -> list[Node]:
    open_lists: list[list[Node]] = [[]]
    for token in tokens:
        if token.hidden:  # a paragraph in a tight list
            continue
        if token.nesting == 1:
            children: list[Node] = []
            open_lists[-1].append({"tag": token.tag, "children": children} | _attributes(token))
            open_lists.append(children)
        elif token.nesting == -1:
            open_lists.pop()
        else:
            open_lists[-1] += _leaves(token)
    return open_lists[0]


def _attributes(token: Token) -> dict[str, Any]:
    kept: dict[str, Any] = {name: token.attrs[name] for name in ("href", "start") if name in token.attrs}
    if style := token.attrs.get("style"):
        kept["align"] = str(style).removeprefix("text-align:")
    return kept


def _leaves(token: Token) -> list[Node]:
    match token.type:
        case "inline":
            return _nest(token.children or [])
        case "fence" | "code_block":
            return [{"tag": "pre", "children": [token.content.removesuffix("\n")]}]
        case "code_inline":
            return [{"tag": "code", "children": [token.content]}]
        case "softbreak" | "hardbreak" | "hr":
            return [{"tag": token.tag, "children": []}]
        case _:
            return [token.content]
