"""The CSS that changes what a page says: hidden text, and text that is struck out.

Only `style` attributes and `<style>` elements are read. Linked style sheets are not downloaded, so the classes
that the common frameworks have for these are known by name.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

# Each selector is tried on each element. Past this many tries, `<style>` elements are ignored.
SELECTOR_TRIES = 2_000_000

_DECLARATION = re.compile(
    r"(?<![\w-])(display|visibility|text-decoration)(?:-line)?\s*:\s*([^;!]*)(!\s*important)?", re.IGNORECASE
)
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_CLASS_OR_ID = re.compile(r"[.#]([\w-]++)(?!\\)")
# The page is read as on a wide screen.
_APPLIES = re.compile(r"@(layer|supports)\b|@media(?!.*(print|max-width|<|prefers-|\bnot\b))", re.DOTALL)
_LOWEST = (0, 0, 0)
_INLINE = (1_000, 0, 0)
_STYLE_CHARACTERS = 500


class Rule(NamedTuple):
    selector: str
    declarations: str


# Such as `hidden md:block`, which a wide screen shows.
_SHOWN_WHEN_WIDE = ", ".join(
    f'[class*="{joint}{display}"]'
    for joint in (":", "sm-", "md-", "lg-", "xl-")
    for display in ("block", "inline", "flex", "grid", "table")
)
_FRAMEWORK_RULES = [
    Rule(f":is(.hidden, .d-none, .is-hidden, .hide):not({_SHOWN_WHEN_WIDE})", "display: none"),
    Rule(":is(.line-through, .text-decoration-line-through, .strikethrough)", "text-decoration: line-through"),
]
# Other ways to hide text. With a transform or a transition, the element is about to fade in.
_OUT_OF_SIGHT = re.compile(
    r"(?!.*(?:transform|transition|animation))(?:.*;)?\s*"
    r"(?:opacity\s*:\s*0(?:\.0*)?\s*(?:[;!]|\Z)|(?:left|top|text-indent)\s*:\s*-\d{4,}px)",
    re.DOTALL | re.IGNORECASE,
)


def apply_styles(page: LexborHTMLParser) -> None:
    """Give hidden elements the `hidden` attribute, and put `~~` around struck-out text."""
    computed: dict[LexborNode, dict[str, tuple[bool, str]]] = {}
    for node, _, declarations in sorted(_matches(page), key=lambda match: match[1]):
        style = computed.setdefault(node, {})
        for name, value, important in _DECLARATION.findall(declarations.lower()):
            if important or not style.get(name, (False,))[0]:
                style[name] = (bool(important), value.strip())
    for node, style in computed.items():
        values = {name: value for name, (_, value) in style.items()}
        if values.get("display") == "none" or values.get("visibility") in ("hidden", "collapse"):
            node.attrs["hidden"] = ""
        elif "line-through" in values.get("text-decoration", "") and node.tag not in ("del", "s", "strike"):
            strike_out(node)


def strike_out(node: LexborNode) -> None:
    for text in [each for each in node.traverse(include_text=True) if each.is_text_node]:
        if words := (content := text.text_content or "").strip():
            text.replace_with(content.replace(words, f"~~{words}~~", 1))


def _matches(page: LexborHTMLParser) -> Iterator[tuple[LexborNode, tuple[int, int, int], str]]:
    for rule in _FRAMEWORK_RULES:
        yield from ((node, _LOWEST, rule.declarations) for node in page.css(rule.selector))
    for rule in _rules_in_use(page):
        with suppress(SelectolaxError):  # as a browser skips a rule that it cannot read
            specificity = _specificity(rule.selector)
            yield from ((node, specificity, rule.declarations) for node in page.css(rule.selector))
    for node in page.css("[style*=display i], [style*=visibility i], [style*=text-decoration i]"):
        yield node, _INLINE, node.attrs.sget("style")
    for node in page.css(":is([style*=opacity i], [style*=px i]):not(:has(> *))"):  # a script reveals whole sections
        if _OUT_OF_SIGHT.match(node.attrs.sget("style")[:_STYLE_CHARACTERS]):
            yield node, _INLINE, "visibility: hidden"


def _rules_in_use(page: LexborHTMLParser) -> list[Rule]:
    sheets = [
        each for each in page.css("style:not(noscript *)") if _APPLIES.match(f"@media {each.attrs.sget('media')}")
    ]
    rules = [rule for sheet in sheets for rule in _parse_rules(sheet.text())]
    if not rules:
        return []
    named = page.css("[class], [id]")
    names = {name for node in named for name in f"{node.attrs.sget('class')} {node.attrs.sget('id')}".split()}
    # Most of a framework's rules name a class that the page does not use.
    rules = [rule for rule in rules if names.issuperset(_CLASS_OR_ID.findall(rule.selector.partition("(")[0]))]
    return rules if len(rules) * page.raw_html.count(b"<") / 2 <= SELECTOR_TRIES else []


def _parse_rules(css: str) -> Iterator[Rule]:
    """The rules that set one of the three properties, one for each selector."""
    blocks: list[str] = []
    for text, brace in re.findall(r"([^{}]*+)([{}]|\Z)", _COMMENT.sub("", css)):
        if brace == "{":
            blocks.append(text.rpartition(";")[2].strip())
        elif blocks:
            selectors = blocks.pop()
            if _DECLARATION.search(text) and all(map(_APPLIES.match, blocks)):
                yield from (Rule(each, text) for each in re.findall(r"(?:[^,(]|\([^)]*+\))++", selectors))


def _specificity(selector: str) -> tuple[int, int, int]:
    elements = re.findall(r"(?:^|[\s>+~])[a-zA-Z]", selector)
    return selector.count("#"), len(re.findall(r"(?<!\\)[.\[:]", selector)), len(elements)
