"""Orders that follow their time: "Every day at 8am, list my meetings"."""

from tickler.language.phrases.facts import (
    Clocks,
    DayParts,
    Days,
    Duration,
    FromNow,
    Month,
    Period,
    Recurs,
    Relative,
    Year,
)
from tickler.language.phrases.grammar import Parsed
from tickler.language.phrases.words import word_set
from tickler.language.sentences.creating.deliverables import (
    names_a_report,
    names_content,
)
from tickler.language.sentences.creating.small_talk import asks_for_news, needs_the_conversation
from tickler.language.sentences.creating.wishes import as_an_order, wishes_for_words
from tickler.language.sentences.text.mentions import (
    WORDS_IN_A_PHRASE,
    Mention,
    find_mentions,
    is_a_time,
    speaks_of_time,
)
from tickler.language.sentences.text.sentence import SEPARATORS, Sentence
from tickler.language.sentences.text.time_split import (
    Split,
    split_after_time,
)
from tickler.language.sentences.text.verbs import (
    CLAUSE_WORDS,
    order_verb,
    seems_an_order,
)

# With one of these first, a time needs no comma after it. "Daily report…" and "Friday run…" are names of things.
_PLAIN_OPENINGS = word_set("after at every from in next on once starting this today tomorrow tonight twice weekdays")
_REQUEST = """
    ((can | could | would | will) you | you (can | could | should) | i (want | need | would like) you to
    | id (like | love) you to | make sure (to | you) | be sure to | go ahead and) please?
"""
_ASIDE = "(right | just)? (after | before | once | when | while | ahead of) _{1,10}? ,"
_CONTINUATIONS = word_set("after and around at before but except for from in not on only or sharp to unless until (")


def is_a_lead(sentence: Sentence, lead: Mention) -> bool:
    """Whether the sentence opens with a time, and not with "Morning!" or "One second"."""
    greeting = lead.facts.kinds() == {DayParts} and lead.end == 1
    parsed = Parsed(lead.facts, lead.end, Recurs in lead.facts)
    return not greeting and lead.facts.get(FromNow) != FromNow(Duration()) and is_a_time(sentence.reader, 0, parsed)


def split_leading_time(sentence: Sentence, lead: Mention) -> Split | None:
    words = sentence.words
    start = sentence.skip(lead.end, SEPARATORS)
    apart = start > lead.end or words[0] in _PLAIN_OPENINGS or Clocks in lead.facts or lead.end > 1
    apart = apart or (Recurs in lead.facts and words[start + 1] in ("me", "the", "my", "<url>", "<code>", "."))
    aside = sentence.match(_ASIDE, start) if Clocks in lead.facts else None
    if aside and not find_mentions(sentence.part(start, aside.end)):
        start = aside.end
    request = sentence.match(_REQUEST, start)
    job = sentence.skip(request.end if request else start, ("please", *SEPARATORS))
    is_exact = lead.facts.kinds() & {Recurs, Clocks, FromNow}
    for_a_report = apart and not names_no_moment(lead) and names_a_report(sentence, job)
    if (is_exact or for_a_report) and (wished := as_an_order(sentence, job)) is not None:
        return (
            split_after_time(sentence.with_text(wished), lead.phrase, 0, "order")
            if wishes_for_words(sentence)
            else None
        )
    if apart and job < sentence.last and _is_a_job(sentence, lead, job, requested=job > start):
        if names_no_moment(lead) or needs_the_conversation(words[job : sentence.length]):
            return None
        return split_after_time(sentence, lead.phrase, job, "order")
    # The time may go on in words that cannot be read. If an order follows them, that is worth saying.
    goes_on = words[start] in _CONTINUATIONS or (start == lead.end and words[start + 1] in ("time", ","))
    is_a_schedule = Clocks in lead.facts or (Recurs in lead.facts and start > lead.end and lead.end > 1)
    stands_apart = start > lead.end or lead.facts.kinds() & {Recurs, Days}
    if is_a_schedule and stands_apart and names_content(sentence, start) and not goes_on:
        return split_after_time(
            sentence.with_text(f"Give me: {sentence.said(start, sentence.length)}"), lead.phrase, 0, "order"
        )
    if goes_on and (order := _order_after_a_comma(sentence, start)):
        sentence.schedule(sentence.said(0, order - 1))
    return None


def _is_a_job(sentence: Sentence, lead: Mention, start: int, *, requested: bool) -> bool:
    """Whether what follows a time is an order, one with a condition, or a question to ask each time."""
    words, kinds = sentence.words, lead.facts.kinds()
    if words[start] == "<quote>" and start + 1 == sentence.last:
        return bool(order_verb(sentence.with_text(sentence.said(start, start + 1)[1:-1]).words[:8]))
    if order_verb(words[start : start + 8]):
        return True
    if words[start] == "if":
        return Recurs in kinds and _order_after_a_comma(sentence, start) is not None
    set_apart = words[start - 1] in SEPARATORS
    asked = words[sentence.length - 1] == "?" or words[start] in CLAUSE_WORDS
    if asked and not requested:
        is_a_series = Recurs in kinds and (set_apart or words[0] == "every")
        return is_a_series and asks_for_news(words[start : start + 3], set_apart=set_apart, timed=Clocks in kinds)
    scheduling = requested or words[0] == "every" or (set_apart and bool(kinds & {FromNow, Recurs, Clocks}))
    more_time = speaks_of_time(sentence.reader, start + 1, start + 3)  # "every day, bar the weekend"
    return scheduling and not more_time and seems_an_order(sentence.said(start, start + 1), words[start + 1])


def _order_after_a_comma(sentence: Sentence, start: int) -> int | None:
    words = sentence.words
    ahead = range(start + 1, min(start + WORDS_IN_A_PHRASE, sentence.length))
    return next((at for at in ahead if words[at - 1] in (",", ":") and order_verb(words[at : at + 8])), None)


def names_no_moment(time: Mention) -> bool:
    """In "Today, list my meetings" and "This week, show the totals", the time says what to look at."""
    relative = time.facts.get(Relative)
    if relative and relative.days <= 0:
        return relative.days < 0 or len(time.facts) == 1
    return time.facts.kinds() <= {Period, Month, Year}
