"""Refuses a message that holds two requests, of which either one alone would be half of what was asked."""

from collections.abc import Callable

from tickler.errors import Invalid
from tickler.language.sentences.creating.options import take_adjustments
from tickler.language.sentences.creating.rephrasings import as_plain_order
from tickler.language.sentences.intents import Intent, NewTask, TaskChange
from tickler.language.sentences.managing.rephrasings import pauses_and_resumes
from tickler.language.sentences.text.mentions import find_mentions
from tickler.language.sentences.text.sentence import Sentence
from tickler.language.sentences.text.statements import is_statement
from tickler.language.sentences.text.time_split import two_tasks

_LONGEST = 60
_MOST_CUTS = 5
_JOINT = "(, | . | ; | ! | and | then | also | plus | but | oh)+"

Read = Callable[[Sentence], Intent | None]


def refuse_second_request(sentence: Sentence, read: Read) -> None:
    if sentence.length > _LONGEST or not sentence.search(_JOINT, 2) or pauses_and_resumes(sentence):
        return
    sentence, at = take_adjustments(as_plain_order(sentence))[0], 2
    times = find_mentions(sentence)
    for _ in range(_MOST_CUTS):
        if not (joint := sentence.search_gap(_JOINT, at)):
            return
        first, second, at = sentence.part(0, joint.start), sentence.part(joint.end), joint.end
        if any(time.start < joint.start < time.end for time in times):
            continue  # "at 9am and 9pm"
        later = _request(second, read)
        if later and (earlier := _request(first, read)) and _are_two(earlier, later) and not is_statement(first):
            raise two_tasks(second.text)


def _request(words: Sentence, read: Read) -> NewTask | TaskChange | None:
    try:
        intent = read(words)
    except Invalid:
        return None
    return intent if isinstance(intent, NewTask | TaskChange) else None


def _are_two(earlier: NewTask | TaskChange, later: NewTask | TaskChange) -> bool:
    """After a new task, more words are likely to be more of its job: "back up the files and delete the old ones"."""
    if isinstance(earlier, TaskChange):
        return isinstance(later, TaskChange) or not earlier.may_be_chat or later.kind == "reminder"
    if not (earlier.when and earlier.job) or "watch" in earlier.options:
        return False
    if isinstance(later, NewTask):
        has_a_verb = not later.job.startswith("Give me: ")  # "inflation and interest rates on Fridays"
        return (
            has_a_verb
            and bool(later.when)
            and (" " in later.job or later.kind != "prompt")
            and later.certainty == "sure"
        )
    return later.verb != "run" and not later.may_be_chat
