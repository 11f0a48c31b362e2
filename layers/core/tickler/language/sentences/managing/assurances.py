"""Clauses that say what a change must leave alone: "keep the schedule as it is", "just this once"."""

from typing import NamedTuple

from msgspec.structs import replace

from tickler.language.sentences.intents import TaskChange
from tickler.language.sentences.text.sentence import Sentence
from tickler.language.sentences.text.statements import BREAK

_MOST = 3
_AS_IT_IS = "(as (it is | is | they are | usual | normal | planned) | alone | the same | unchanged | in place | going)"
_USUAL = "(usual | normal | regular | scheduled)"
_DONT = "(dont | do not | no need to)"
_JUST_ONCE = "(just | only) (for? (this | that | the) (once | one | one? time) | once)"
_DAYS = "(today | tonight | tomorrow | (this | next) (week | weekend | month | ~day) | on? ~day)"
_ONLY_THEN = (
    f"((just | only | for)+ (days: {_DAYS}) only? | (alone: {_DAYS}) only | for once | one time only | {_JUST_ONCE})"
)
_ASSURANCE = f"""
    (({BREAK} | but | and | then)+ | (?= {_JUST_ONCE} | (at the)? same time | on the same days
        | ill (tell you | say | let you know) when)) (just | please | still)* (
    (others: (keep | leave | {_DONT} (touch | change)) (the (rest | others | other ones) | everything else) {_AS_IT_IS}?
        | (the rest | everything else | the others) (stays | stay | can stay | is fine | are fine) {_AS_IT_IS}?
        | the? (days | time) (to remain | stay | stays) {_AS_IT_IS}
        | not just (this | today | tomorrow) _?
        | (at the | on the)? same (time | days | day) (as (before | now | usual))?
        | (keep | leave) the (same (time | days) | (time | days) {_AS_IT_IS}?))
    | (another: (keep | leave) (the | my) ((?! {_USUAL} | next | other | ~day | weekend | weekday) _){{1,3}}
        (one | reminder | task) ({_AS_IT_IS} | though)?)
    | (schedule: (keep | leave) (the | its | my) {_USUAL}? schedule {_AS_IT_IS}?
        | (keep | leave) (the {_USUAL} _{{1,2}} | _ 's _? | tomorrows | tonights) ({_AS_IT_IS} | too | as well)?
        | ({_DONT} (change | touch | move) | without (changing | touching)) (the | its | my) {_USUAL}? (schedule | time)
        | {_DONT} wait (for | until) _{{1,3}} | (as a | just a)? one -? off)
    | (once: (carry on | continue | resume | go back | back | pick (it back)? up | keep (it | them) going)
        (as (normal | usual) | to normal)? (after that? | afterwards | from then | next week | the (day | week) after)
        | (carry on | continue | back) (tomorrow | on? ~day | next _)? (as | to) (normal | usual)
          (tomorrow | on? ~day | next _)?
        | as (normal | usual) (after that | afterwards)
        | carry on (tomorrow | on? ~day | next _) | (just | only) for? that one? (day | week)
        | the? other (days | weeks | wks) are? (fine | perfect) {_AS_IT_IS}?)
    | (single: {_JUST_ONCE})
    | (kept: {_DONT} (delete | cancel | remove) (it | them) (though | for good)?
        | not (for good | forever | permanently)
        | keep (it | them) (around | though | for later | on file | saved)
        | (ill | i will) (tell you | say | let you know) when ((?! {BREAK}) _)*)
    ) (please | though | thanks)? (?= {BREAK} | $)
"""


class Assured(NamedTuple):
    request: Sentence
    kinds: frozenset[str]
    days: str = ""
    """Those that the change is limited to: "just for tomorrow"."""

    def fit(self, change: TaskChange) -> TaskChange | None:
        """None if the change would do what the user said not to."""
        if "another" in self.kinds and not all(one.words and not one.several for one in change.targets):
            return None  # the one to keep may be among them
        kinds, for_some_days = self.kinds - {"others", "another"}, change.verb == "skip" or bool(change.targets[0].when)
        if not kinds or change.verb == "run":
            return change
        if change.verb == "cancel" and for_some_days:
            return replace(change, verb="skip", phrase=change.targets[0].when)
        if change.verb in ("cancel", "pause") and "single" in kinds and not change.phrase:
            return replace(change, verb="skip")
        if change.verb == "cancel":
            return replace(change, verb="pause") if kinds == {"kept"} else None
        if change.verb in ("skip", "pause"):
            return change if for_some_days or change.phrase or "once" not in kinds else None
        if change.verb == "move":
            once = replace(change, may_be_once=True, only_once=bool(kinds & {"once", "single"}), day=self.days)
            return once if kinds != {"kept"} else change
        return None if kinds & {"once", "single"} else change


def take_assurances(sentence: Sentence) -> Assured | None:
    kinds: set[str] = set()
    days = ""
    if limit := sentence.match(
        f"({_ONLY_THEN} | (week: (this | next) week)) (, | : | - | (?= can | could | move | send | make))"
    ) or sentence.search_gap(f"(, | - | .) {_ONLY_THEN} though? $", 2):
        days = "".join(sentence.group(limit, name) for name in limit.groups)
        kinds.add("once" if days else "single")
        sentence = sentence.with_text(sentence.without(limit[:2]))
    for _ in range(_MOST):
        if not (found := sentence.search_gap(_ASSURANCE, 2)):
            break
        kinds |= {*found.groups}
        sentence = sentence.with_text(sentence.said(0, found.start) + sentence.said(found.end, sentence.length))
    return Assured(sentence, frozenset(kinds), days) if kinds else None
