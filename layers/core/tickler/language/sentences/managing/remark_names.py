"""What a remark says of the task that a change is about: "I've called the vet, so cancel that"."""

from msgspec.structs import replace

from tickler.language.phrases.facts import Holiday
from tickler.language.sentences.intents import TaskChange
from tickler.language.sentences.managing.targets import GENERAL_WORDS, content_words, read_target
from tickler.language.sentences.text.mentions import find_mentions
from tickler.language.sentences.text.sentence import Sentence
from tickler.language.sentences.text.statements import PAST
from tickler.language.sentences.text.verbs import order_verb

_GENERAL = " | ".join(sorted(GENERAL_WORDS - {"email", "message", "run", "thing", "update", "watch"}))
_NAMES_NOTHING = """
    it | its | thats | that (is | was) | _* (it | that | them | her | him | my mind) already? $
    | (correction | my (mistake | bad) | change of (plan | plans) | on second (thought | thoughts) | no | wait | ,)+ $
"""
_A_TASK_AS_SUBJECT = f"(task: (the | my | that) _{{1,4}}? (reminder | task | {_GENERAL})) (is | isnt | comes | runs)"


def named_by(remark: Sentence, change: TaskChange) -> TaskChange:
    target = change.targets[0]
    if not remark.last or target.words or target.ids or target.status or target.unnamed or change.old:
        return change
    if target.several and target.noun:
        return change
    subject = remark.match(_A_TASK_AS_SUBJECT)
    named = read_target(remark.part(*subject.groups["task"])) if subject and target.is_pronoun else None
    if named and named.words and not named.when and not remark.search(", | .", subject.end if subject else 0):
        return replace(change, targets=(named,), may_be_chat=False)
    if remark.match(_NAMES_NOTHING):
        return change
    return replace(change, targets=(replace(target, hints=_names_in(remark) or (remark.text,)),), may_be_chat=True)


def _names_in(remark: Sentence) -> tuple[str, ...]:
    """The words that may name a task. Verbs and times are in the texts of too many."""
    times = [time for time in find_mentions(remark) if Holiday not in time.facts]
    timed = {at for time in times for at in range(time.start, time.end)}
    verbs = {
        at
        for at, word in enumerate(remark.words[: remark.last])
        if remark.words[at - 1] not in ("the", "my", "that", "this")
        and not (word in GENERAL_WORDS and remark.words[at - 1] not in ("i", "to", "we"))
        and (remark.match(f"~ing | {PAST}", at) or (at and remark.words[at - 1] != "no" and order_verb([word])))
    }
    return tuple(content_words(remark, frozenset(timed | verbs)))


def with_thing_named(request: Sentence, before: Sentence) -> Sentence:
    """ "We've moved to Slack, so use that instead of email"."""
    that = request.search("(use | say | check) (it: that | them | it) (instead of | rather than | , not)")
    news = before.search("(switched | moved | changed) over? to (thing: _{1,3}?) now? $") if that else None
    if not (that and news):
        return request
    at = that.groups["it"][0]
    return request.with_text(
        f"{request.said(0, at)} {before.group(news, 'thing')} {request.said(at + 1, request.last)}"
    )
