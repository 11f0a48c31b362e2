"""Reminders that count from an event's time: "an hour before my 6pm workout"."""

from tickler.language.phrases.facts import Clocks, Date, FromNow, Holiday, Recurs, Relative, Weekday
from tickler.language.sentences.text.mentions import find_mentions, time_at
from tickler.language.sentences.text.sentence import Sentence, parse_phrase
from tickler.language.sentences.text.time_split import Split, unclear_time

_UNIT = "(minute | minutes | min | mins | hour | hours | hr | hrs | day | days | week | weeks | month | months)"
_AMOUNT = """(# | a | an | half an? | the | one | two | three | four | five | six | seven | eight | nine | ten | twelve
    | fifteen | twenty | thirty | forty | sixty | ninety | a couple of? | a few | -)+"""
_NOTICE = f"""
    (for | at | in (?= _{{1,4}} advance))? (length: {_AMOUNT} {_UNIT} (and a half)? | the (night | evening
    | morning)) ((before: before | prior to? | ahead (of time?)? | in? advance of? | beforehand | early
    | earlier) | after) ((it | that | they | this) (starting | begins | start | is due | happens)? (?= $ | to | , | .))?
"""
_MOST_TIMES = 3
_LONGEST = 80


def split_advance_notice(sentence: Sentence, start: int, preamble: Sentence, when: str) -> Split | None:
    """None unless the request from the word `start` has such words, and the phrase grammar cannot read them alone."""
    notice = sentence.search(_NOTICE, start) if sentence.length < _LONGEST else None
    if not notice or when:
        return None
    first = notice.groups["length"][0]
    in_so_long = sentence.words[first - 1] == "in" and notice.start == first
    if (
        in_so_long
        or sentence.words[first - 1] == "every"
        or (sentence.words[notice.start] == "for" and notice.start > start)
    ):
        return None  # "walk for 20 minutes after dinner"
    whole, lead = time_at(sentence, first), time_at(sentence, start)
    if (whole and whole.end > notice.end) or (lead and lead.end <= notice.start and Clocks in lead.facts):
        return None  # "2 days before Christmas", "at 5pm to leave an hour early"
    rest = sentence.with_text(f"{preamble.text} {sentence.without((notice.start, notice.end), start=start)}")
    times = [time for time in find_mentions(rest) if time.facts]
    job = _text(sentence, start, preamble, notice.start, notice.end)
    length = sentence.group(notice, "length")
    event = " ".join(time.phrase for time in times[:_MOST_TIMES])
    facts = parsed.facts.kinds() if (parsed := parse_phrase(event)) else set()
    by_the_clock = sentence.search("minute | minutes | min | mins | hour | hours | hr | hrs", first, notice.end)
    needed = {Clocks} if by_the_clock else {Relative, Weekday, Date, Holiday}
    if not facts & needed or facts & {Recurs, FromNow}:
        return Split("", job, doubt=sentence.said(first, notice.end), needs_time=True)
    phrase = (
        f"{length} {'before' if 'before' in notice.groups else 'after'} {event.removeprefix('at ').removeprefix('on ')}"
    )
    if not parse_phrase(phrase):
        raise unclear_time(sentence, first)
    return Split(phrase, job)


def _text(sentence: Sentence, start: int, preamble: Sentence, first: int, end: int) -> str:
    """The event keeps its own time in the text, since the reminder comes at another."""
    if first > start:
        link = sentence.match("to | about | of | for | that", start)
        return sentence.said(link.end if link else start, first if end >= sentence.last else sentence.last).rstrip(",")
    action = sentence.search("to (?! the | my)", end)
    event = sentence.said(sentence.skip(end, ("about", "of", "for", "that")), action.start if action else sentence.last)
    event = event or preamble.said(0, preamble.last)
    if not action:
        return event
    return (
        f"{sentence.said(action.end, sentence.last)} ({event})" if event else sentence.said(action.end, sentence.last)
    )
