"""Whether a prompt asks to be told only sometimes: "alert me if any are under $450", "otherwise stay quiet"."""

from tickler.language.sentences.creating.options import TELL_ME
from tickler.language.sentences.text.sentence import Sentence

CHECKS = """
    check | see | monitor | watch | test | verify | ping | look | fetch | poll | make sure | confirm | keep | search
    | scan | track | hit | have a look | take a look | go through | run | query | pull
"""
_WRITE_TO_ME = f"""
    ({TELL_ME} | (say | send | report | do) me? (anything | it | them | a (message | thing | report | note))
    | (message | ping | text | email | alert | notify | bother | report | reply | send | write | respond)
      (?= if | when | unless | , | . | $) | (spam | disturb | interrupt | contact) me
    | (want | need | have) to (hear | know | be told) | (want | need) (a | an) (message | ping | alert | update)
    | flag (it | them) | care | interested)
"""
_BE_QUIET = f"""
    ((dont | do not | no need to | never) (need to | have to | bother)? ({_WRITE_TO_ME} | ~ing me) _{{0,4}}
    | (stay | be | keep)? (quiet | silent) | silence (is fine)? | (say | send | do) nothing | skip (it | the message)
    | leave me (alone | be) | no (need | message | messages | ping | alert | alerts | email | text | update) needed?)
"""
_ALL_IS_WELL = "not | no | nothing | none | arent | isnt | hasnt | fine | ok | okay | good | normal | well | same"
_ONLY_IF = f"""
    only {_WRITE_TO_ME} | just {TELL_ME} (if | when) | {TELL_ME} (only _ | just (if | when)) | only (if | when)
    | {_BE_QUIET} ,? (otherwise | unless | if | when | only | on days) | no news is good news | dont need an all clear
    | otherwise ,? (nothing | no | dont) _? $ | (alerts | changes | problems | failures) only
    | (otherwise | (if | (?= nothing)) _{{0,6}} ({_ALL_IS_WELL}) _{{0,4}}) ,? (then | just | you can | i)? {_BE_QUIET}
      ($ | , | .)
"""
_WAITS_FOR = "until (it | its | they | theyre | there | theres) | stop (once | when | as soon as)"


def speaks_only_if(job: Sentence, *, repeats: bool) -> bool:
    """In "send me the forecast and warn me if it will freeze", something is wanted each time."""
    if job.search(_ONLY_IF):
        return True
    told = job.search(f"{TELL_ME} (if | when | whenever | once | as soon as | the moment | $) | {_WAITS_FOR}")
    if not (told and repeats) or job.search("me | summarise | summarize | list | report", 0, told.start):
        return False
    if job.match(f"{TELL_ME} $", told.start):
        return bool(job.search("if", 0, told.start) and job.search("(, | then) $", 0, told.start))
    return not job.search("or not") and bool(job.match(CHECKS if told.start else "alert | notify | ping | warn"))


def as_a_check(order: Sentence) -> str:
    """ "Tell me when it is in stock" as something that each run can do."""
    told = order.match(f"{TELL_ME} (if | when | once) (?! is | was | does | did | the next) (?= _)")
    return f"check whether {order.said(told.end, order.last)}, and only tell me if so" if told else order.text
