"""Sentences with "remind me", and the time before it, after it or at the end."""

from tickler.errors import Invalid
from tickler.language.phrases.grammar import Parsed, longest_phrase, series_clauses
from tickler.language.phrases.reader import Reader
from tickler.language.phrases.tokens import tokenize
from tickler.language.sentences.mentions import mentions, speaks_of_time
from tickler.language.sentences.sentence import Sentence
from tickler.language.sentences.time_split import (
    SEPARATORS,
    WORDS_IN_A_PHRASE,
    Cut,
    after_time,
    before_time,
    ending_time,
    unclear,
)
from tickler.language.sentences.verbs import CLAUSE_WORDS, order_verb

_REMIND = (
    "remind me",
    "dont let me forget",
    "reminder :",
    *(f"{verb} a reminder" for verb in ("set", "set me", "set up", "add", "create", "make", "schedule", "i need")),
    *(f"{verb} me a reminder" for verb in ("send", "give")),
    *(f"{verb} reminder" for verb in ("set", "add", "new")),
)
# "Ping me to stretch" is a reminder, but "ping me if the site is down" is work.
_TELL = tuple(f"{verb} me" for verb in ("tell", "ping", "nudge", "notify", "alert"))
_LINKS = ("to", "that", "about", "of")
_RELATIONS = ("before", "after", "except", "or")
_FILLERS = ("please", "again")


def after_remind_me(sentence: Sentence, at: int) -> int | None:
    sentence.reader.at = at
    if sentence.reader.take_words(*_TELL):
        start = sentence.reader.at
        return start if sentence.words[longest_phrase(sentence.reader, start).end] == "to" else None
    if not (opening := sentence.reader.take_words(*_REMIND)):
        return None
    if opening.endswith(":"):  # "Reminder: we meet at 3pm" is news
        return at + 1 if order_verb(sentence.words[at + 2 : at + 10]) else None
    return sentence.skip(sentence.reader.at, (",", *_FILLERS, *(["for"] if "reminder" in opening else [])))


def remind_me(sentence: Sentence, start: int) -> Cut | None:
    """What follows "remind me": a time and then the job, or the other way round."""
    if sentence.words[start] in (*_LINKS, ":") and sentence.words[start + 1] not in CLAUSE_WORDS:
        return _job_then_time(sentence, start + 1)
    if sentence.words[start : start + 2] == ["not", "to"]:
        return _job_then_time(sentence, start)
    lead = longest_phrase(sentence.reader, start)
    if lead.facts:
        return _linked_job(sentence, sentence.said(start, lead.end), lead, lead.end, since=start)
    if CLAUSE_WORDS.isdisjoint(sentence.words[start : start + 2]):
        _refuse_time_before_link(sentence, start, start)
    return None


def time_then_remind_me(sentence: Sentence, lead: Parsed, start: int) -> Cut:
    """The time may go on after "remind me", as in "Tomorrow, remind me at 5pm to call"."""
    more = series_clauses(sentence.reader, start) if lead.recurring else longest_phrase(sentence.reader, start)
    when = f"{sentence.said(0, lead.end)} {sentence.said(start, more.end)}".rstrip()
    return _linked_job(sentence, when, longest_phrase(Reader(tokenize(when))), more.end)


def _linked_job(sentence: Sentence, when: str, lead: Parsed, at: int, since: int | None = None) -> Cut:
    """A reminder's job, from "to", "that" or a colon. `since` is where the time began, if it runs up to `at`."""
    start = sentence.skip(at, (*SEPARATORS, *_FILLERS))
    word = sentence.words[start]
    if word in _LINKS and start + 1 < sentence.last:
        # In "at 5pm to 6pm to leave" and "tomorrow about 3pm to call", the first link is not the one.
        more = max(longest_phrase(sentence.reader, start + 1).end, start + 1 + sentence.words[start + 1].isdecimal())
        if more > start + 1 and sentence.words[more] in ("to", "that"):
            raise unclear(sentence, start)
        return after_time(sentence, when, lead.facts, sentence.skip(start + 1, (":",)), reminder=True)
    if start >= sentence.last - (word in _LINKS):
        raise Invalid("not_understood", f'The reminder has no text. Try "Remind me {when} to call the bank".')
    if _begins_a_job(sentence, start):
        return after_time(sentence, when, lead.facts, start, reminder=True)
    if since is not None:
        _refuse_time_before_link(sentence, since, start)
    raise unclear(sentence, start)


def _begins_a_job(sentence: Sentence, at: int) -> bool:
    """Whether words with no link before them are plainly not more of the time."""
    before, word, following = sentence.words[at - 1 : at + 2]
    if before in (":", "-") and sentence.reader.kinds[at] == "word":
        return not speaks_of_time(sentence.reader, at, at + 2)
    asks = word in CLAUSE_WORDS and word not in ("when", "if", "while")
    return asks or word == '"' or (word, following) == ("not", "to") or bool(order_verb(sentence.words[at:]))


def _refuse_time_before_link(sentence: Sentence, start: int, unread: int) -> None:
    """Has the phrase before "to" refused in the grammar's own words, if it seems to be a time."""
    ahead = range(unread + 1, min(unread + WORDS_IN_A_PHRASE, sentence.length))
    link = next((at for at in ahead if sentence.words[at] in _LINKS), None)
    if link and speaks_of_time(sentence.reader, start, link):
        sentence.schedule(sentence.said(start, link))


def _job_then_time(sentence: Sentence, start: int) -> Cut | None:
    found = list(mentions(sentence.reader, start))
    if ending_time(sentence, start, found):
        return before_time(sentence, start, found)
    for mention in found:
        cut_short = not mention.facts or mention.end >= sentence.last or sentence.words[mention.end] in _RELATIONS
        if cut_short and not mention.owned and sentence.words[start - 1] == "to":
            raise unclear(sentence, mention.start)
    return None
