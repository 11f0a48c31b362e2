"""The two ways in which words that were all understood still give no schedule."""

from collections.abc import Iterable

from tickler.language.phrases.facts import TextRange

Edit = tuple[TextRange, str]
"""Words to put in place of others."""


class NotUnderstood(Exception):
    """The message says why, as a clause, and with the fix where there is one."""


class Ambiguity(Exception):
    """There is more than one reading. Each of `readings` holds the edits that leave only that one."""

    def __init__(self, why: str, readings: Iterable[list[Edit]]) -> None:
        super().__init__(why)
        self.readings = list(readings)

    @classmethod
    def about(cls, place: TextRange, why: str, meanings: Iterable[str]) -> "Ambiguity":
        return cls(why, ([(place, meaning)] for meaning in meanings))
