"""Remarks around a change, which say why it is wanted: "I'm away, pause it", "cancel it, I've already called"."""

from collections.abc import Callable

from msgspec.structs import replace

from tickler.language.phrases.facts import Relative
from tickler.language.sentences.intents import TaskChange
from tickler.language.sentences.managing.targets import read_target
from tickler.language.sentences.text.corrections import as_time
from tickler.language.sentences.text.mentions import find_mentions
from tickler.language.sentences.text.sentence import Sentence

_LONGEST = 60
_REASON = """
    ((, | . | ; | - | ! | \\? | because | since | cause | cuz) (because | since | as)? (i | im | ive | ill | its | it
    | we | were | they | theyre | thats | already | no need | not needed | too | (hurt | broke | lost | ~ed) my)
    | so that? (i | we) can | its (too | so | getting | ~ing)
    | (i | we) already | (i | we) (dont | no longer) need (it | them)) _* $
"""
_NOT_ONLY_A_REASON = "(im | i am) in | i (mean | meant) | but | until | instead | so (?! that? (i | we) can)"
_RETURN = "(, | . | ; | -) (im | i am | ill be | we are | were)? back (time: _{1,6}) $"
_OPENING_REMARK = """
    (remark: (i | im | ive | ill | we | were | its | thats | going | already) _{0,10}?
    | (subject: _{1,5}?) (is | are | was | has been | got | comes | keeps) _{1,6}?) (,? so | , | . | ! | ; | -)+
    (please | just | (can | could) you)*
"""
_NOT_A_REASON = """
    if | when | once | unless | after | before | said | says | told | asked | wonder | wondering | thinking | maybe
    | might | whether | what | how | why | (cancel | delete | pause | skip | move | remind)
"""
_NAMES_NOTHING = "its | thats | (i | ive)? (already _ (it | that | her | him | them)? | changed my mind) $"
_LASTING = """
    anymore | any more | no longer | never | for good | quit | sold | left | switched | (?! right) _ now | annoying
    | useless | too (much | many | noisy) | (dont | not | no) (need | needed | want | use | read | care | like)
    | changed my mind | mistake
"""
_PASSING = """
    (running | im | be) (late | behind) | stuck | sick | busy | meeting | today | tonight | tomorrow | ~day
    | this (morning | afternoon | evening | week | weekend)
"""

Read = Callable[[Sentence], TaskChange | None]


def read_among_remarks(sentence: Sentence, read: Read) -> TaskChange | None:
    if sentence.length >= _LONGEST:
        return read(sentence)
    return _before_a_remark(sentence, read) or read(sentence) or _after_a_remark(sentence, read)


def _before_a_remark(sentence: Sentence, read: Read) -> TaskChange | None:
    if (back := sentence.search(_RETURN, 2)) and (until := as_time(sentence.group(back, "time"))):
        change = read(sentence.part(0, back.start))
        return replace(change, phrase=until) if change and change.verb == "pause" and not change.phrase else None
    reason = sentence.search(_REASON, 2)
    if not reason or sentence.search(_NOT_ONLY_A_REASON, reason.start):
        return None
    change = read(sentence.part(0, reason.start))
    if not change or change.verb in ("reword", "append") or _may_limit(sentence.part(reason.start), change):
        return None
    return _with_reason(change, sentence.part(reason.start))


def _after_a_remark(sentence: Sentence, read: Read) -> TaskChange | None:
    if not (found := sentence.match(_OPENING_REMARK)):
        return None
    remark, rest = sentence.part(*found.groups["remark"]), sentence.part(found.end)
    change = None if remark.search(_NOT_A_REASON) else _before_a_remark(rest, read) or read(rest)
    if not change or _may_limit(remark, change):
        return None
    change = _with_reason(change, remark)
    target = change.targets[0]
    if target.words or target.ids or target.several:
        return change
    # In "the digest is too early, make it 8:30", it is the remark that names the task.
    subject = read_target(sentence.part(*found.groups["subject"])) if "subject" in found.groups else None
    if subject and (subject.words or subject.is_pronoun):
        return replace(change, targets=(subject,), may_be_chat=not subject.is_pronoun)
    return change if remark.match(_NAMES_NOTHING) else None


def _with_reason(change: TaskChange, remark: Sentence) -> TaskChange:
    """A reason that will pass, such as "I'm sick", is no reason to cancel or move a series for good."""
    passes = change.verb == "cancel" or (change.verb == "move" and remark.search(_PASSING))
    return replace(change, may_be_once=True) if passes and not remark.search(_LASTING) else change


def _may_limit(remark: Sentence, change: TaskChange) -> bool:
    """ "I'm off on Friday" may say which times to cancel, pause or skip."""
    if change.verb not in ("cancel", "pause", "skip") or change.phrase or change.targets[0].when:
        return False
    days = [time.facts.get(Relative) for time in find_mentions(remark)]
    return any(not day or day.days >= 0 for day in days) and not remark.search("already | ~ed | went | did | paid")
