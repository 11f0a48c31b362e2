"""Rich text in Discord's own Markdown. Discord cannot be told to leave text alone, so literal text is escaped."""

import re
from itertools import groupby

from tickler.channels.formatting.rich_text import RichText, Segment, Style, text_of

# Discord takes a link as it stands, so a backslash in one would break it.
_LINK = r"(?P<link>https?://[A-Za-z0-9][A-Za-z0-9.-]*(?::[0-9]{1,4})?(?:[/?#][^\s<\[]*)?)"

_ALWAYS = [
    r"\\(?=[^0-9A-Za-z\s])",  # a backslash that would vanish
    r"<(?=[@#]|[^\s<>]*[:@]|/[\w -]+:\d)",  # mentions, times, custom emoji, commands, bracketed links
    r"(?<![\w:]):(?=[a-z0-9_+-]+:)",  # :smile:
]
# A mark on the left does nothing unless the message also has what is on the right.
_PAIRED = {
    r"\*": re.compile(r"\*\S.*\*|\*\*", re.DOTALL),
    r"_": re.compile(r"\A[^_]*_.+_(?![A-Za-z0-9])", re.DOTALL),
    r"`": re.compile(r"`.*`", re.DOTALL),
    r"~": re.compile(r"~~.+~~", re.DOTALL),
    r"\|": re.compile(r"\|\|.+\|\|", re.DOTALL),
    r"\[": re.compile(r"\]\s*\("),
}
# Headings, small print and quotes, which may follow a list's marker. A bullet still reads as a bullet.
_BLOCK = re.compile(r"^[ \t]*(?:(?:[-*]|\d+\.) +)*(?=(?:#{1,3}|-#|>|>>>)\s)", re.MULTILINE)
_NUMBERED = re.compile(r"^[ \t]*(\d{1,9})(?=\.\s)", re.MULTILINE)


_MARKS: dict[Style, str] = {"italic": "*", "bold": "**", "strike": "~~"}
_ZERO_WIDTH_SPACE = "\u200b"  # keeps marks that touch from being read as one longer mark


def to_markup(rich: RichText) -> str:
    if len(rich) == 1 and rich[0] == Segment(rich[0].text):
        return _escape(rich[0].text, alone=True)
    blocks = []
    for (block, language), group in groupby(rich, key=lambda segment: (segment.block, segment.language)):
        if block == "code":
            code = re.sub("`(?=`)", f"`{_ZERO_WIDTH_SPACE}", text_of(group))
            blocks.append(f"```{language}\n{code}\n```")
        else:
            text = _join([_inline(segment) for segment in group])
            blocks.append("> " + text.replace("\n", "\n> ") if block == "quote" else text)
    return "".join(blocks)


def _join(pieces: list[str]) -> str:
    text = ""
    for piece in pieces:
        touches = text.endswith(("\\", "*", "~", "`")) and piece.startswith(("*", "~", "`", "[", "<"))
        text += _ZERO_WIDTH_SPACE + piece if touches else piece
    return text


def _inline(segment: Segment) -> str:
    """Marks work only when they touch the text, and only within one line."""
    if not segment.styles and not segment.url:
        return _escape(segment.text, alone=False)
    return re.sub(r"\S(?:.*\S)?", lambda line: _styled(line[0], segment), segment.text)


def _styled(text: str, segment: Segment) -> str:
    if text == segment.url:
        return f"<{text}>"
    if "code" in segment.styles and "``" not in text:
        text = f"`` {text} ``" if "`" in text else f"`{text}`"
    else:
        text = _escape(text, alone=False) + (_ZERO_WIDTH_SPACE if text.endswith("\\") else "")
    for style, mark in _MARKS.items():
        text = f"{mark}{text}{mark}" if style in segment.styles else text
    return f"[{text}](<{segment.url}>)" if segment.url else text


def _escape(text: str, *, alone: bool) -> str:
    """Text that is `alone` in its message is escaped only where Discord would act on it."""
    marks = _ALWAYS + [mark for mark, pair in _PAIRED.items() if not alone or pair.search(text)]
    marks += [] if alone else [r"\]"]
    text = re.sub("|".join([_LINK, *marks]), lambda found: found["link"] or f"\\{found[0]}", text)
    text = _BLOCK.sub(r"\g<0>\\", text)
    numbers = [int(number) for number in _NUMBERED.findall(text)]
    if any(number != numbers[0] + index for index, number in enumerate(numbers)):
        text = _NUMBERED.sub(r"\g<0>\\", text)  # Discord would number them afresh.
    return text
