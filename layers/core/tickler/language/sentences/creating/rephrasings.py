"""Roundabout ways to give an order, put as the plain order that they mean."""

from tickler.language.sentences.text.sentence import Sentence
from tickler.language.sentences.text.verbs import plain_verb

_LONGEST = 60
_STARTING = "start (sending | giving | telling | checking | summarising | summarizing | monitoring | emailing)"
_HOW_OFTEN = "every | hourly | daily | nightly | weekly | monthly | once a | twice a"
_CONDITION_FIRST = f"""
    ((tell | notify | alert | ping | message | text | warn) me | let me know) (if | when | once) (condition: _+?)
    (, | . | ; | -)+ (check | checking | look) it? (time: ({_HOW_OFTEN}) _*) $
"""
_REMARK = """
    (i | im | ive | my | we | were | our) ((?! if | when | unless | said | says | told | asked) _){1,14}?
    (gap: ,? so | , | . | ! | -)
"""


def as_plain_order(sentence: Sentence) -> Sentence:
    if sentence.length > _LONGEST:
        return sentence
    if sentence.match(f"mind ~ing | {_STARTING} (?= _* ({_HOW_OFTEN}))") and (verb := plain_verb(sentence.words[1])):
        return sentence.with_text(f"{verb} {sentence.said(2, sentence.length)}")
    if "<url>" not in sentence.words and (found := sentence.match(_CONDITION_FIRST)):
        time, condition = sentence.group(found, "time"), sentence.group(found, "condition")
        return sentence.with_text(f"{time}, check whether {condition}, and only tell me if so")
    return sentence


def split_remark(sentence: Sentence) -> tuple[Sentence, Sentence] | None:
    """ "I'm learning French" and "send me a phrase every morning"."""
    found = sentence.match(_REMARK)
    return (sentence.part(0, found.groups["gap"][0]), sentence.part(found.end)) if found else None
