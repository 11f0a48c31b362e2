"""What every change has: the words that name its tasks, and the rest of the sentence."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from tickler.language.sentences.intents import Options, TaskChange, Verb
from tickler.language.sentences.managing.targets import names_a_task, read_targets
from tickler.language.sentences.text.sentence import Match, Sentence, parse_phrase

LONGEST_TARGET = 16
TARGET = f"(target: _{{1,{LONGEST_TARGET}}}?)"
LONGEST_TIME = 24
_MORE_THAN_A_NAME = """
    if | unless | until | instead | then | after | before | while | starting | not (?! to) | but keep
    | and (set | make | create | add | remind | tell | move | change | pause | resume | skip | cancel | delete | keep
    | start)
"""
_ENDING = """
    (right? now | immediately | right away | for me | for now | for good | permanently | forever | anymore | any more
    | any longer | ever | again | altogether | completely | entirely | only | please | too | as well | ,)*
"""
_DAY = "(today | tonight | tomorrow | (this | next)? (~day | mon | tue | tues | wed | thu | thur | thurs | fri))"
_DAY_LIST = f"(for | on)? (days: {_DAY} ((, | and | & | plus)+ on? {_DAY})+) ($ | 's)"
_BETWEEN_DAYS = re.compile(r"(?:[,&]|\s*\band\b|\s*\bon\b)\s*", re.IGNORECASE)
LENGTH = "(length: _{1,6}?)"


def make_change(verb: Verb, words: Sentence, phrase: str = "", options: Options | None = None) -> TaskChange | None:
    ending = words.search(f"{_ENDING} $")
    words = words.part(0, ending.start) if ending else words
    if verb in ("cancel", "pause", "skip") and not phrase and (skip := _skip_of_days(verb, words)):
        return skip
    # A second verb, a condition or a time that could not be read would be passed over.
    if words.search(_MORE_THAN_A_NAME):
        return None
    if words.match("it (ready | done | sent | waiting)"):
        return None  # "have it ready on Friday"
    if words.match("(a | an) _{0,3} (timer | countdown)") or (verb == "cancel" and not words.last):
        return None  # "run a timer" asks for one, and "stop" alone could mean anything
    if not (targets := read_targets(words)):
        return None
    return TaskChange(verb, targets, phrase, options or {}, may_be_chat=not any(map(names_a_task, targets)))


def _skip_of_days(verb: Verb, words: Sentence) -> TaskChange | None:
    """ "Skip the digest on Thursday and Friday"."""
    if weeks := words.search("for? this week and next week? $"):
        change = make_change("skip", words.part(0, weeks.start))
        return change and replace(change, days=("this week", "next week"))
    if words.last > LONGEST_TARGET + LONGEST_TIME or not (listed := words.search(_DAY_LIST)):
        return None
    days = tuple(filter(None, _BETWEEN_DAYS.split(words.group(listed, "days"))))
    if not all(map(parse_phrase, days)) or words.search("next", listed.start):
        return None
    change = make_change("skip", words.with_text(words.without((listed.start, listed.end))))
    target = change.targets[0] if change else None
    if not (change and target) or target.when or (verb != "skip" and not (target.words or target.is_pronoun)):
        return None
    return replace(change, days=days)


def target_words(sentence: Sentence, found: Match) -> Sentence:
    return (
        sentence.part(*found.groups["target"]) if "target" in found.groups else sentence.part(found.end, sentence.last)
    )


def split_at(words: Sentence, links: str) -> Iterator[tuple[Sentence, str, Sentence]]:
    """Each way to part "the digest to 8am" at one of `links`, from the left."""
    for at in range(min(words.last, LONGEST_TARGET + 1)):
        if link := words.match(links, at):
            yield words.part(0, at), words.words[at], words.part(link.end)
            if words.last > LONGEST_TARGET + LONGEST_TIME:
                return  # what follows is a job, and each try would read all of it again
