"""Patterns over a sentence's words, written as regular expressions whose atoms are whole words.

    (set | create) me? (a | an) (label: _{0,2}?) reminder $

`_` is any word, `#` a number, `~ing` a word with that ending, `(name: …)` a named group and `$` the end. Words are in
lower case with no apostrophes, in the spellings of `phrases.words`. A URL, a task's id, text in quotes and text in
backticks are one word each: `<url>`, `<id>`, `<quote>` and `<code>`. Brackets are `<open>` and `<close>`.
"""

import re
from functools import cache

_PART = re.compile(r"\((?P<name>[a-z_]+):|(?P<syntax>\(\?[=!]|\{[0-9,]+\}|[)|?*+])|(?P<atom>~?[\w<>']+|\\\?|\S)")
_ATOMS = {"(": "(?:", "_": r"(?:\S++ )", "#": r"(?:[0-9]\S*+ )", "$": r"\Z", r"\?": r"(?:\? )"}
_ATOMS |= {"<open>": r"(?:\( )", "<close>": r"(?:\) )"}


def _translate(part: re.Match[str]) -> str:
    if part["name"]:
        return f"(?P<{part['name']}>"
    if part["syntax"]:
        return part["syntax"]
    atom = part["atom"]
    if atom.startswith("~"):
        return rf"(?:[a-z]+{atom[1:]} )"
    return _ATOMS.get(atom) or f"(?:{re.escape(atom)} )"


@cache
def compile_pattern(pattern: str) -> re.Pattern[str]:
    """For text in which each word is followed by one space. Compiled at first use, since a sentence needs few."""
    return re.compile(f"(?<![^ ])(?:{''.join(map(_translate, _PART.finditer(pattern)))})")
