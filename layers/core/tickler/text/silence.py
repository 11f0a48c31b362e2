"""The marker with which a model or a command says that there is nothing to tell."""

import re

SILENT = "[SILENT]"

_DECORATION = r"(?:[^\w?|]|_|(?<=\\)(?:boxed|text)|(?<=[</])(?:b|i|p|em|strong|code)(?=>))*+"
_MARKER = re.compile(rf"{_DECORATION}(silent){_DECORATION}", re.IGNORECASE)
_BRACKET = re.compile(r"[\[\]<【】［］]")
_LIST_ITEM = re.compile(r"\s*+[-*•]\s")
_FENCE_OR_RULE = re.compile(r"\s*+(?:(?:```|~~~)[`~]*+\w*+|[-*_]{3,})?\s*+")


def is_silent(text: str) -> bool:
    """Whether the marker is the whole text or its whole last line, however it is decorated."""
    lines = [line for line in text.splitlines() if not _FENCE_OR_RULE.fullmatch(line)]
    marker = _MARKER.fullmatch(lines[-1]) if lines else None
    if marker is None:
        return False
    if len(lines) == 1 or _BRACKET.search(lines[-1]):
        return True
    # After other text, the bare word may be the end of a wrapped sentence or of a list.
    return marker[1].isupper() and not _LIST_ITEM.match(lines[-1])
