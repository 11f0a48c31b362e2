"""Sentences that give an order and a time to carry it out, as against talk that only mentions a time."""

from tickler.language.phrases.facts import Ahead, Clocks, Month, Period, Recurs, Relative, Year
from tickler.language.phrases.grammar import Parsed
from tickler.language.phrases.rules.cadences import ADVERBS
from tickler.language.phrases.words import word_set
from tickler.language.sentences.mentions import Mention, mentions, speaks_of_time
from tickler.language.sentences.sentence import Sentence
from tickler.language.sentences.small_talk import asks_for_news, needs_the_conversation, owns_the_time
from tickler.language.sentences.time_split import (
    SEPARATORS,
    WORDS_IN_A_PHRASE,
    Cut,
    after_time,
    before_time,
    ending_time,
)
from tickler.language.sentences.verbs import ARRANGING, ASKING, CLAUSE_WORDS, MAKING, order_verb, seems_an_order

# With one of these first, a time needs no comma after it. "Daily report…" and "Friday run…" are names of things.
_PLAIN_OPENINGS = ("every", "at", "in", "on", "tomorrow", "tonight", "today", "next", "this", "weekdays", "once")
_REQUESTS = (
    *(f"{modal} you" for modal in ("can", "could", "would")),
    *(f"{wish} you to" for wish in ("i want", "i need", "id like", "i would like")),
)
_CONTINUATIONS = word_set("after and around at before but except for from in not on only or sharp to unless until (")
_TIMED_THINGS = word_set(
    """
    agenda appointment appointments calendar call calls dinner event events flight flights forecast game games interview
    lunch meeting meetings party plans schedule train trains weather
    """
)
_PARTICIPLES = word_set("built got held left made paid ran said seen sent sold taken written wrote")
_TIMED_STATES = word_set(
    "arriving available closed closing departing done ending expiring free happening leaving open playing ready running"
)


def time_then_order(sentence: Sentence, lead: Parsed) -> Cut | None:
    words = sentence.words
    start = sentence.skip(lead.end, SEPARATORS)
    apart = start > lead.end or words[0] in _PLAIN_OPENINGS or Clocks in lead.facts
    sentence.reader.at = start
    job = sentence.skip(sentence.reader.at if sentence.reader.take_words(*_REQUESTS) else start, ("please",))
    if apart and job < sentence.last and _is_a_job(sentence, lead, job, requested=job > start):
        if _names_no_moment(lead) or needs_the_conversation(words[job : sentence.length]):
            return None
        return after_time(sentence, sentence.said(0, lead.end), lead.facts, job, reminder=False)
    # The time may go on in words that cannot be read. If an order follows them, that is worth saying.
    goes_on = words[start] in _CONTINUATIONS or (start == lead.end and words[start + 1] in ("time", ","))
    if goes_on and (order := _order_after_a_comma(sentence, start)):
        sentence.schedule(sentence.said(0, order - 1))
    return None


def _is_a_job(sentence: Sentence, lead: Parsed, start: int, *, requested: bool) -> bool:
    """Whether what follows a time is an order, one with a condition, or a question to ask each time."""
    words, kinds = sentence.words, lead.facts.kinds()
    quoted = words[start] == '"' and words[sentence.length - 1] == '"'
    if order_verb(words[start + quoted : start + quoted + 8]):
        return True
    if words[start] == "if":
        return Recurs in kinds and _order_after_a_comma(sentence, start) is not None
    set_apart = words[start - 1] in SEPARATORS
    asked = words[sentence.length - 1] == "?" or words[start] in CLAUSE_WORDS
    if asked and not requested:
        is_a_series = Recurs in kinds and (set_apart or words[0] == "every")
        return is_a_series and asks_for_news(words[start : start + 3], set_apart=set_apart, timed=Clocks in kinds)
    scheduling = requested or words[0] == "every" or (set_apart and bool(kinds & {Ahead, Recurs, Clocks}))
    more_time = speaks_of_time(sentence.reader, start + 1, start + 3)  # "every day, bar the weekend"
    return scheduling and not more_time and seems_an_order(sentence.said(start, start + 1), words[start + 1])


def _order_after_a_comma(sentence: Sentence, start: int) -> int | None:
    words = sentence.words
    ahead = range(start + 1, min(start + WORDS_IN_A_PHRASE, sentence.length))
    return next((at for at in ahead if words[at - 1] in (",", ":") and order_verb(words[at : at + 8])), None)


def _names_no_moment(time: Parsed | Mention) -> bool:
    """In "Today, list my meetings" and "This week, show the totals", the time says what to look at."""
    relative = time.facts.get(Relative)
    if relative and relative.days <= 0:
        return relative.days < 0 or len(time.facts) == 1
    return time.facts.kinds() <= {Period, Month, Year}


def order_then_time(sentence: Sentence) -> Cut | None:
    verb = order_verb(sentence.words[:8])
    if not (verb or seems_an_order(*sentence.words[:2])):
        return None
    found = list(mentions(sentence.reader, 0))
    time = ending_time(sentence, 0, found)
    if not time or _names_no_moment(time):
        return None
    job = sentence.words[: time.start]
    if needs_the_conversation(job) or owns_the_time(job):
        return None
    # A verb that is not listed may be no verb, so only the plainest of schedules will do.
    is_plain = _says_when_to_do_it(sentence, verb, time) if verb else {Recurs, Clocks} <= time.facts.kinds()
    return before_time(sentence, 0, found) if is_plain else None


def _says_when_to_do_it(sentence: Sentence, verb: str, time: Mention) -> bool:
    """As in "Check the logs at 5pm", but not "List the meetings on Friday" or "Book a table at 7pm"."""
    job, said = set(sentence.words[: time.start]), set(sentence.words[time.start : time.end])
    in_a_clause = bool(job & CLAUSE_WORDS)
    passes_words_on = ": " in sentence.text or "\n" in sentence.text
    if (passes_words_on and Recurs not in time.facts) or verb == "remind" or verb in ARRANGING - MAKING:
        return False
    if Recurs in time.facts:
        return Clocks in time.facts or bool(said & {"every", "nightly", "once", *ADVERBS})
    if verb in MAKING or verb in ("convert", "rewrite", "translate") or sentence.words[time.start - 1] in _TIMED_THINGS:
        return False
    if not in_a_clause and sentence.words[time.start - 1] in _TIMED_STATES:  # "a shop open at 11pm"
        return False
    if verb in ("explain", "describe", "teach"):
        return False
    if Ahead in time.facts:
        return True
    last = sentence.words[time.start - 1]
    tells_the_past = time.start > 2 and (last in _PARTICIPLES or (last.endswith("ed") and not last.endswith("eed")))
    return not (in_a_clause or tells_the_past) and (Clocks in time.facts or verb not in ASKING)
