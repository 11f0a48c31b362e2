"""Whether a prompt asks to be told only sometimes: "alert me if any are under $450", "otherwise stay quiet"."""

from tickler.language.sentences.creating.options import TELL_ME
from tickler.language.sentences.text.sentence import Sentence

CHECKS = """
    check | see | monitor | watch | test | verify | ping | look | fetch | poll | make sure | confirm | keep | search
    | scan | track
"""
_BE_QUIET = f"""
    ((dont | do not | no need to) ({TELL_ME} | (say | send) me? anything) | (stay | be | keep) (quiet | silent)
    | (say | send) nothing)
"""
_ONLY_IF = f"""
    only {TELL_ME} | {TELL_ME} only _ | skip it? if nothing | only (if | when)
    | {_BE_QUIET} ,? (otherwise | unless | if)
    | (otherwise | if not) ,? {_BE_QUIET}
"""


def speaks_only_if(job: Sentence, *, repeats: bool) -> bool:
    """In "send me the forecast and warn me if it will freeze", something is wanted each time."""
    if job.search(_ONLY_IF):
        return True
    told = job.search(f"{TELL_ME} (if | when | whenever | once | as soon as)") if repeats else None
    if not told or job.search("me | summarise | summarize | list | report", 0, told.start) or job.search("or not"):
        return False
    return bool(job.match(CHECKS) if told.start else job.match("alert | notify | ping | warn"))


def as_a_check(order: Sentence) -> str:
    """ "Tell me when it is in stock" as something that each run can do."""
    told = order.match(f"{TELL_ME} (if | when | once) (?! is | was | does | did | the next) (?= _)")
    return f"check whether {order.said(told.end, order.last)}, and only tell me if so" if told else order.text
