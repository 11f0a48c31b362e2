"""Finds the places where a sentence speaks of time, whether or not the grammar can read them."""

from typing import Literal, NamedTuple

from tickler.language.phrases.facts import (
    Clocks,
    Date,
    Facts,
    ForDuration,
    FromNow,
    Holiday,
    Month,
    Once,
    Recurs,
    Relative,
    Weekday,
    Within,
    Year,
)
from tickler.language.phrases.grammar import Parsed, longest_phrase
from tickler.language.phrases.reader import Reader
from tickler.language.phrases.rules.cadences import ADVERBS
from tickler.language.phrases.rules.durations import duration
from tickler.language.phrases.rules.holidays import FIRST_WORDS as HOLIDAY_WORDS
from tickler.language.phrases.rules.numbers import may_be_an_amount
from tickler.language.phrases.rules.zones import ZONE_WORDS, zone
from tickler.language.phrases.words import (
    MONTHS,
    ORDINALS,
    PARTS_OF_DAY,
    PLURAL_PARTS_OF_DAY,
    PLURAL_WEEKDAYS,
    SMALL_NUMBERS,
    TENS,
    UNITS,
    WEEKDAYS,
    word_set,
)
from tickler.language.sentences.text.sentence import POSSESSIVE, Sentence, longest_phrase_or_part, parse_phrase
from tickler.language.sentences.text.verbs import CLAUSE_WORDS

_DAYS = frozenset(
    {"today", "tonight", "tomorrow", "weekdays", "weekends", "weeknights", *PLURAL_WEEKDAYS}
    | {name for name in WEEKDAYS if name.endswith("day")}
)
_FRESH_STARTS = frozenset({"every", "today", "tonight", "tomorrow"})
_INTRODUCTIONS = _FRESH_STARTS | word_set(
    "at on in next this around once twice starting from between until through for except but not only +"
)
_LEADS = frozenset(
    {"noon", "midnight", "nightly", "biweekly", "utc", *_INTRODUCTIONS, *ADVERBS, *PLURAL_PARTS_OF_DAY, *_DAYS}
)
_AMOUNTS = frozenset({"a", "an", "the", "half", "quarter", "last", "end", *MONTHS, *SMALL_NUMBERS, *TENS, *ORDINALS})
# After one of these, a time is part of what is being talked about: "a table for Friday", "the 3pm meeting".
_DETERMINERS = word_set("a an her his its last my our the their your")
_OWNERS = _DETERMINERS - {"her"} | word_set("about by for from of since than to with")
_LINKS = ("at", "on", "in", "of")
_AFTER_AN_HOUR = {""} | word_set(
    """
    , . ; : ! ? - ( ) <quote> about and at because but by called every for from i if in instead labeled labelled name
    named of on only or please re regarding saying so that titled to today tomorrow tonight too unless until when with
    """
)
_COPULAS = word_set("is are was were")
TIMED_VERBS = word_set("arrives begins closes departs ends expires lands leaves opens renews starting")
_ADDRESSING = word_set("ask call email meet message phone ping see tell text thank visit")
VAGUE_TIMES = word_set(
    "breakfast brunch lunch lunchtime dinner dinnertime supper teatime bedtime dawn dusk sunrise sunset eod cob"
)
_TIME_WORDS = frozenset(
    {
        *_DAYS,
        *VAGUE_TIMES,
        *PARTS_OF_DAY,
        *PLURAL_PARTS_OF_DAY,
        *ADVERBS,
        "noon",
        "midnight",
        "weekend",
        "holidays",
        "holiday",
    }
    | {unit for unit in UNITS if len(unit) > 2}
    | {month for month in MONTHS if month not in ("may", "mar", "jan")}
)
_ABOUT_TIME = word_set("after and before earlier early few ish late later of oclock or other sooner time to")
_TIME_KINDS = ("clock", "meridiem", "date", "instant", "zone")
WORDS_IN_A_PHRASE = 40
_LOOK_AHEAD = 5
_LOOK_BACK = 8


class Mention(NamedTuple):
    start: int
    end: int
    facts: Facts
    """Empty for words that seem to be about time, but cannot be read."""
    phrase: str = ""
    """As the phrase grammar takes it, which is not always as it was said: "Sunday for 11am"."""
    whole: bool = False
    """Whether it is a phrase by itself, as "until Friday" is not."""
    owner: Literal["", "noun", "preposition", "verb"] = ""
    """What ties it to the job: "the 3pm meeting", "a table for Friday", "rent is due on Friday"."""


def speaks_of_time(reader: Reader, start: int, end: int) -> bool:
    return any(reader.words[at] in _TIME_WORDS or reader.kinds[at] in _TIME_KINDS for at in range(start, end))


def only_of_time(reader: Reader) -> bool:
    """Whether the text is all about when, as "5", "tomorrow after lunch" and "an hour earlier" are."""
    known = _TIME_WORDS | _LEADS | _AMOUNTS | _ABOUT_TIME
    others = [token.kind for token in reader.tokens if token.word not in known]
    has_a_time = speaks_of_time(reader, 0, len(reader.tokens)) or "number" in others
    return has_a_time and "word" not in others


def find_mentions(sentence: Sentence, start: int = 0) -> list[Mention]:
    found: list[Mention] = []
    reader, at = sentence.reader, start
    while at < sentence.length:
        if not _is_inside_a_word(reader, at) and (mention := _readable(sentence, at) or _unreadable(reader, at)):
            found.append(mention)
            at = mention.end
        else:
            at += 1
    return found


def time_at(sentence: Sentence, at: int, *, bare_hour: bool = False) -> Mention | None:
    """The time that begins at `at`, where one is expected. With `bare_hour`, "7" is a time too."""
    parsed = sentence.phrase_at(at)
    found = Mention(at, parsed.end, parsed.facts, sentence.said(at, parsed.end), _is_whole(parsed))
    if bare_hour and _may_be_an_amount_at(sentence.reader, at):
        window = sentence.reader.tokens[at : at + WORDS_IN_A_PHRASE]
        hour = longest_phrase_or_part(Reader([window[0]._replace(word="at", kind="word"), *window]), 0)
        if (end := at + hour.end - 1) > found.end and (hour.end > 2 or sentence.words[end] in _AFTER_AN_HOUR):
            found = Mention(at, end, hour.facts, f"at {sentence.said(at, end)}", _is_whole(hour))
    return _extended(sentence, found, ("for", "from", *_LINKS)) if found.facts else None


def _may_be_an_amount_at(reader: Reader, at: int) -> bool:
    reader.at = at
    return may_be_an_amount(reader)


def _is_whole(parsed: Parsed) -> bool:
    return not parsed.recurring or Recurs in parsed.facts


def _extended(sentence: Sentence, time: Mention, links: tuple[str, ...]) -> Mention:
    """Takes in what follows a loose preposition, as in "Sundays for 11am" and "7am on every Monday"."""
    for _ in ("day", "hour"):
        if sentence.words[time.end] not in links:
            break
        more = longest_phrase(sentence.reader, time.end + 1)
        if not more.facts or more.facts.kinds() & {FromNow, Holiday} or sentence.words[more.end] not in _AFTER_AN_HOUR:
            break
        phrase = f"{time.phrase} {sentence.said(time.end + 1, more.end)}"
        if not (both := parse_phrase(phrase)):
            break
        time = time._replace(end=more.end, facts=both.facts, phrase=phrase, whole=_is_whole(both))
    return time


def _may_open(reader: Reader, at: int) -> bool:
    word, kind = reader.words[at], reader.kinds[at]
    if word in _LEADS or word in HOLIDAY_WORDS or kind in _TIME_KINDS:
        return True
    if word in WEEKDAYS and any(following in WEEKDAYS for following in reader.words[at + 1 : at + 3]):
        return True  # "mon wed fri"
    if word in (*WEEKDAYS, "weekday", "weekend", "workday") and speaks_of_time(reader, at + 1, at + 3):
        return True  # "weekday mornings", "sun 8pm"
    if word in PARTS_OF_DAY and reader.words[at + 1] == "and" and reader.words[at + 2] in PARTS_OF_DAY:
        return reader.words[at + 3] in ("", ",", ".", "every", "daily", "on")
    if word in PARTS_OF_DAY and reader.words[at - 1] == "my":
        return True  # "my evening pills"
    if word in ZONE_WORDS and len(word) in (3, 4) and word != "wet":
        return reader.words[at + 1] in ("", ")")
    reader.at = at
    if "time" in reader.words[at + 1 : at + 3] and zone(reader):
        return True
    # A number or an article is far more often something else, unless a word of time is near.
    near = min(at + _LOOK_AHEAD, len(reader.tokens))
    might = word in _AMOUNTS or kind in ("number", "ordinal")
    if might and "ordinal" in reader.kinds[at : at + 2] and reader.words[at + 2] in ("", ",", "at"):
        return True  # "pay the rent the 25th"
    return might and (speaks_of_time(reader, at, near) or not {"times", "may"}.isdisjoint(reader.words[at + 1 : near]))


def _readable(sentence: Sentence, at: int) -> Mention | None:
    reader = sentence.reader
    if not _may_open(reader, at) or not is_a_time(reader, at, found := sentence.phrase_at(at)):
        return None
    mention = Mention(at, found.end, found.facts, sentence.said(at, found.end), _is_whole(found))
    if at and sentence.match("in _ every", at) and reader.words[at + 1] in MONTHS:  # "fares in April every day"
        return Mention(
            at, at + 2, longest_phrase_or_part(Reader(reader.tokens[at : at + 2]), 0).facts, sentence.said(at, at + 2)
        )
    if at and sentence.match(
        "(this | next) (week | weekend) ,? every (?! weekday | workday) (~day | week) (?! and | ,)", at
    ):
        # In "the events this week, every Friday", the week is each run's. As a bound, it would leave one run.
        return Mention(at, at + 2, Facts(), owner="preposition")
    if not (owner := _owner(reader, mention)):
        return _extended(sentence, mention, _LINKS)
    # In "for Christmas tomorrow", only Christmas is owned.
    end = next((end for end in range(at + 1, found.end) if reader.words[end] in _FRESH_STARTS), found.end)
    if end < found.end and (found.facts.kinds() & {Holiday, Month} or reader.words[at] in ("the", *ORDINALS)):
        return Mention(at, end, found.facts, owner=owner)
    if reader.words[end] == "every" and end < found.end and (day := parse_phrase(said := sentence.said(at, end))):
        return Mention(at, end, day.facts, said, _is_whole(day), owner)  # "my diary for tomorrow every night"
    return mention._replace(owner=owner)


def _owner(reader: Reader, time: Mention) -> Literal["", "noun", "preposition", "verb"]:
    at, words = time.start, reader.words
    first, before, after = words[at], words[at - 1], words[time.end]
    if after == POSSESSIVE:
        return "noun"
    # "That the shop closes at 5pm", but not "tie up loose ends at 5pm".
    timed_verb = before in TIMED_VERBS and not CLAUSE_WORDS.isdisjoint(words[max(at - _LOOK_BACK, 0) : at])
    if before in _COPULAS or timed_verb or (before == "due" and first != "every"):
        return "verb"
    before_a_noun = reader.kinds[time.end] == "word" and after not in _AFTER_AN_HOUR
    if before in ("early", "late", "mid") and first in MONTHS and words[at - 2] in _OWNERS:
        return "preposition"
    if before in _OWNERS and first not in ("every", "at", "on", "in"):
        return "noun" if before_a_noun or before in _DETERMINERS else "preposition"
    return "noun" if before_a_noun and first not in _INTRODUCTIONS and time.end - at <= 2 else ""


def is_a_time(reader: Reader, at: int, found: Parsed) -> bool:
    """Whether words that can be read as a time would be taken for one in running text."""
    first, facts, kinds = reader.words[at], found.facts, found.facts.kinds()
    if kinds <= {Recurs, Within, Year, Once} or (reader.kinds[at] == "number" and "." in first and Date in kinds):
        return False  # "install Ubuntu 24.04 at 5pm"
    if Month in kinds and first in MONTHS and (kinds & {Relative, Weekday} or reader.words[at - 1] in _ADDRESSING):
        return False  # "call May tomorrow"
    if first in MONTHS and reader.words[at + 1] == "every":
        return False  # "fares for late May every Tuesday"
    if reader.kinds[found.end] == "number" and _is_inside_a_word(reader, found.end):
        return False  # "for 8x8 tiles"
    if first in ORDINALS and {Date, Relative} <= kinds and reader.words[at + 1] not in ("of", *MONTHS):
        return False  # "do this first tomorrow"
    if kinds == {FromNow}:  # "walk 30 minutes"
        return first in ("in", "after", "+") or (found.end > at + 2 and reader.words[found.end - 1] in ("now", "later"))
    if kinds == {Date} and found.end - at <= 2 and not speaks_of_time(reader, at, found.end):  # "First, ..."
        names_a_month = not MONTHS.keys().isdisjoint(reader.words[at : found.end])
        return first == "on" or reader.kinds[found.end - 1] == "ordinal" or names_a_month
    if (ahead := facts.get(FromNow)) and ahead.span.seconds and Clocks in kinds and _is_an_amount(reader, at):
        return False  # "walk 30 minutes at 6pm"
    if (lasting := facts.get(ForDuration)) and first == "for":  # "walk for 30 minutes every day"
        return len(facts) == 1 or not lasting.span.seconds
    clocks, token = facts.get(Clocks), reader.tokens[at]
    lone_number = clocks and clocks.each[0].place == (token.start, token.end)  # "call room 12 tomorrow"
    return not lone_number or token.kind == "clock" or first in ("noon", "midnight")


def _is_an_amount(reader: Reader, at: int) -> bool:
    reader.at = at
    return duration(reader) is not None and reader.peek() not in ("from", "later", "after", "before")


def _is_inside_a_word(reader: Reader, at: int) -> bool:
    """As in a path or an address."""
    return at > 0 and reader.tokens[at - 1].end == reader.tokens[at].start and reader.words[at - 1] not in ",;("


def _unreadable(reader: Reader, at: int) -> Mention | None:
    word, following = reader.words[at], reader.words[at + 1]
    if word in ("except", "unless") or (word, following) == ("but", "not"):
        unclear = speaks_of_time(reader, at + 1, min(at + 1 + _LOOK_AHEAD, len(reader.tokens)))
    elif word in ("every", "until"):
        counts = (
            following in ("other", "few", "couple", "the", "next") or following in _AMOUNTS or following.isdecimal()
        )
        unclear = speaks_of_time(reader, at + 1, at + (4 if counts else 2))
    elif word in ("at", "around", "after", "before"):
        digits = reader.kinds[at + 1] in _TIME_KINDS or reader.kinds[at + 2] == "meridiem"
        unclear = digits or following in VAGUE_TIMES or (following.isdecimal() and reader.words[at + 2].isdecimal())
    else:
        unclear = reader.kinds[at] == "clock"
    return Mention(at, at + 1, Facts()) if unclear else None
