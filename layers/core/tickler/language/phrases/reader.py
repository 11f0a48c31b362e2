"""A cursor over tokens, and the two ways in which rules are put together: `rule` and `listed`."""

from collections.abc import Callable, Mapping
from functools import lru_cache, wraps
from typing import TypeVar, cast

from tickler.language.phrases.tokens import Token

T = TypeVar("T")

# No list of times or days is longer than the minutes of an hour. The cap keeps a failed look ahead short.
_LONGEST_LIST = 60
# As far as any rule looks past the last token.
_PADDING = [""] * 4


class Reader:
    __slots__ = ("_found", "at", "kinds", "tokens", "words")

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.words = [token.word for token in tokens] + _PADDING
        self.kinds = [token.kind for token in tokens] + _PADDING
        self.at = 0
        self._found: dict[tuple[int, object], tuple[object, int]] = {}

    @property
    def done(self) -> bool:
        return self.at >= len(self.tokens)

    def peek(self, ahead: int = 0) -> str:
        """A word near the cursor, or "" beyond either end."""
        return self.words[self.at + ahead]

    def take(self, *choices: str) -> str | None:
        """The next word, if it is one of `choices`."""
        word = self.words[self.at]
        if word not in choices:
            return None
        self.at += 1
        return word

    def take_words(self, *choices: str) -> str | None:
        """The first of `choices`, each of one or more words, that comes next."""
        for choice, words in _by_first_word(choices).get(self.words[self.at], ()):
            if self.words[self.at : self.at + len(words)] == words:
                self.at += len(words)
                return choice
        return None

    def first_of(self, rules: tuple["Rule[T]", ...]) -> T | None:
        """What the first rule that fits here reads. It is remembered, since a sentence is tried in many ways."""
        if (place := (self.at, rules)) not in self._found:
            self._found[place] = next((found for read in rules if (found := read(self)) is not None), None), self.at
        result, self.at = self._found[place]
        return cast("T | None", result)

    def take_kind(self, kind: str) -> str | None:
        if self.kinds[self.at] != kind:
            return None
        self.at += 1
        return self.words[self.at - 1]

    def look_up(self, table: Mapping[str, T]) -> T | None:
        """What the next word stands for in `table`."""
        value = table.get(self.words[self.at])
        if value is not None:
            self.at += 1
        return value

    @property
    def joined(self) -> bool:
        """Whether the next token follows the last with no space between."""
        return 0 < self.at < len(self.tokens) and self.tokens[self.at].start == self.tokens[self.at - 1].end

    def place(self, since: int) -> tuple[int, int]:
        """Where in the text the tokens from `since` to the cursor are."""
        return self.tokens[since].start, self.tokens[self.at - 1].end


Rule = Callable[[Reader], T | None]


@lru_cache(maxsize=1024)
def _by_first_word(choices: tuple[str, ...]) -> dict[str, list[tuple[str, list[str]]]]:
    """Each choice, with its words."""
    index: dict[str, list[tuple[str, list[str]]]] = {}
    for choice in choices:
        words = choice.split()
        index.setdefault(words[0], []).append((choice, words))
    return index


def rule(read: Rule[T]) -> Rule[T]:
    """Makes `read` all or nothing: when it gives None, the cursor goes back to where it was."""

    @wraps(read)
    def attempt(reader: Reader) -> T | None:
        start = reader.at
        result = read(reader)
        if result is None:
            reader.at = start
        return result

    return attempt


def listed(reader: Reader, item: Rule[T], *, tight: bool = False) -> list[T]:
    """One or more of `item`, as in "a, b and c". With `tight`, also as in "a b c" and "a/b/c"."""
    items: list[T] = []
    end = reader.at
    while len(items) < _LONGEST_LIST and (found := item(reader)) is not None:
        items.append(found)
        end = reader.at
        reader.take(",")
        reader.take("and")
        if tight:
            reader.take("/", "+")
        elif reader.at == end:
            break
    reader.at = end
    return items
