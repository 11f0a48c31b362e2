"""Roundabout ways to give an order, put as the plain order that they mean."""

from collections.abc import Callable

from tickler.language.phrases.facts import Clocks, Recurs
from tickler.language.sentences.creating.conditions import as_a_check
from tickler.language.sentences.creating.deliverables import names_a_report
from tickler.language.sentences.creating.prompts import WISH
from tickler.language.sentences.creating.reminder_times import with_cadence
from tickler.language.sentences.text.courtesy import without_courtesy
from tickler.language.sentences.text.mentions import find_mentions, time_at
from tickler.language.sentences.text.sentence import Match, Sentence
from tickler.language.sentences.text.statements import BREAK, is_statement
from tickler.language.sentences.text.time_split import Split
from tickler.language.sentences.text.verbs import order_verb, plain_verb

_LONGEST = 80
_STARTING = "start (sending | giving | telling | checking | summarising | summarizing | monitoring | emailing)"
_HOW_OFTEN = "every | hourly | daily | nightly | weekly | monthly | once a | twice a"
_IT = "(it | this | that | them)"
_TIME_APART = f"""
    ({BREAK}+ and? | and (?= do | run | check | repeat | have)
    | (?= do {_IT} | i (want | need) {_IT} | id like {_IT})) please?
    ((do | run | repeat | schedule | have it run) {_IT}? | (check | checking | look) (it | again)?
    | (send | deliver) (me | {_IT} (to me)?) | (i (want | need) | id like) {_IT}
    | have it (ready | done)? (for me)?)
"""
_COMMAND = """
    (schedule | set up | add | create | kick off | fire off | launch | trigger)? (a | the | this)? (shell | bash)?
    (command | script | cron job) (to run | that runs)? | schedule | kick off | fire off | launch | trigger
"""
_ASKING = "(can | could | would | will) you | please"
_ONE_EACH = """
    me (one | a | an) ((?! once | twice | times | days | nights) _){1,4} (each: a | per) (day | week) (?= at | on)
"""
_LONGEST_REMARK = 30
_WORDS_FOR_WHOM = 12


def as_plain_order(sentence: Sentence) -> Sentence:
    for pattern, rephrase in _FORMS if sentence.length <= _LONGEST else ():
        if (found := sentence.search(pattern)) and (text := rephrase(sentence, found)):
            sentence = sentence.with_text(text)
    return sentence


def split_remark(sentence: Sentence) -> tuple[Sentence, Sentence] | None:
    """ "I'm learning French" and "send me a phrase every morning". The order is for the listener, or stands alone."""
    at, end = 2, min(sentence.last, _LONGEST_REMARK)
    while gap := sentence.search_gap(f"({BREAK} | so)+ | (?= {_ASKING}) _", at, end):
        start = gap.start if sentence.match(_ASKING, gap.start) else gap.end
        remark, rest, at = sentence.part(0, gap.start), sentence.part(start), gap.end
        for_the_listener = rest.match(_ASKING) or rest.search("me | my | our", 0, _WORDS_FOR_WHOM)
        if (for_the_listener or sentence.words[gap.start] == ".") and not is_statement(rest.part(0, 3)):
            return (remark, rest.with_text(without_courtesy(rest.text))) if is_statement(remark) else None
    return None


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


def _with_time_first(sentence: Sentence, found: Match) -> str | None:
    """ "Look for flats in Leeds, and do it every morning", where the last clause is there only to hold the time."""
    time, order = time_at(sentence, found.end), sentence.part(0, found.start)
    is_an_order = order_verb(order.words[:8]) or order.match(WISH)
    if not time or not time.whole or not is_an_order or order.match("remind | wake | nag"):
        return None
    if any(one.facts.kinds() & {Recurs, Clocks} and not one.owner for one in find_mentions(order)):
        return None
    if time.end < sentence.last and not sentence.match(f"{BREAK} | and | but | until", time.end):
        return None
    if wish := order.match(WISH):
        order = order.with_text(f"give me {order.said(wish.end, order.last)}")
    return f"{time.phrase}, {as_a_check(order)}{sentence.text[sentence.reader.tokens[time.end - 1].end :]}"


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
    return f"{sentence.said(0, found.groups['each'][0])} every {sentence.said(found.end - 1, sentence.length)}"


_FORMS: tuple[tuple[str, Callable[[Sentence, Match], str | None]], ...] = (
    (f"mind ~ing | {_STARTING} (?= _* ({_HOW_OFTEN}))", _without_gerund),
    (
        f"{_TIME_APART} (?= {_HOW_OFTEN} | at | on | in | tomorrow | tonight | ~day | ~days | this | next | #)",
        _with_time_first,
    ),
    (f"({_COMMAND})? :? <code>", _as_a_command),
    ("(schedule | set up | setup) me? (?= a | an)", _with_time_for_a_report),
    (_ONE_EACH, _with_every),
)
