"""Roundabout ways to give an order, put as the plain order that they mean."""

from collections.abc import Callable

from tickler.language.phrases.facts import Clocks, DayParts, Recurs, Weekday
from tickler.language.sentences.creating.deliverables import names_a_report, names_content
from tickler.language.sentences.creating.reminder_times import with_cadence
from tickler.language.sentences.creating.time_clauses import with_time_first
from tickler.language.sentences.creating.wishes import WISH
from tickler.language.sentences.text.mentions import find_mentions, time_at
from tickler.language.sentences.text.sentence import Match, Sentence
from tickler.language.sentences.text.statements import BREAK
from tickler.language.sentences.text.time_split import Split
from tickler.language.sentences.text.verbs import plain_verb

_LONGEST = 80
_STARTING = "start (sending | giving | telling | checking | summarising | summarizing | monitoring | emailing)"
_HOW_OFTEN = "every | hourly | daily | nightly | weekly | monthly | once a | twice a"
_COMMAND = """
    (schedule | set up | add | create | kick off | fire off | launch | trigger)? (a | the | this)? (shell | bash)?
    (command | script | cron job) (to run | that runs)? | schedule | kick off | fire off | launch | trigger
"""
_ONE_EACH = """
    (one | a | an) ((?! once | twice | times | days | nights) _){1,4} (each: a | per) (day | week) (?= ,? (at | on | #))
"""


def as_plain_order(sentence: Sentence) -> Sentence:
    if sentence.length > _LONGEST:
        return sentence
    for pattern, rephrase in _FORMS:
        if (found := sentence.search(pattern)) and (text := rephrase(sentence, found)):
            sentence = sentence.with_text(text)
    return sentence.with_text(text) if (text := with_time_first(sentence)) else sentence


def _as_a_command(sentence: Sentence, found: Match) -> str | None:
    """ "Kick off `make` at 5pm" and "shell command for Friday: `make`", in which no other words are left."""
    if not found.start and found.end > 1 and time_at(sentence, found.end):
        return f"run {sentence.said(found.end - 1, sentence.length)}"
    rest = sentence.with_text(sentence.without((found.start, found.end)))
    naming = rest.match(f"({_COMMAND}) for?") if found.start else None
    time = time_at(rest, naming.end if naming else int(rest.words[0] == "for"))
    if not time or not time.whole:
        return None
    if time.end < rest.last and (found.start or not rest.match(f"{BREAK} | and | but", time.end)):
        return None
    if not (naming or found.end - found.start > 1 or Recurs in time.facts) or sentence.text.endswith("?"):
        return None
    return f"run {sentence.said(found.end - 1, found.end)} {rest.said(time.start, rest.length)}"


def _without_gerund(sentence: Sentence, found: Match) -> str | None:
    """ "Mind sending me a riddle", "start checking it hourly"."""
    verb = None if found.start else plain_verb(sentence.words[1])
    return verb and f"{verb} {sentence.said(2, sentence.length)}"


def _with_time_for_a_report(sentence: Sentence, found: Match) -> str | None:
    """ "Schedule a summary of the sales for Friday at 9am"."""
    time = next((one for one in reversed(find_mentions(sentence)) if one.end >= sentence.last), None)
    if found.start or not time or sentence.words[time.start - 1] != "for" or not names_a_report(sentence, found.end):
        return None
    if not (often := sentence.match("a (daily | nightly | weekly | monthly)", found.end)):
        return f"{time.phrase}, give me {sentence.said(found.end, time.start - 1)}"
    article = "an" if sentence.words[often.end][0] in "aeiou" else "a"
    when = with_cadence(Split(time.phrase, ""), sentence.words[often.end - 1]).when
    return f"{when}, give me {article} {sentence.said(often.end, time.start - 1)}"


def _with_every(sentence: Sentence, found: Match) -> str | None:
    """ "Teach me one opening a day at 7pm"."""
    if found.start and sentence.words[found.start - 1] != "me":
        return None
    return f"{sentence.said(0, found.groups['each'][0])} every {sentence.said(found.end - 1, sentence.length)}"


def _with_verb_for_a_report(sentence: Sentence, found: Match) -> str | None:
    """ "Weekly digest of the planning notices"."""
    if found.start or not names_a_report(sentence, 0) or not names_content(sentence, 0):
        return None
    if time_at(sentence, found.end) or any(Recurs in time.facts for time in find_mentions(sentence, found.end)):
        return None
    if sentence.match("check (on | for)", found.end):
        return f"{sentence.words[found.end - 1]}, {sentence.said(found.end, sentence.length)}"
    article = "an" if "hourly" in sentence.words[:2] else "a"
    return f"give me {article} {sentence.words[found.end - 1]} {sentence.said(found.end, sentence.length)}"


def _with_plain_hour(sentence: Sentence, found: Match) -> str | None:
    """ "Every weekday, say 9:10am, send me the numbers"."""
    if not any(time.end == found.start and Clocks not in time.facts for time in find_mentions(sentence)):
        return None
    return f"{sentence.said(0, found.start)} at {sentence.said(found.end, sentence.length)}"


def _with_order_for_an_answer(sentence: Sentence, found: Match) -> str | None:
    """ "Get back to me in an hour with three ideas"."""
    time = None if found.start else time_at(sentence, found.end)
    if not time or sentence.words[time.end] != "with":
        return None
    return f"{time.phrase}, give me {sentence.said(time.end + 1, sentence.length)}"


def _with_day_for_a_report(sentence: Sentence, found: Match) -> str | None:
    """ "Set up a Friday 4pm report", which is for every Friday."""
    time = None if found.start else time_at(sentence, found.end)
    if not time or time.facts.kinds() - {DayParts, Clocks} != {Weekday} or not names_a_report(sentence, time.end):
        return None
    weekly = sentence.search(", (every week | recurring? weekly) (going forward)?", time.end)
    if not weekly and (sentence.search("once | this | next") or not sentence.match("set up | setup | start")):
        return None
    report = sentence.without(*([(weekly.start, weekly.end)] if weekly else []), start=time.end)
    return f"every {time.phrase}, give me {'an' if report[0] in 'aeiou' else 'a'} {report}"


_FORMS: tuple[tuple[str, Callable[[Sentence, Match], str | None]], ...] = (
    (f"mind ~ing | {_STARTING} (?= _* ({_HOW_OFTEN} | ~days))", _without_gerund),
    (f"({_COMMAND})? :? <code>", _as_a_command),
    ("(schedule | set up | setup) me? (?= a | an)", _with_time_for_a_report),
    (_ONE_EACH, _with_every),
    (f"(set up | setup | schedule | start | {WISH}) a (?= ~day)", _with_day_for_a_report),
    ("(get | come | circle | report) back (to me)?", _with_order_for_an_answer),
    (
        ",? (like | say | lets say | maybe | ideally) (at | around)? (?= # (am | pm | in the _)? (, | . | $))",
        _with_plain_hour,
    ),
    (
        "(a | an)? (hourly | daily | nightly | weekly | monthly) (?= _{1,4} (of | on | about | for))",
        _with_verb_for_a_report,
    ),
)
