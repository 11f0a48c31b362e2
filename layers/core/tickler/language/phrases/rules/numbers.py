"""Numbers, in digits or words."""

from tickler.language.phrases.reader import Reader, rule
from tickler.language.phrases.words import ORDINALS, SMALL_NUMBERS, TENS

_NUMBER_WORDS = frozenset({*SMALL_NUMBERS, *TENS, "a", "an", "half", "quarter", "couple", "½", "¼", "¾"})


def may_be_an_amount(reader: Reader) -> bool:
    """A quick look that saves trying each way in which a time or a length can begin."""
    return reader.kinds[reader.at] in ("number", "clock", "date") or reader.peek() in _NUMBER_WORDS


def cardinal(reader: Reader) -> int | None:
    """12, twelve, twenty-one, two hundred and five."""
    word = reader.peek()
    if word.isdecimal():
        return int(word) if reader.take_kind("number") else None
    if word == "a" and reader.peek(1) in ("hundred", "thousand"):
        reader.at += 1
        number: int | None = 1
    else:
        number = _below_hundred(reader)
    if number and (scale := reader.look_up({"hundred": 100, "thousand": 1000})):
        return number * scale + (_remainder(reader) or 0)
    return number


def _below_hundred(reader: Reader) -> int | None:
    if tens := reader.look_up(TENS):
        return tens + (_ones(reader) or 0)
    return reader.look_up(SMALL_NUMBERS)


@rule
def _ones(reader: Reader) -> int | None:
    reader.take("-")
    ones = reader.look_up(SMALL_NUMBERS)
    return ones if ones and ones < 10 else None


@rule
def _remainder(reader: Reader) -> int | None:
    reader.take("and")
    return _below_hundred(reader)


@rule
def ordinal(reader: Reader) -> int | None:
    """3rd, third, twenty-first."""
    if digits := reader.take_kind("ordinal"):
        return int(digits[:-2]) or None
    if tens := reader.look_up(TENS):
        reader.take("-")
        ones = reader.look_up(ORDINALS)
        return tens + ones if ones and ones < 10 else None
    return reader.look_up(ORDINALS)


def position(reader: Reader) -> int | None:
    """An ordinal, or one from the end as a negative number: last, 2nd to last, penultimate."""
    if from_end := reader.look_up({"last": -1, "penultimate": -2}):
        return from_end
    if reader.take_words("next to last", "next - to - last"):
        return -2
    n = ordinal(reader)
    return -n if n and _from_the_end(reader) else n


@rule
def _from_the_end(reader: Reader) -> str | None:
    reader.take("-")
    reader.take("to", "from")
    reader.take("-", "the")
    return reader.take("last")
