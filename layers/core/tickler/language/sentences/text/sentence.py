"""A sentence's text and its words, with the time and zone in which it was said."""

import re
from bisect import bisect_left
from datetime import datetime
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from tickler import limits
from tickler.errors import Invalid
from tickler.language.phrases import read_when
from tickler.language.phrases.grammar import Parsed, longest_phrase, series_clauses
from tickler.language.phrases.reader import Reader
from tickler.language.phrases.rules.zones import ZONE_WORDS
from tickler.language.phrases.tokens import Token, plain, tokenize
from tickler.language.phrases.words import MONTHS, PARTS_OF_DAY, WEEKDAYS, word_set
from tickler.language.sentences.text.patterns import compile_pattern
from tickler.schedules import Schedule

POSSESSIVE = "'s"
SEPARATORS = (",", ":", "-", ";", ".")
_ONE_WORD = re.compile(
    r"""(?P<id> `?\b (?: task-(?=[a-z]*+[0-9])[0-9a-z]{4,32} | task-[a-f]{8}
                       | (?:sched|task|job)_[0-9a-f]{6,32} ) \b`? )
      | (?P<code> ```.*?``` | `[^`]++` )
      | (?P<quote> "[^"]*+" | (?<!\S) '[^'\n]{1,200}' (?!\w) )
      | (?P<url> <?\b (?:https?://|www\.) [^\s<>"]* [^\s<>".,;:!?)] >? )""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_SPELLINGS = {
    **dict.fromkeys(("remaind", "remid", "remnd", "reming", "remined", "rimind", "remimd", "rmind"), "remind"),
    **dict.fromkeys(("remainder", "remider", "remindr", "reminer"), "reminder"),
    **dict.fromkeys(("alram", "alarum", "allarm", "alaram"), "alarm"),
    **dict.fromkeys(("pls", "plz", "pleas", "plese"), "please"),
    **dict.fromkeys(("cancle", "cancell"), "cancel"),
    **dict.fromkeys(("delet", "delte"), "delete"),
    **dict.fromkeys(("reschedual", "resched", "reshedule"), "reschedule"),
    "nvm": "nevermind",
    "snoze": "snooze",
    **dict.fromkeys(("puase", "pasue"), "pause"),
    "rn": "now",
    "rpt": "report",
    "fwd": "forward",
    "sry": "sorry",
    "tho": "though",
    **dict.fromkeys(("tmrs", "tmrws", "tomorows", "tommorows"), "tomorrows"),
    "u": "you",
}
_RUN_TOGETHER = {"gimme": "give", "lemme": "let"}
_WITH_A_POSSESSIVE = frozenset(
    {*WEEKDAYS, *PARTS_OF_DAY, "today", "tonight", "tomorrow", "week", "weekend", "month"}
    | {month for month in MONTHS if len(month) > len("jan")}
)
_BEFORE_A_NOUN = word_set("a my our the")
_AFTER_A_NAME = word_set("alarm check one reminder reminders report task")
_AFTER_A_PLURAL = ("", ",", ".", "and", "at", "from", "only", "time", "to")  # "on Monday's at 9", "in a week's time"
_AFTER_DAYS = word_set("for in of off on or please too")
_BEFORE_ONE_TIME = word_set("cancel delete drop move pause postpone push remove reschedule skip stop")
_AFTER_AN_ABBREVIATION = frozenset(
    {
        *WEEKDAYS,
        *MONTHS,
        *ZONE_WORDS,
        "and",
        "at",
        "every",
        "from",
        "in",
        "on",
        "the",
        "this",
        "to",
        "today",
        "tomorrow",
    }
)


class Match(NamedTuple):
    start: int
    end: int
    groups: dict[str, tuple[int, int]]
    """The named groups that matched at least one word."""


class Sentence:
    def __init__(self, text: str, timezone: str, now: datetime, made: "dict[str, Sentence] | None" = None) -> None:
        """`made` is shared by the parts and rewordings of one message, since each reader asks for the same few."""
        self._made = {} if made is None else made
        self._phrases: dict[int, Parsed] = {}
        self.text = text
        self.timezone = timezone
        self.now = now
        self.reader = Reader(
            _split_full_stops(_split_possessives(_with_till_as_noun(_tokenize(text), text), text), text)
        )
        self.words = self.reader.words
        self.length = len(self.reader.tokens)
        self.last = self.length
        """Where the words end, and only closing punctuation is left."""
        while self.last and self.words[self.last - 1] in ("!", "?", ".", ","):
            self.last -= 1
        self._line = "".join(f"{word.replace(' ', '_')} " for word in self.words[: self.length])
        self._offsets = [0, *accumulate(len(word) + 1 for word in self.words[: self.length])]

    def said(self, start: int, end: int) -> str:
        """The original text of the words from `start` up to `end`."""
        tokens, end = self.reader.tokens, min(end, self.length)
        return self.text[tokens[start].start : tokens[end - 1].end] if start < end else ""

    def group(self, match: Match, name: str) -> str:
        return self.said(*match.groups.get(name, (0, 0)))

    def with_text(self, text: str) -> "Sentence":
        if text != self.text and text not in self._made:
            self._made[text] = Sentence(text, self.timezone, self.now, self._made)
        return self._made.get(text, self)

    def phrase_at(self, at: int) -> Parsed:
        """The longest phrase, or part of one, that begins there. Its facts are shared, so copy them to take any."""
        if at not in self._phrases:
            self._phrases[at] = longest_phrase_or_part(self.reader, at)
        return self._phrases[at]

    def with_apostrophes(self) -> "Sentence":
        """So that a part of it, which lacks the words around, keeps its possessives."""
        bare = [one.start for one in self.reader.tokens if one.word == POSSESSIVE and one.end == one.start + 1]
        pieces = (self.text[start:end] for start, end in pairwise([0, *bare, len(self.text)]))
        return self.with_text("'".join(pieces)) if bare else self

    def joins_words(self, at: int) -> bool:
        """Whether it is the sign in "follow-up", "P&L" or "backup.sh", which parts no clauses."""
        if self.words[at] not in ("-", ".", ":", "&", "and") or not 0 < at < self.length - 1:
            return False
        before, sign, after = self.reader.tokens[at - 1 : at + 2]
        return before.end == sign.start and sign.end == after.start

    def search_gap(self, pattern: str, start: int = 0, end: int | None = None) -> Match | None:
        """Like `search`, for what stands between two clauses."""
        while (found := self.search(pattern, start, end)) and self.joins_words(found.start):
            start = found.start + 1
        return found

    def part(self, start: int, end: int | None = None) -> "Sentence":
        return self.with_text(self.said(start, self.length if end is None else end))

    def without(self, *spans: tuple[int, int], start: int = 0) -> str:
        """The text from `start` on, less the words in `spans` and the commas that set them apart."""
        text, at = "", start
        for first, end in [*sorted(spans), (self.length, self.length)]:
            stop = first
            while at < stop < self.length and self.words[stop - 1] in (",", ";", "-", "("):
                stop -= 1
            piece = self.said(at if text else self.skip(at, SEPARATORS), stop)
            text += f" {piece}" if text and piece and piece[0] not in ",.;:!?" else piece
            at = max(at, end)
        return text

    def skip(self, at: int, words: tuple[str, ...]) -> int:
        """Passes over `words`, but not the dot that begins a path."""
        while self.words[at] in words and self.words[at + 1] != "/":
            at += 1
        return at

    def match(self, pattern: str, start: int = 0, end: int | None = None) -> Match | None:
        found = compile_pattern(pattern).match(self._line, *self._range(start, end))
        return found and self._in_words(found)

    def search(self, pattern: str, start: int = 0, end: int | None = None) -> Match | None:
        found = compile_pattern(pattern).search(self._line, *self._range(start, end))
        return found and self._in_words(found)

    def _range(self, start: int, end: int | None) -> tuple[int, int]:
        if not start and end is None:
            return 0, self._offsets[self.last]
        first = min(max(start, 0), self.length)
        return self._offsets[first], self._offsets[min(max(self.last if end is None else end, first), self.length)]

    def _in_words(self, match: re.Match[str]) -> Match:
        def span(group: int | str) -> tuple[int, int]:
            return bisect_left(self._offsets, match.start(group)), bisect_left(self._offsets, match.end(group))

        return Match(*span(0), {name: span(name) for name, text in match.groupdict().items() if text})

    def schedule(self, when: str) -> Schedule:
        return read_when(when, timezone=self.timezone, now=self.now)

    def try_schedule(self, when: str) -> Schedule | Invalid:
        try:
            return self.schedule(when)
        except Invalid as refusal:
            return refusal


def longest_phrase_or_part(reader: Reader, at: int) -> Parsed:
    phrase = longest_phrase(reader, at)
    part = series_clauses(reader, at) if phrase.end < len(reader.tokens) else phrase
    return part if part.end > phrase.end else phrase


def parse_phrase(text: str) -> Parsed | None:
    """The facts of `text`, if all of it is a phrase or a part of one, such as "until Friday"."""
    parsed = (_parse_phrase if len(text) <= limits.WHEN_CHARACTERS else _parse_phrase.__wrapped__)(text)
    return parsed and parsed._replace(facts=parsed.facts.copy())


@lru_cache(maxsize=256)  # each step of reading a sentence looks at the same few phrases
def _parse_phrase(text: str) -> Parsed | None:
    reader = Reader(tokenize(text.rstrip(".?!")))
    parsed = longest_phrase(reader)
    if parsed.end < len(reader.tokens):
        parsed = series_clauses(reader, 0)
    return parsed if parsed.facts and parsed.end == len(reader.tokens) else None


def _tokenize(text: str) -> list[Token]:
    tokens: list[Token] = []
    at = 0
    for match in [*_ONE_WORD.finditer(plain(text)), None]:
        between = tokenize(text[at : match.start() if match else None])
        for word, kind, start, end in between:
            if word in _RUN_TOGETHER:
                tokens.append(Token(_RUN_TOGETHER[word], kind, start + at, end + at - 2))
                word, start = "me", end - 2
            tokens.append(Token(_SPELLINGS.get(word, word), kind, start + at, end + at))
        if match:
            tokens.append(Token(f"<{match.lastgroup}>", "word", *match.span()))
            at = match.end()
    return tokens


def _with_till_as_noun(tokens: list[Token], text: str) -> list[Token]:
    """The phrase grammar spells every "till" as "until", but a shop has one too."""
    words = ["", *(token.word for token in tokens), ""]
    return [
        token._replace(word="till")
        if text[token.start : token.end].lower() == "till" and (before in _BEFORE_A_NOUN or after in _AFTER_A_NAME)
        else token
        for before, token, after in zip(words, tokens, words[2:], strict=False)
    ]


def _split_possessives(tokens: list[Token], text: str) -> list[Token]:
    """Makes two words of "Friday's", which would otherwise be read as "Fridays"."""
    split: list[Token] = []
    for token, following in zip(tokens, [*(token.word for token in tokens[1:]), ""], strict=False):
        stem = token.word.removesuffix("s")
        if stem != token.word and stem in _WITH_A_POSSESSIVE and following not in _AFTER_A_PLURAL:
            marked = plain(text[token.end - 2]) == "'"
            if marked or _lacks_its_apostrophe(split[-1].word if split else "", stem, following):
                cut = token.end - 1 - marked
                split += [Token(stem, "word", token.start, cut), Token(POSSESSIVE, "sign", cut, token.end)]
                continue
        split.append(token)
    return split


def _lacks_its_apostrophe(before: str, stem: str, following: str) -> bool:
    """ "Skip fridays report" is about one Friday, where "skip fridays for the report" is about all of them."""
    if before == "this" or stem in ("today", "tonight", "tomorrow"):
        return True
    before_a_noun = following.isalpha() and following not in _AFTER_DAYS and not following.endswith("days")
    return before in _BEFORE_ONE_TIME and stem.endswith("day") and before_a_noun


def _split_full_stops(tokens: list[Token], text: str) -> list[Token]:
    """The stop in "at 8am. Stop after a week" ends a sentence, though the phrase grammar takes it as part of "am"."""
    split: list[Token] = []
    for token, following in pairwise(tokens):
        dotted = token.kind in ("meridiem", "word") and text[token.end - 1] == "." and following.kind == "word"
        abbreviated = "." in text[token.start : token.end - 1] or token.kind == "word"
        opens = text[following.start].isupper() or not abbreviated
        if dotted and opens and following.word not in _AFTER_AN_ABBREVIATION:
            end = token.end - ("." not in text[token.start : token.end - 1])
            split += [token._replace(end=end), Token(".", "sign", end, token.end)]
        else:
            split.append(token)
    return split + tokens[-1:]
