"""Whether a prompt asks to be told only sometimes: "alert me if any are under $450", "otherwise stay quiet"."""

from tickler.language.sentences.creating.options import TELL_ME
from tickler.language.sentences.text.sentence import Sentence

CHECKS = """
    check | see | monitor | watch | test | verify | ping | look | fetch | poll | make sure | confirm | keep | search
    | scan | track
"""
_SPEAK = f"""
    ({TELL_ME} | (spam | disturb | interrupt | contact | trouble | pester | buzz) me | hit me up | pipe up | yell
    | holler | flag (it | them) | (want | need | like) to (know | be told))
"""
_NOT = "(dont | do not | no need to | never | rather not | not) (need to | want to | have to | bother)?"
# After these, "only" and "don't" choose what goes into the result, and not whether it is sent.
_CHOOSING = """
    (include | list | show | count | use | mention | add | pick | give | cover | look | check
    | send me? (?! if | when | unless | it | them | anything | a (message | thing | note)))
"""
_ASKS_FOR_SILENCE = f"""
    only (?! {_CHOOSING}) _{{0,6}} (if | when | once) | (alert | notify | ping | message) me? only
    | just {_SPEAK} if | {_SPEAK} just (if | when)
    | only ({TELL_ME} | report | flag) | (alerts | changes | exceptions | problems | failures) only
    | {_NOT} ({_SPEAK} (?! how | what | why) | hear | be (told | bothered | pestered | notified) | ~ing me
        | (message | msg | ping | text | email | alert | notify | write | bother | say) (if | when | unless | , | . | $)
        | (say | send) me? anything | (need | want) (an all clear | a (message | ping | note)))
    | (stay | be | keep) (quiet | silent) | (quiet | silent | silence) (is | unless | otherwise | if | until)
    | (say | send | otherwise | else) ,? nothing | nothing (if | unless) | no news | not a (peep | word)
    | no (message | messages | msg | ping | alert | need) needed? (if | when | unless | otherwise | , | . | $)
    | keep it to yourself | leave me (alone | be) | skip (it | the message) (if | when | on days) | suppress | spare me
    | {_NOT} (?! {_CHOOSING}) _{{0,5}} unless
"""
_SPEAKS_IF = f"""
    {_SPEAK} (if | when | whenever | once | as soon as | the moment) | (if | should) _{{2,14}}? {_SPEAK} ($ | , | . | ;)
    | until (it | its | they | theyre | there | theres) | stop (once | when | as soon as)
"""
_SENDS_SOMETHING = "(send | give | show | tell | get | email | text | find) me | summarise | summarize | list | report"


def speaks_only_if(job: Sentence, *, repeats: bool) -> bool:
    """In "send me the forecast and warn me if it will freeze", something is wanted each time."""
    if job.search(_ASKS_FOR_SILENCE):
        return True
    told = job.search(_SPEAKS_IF) if repeats else None
    if not told or job.search(_SENDS_SOMETHING, 0, told.start) or job.search("or not"):
        return False
    return not job.match("(tell me | let me know) if")  # which asks a question each time


def as_a_check(order: Sentence) -> str:
    """ "Tell me when it is in stock" as something that each run can do."""
    told = order.match(f"{TELL_ME} (if | when | once) (?! is | was | does | did | the next) (?= _)")
    return f"check whether {order.said(told.end, order.last)}, and only tell me if so" if told else order.text
