"""Puts a change in its plainest words: "give the digest a miss" is "skip the digest"."""

from tickler.language.sentences.managing.change_parts import TARGET
from tickler.language.sentences.text.corrections import as_time
from tickler.language.sentences.text.sentence import Sentence
from tickler.language.sentences.text.verbs import plain_verb

_NAMED = "(target: it | that | (the | my | that) _{1,6}?)"
_REST = "(rest: _*) $"
_TAKES_A_TASK = "cancel | change | delete | make | move | pause | push | remove | reschedule | resume | skip"
_TERSE = "(target: ((?! is | are | im | its | were | was | be | turn | switch | put | shut | take | i | we) _){1,3})"
_IS_TO_BE = """
    (target: _{1,6}? (reminder | task | alarm | check | report | summary | digest | briefing))
    (is to | should | needs to | can | must) be
"""
_COMING_BACK = """
    (resume | restart | unpause | (start | pick | turn | switch | bring) (it | them)? (back (up | on)? | up again
    | again)) (it | them)? again? (on | from)?
"""
_PAUSE_AND_RESUME = f"""
    (pause | suspend | stop | hold) {TARGET} (for now)? (, | . | ; | - | and | then)+ ({_COMING_BACK} | back on?)
    (time: _{{1,6}}) $
"""
_PLAIN_FORMS = {
    _PAUSE_AND_RESUME: "pause {target} until {time}",
    f"keep {_NAMED} ,? (but | just)+ (verb: pause | skip | move | make | change) it {_REST}": "{verb} {target} {rest}",
    f"""(target: _{{1,5}}?) (: | , | -) (verb: {_TAKES_A_TASK}) (it | that)?
        (rest: ((to | until | for | by) _+)?) $""": "{verb} {target} {rest}",
    f"(verb: {_TAKES_A_TASK}) (it | that) , {TARGET} i mean $": "{verb} {target}",
    "(from now on | going forward) ,? (rest: (send | do | run | give | i | id | remind) _+) $": "{rest} from now on",
    f"put {TARGET} off (rest: (until | to) _+) $": "postpone {target} {rest}",
    f"give (?! me) {TARGET} a (miss | skip | pass) {_REST}": "skip {target} {rest}",
    f"(leave | sit) {_NAMED} out (rest: _+) $": "skip {target} {rest}",
    "pass on (target: _{1,2} 's _+) $": "skip {target}",
    f"(put | keep) {TARGET} on (ice | the back burner) {_REST}": "pause {target} {rest}",
    f"take (time: _{{2,4}}) off from {TARGET} $": "pause {target} for {time}",
    f"(i (dont | do not) think (i | we) (need | want) | no point in | no use for) {TARGET} $": "I don't need {target}",
    f"""(make | get | have | send me? | move | i? (want | need) | id like) {_NAMED} (earlier | later | sooner)
        (, | . | - | \\?)+ (like | say | maybe | around)? (time: _{{1,5}}) $""": "move {target} to {time}",
    f"""(you? (dont | do not) (have | need) to | no need to | (dont | do not) bother) (keep? (rest: ~ing _+)
        | (check | send me? | watch | track | monitor) {TARGET} (anymore | any more)) $""": "stop {rest} {target}",
    "(no need to | you (dont | do not) (have | need) to) remind me (anymore | any more)? $": "cancel that reminder",
    f"(leave | keep) {_NAMED} (off | paused) (rest: (for | until) _+) $": "pause {target} {rest}",
    f"no {TARGET} (needed | necessary | required) (rest: _+) $": "no {target} {rest}",
    "(i (need | want) | id like) it (at | by) (time: _{1,3}) $": "move it to {time}",
    "(do | try) (time: # (am | pm)?) $": "move it to {time}",
    f"{_IS_TO_BE} (deleted | cancelled | canceled | removed) $": "cancel {target}",
    f"{_IS_TO_BE} (paused | suspended | (put | placed) on hold) {_REST}": "pause {target} {rest}",
    f"{_IS_TO_BE} (moved | rescheduled | postponed | pushed) {_REST}": "move {target} {rest}",
    f"{_IS_TO_BE} (resumed | restarted | turned back on) $": "resume {target}",
    f"{_TERSE} back on $": "resume {target}",
    f"{_TERSE} off (rest: until _+ | for now) $": "pause {target} {rest}",
    f"{_NAMED} can take a _? (break | rest) {_REST}": "pause {target} {rest}",
    f"put {_NAMED} (aside | to one side) (rest: (for | until) _+) $": "pause {target} {rest}",
    f"(i want | id really? like) {_NAMED} (running | going) again $": "resume {target}",
    "(cross | strike) (target: (the | that | my) _{0,4} reminder) off $": "cancel {target}",
    "(theres | there is)? no point in (target: (this | next)? _ 's _+) $": "skip {target}",
    "(dont | do not) start it? (until | before) (time: _{1,5}) $": "move it to starting {time}",
    f"(can | could) {_NAMED} be (moved | changed | pushed | switched | rescheduled) {_REST}": "move {target} {rest}",
    f"(can | could) {_NAMED} be (paused | put on hold) {_REST}": "pause {target} {rest}",
    f"(i (want | need) | id like) {_NAMED} (moved | changed | pushed | rescheduled) {_REST}": "move {target} {rest}",
    f"(i (want | need) | id like) {_NAMED} (paused | on hold) {_REST}": "pause {target} {rest}",
    f"(i (want | need) | id like) {_NAMED} (cancelled | canceled | deleted | removed | gone) $": "cancel {target}",
}


def pauses_and_resumes(sentence: Sentence) -> bool:
    """ "Pause the digest and resume it on Monday" is one request."""
    found = sentence.search(_PAUSE_AND_RESUME)
    if sentence.search(f"until _{{1,8}}? (, | and | then)+ {_COMING_BACK} $"):
        return True
    return found is not None and as_time(sentence.group(found, "time")) is not None


def as_plain_change(sentence: Sentence) -> Sentence | None:
    if again := sentence.search(f"until _{{1,8}}? (again: (, | and | then)+ {_COMING_BACK}) $"):
        return sentence.part(0, again.groups["again"][0])  # a pause ends by itself
    if asks := sentence.match("(((would | do) you)? mind | how about) (verb: ~ing) (?= _)"):
        gerund = sentence.group(asks, "verb").lower()
        verb = plain_verb(gerund) or gerund.removesuffix("ping")
        return sentence.with_text(f"{verb} {sentence.said(asks.end, sentence.last)}")
    for pattern, plain in _PLAIN_FORMS.items():
        if found := sentence.match(pattern):
            parts = {name: sentence.group(found, name) for name in ("verb", "target", "time", "rest")}
            return sentence.with_text(" ".join(plain.format(**parts).split()))
    return None
