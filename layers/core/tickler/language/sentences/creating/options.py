"""Clauses that adjust a request: "until I mark it done", "Stop after 30 days", "I'm in London"."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta

from tickler.language.phrases.facts import Cadence, Clocks, During, End, ForDuration, FromNow, Recurs, Start, Zone
from tickler.language.sentences.intents import Options
from tickler.language.sentences.text.commands import unquoted
from tickler.language.sentences.text.corrections import as_time
from tickler.language.sentences.text.mentions import find_mentions, time_at
from tickler.language.sentences.text.sentence import Match, Sentence, parse_phrase
from tickler.language.sentences.text.time_split import HOUR_ONLY
from tickler.schedules import format_duration

DEFAULT_NAG = "10m"
_WORDS_SEARCHED = 60
_MOST_CLAUSES = 6

_BREAK = r"(, | . | ; | ! | \? | - | <open>)"
_JOIN = f"{_BREAK}* (and | but)? (then | please | also)?"
_APART = f"({_BREAK}+ (and | but)? | and | but) (then | please | also)?"
TELL_ME = """((tell | notify | alert | ping | message | text | email | warn | bother | bug | wake | page | update) me
    | let me know | report back? | say something | speak up | shout)"""
IS_FINE = """
    ((is | would be | will be | should be) (fine | good | great | ok | okay | best | better | perfect | enough | plenty)
    | works (best | fine | for me)? | (will | should) do | would (work | suit me?) | suits me?)
"""
_UNTIL_DONE = """
    until ((i | ive | i have) (mark | marked | tick | ticked | check | say | tell you | do | did | done
    | confirm | acknowledge | respond | reply | answer | dismiss | take | taken | finish | finished | complete
    | press | hit | actually) _{0,4} | (its | it is | it gets | im | i am)? marked? as? (done | complete
    | completed | finished | acknowledged | confirmed))
"""
_KEEP_ON = """(keep on? (reminding | nagging | bugging | pinging | pestering | asking | at) me?
    | (nag | bug | pester | ping | remind) me again? | repeat it?) (about it)?"""
NAG = f"""({_KEEP_ON})? (every: every _{{1,3}})? {_UNTIL_DONE}
    | (nag | pester | keep (nagging | bugging | reminding)) me (about it)? (each: every _{{1,3}})?"""
_IT = "(it | that | this | the (run | job | task | command | script | _ (?= fails)))"
_FAILS = f"""((if | when) ({_IT} (fails | errors | breaks | crashes | goes wrong | doesnt (work | succeed)
    | exits non -? zero) | (something | anything) (fails | goes wrong | breaks)
    | (theres | there is | there are) (an | a)? (error | errors | failure | failures | problem))
    | (on | about | of) (failure | failures | error | errors))"""
_OUTPUT = """(if | when) ((theres | there is | it (has | produces)) (any | some)? output
    | it (prints | outputs | says | finds) (anything | something))"""
_CHANGES = """((if | when) ((it | the output | the result | something | anything) (changes | has changed | changed
    | differs | is different) | its (changed | different)) | (on | about | of) (change | changes))"""
_CONDITION = f"((failures: {_FAILS}) | (output: {_OUTPUT}) | (changes: {_CHANGES}))"
NOTIFY = f"""((only {TELL_ME} | {TELL_ME} only? | (notify | alert) only | only (notify | alert)?) (?! unless)
    | ((stay | be | keep)? (quiet | silent) | (dont | do not | no need to) {TELL_ME}) (?= unless))
    {_CONDITION.replace("(if | when)", "(if | when | unless)")}"""
ZONE = """
    ((im | i am | were | we are | i live) (now | currently | based | living)? (in | on) | ive moved to
    | i moved to | (set | change | switch | update)? (my | the)? (timezone | time zone) (is now? | to | :) | thats
    | use | switch to) (place: _{1,4}?) (now | this week | today | time | timezone | time zone | by the way | btw)*
"""
_CORRECTION = """
    ((actually | sorry | oops | no | wait | no wait | on second (thought | thoughts) | or rather
    | scratch that) ,?)+ (lets)? (make (it | that) | change (it | that) to | do it | i meant? | say)? | make (it
    | that) | i (mean | meant)
"""


@dataclass
class Adjustments:
    options: Options = field(default_factory=dict)
    bounds: list[str] = field(default_factory=list)
    """Words to add to the phrase."""
    corrections: list[str] = field(default_factory=list)
    label: str = ""
    condition: str = ""
    """The words that gave `notify`. A prompt may need them back."""


def take_adjustments(sentence: Sentence) -> tuple[Sentence, Adjustments]:
    """The request without the clauses that adjust it, and what those say."""
    found = Adjustments()
    if start := _take_opening_bound(sentence, found):
        sentence = sentence.part(start)
    for _ in range(_MOST_CLAUSES):
        clause = next(filter(None, (_take(sentence, found, *clause) for clause in _CLAUSES)), None)
        if clause is None:
            break
        rest = sentence.said(clause.end, sentence.length) if clause.end < sentence.last else ""
        sentence = sentence.with_text(sentence.said(0, clause.start) + rest)
    return sentence, found


def _take_opening_bound(sentence: Sentence, found: Adjustments) -> int:
    """Where the request begins, after "For the next two weeks,", "From now on" or "I'm in London,"."""
    if always := sentence.match("(from now on | going forward) ,?"):
        found.bounds.append("forever")
        return always.end
    here = sentence.match(f"{ZONE} (,? so | , | . | -) (?= _)")
    if here and _zone(sentence, here, found):
        return here.end
    time = time_at(sentence, 0)
    if not time or time.whole or not time.facts.kinds() <= {Start, End, ForDuration, During}:
        return 0
    found.bounds.append(time.phrase)
    onwards = sentence.match("(on | onwards) (?! ~day | ~days | the)", time.end)
    return sentence.skip(onwards.end if onwards else time.end, (",", "only"))


def find_zone_named(place: str) -> str | None:
    """The phrase for the zone of "London" or "EST"."""
    for phrase in (f"{place.removeprefix('the ')} time", place):
        parsed = parse_phrase(phrase)
        if parsed and parsed.facts.kinds() == {Zone}:
            return phrase
    return None


def interval_of(phrase: str) -> str | None:
    """The "10m" of "every 10 minutes", if that is all it says and is under a day."""
    parsed = parse_phrase(phrase)
    cadence = parsed.facts.get(Cadence) if parsed and parsed.facts.kinds() == {Recurs, Cadence} else None
    return format_duration(timedelta(seconds=cadence.step)) if cadence and cadence.unit == "second" else None


_Apply = Callable[[Sentence, Match, Adjustments], bool]


def _take(sentence: Sentence, found: Adjustments, pattern: str, apply: _Apply) -> Match | None:
    """A clause that ends the text, or one of its last sentences."""
    at = max(sentence.last - _WORDS_SEARCHED, 1)
    ending = "$" if apply in (_notify, _label) else "($ | (?= . (?! /)))"
    while match := sentence.search(f"({pattern}) <close>? {ending}", at):
        if apply(sentence, match, found):
            return match
        at = match.start + 1
    return None


def _nag(sentence: Sentence, match: Match, found: Adjustments) -> bool:
    every = sentence.group(match, "every") or sentence.group(match, "each")
    interval = interval_of(every) if every else DEFAULT_NAG
    if interval:
        found.options["nag"] = interval
    return interval is not None


def _notify(sentence: Sentence, match: Match, found: Adjustments) -> bool:
    if sentence.words[match.start - 1] in ("dont", "not", "never"):
        return False
    found.options["notify"] = next(name for name in ("failures", "output", "changes") if name in match.groups)
    found.condition = sentence.text[sentence.reader.tokens[match.start - 1].end :]
    return True


def _zone(sentence: Sentence, match: Match, found: Adjustments) -> bool:
    phrase = find_zone_named(sentence.group(match, "place"))
    found.bounds += [phrase] if phrase else []
    return phrase is not None


def _correction(sentence: Sentence, match: Match, found: Adjustments) -> bool:
    if sentence.match(f"{_BREAK}+ no ~day", match.start) and sentence.search("every | daily | weekdays"):
        return False  # "every day at 9, no Friday" may leave Friday out
    phrase = as_time(sentence.group(match, "time"))
    found.corrections[:0] = [phrase] if phrase else []
    return phrase is not None


def _bound(*forms: str) -> _Apply:
    """Adds the first of `forms` that makes a phrase of the clause's time."""

    def apply(sentence: Sentence, match: Match, found: Adjustments) -> bool:
        phrases = (form.format(sentence.group(match, "time")) for form in forms)
        phrase = next((phrase for phrase in phrases if _is_a_bound(phrase)), None)
        found.bounds += [phrase] if phrase else []
        return phrase is not None

    return apply


def _is_a_bound(phrase: str) -> bool:
    parsed = parse_phrase(phrase)
    return parsed is not None and parsed.recurring and FromNow not in parsed.facts


def _hour(sentence: Sentence, match: Match, found: Adjustments) -> bool:
    """ "…, evening is best", after a request that has said how often."""
    phrase = as_time(sentence.group(match, "time"))
    parsed, earlier = parse_phrase(phrase or ""), find_mentions(sentence.part(0, match.start))
    repeats = any(Recurs in time.facts for time in earlier) and not any(Clocks in time.facts for time in earlier)
    fits = repeats and parsed is not None and parsed.facts.kinds() <= HOUR_ONLY
    found.bounds += [phrase] if phrase and fits else []
    return fits


def _label(sentence: Sentence, match: Match, found: Adjustments) -> bool:
    found.label = unquoted(sentence.group(match, "label"))
    return True


def _every_day(sentence: Sentence, match: Match, found: Adjustments) -> bool:
    """ "Including weekends" adds nothing to "every day"."""
    return bool(sentence.search("daily | nightly | every (day | ~ing | night)", 0, match.start))


def _urgent(sentence: Sentence, match: Match, found: Adjustments) -> bool:
    found.options["urgent"] = True
    return True


_TIME = "(time: _{1,10}?)"
_CLAUSES: tuple[tuple[str, _Apply], ...] = (
    (
        f"{_JOIN} until (i (say | tell you to) (stop | otherwise | so) | i (cancel | stop) it? | further notice)",
        _bound("forever"),
    ),
    (",? (from now on | going forward)", _bound("forever")),
    (f"{_JOIN} ({NAG})", _nag),
    (f"{_JOIN} {NOTIFY}", _notify),
    (f"{_APART} {ZONE}", _zone),
    (f"{_BREAK}+ {_TIME} {IS_FINE}", _hour),
    (
        f"""({_BREAK}+ (do | run) (it | this | that) | {_BREAK}*)
            (time: _ (times | days | weeks) | (for | until) _{{1,4}}) ,? and? then (stop | quit)""",
        _bound("{}", "for {}"),
    ),
    (f"{_JOIN} ((including | even on) (~days | weekends) | weekends included)", _every_day),
    (f"{_APART} (time: ~days | weekends) (excluded | excepted | off)", _bound("except {}")),
    (
        f"""{_APART} (no | nothing on | no need on | (i dont need | dont send) it on)
            (time: (~days | weekends) ((and | or) ~days)?) though?""",
        _bound("except {}"),
    ),
    (f"({_BREAK}+ | (?= actually | no wait | i mean)) ({_CORRECTION}) {_TIME} instead?", _correction),
    (
        f"{_APART} (stop | end | finish | quit | give up | stopping | ending) (it | this)? after {_TIME}",
        _bound("for {}", "until {}"),
    ),
    (
        f"{_APART} (stop | end | finish | stopping) (it | this)? (on | by | at | in)? {_TIME}",
        _bound("until {}", "for {}"),
    ),
    (
        f"""{_APART} ((start | begin | starting) (it | this)? | (with? the)? first one | the first
            | (dont start | do not start | hold off) until) (on | from)? {_TIME} though?""",
        _bound("starting {}"),
    ),
    (f"{_APART} (with? the)? last one (on | is)? {_TIME}", _bound("until {}")),
    (
        f"{_APART} (skip | skipping | (not | never | dont (do | run | send) it) (on | at)) the? {_TIME} though?",
        _bound("except {}"),
    ),
    (
        f"""{_APART} ((do | repeat | run) (it | this | that) | repeat | keep (going | it up | doing (it | this | that))
            | (make | have) (it | this) (repeat | recurring | recur)? | only | just) only? {_TIME}""",
        _bound("{}"),
    ),
    (f"{_APART} (just | only) for? (time: (this | next) _)", _bound("{}", "during {}")),
    (f"(. | ; | !) {_TIME} only?", _bound("{}")),
    (f", {_TIME} only", _bound("{}", "for {}")),
    (f"{_APART} (no more than | max | maximum | at most) (time: _ times)", _bound("at most {}")),
    (f"{_APART} (time: _ times) (max | maximum | at most | tops)", _bound("at most {}")),
    (f"{_APART} (stop | give up) after (time: _) (tries | attempts | checks)", _bound("{} times")),
    (f"{_APART} (name | call | label | title) (it | this) as? (label: _{{1,6}})", _label),
    (
        f"""{_APART} ((its | it is | this is | mark it as? | make it) urgent | even (in | during) my? quiet hours)""",
        _urgent,
    ),
)
