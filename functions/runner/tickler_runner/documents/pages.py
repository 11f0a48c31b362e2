"""HTML as Markdown that holds what a person would see."""

import re
from html import escape
from itertools import islice
from urllib.parse import urljoin

import html_to_markdown
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from tickler.errors import quoted
from tickler_runner.documents.document import ConversionError, Document, InvalidSelector
from tickler_runner.documents.styles import apply_styles

# Opening and closing tags both count. Parsing a tag costs about a fifth as much as converting it.
PARSED_TAGS = 150_000
CONVERTED_TAGS = 50_000
LINK_CHARACTERS = 2_000  # a longer link is data or tracking, and would crowd out the text

_NOT_TEXT = "script, style, template, noscript, svg, iframe, video, audio, canvas, object, dialog:not([open])"
_EMPTY_ELEMENT = re.compile(r"<(?!t[dh]\b)([a-z]++)></\1>")
_PRE_OR_LINE_BREAK = re.compile(r"(<pre\b.*?(?:</pre>|\Z))|\n\s*", re.DOTALL)
_OPTIONS = html_to_markdown.ConversionOptions(
    preprocessing=html_to_markdown.PreprocessingOptions(enabled=False),  # it drops navigation and forms
    extract_metadata=False,
    compact_tables=True,
    autolinks=False,
)


def convert(content: bytes, url: str, select: str | None) -> Document:
    source, source_cut = _limit_tags(content.decode(), PARSED_TAGS)
    page = LexborHTMLParser(source)
    apply_styles(page)
    if select is None:
        title = page.css_first("head > title")
        heading = f"<p>{escape(title.text())}</p>" if title else ""
        _simplify(page, url)
        html = heading + ((page.body and page.body.inner_html) or "")
    else:
        _mark_selected(page, select)
        _simplify(page, url)
        html = "".join(map(_as_block, page.css("[data-selected]:not([data-selected] *)")))
    html, html_cut = _limit_tags(html, CONVERTED_TAGS)
    omitted = "the page has too many tags, and only the first part was read" if source_cut or html_cut else None
    return Document(to_markdown(html), omitted=omitted)


def to_markdown(html: str) -> str:
    html = _PRE_OR_LINE_BREAK.sub(
        lambda match: match[1] or " ", html
    )  # the library would keep the source's line breaks
    result = html_to_markdown.convert(html, _OPTIONS)
    if any("depth" in warning.message.lower() for warning in result.warnings):
        # Unclosed tags nested the page deeper than the library goes, and it left that text out.
        return LexborHTMLParser(html).text(separator="\n", strip=True).strip()
    return re.sub(r"\n{3,}", "\n\n", (result.content or "").replace("  \n", "\n")).strip()


def _limit_tags(html: str, limit: int) -> tuple[str, bool]:
    """The start of `html` that holds at most `limit` tags, and whether that leaves anything out."""
    if html.count("<") > limit:
        html = _EMPTY_ELEMENT.sub(" ", html)
    excess = next(islice(re.finditer("<", html), limit, None), None)
    return (html[: excess.start()], True) if excess else (html, False)


def _mark_selected(page: LexborHTMLParser, select: str) -> None:
    """Selecting comes before `_simplify`, so that a selector is written against the page as a browser has it."""
    try:
        nodes = page.css(select)
    except SelectolaxError:
        raise InvalidSelector(f"select: {quoted(select)} is not a CSS selector, which a page needs") from None
    if not nodes:
        raise ConversionError(f"select: {quoted(select)} matches nothing on the page")
    for node in page.css("[data-selected]"):
        del node.attrs["data-selected"]
    for node in nodes:
        node.attrs["data-selected"] = ""


def _as_block(node: LexborNode) -> str:
    """A selected element on lines of its own."""
    if node.tag in ("meta", "title", "script", "img"):  # selected on purpose, though they have no visible text
        return f"<p>{escape(node.attrs.sget('content') or node.attrs.sget('alt') or node.text())}</p>"
    if node.tag in ("tr", "thead", "tbody", "tfoot"):
        return f"<table>{node.html}</table>"
    return f"<div>{node.inner_html if node.tag in ('td', 'th', 'body', 'html') else node.html}</div>"


def _simplify(page: LexborHTMLParser, url: str) -> None:
    """Remove what is not seen, reduce images to their descriptions, and make links absolute."""
    # In reverse, children come before their parents, so no node is used after it is freed.
    for node in reversed(page.css(f":is({_NOT_TEXT}):not([data-selected]), [hidden]:not(html, body)")):
        node.decompose()
    for image in page.css("img:not([data-selected])"):
        image.replace_with(f" {image.attrs.sget('alt')} ")  # a build's status is often only in a badge
    base = page.css_first("base[href]")
    base_url = (base and _absolute(url, base.attrs.sget("href"))) or url
    for link in reversed(page.css("a")):
        target = _absolute(base_url, link.attrs.sget("href"))
        if target and link.text(strip=True):
            link.attrs["href"] = target
            if "title" in link.attrs:
                del link.attrs["title"]
        elif "href" in link.attrs:
            del link.attrs["href"]


def _absolute(base: str, href: str) -> str | None:
    """None for a link that leads nowhere new, or nowhere that is of use."""
    if not href or href.startswith("#") or len(href) > LINK_CHARACTERS:
        return None
    try:
        link = href if href.startswith(("http://", "https://")) else urljoin(base, href.strip())
    except ValueError:
        return None
    return link if link.lower().startswith(("http://", "https://", "mailto:")) else None
