"""Short messages about what has just happened: "done", "snooze 10 min", "undo", "I'm in London"."""

from tickler.language.phrases.facts import FromNow, Zone
from tickler.language.sentences.creating.options import ZONE, find_zone_named
from tickler.language.sentences.intents import SignalAnswer, Target, Undo, ZoneChange
from tickler.language.sentences.managing.targets import read_target
from tickler.language.sentences.text.corrections import as_time
from tickler.language.sentences.text.sentence import Sentence, parse_phrase
from tickler.schedules import find_zone

_LONGEST = 20
_UNDO = """
    ((no | wait | oops | never mind | nevermind | my (bad | mistake) | (that was | thats) (a mistake | wrong)
    | wrong one) (, | . | ! | -)*)* ((undo | revert | reverse) (it | that | this | what you just? did
    | (the | my | that | this)? last? (change | one | action | thing | edit | cancel | cancellation
    | delete | move | skip | pause))?
    | (take | put | change | bring | move | set) (it | that) back
    (to? (how | the way | what | where | as) it was before?)?
    | i didnt (mean | want) (to (do | cancel | delete | move | skip | pause | change))? (it | that))
    (,? (wrong one | my (bad | mistake) | that was a mistake))? $ | / undo $
"""
_FINISHED = "(done | complete | completed | finished)"
_DONE = f"""
    ((yes | yep | yeah) ,?)? ((all | its | it is | thats | im | i am | already | /)? {_FINISHED} (it | that
    | now | already)? | (i | ive | i have)? (just | already)? (did | done | finished) (it | that) already?
    | (i | ive)? (just | already)? (took | taken | sent | paid | called | handled) (it | them | him | her) already?
    | (its | thats)? (all? sorted | taken care of)
    | dismiss (it | that)? | (tick | check) (it | that) off | mark as? {_FINISHED}) $
"""
_DONE_WITH = f"""
    (mark (target: _+?) as? {_FINISHED} | (im | i am)? (done | finished) with (other: _+) | dismiss (named: _+)
    | (i | ive)? just? finished (object: (the | my) _{{1,3}})) $
"""
_NOT_NOW = """
    (not (right? now | yet) | i? (cant | cannot) (right? now | yet)
    | (im | i am)? (busy | driving | in a meeting) (right? now)?) (, | . | -)?
"""
_SNOOZE = f"""
    ({_NOT_NOW})? (/? snooze | (remind | ping | ask | tell | nudge) me (about (it | that | this))? again (about (it
    | that | this))?) | not now ,? $ | {_NOT_NOW} (?= _) ((remind | ping | ask) me | try me? again | give me | maybe)?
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
    if found := sentence.match(_SNOOZE):
        return _read_snooze(sentence.part(found.end, sentence.last), named=sentence.words[found.end - 1] == "snooze")
    time = parse_phrase(sentence.text) if sentence.match("in | at | tomorrow | tonight") else None
    if time and not time.recurring:
        return SignalAnswer("snooze", sentence.said(0, sentence.last), only_a_time=True)
    return _read_zone(sentence)


def takes_back(sentence: Sentence) -> bool:
    """ "Scratch that" cancels a task that was just made, but after an edit it is about the edit."""
    return bool(sentence.match("((no | wait | never mind | nevermind) ,?)* (forget | scratch) (it | that) $"))


def _read_snooze(words: Sentence, *, named: bool) -> SignalAnswer | None:
    """Only "snooze" may name a reminder. "Remind me again at 5pm to call" asks for a new one."""
    for at in range(words.last + 1 if named else 1):
        link = words.match("(for | until | to | by)? another?", at)
        time = words.said(link.end if link else at, words.last)
        is_a_length = words.words[at] not in ("until", "to")
        when = (is_a_length and _delay(time)) or as_time(time) if time.lower() not in ("", "later") else ""
        if when is not None and (target := read_target(words.part(0, at)) if at else Target()):
            return SignalAnswer("snooze", when, target)
    return None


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
