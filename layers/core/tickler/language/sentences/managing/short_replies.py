"""Short messages about what has just happened: "done", "snooze 10 min", "undo", "I'm in London"."""

from tickler.language.phrases.facts import Clocks, DayParts, FromNow, Zone
from tickler.language.phrases.words import SMALL_NUMBERS
from tickler.language.sentences.creating.options import ZONE, find_zone_named
from tickler.language.sentences.intents import SignalAnswer, Target, TaskChange, Undo, ZoneChange
from tickler.language.sentences.managing.targets import read_target
from tickler.language.sentences.text.corrections import as_time
from tickler.language.sentences.text.mentions import find_mentions
from tickler.language.sentences.text.sentence import Sentence, parse_phrase
from tickler.language.sentences.text.statements import BREAK
from tickler.language.sentences.text.verbs import order_verb
from tickler.schedules import find_zone

_LONGEST = 20
_LONGEST_EXCUSE = 40
_AFTER_AN_EXCUSE = f"({BREAK} | so)+ | (?= snooze | give me | (try | ask | ping) me? again) _"
_ASK_AGAIN = """
    ((remind | ping | ask | nudge | bug | tell) me | try me? | holler | shout | (raise | bring up) (it | this)
    | bring (it | this) (back up? | up)) (again
    | about (it | this | that))*
"""
_UNDO = """
    ((no | wait | oops | never mind | nevermind | my (bad | mistake) | (that was | thats) (a mistake | wrong)
    | wrong one | please | scratch that | on second (thought | thoughts)) (, | . | ! | -)*)* ((undo+ | revert
    | reverse | restore (?= it | that)
    | uncancel | undelete | roll back) (it | that | this | what you just? did
    | (the | my | that | this)? last? (change | one | action | thing | edit | cancel | cancellation | delete | move
    | skip | pause))? | (take | put | change | bring | move | set | roll) (it
    | that) back (to? (how | the way | what | where | as) it was before?)?
    | (go | (put | change | move | set) it) back to (the (old | original | previous) _ | (how | what) it was before?)
    | i? didnt (mean | want) (to (do | cancel | delete | move | skip | pause | change))? (it | that)) (,? (wrong one
    | my (bad | mistake) | that was a mistake))? $ | / undo $
"""
_SECOND_THOUGHTS = f"""
    (no | wait | {BREAK})* ((never mind | nevermind | go back | (that was | thats) (a mistake | the wrong _) | wrong one
    | wait ,? no | no ,? wait | i (do | still) (need | want) (it | that one?) | i need that one
    | (dont | do not) (skip | cancel | delete | pause | move) (it | that) | not that one | i changed my mind
    | leave it (as | how | the way) it was) {BREAK}*)+ (leave it (running | on | alone) | keep it)? $
"""
_APOLOGY = """
    (oh | ok | hmm | wait | ,)* ((sorry | oops | whoops | actually | my bad | correction) (, | . | ! | :)?)+
    (remind me | i (mean | meant))?
"""
_FINISHED = "(done | complete | completed | finished)"
_DONE = f"""
    (ack | acknowledged) $ | ((yes | yep | yeah | ack | got it) ,?)? ((its | it is | thats | im | i am | already
    | /)? all? {_FINISHED} (it | that | now | already | and dusted | for today)?
    | (i | ive | i have)? (just | already)? (did | done | finished) (it | that) already?
    | (i | ive)? (just | already)? (took | taken | sent | paid | called | handled) (it | them | him | her) already?
    | (its | thats)? (all? sorted | handled | taken care of) | dismiss (it | that)? | (tick | check) (it | that) off
    | mark as? {_FINISHED}) $
"""
_DONE_WITH = f"""
    (mark (target: _+?) as? {_FINISHED} | (im | i am)? (done | finished) with (other: _+)
    | (dismiss | cross off | tick off) (named: _+) | (i | ive)? just? finished (object: (the | my) _{{1,3}})) $
"""
_NOT_NOW = """
    (not (right? now | yet | today | this (morning | afternoon)) | i? (cant | cannot) (right? now | yet | today)
    | (im | i am)? (busy | driving | in a (meeting | mtg | call)) (right? now)?) (, | . | -)?
"""
_SNOOZE = f"""
    ({_NOT_NOW})? (/? snooze | try me? again | check back | come back (to me)? (?= in | at | later | tomorrow)
    | (remind | ping | ask | tell | nudge | bug | nag | poke) me (about (it | that | this))? again (about (it | that
    | this))?) | not now ,? $ | {_NOT_NOW} (?= _) ((remind | ping | ask | try | nudge) me (?! again) | try me? again
    | again | give me | maybe)?
"""
_ONLY_A_TIME = """
    ((lets | ill | i will | will) (do | get to) (it | that)?)? (time: (in | at | tomorrow | tonight
    | this (?= _ $)) _*) $
"""
_MORE = """
    (give me | i need | just)? (another (?! _+ more) | (?= _+ more)) (length: _{1,2}) more?
    (unit: minutes | mins | min | hours | hour) $ | give me another? (amount: _{1,4}) $
"""


def read_short_reply(sentence: Sentence) -> SignalAnswer | Undo | ZoneChange | None:
    if sentence.length > _LONGEST:
        return None
    if sentence.match(_UNDO):
        return Undo()
    if sentence.match(_DONE) or sentence.text in ("✅", "✔", "✔️"):
        return SignalAnswer("done")
    if found := sentence.match(_DONE_WITH):
        target = read_target(sentence.part(*next(iter(found.groups.values()))))
        return SignalAnswer("done", target=target) if target else None
    if found := sentence.match(_MORE):
        when = _delay(" ".join(sentence.group(found, name) for name in found.groups))
        return SignalAnswer("snooze", when) if when else None
    number = sentence.said(2, 3) if sentence.match("make (it | that) # $") else ""
    if number.isdecimal() and not as_time(number):  # it can be no hour
        return SignalAnswer("snooze", f"in {number} minutes", only_a_time=True)
    if found := sentence.match(_SNOOZE):
        return _read_snooze(sentence.part(found.end, sentence.last), named=sentence.words[found.end - 1] == "snooze")
    if sentence.match("maybe? later $"):
        return SignalAnswer("snooze", only_a_time=True)
    if found := sentence.match(_ONLY_A_TIME):
        when = _with_unit(sentence.group(found, "time"))
        if (time := parse_phrase(when)) and not time.recurring:
            return SignalAnswer("snooze", when, only_a_time=True)
    return _read_zone(sentence)


def read_excuse(sentence: Sentence) -> SignalAnswer | None:
    """ "Feeding the baby, give me 20 minutes"."""
    at = 1
    while sentence.length <= _LONGEST_EXCUSE and (gap := sentence.search_gap(_AFTER_AN_EXCUSE, at)):
        excuse, at = sentence.part(0, gap.start), gap.end
        if excuse.search("if | unless | dont $ | every | daily") or (
            order_verb(excuse.words[:8]) and not excuse.match("hold on")
        ):
            return None
        rest = sentence.part(gap.end if sentence.match(f"{BREAK} | so", gap.start) else gap.start)
        if (when := _time_after_excuse(excuse, rest)) is not None:
            return SignalAnswer("snooze", when, may_be_chat=True)
    return None


def _time_after_excuse(excuse: Sentence, rest: Sentence) -> str | None:
    until = excuse.search("until (time: _{1,3}) $")
    if until and rest.match(f"{_ASK_AGAIN} (then | after that? | afterwards) $"):
        return as_time(excuse.group(until, "time"))
    if not until and any(Clocks in time.facts for time in find_mentions(excuse)):
        return None
    asking = rest.match(
        f"((can | could) you | please | maybe)* ({_ASK_AGAIN} (?= in | at | tomorrow | tonight | this))?"
    )
    rest = rest.part(asking.end if asking else 0)
    if rest.match("(?! in) _{1,2} (minutes | mins | min | hour | hours) $"):
        return _delay(rest.text)
    answer = read_short_reply(rest)
    return (
        answer.when
        if isinstance(answer, SignalAnswer) and answer.verb == "snooze" and answer.target.is_pronoun
        else None
    )


def read_correction(message: Sentence) -> TaskChange | None:
    """ "Sorry, Saturday at 8pm", with the words before it that are otherwise a courtesy."""
    found = message.match(_APOLOGY)
    kept = message.search(",? (at the)? same (time | day | days) $")
    phrase = (
        as_time(message.said(found.end, kept.start if kept else message.last))
        if found and message.length <= _LONGEST
        else None
    )
    return TaskChange("move", (Target(),), phrase) if phrase else None


def read_afterthought(sentence: Sentence) -> TaskChange | Undo | None:
    """ "7am" or "never mind", just after a task was made or changed."""
    if sentence.match(_SECOND_THOUGHTS):
        return Undo()
    time = parse_phrase(sentence.text)
    is_an_hour = time is not None and Clocks in time.facts and time.facts.kinds() <= {Clocks, DayParts, Zone}
    return TaskChange("move", (Target(),), sentence.said(0, sentence.last)) if is_an_hour else None


def takes_back(sentence: Sentence) -> bool:
    """ "Scratch that" cancels a task that was just made, but after an edit it is about the edit."""
    return bool(sentence.match("((no | wait | never mind | nevermind) ,?)* (forget | scratch) (it | that) $"))


def _read_snooze(words: Sentence, *, named: bool) -> SignalAnswer | None:
    """Only "snooze" may name a reminder. "Remind me again at 5pm to call" asks for a new one."""
    for at in range(words.last + 1 if named else 1):
        link = words.match("(for | until | to | by)? another?", at)
        time = words.said(link.end if link else at, words.last)
        is_a_length = words.words[at] not in ("until", "to")
        when = (is_a_length and _delay(time)) or as_time(_with_unit(time)) if time.lower() not in ("", "later") else ""
        is_a_name = not words.search("until | after | before", 0, at)
        if when is not None and is_a_name and (target := read_target(words.part(0, at)) if at else Target()):
            return SignalAnswer("snooze", when, target)
    return None


def _with_unit(time: str) -> str:
    """ "In 20" is minutes."""
    link, _, number = time.lower().partition(" ")
    return (
        f"{time} minutes"
        if link == "in" and (number in SMALL_NUMBERS or (number.isdecimal() and len(number) < 3))
        else time
    )


def _delay(length: str) -> str | None:
    """ "10 min" as "in 10 min". A number alone is minutes, as on an alarm clock."""
    for phrase in (f"in {length}", f"in 1 {length}", f"in {length} minutes"):
        if (parsed := parse_phrase(phrase)) and parsed.facts.kinds() == {FromNow}:
            return phrase
    return None


def _read_zone(sentence: Sentence) -> ZoneChange | None:
    found = sentence.match(f"{ZONE} $")
    phrase = find_zone_named(sentence.group(found, "place")) if found else None
    parsed = parse_phrase(phrase) if phrase else None
    zone = parsed.facts.get(Zone) if parsed else None
    return ZoneChange(find_zone(zone.names[0])) if zone and len(zone.names) == 1 else None
