"""Sentences that change tasks: cancel, pause, resume, run, skip, move and edit."""

from collections.abc import Callable

from msgspec.structs import replace

from tickler.language.sentences.intents import TaskChange
from tickler.language.sentences.managing.change_parts import (
    LENGTH,
    TARGET,
    make_change,
    split_at,
    target_words,
)
from tickler.language.sentences.managing.edits import (
    read_added_time,
    read_bare_shift,
    read_edit,
    read_failures_only,
    read_instead,
    read_new_end,
    read_news_of_move,
    read_rename,
    read_second_thought,
    read_stated_time,
    read_timeouts_edit,
    read_wish,
)
from tickler.language.sentences.managing.remarks import read_among_remarks
from tickler.language.sentences.managing.rephrasings import as_plain_change
from tickler.language.sentences.managing.rewording import read_new_job, read_rewording
from tickler.language.sentences.managing.stops import (
    NOT_WANTED,
    read_cancel,
    read_do_without,
    read_dropped_days,
    read_pause,
    read_skip,
    read_stop_doing,
)
from tickler.language.sentences.managing.targets import read_target
from tickler.language.sentences.text.corrections import as_time
from tickler.language.sentences.text.sentence import Match, Sentence, parse_phrase
from tickler.language.sentences.text.verbs import order_verb

_OPENING = """
    (/ (schedule (- | _))? | ((i | we) (want | need | would like) | id like | need | want | im? ready | (its)? time) to
    | i think (?= we | you | i) | (you | we) should | on second (thought | thoughts) ,?
    | (is it (possible | ok) | (is there)? (any | a) way | its? (ok | okay | fine))? to (?= _ (the | my)) | i wanna
    | lets | (can | could) (i | we | you) | (you | we) can | feel free to | bro | dude | mate | accordingly ,?
    | correction (: | ,)? | (id | youd)? (better | best) (?= make | get | move)
    | do (?= carry | cancel | pause | stop | cross) | (we | i) shall | sorry ,? | go ahead and | please | just
    | actually | (never mind | nevermind) (?! about | the | my) ,?
    | (wait | now | no (?= , | wait | make | move | change | cancel)) ,?){0,4}
"""
_CANCEL = """
    cancel | delete | remove | clear out? | drop | unschedule | erase | kill | scrap | ditch | discard
    | (trash | lose) (?= the | my | it | that | all) | get rid of | forget about? | scratch | unset | call off | wipe
    | do away with | end (?! of) | stop | unsubscribe me? from | rm (?! - | / | .) | retire | discontinue | terminate
    | nuke | cxl | del | bin (?= it | that | the) | nix | axe | (never mind | nevermind) about?
"""
_NO_LONGER = ",? (instead (of _+)? | rather than _+ | from (now | here) on | going forward)"
_INSTEAD = """
    ((run | do | send me? | give me | i (want | need) | id like | id (rather | prefer) (get | have)? | can) (?= the | my
    | it) | (remind | wake | ping) me up? (about | to)?)
"""
_PAUSE = """
    pause | suspend | disable | deactivate | mute | silence | hold off on | hold (?! (on | up) ($ | ,)) | freeze
    | shelve | park (?= the | my) | (turn | switch | shut) off | (take | give me | i (need | want)) a break from
    | put a (hold | pause) on
"""
_RESUME = """
    resume | unpause | un -? pause | carry on with | continue | (re -?)? enable | reenable | reactivate | unmute
    | (turn | switch) back on | restart | bring back | reinstate | go back to (?= ~ing) | activate
    | (turn | switch) on (?= (the | my) _{1,3} $) (?! _* (timer | alarm))
"""
_RUN = "run | trigger | fire off? | execute | kick off | rerun | re - run | redo | resend | launch"
_FETCH = "do | send me? | give me | get me? | have | see | pull up? | generate | (i? (want | need | require) | id like)"
_AT_ONCE = "(right? now | right away | real quick | right this (minute | second) | straight away | immediately | asap)"
_PURPOSE = "(for (a | the | my | our) _{1,2})"
_AFTER_A_RUN = f"""
    ({_AT_ONCE} {_PURPOSE} | , | once | manually | one more? time | for me | early | too | as well | again
    | {_AT_ONCE})* (instead (of _+)? | rather than _+ | without (unpausing | resuming) it | (would | will) you)? $
"""
_MOVE = """move | reschedule | postpone | push | shift | bump | delay | defer | bring | pull | put off | extend | snooze
    | change | update | edit | modify | adjust | switch | set | reset | make | have | let
    | get (?= (the | my) _{1,4} to (run | fire | come | go))
    | (reduce | increase | slow) (?= _+ every)"""
_REMINDING = """
    (reminding | nagging | bugging | pinging | telling | sending | giving | texting | emailing | messaging
    | asking | notifying | alerting | waking) me | checking | watching | monitoring | sending | running
    | tracking | summarising | summarizing | posting | getting | receiving
"""
_REMIND = "(remind | nag | bug | ping | send | tell | wake) me"
_NEED_NOT = "(dont | do not | no need to | (i | you)? (dont | do not | no longer) (need | want | have) you? to)"
_VAGUELY = "(a (bit | little) bit?)? (later | earlier) (in the day)? ,? (like | say | maybe) (?= _)"
_MESSAGES = "mute | silence | (~ing | tell | ping | bug) me | notifications | alerts | messages | emails | pings"
_TASK_NOUN = "reminder | alarm | task | job | backup | briefing | digest | report | summary"
_WEEKENDS_TOO = "(every day | daily) (at _{1,2})? (more: ,? (weekends (too | included) | including weekends))"
_WEEKLY = "(~days | weekends) ((, | and)+ ~days)*"
_IS_BETTER = """
    (would | might)? (be | is | are | work | works | suit | suits) me? (a (bit | lot) | much)? (better | best) (for me)?
    actually?
"""


def read_change(sentence: Sentence) -> TaskChange | None:
    if sentence.match("(can | could) (i | we) _ (a | an) _? (task | reminder | job | alarm | timer) $"):
        return None  # it asks what is possible
    if (denial := sentence.match("((no | nope | wait) ,?)+ (time: _{1,6}) $")) and (
        change := read_second_thought(sentence, denial)
    ):
        return change if sentence.search(", | # (am | pm) | wait") else None  # "no Friday" may be about anything
    if every_day := sentence.search(_WEEKENDS_TOO):
        sentence = sentence.with_text(sentence.without(every_day.groups["more"]))
    if vague := sentence.search(_VAGUELY):  # "a bit later, say 7pm"
        sentence = sentence.with_text(sentence.without((vague.start, vague.end)))
    change = read_among_remarks(sentence.with_apostrophes(), _read_change)
    if change and change.verb in ("cancel", "pause") and sentence.search(_MESSAGES):
        return replace(change, about_messages=True)
    return change


def _read_change(sentence: Sentence) -> TaskChange | None:
    if (opening := sentence.match(_OPENING)) and opening.end:
        sentence = sentence.part(opening.end)
    plain = as_plain_change(sentence)
    return (plain and _read_form(plain)) or read_rewording(sentence) or _read_form(sentence)


def _read_form(sentence: Sentence) -> TaskChange | None:
    for pattern, read in _FORMS:
        if (found := sentence.match(pattern)) and (change := read(sentence, found)):
            return change
    return None


def read_job_now(sentence: Sentence) -> TaskChange | None:
    """ "Draft the newsletter now" runs the prompt that says so."""
    found = sentence.match(f"(job: _{{2,8}}?) {_AT_ONCE} $")
    job = sentence.part(*found.groups["job"]) if found and order_verb(sentence.words[:8]) else None
    target = read_target(job) if job else None
    if not target or len(target.words) < 2 or target.when or target.noun:
        return None
    return TaskChange("run", (replace(target, noun="prompt"),), may_be_chat=True)


def _resume(sentence: Sentence, found: Match) -> TaskChange | None:
    words = target_words(sentence, found)
    for target, _, rest in split_at(
        words, "on | from | starting (on | from)? | as of | (?= tomorrow | next | in | at)"
    ):
        if phrase := as_time(rest.text):
            return make_change("pause", target, phrase)
    return make_change("resume", words)


def _run(sentence: Sentence, found: Match) -> TaskChange | None:
    words = target_words(sentence, found)
    if words.match("to | into | over | out | by | for | after"):
        return None  # "run to the bank"
    ending, today = words.search(_AFTER_A_RUN), words.match("(today | this (morning | week | month)) 's")
    # Today's time may have passed, so the task is not looked for by it.
    change = make_change("run", words.part(today.end if today else 0, ending.start if ending else None))
    if not change or any(target.several for target in change.targets) or sentence.search("<code>"):
        return None
    if "/" in sentence.words and not sentence.search("(the | my) _ / _ _"):  # a path, unlike "the win/loss report"
        return None
    timed = any(target.when for target in change.targets)
    return None if timed and not sentence.search("now $") else change


def _add_days(sentence: Sentence, found: Match) -> TaskChange | None:
    change = make_change("move", target_words(sentence, found), sentence.group(found, "days"))
    return replace(change, adds_days=True) if change and parse_phrase(change.phrase) else None


_FORMS: tuple[tuple[str, Callable[[Sentence, Match], TaskChange | None]], ...] = (
    (f"(stop | quit) ({_REMINDING}) up? | {_NEED_NOT} ({_REMIND} up? | be reminded)", read_stop_doing),
    (f"(take | {_CANCEL}) (days: ~day | ~days | weekends) (from | off | out of) of?", read_dropped_days),
    (f"{NOT_WANTED} | ({_CANCEL}) now?", read_cancel),
    (f"({_RUN} | {_FETCH}) (?= (the | my | it | this) _* now instead)", _run),
    (f"{_INSTEAD} {TARGET} {_NO_LONGER} $", read_instead),
    ("no (target: _{2,12}) $", read_do_without),
    (f"only (tell | notify | alert | message) me (if | when) {TARGET} fails $", read_failures_only),
    (f"take {TARGET} off (my | the) (list | schedule | reminders) (permanently | for good)? $", read_cancel),
    ("take off (?= _+ (reminder | task))", read_cancel),
    ("take (target: it | that | (the | my | that) _{0,4} (reminder | one | task)) (off | out) $", read_cancel),
    (
        f"""{TARGET} (can go | can be (deleted | removed | cancelled | canceled) | (is no longer | isnt
        | is not) (needed | necessary | required) anymore?) $""",
        read_cancel,
    ),
    (f"give (?! me) {TARGET} a (rest | break)", read_pause),
    (f"temporarily (stop | {_PAUSE}) ({_REMINDING})?", read_pause),
    (f"take {TARGET} off (pause | hold) $", _resume),
    (f"(i (want | need) | id like | have | get) (?= the | my) {TARGET} back $", _resume),
    (f"(turn | switch | put) {TARGET} (off | on (hold | pause))", read_pause),
    (f"({_PAUSE}) now? ({_REMINDING})?", read_pause),
    (f"(turn | switch | put (?= _+ back on)) {TARGET} back? on again? $", _resume),
    (f"(get | start | set) {TARGET} (going | running | started | back up | up) again $", _resume),
    (f"(bring | start | wake) {TARGET} back up? $", _resume),
    (f"{TARGET} can (come back on? | come off (pause | hold) | go back on | start again | resume) now? $", _resume),
    (f"(?! start a | start an) start (?= _+ again $) ({_REMINDING})?", _resume),
    (f"(i (want | need) | id like) (?= the | my) {TARGET} back? again $", _resume),
    (f"({_FETCH}) (?= the | my | _{{1,2}} 's) {TARGET} (again | one more time) now? $", _run),
    (
        f"({_RUN} | do | start) (a | an | one | another) (extra | more | quick | manual | one -? off | test)? run of",
        _run,
    ),
    (f"give (?! me) {TARGET} (a | another) (quick | test)? (run | go | spin) now? $", _run),
    (f"({_RESUME}) now? ({_REMINDING})?", _resume),
    (
        f"""({_RUN}) now? | ({_FETCH}) (?= (the | my | today 's | this _ 's) _+ {_AT_ONCE} ,? (too | as well
            | {_PURPOSE})? $)
        | do (?= a _{{1,2}} now $)""",
        _run,
    ),
    ("(do | send me? | give me) (?= (the | my) _+ early $)", _run),
    (f"i? need (?! a | an | to) (?= _{{1,3}} ({_TASK_NOUN}) {_AT_ONCE} $)", _run),
    ("skip | omit (?= _+ (report | reminder)) | (leave | miss) out (?= _{1,2} 's | the next)", read_skip),
    ("(leave | miss) out (?= the | my) (target: _+) $", read_do_without),
    (f"add (days: {_WEEKLY}) to {TARGET} $", _add_days),
    (
        f"""({_RUN} | {_FETCH} | make | remind me (about | to)) {TARGET} (run | go out
        | come)? on? (days: {_WEEKLY}) (too | as well) $""",
        _add_days,
    ),
    (f"(set | change) the? (field: model? timeout) (of | for | on) {TARGET} to", read_timeouts_edit),
    ("give", read_timeouts_edit),
    (f"rename {TARGET} (to | as)", read_rename),
    (f"add {LENGTH} to", read_added_time),
    (f"keep {TARGET} (going | running)", read_new_end),
    (_MOVE, read_edit),
    ("change | update | edit | modify", read_new_job),
    (f"(can | could) (?= the | my | it) {TARGET} (come | run | be | go (off | out)? | arrive | happen)", read_wish),
    ("(time: _{1,5}?) ,? not (old: _{1,4}) $", read_second_thought),
    (f"(i think)? (time: _{{1,6}}?) {_IS_BETTER} $", read_second_thought),
    (
        "(do it? | how about | try | go with | say)? (time: _{1,8}) instead $ | i (mean | meant) (meant: _{1,8}) $",
        read_second_thought,
    ),
    (
        f"""{TARGET} ((should | needs to | has to | ought to | only needs to) only? (be | run | come | fall
            | go (off | out) | fire | arrive)
            | (got | was | has | has been | is)? (moved | rescheduled | changed | pushed) to)
            (time: _+?) (instead (of _+)? | rather than _+ | now | from now on | going forward | ,? not _{{1,3}})? $""",
        read_stated_time,
    ),
    (f"(target: _{{1,4}} ({_TASK_NOUN})) (to | - >) (time: _+) $", read_stated_time),
    ("put (target: (the | my) _{1,3} reminder) (time: (at | on) _+) $", read_stated_time),
    (
        f"_{{1,3}}? (has | have)? (moved | rescheduled | pushed) (?= the | my | our) {TARGET} to (time: _+) $",
        read_news_of_move,
    ),
    ("(target: _{1,4}) is now (time: _+) $", read_stated_time),
    (f"{TARGET} (time: on? {_WEEKLY} only | only on {_WEEKLY}) (please? ,? same time)? $", read_stated_time),
    (
        f"""((only (send me? | run | do) | i? only (need | want)) (?= the | my | it)
            | only check (?= _+ on ~days)) {TARGET} (time: (on | at) _+) $""",
        read_stated_time,
    ),
    (f"({_FETCH} | get | run) (?= the | my | it) (target: _+ (earlier | later | sooner)) (every day)? $", read_instead),
    (
        "(i (want | need) | id like) (target: (the | my) _{1,3} reminder) (time: (at | every) _+ | on ~days _*) $",
        read_stated_time,
    ),
    (f"id (rather | prefer) (get | have)? (?= the | my | it) {TARGET} $", read_instead),
    (f"(?! i | im | we | you | lets) {TARGET} {_NO_LONGER} $", read_instead),
    ("(?! i | im | we | you | lets) _{3,9} (earlier | later) $", read_bare_shift),
)
