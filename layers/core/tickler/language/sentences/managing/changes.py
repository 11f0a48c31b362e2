"""Sentences that change tasks: cancel, pause, resume, run, skip, move and edit."""

from collections.abc import Callable

from msgspec.structs import replace

from tickler.language.phrases.facts import Count, FromNow, Month, Period, Recurs
from tickler.language.sentences.intents import Target, TaskChange
from tickler.language.sentences.managing.breaks import read_break
from tickler.language.sentences.managing.change_parts import LENGTH, LONGEST_TARGET, make_change, split_at, target_words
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
from tickler.language.sentences.managing.targets import names_a_task, read_target
from tickler.language.sentences.text.corrections import as_time
from tickler.language.sentences.text.sentence import Match, Sentence, parse_phrase
from tickler.language.sentences.text.time_split import HOUR_ONLY
from tickler.language.sentences.text.verbs import order_verb

_OPENING = """
    (/ (schedule (- | _))? | ((i | we) (want | need | would like) | id like | need | want | im? ready | (its)? time) to
    | i think (?= we | you | i) | (you | we) should | on second (thought | thoughts) ,? | (is it (possible | ok)
    | (is there)? (any | a) way | its? (ok | okay | fine))? to (?= _ (the | my)) | i wanna | lets | (can
    | could) (i | we | you)
    | (you | we) can | feel free to | go ahead and | please | just | actually
    | (never mind | nevermind) (?! about | the | my) ,?
    | (wait | now | no (?= , | wait | make | move | change | cancel)) ,?){0,4}
"""
_CANCEL = """
    cancel | delete | remove | clear out? | drop | unschedule | erase | kill | scrap | ditch | discard | trash
    | get rid of | forget about? | scratch | unset | call off | wipe | do away with | end (?! of) | stop
    | unsubscribe me? from | rm (?! - | / | .) | retire | discontinue | terminate | nuke | cxl | del | bin (?= it
    | that | the) | nix | axe | (never mind
    | nevermind) about?
"""
_NOT_WANTED = """
    (dont | do not) (run | send me? | do) | no more
    | (i | we)? really? (no longer | dont | do not | wont | will not) really? (need | want | be needing) (?! to)
    | (im | i am | were) (done | finished) with (?= _+ (reminders | alerts | emails | reports))
    | enough (with | of) | no need for | dont (bother with | worry about)
    | (you (dont | do not) (need | have) to | no need to) (run | send | do)
"""
_NO_LONGER = ",? (instead (of _+)? | rather than _+ | from now on | going forward)"
_FOR_NOW = "for (now | the moment | the time being | a (while | bit)) | temporarily"
_INSTEAD = """
    ((run | do | send me? | give me | i (want | need) | id like | id (rather | prefer) (get | have)? | can) (?= the
    | my | it)
    | (remind | wake | ping) me up? (about | to)?)
"""
_PAUSE = """
    pause | suspend | disable | deactivate | mute | silence | hold off on | hold (?! (on | up) ($ | ,)) | freeze
    | shelve | park (?= the | my)
    | (turn | switch | shut) off | (take | give me | i (need | want)) a break from | put a (hold | pause) on
"""
_RESUME = """
    resume | unpause | continue | (re -?)? enable | reenable | reactivate | unmute | (turn | switch) back on | restart
    | bring back | reinstate | go back to (?= ~ing) | activate | (turn | switch) on (?= (the
    | my) _{1,3} $) (?! _* (timer | alarm))
"""
_RUN = "run | trigger | fire off? | execute | kick off | rerun | re - run | redo | resend | launch"
_FETCH = "do | send me? | give me | get me? | have | see | pull up? | generate | (i (want | need) | id like)"
_AT_ONCE = "(right? now | right away | real quick | immediately | asap)"
_PURPOSE = "(for (a | the | my | our) _{1,2})"
_AFTER_A_RUN = f"""
    ({_AT_ONCE} {_PURPOSE} | once | manually | one more? time | for me | early | too | as well | again | {_AT_ONCE})*
    (instead (of _+)? | rather than _+ | without (unpausing | resuming) it | (would | will) you)? $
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
_ONCE = ",? (just | only)? (for? (this | that | the) (once | one? time) | once | next time | for once) only? $"
_MESSAGES = "mute | silence | (~ing | tell | ping | bug) me | notifications | alerts | messages | emails | pings"
_TASK_NOUN = "reminder | alarm | task | job | backup | briefing | digest | report | summary"
_WEEKENDS_TOO = "(every day | daily) (at _{1,2})? (more: ,? (weekends (too | included) | including weekends))"
_WEEKLY = "(~days | weekends) ((, | and)+ ~days)*"
_IS_BETTER = """
    (would | might)? (be | is | are | work | works | suit | suits) me? (a (bit | lot) | much)? (better | best) (for me)?
    actually?
"""
_TARGET = f"(target: _{{1,{LONGEST_TARGET}}}?)"


def read_change(sentence: Sentence) -> TaskChange | None:
    if sentence.match("(can | could) (i | we) _ (a | an) _? (task | reminder | job | alarm | timer) $"):
        return None  # it asks what is possible
    if (denial := sentence.match("((no | nope | wait) ,?)+ (time: _{1,6}) $")) and (
        change := read_second_thought(sentence, denial)
    ):
        return change if sentence.search(", | # (am | pm)") else None  # "no Friday" may be about anything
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


def _cancel(sentence: Sentence, found: Match) -> TaskChange | None:
    """Also "stop it on Friday", which ends a series, and "stop it until Friday", which pauses it."""
    words = target_words(sentence, found)
    refuses = bool(sentence.search("dont | do not | no", 0, found.end))
    stops = refuses or sentence.words[0] in ("stop", "end", "quit")
    if once := words.search(_ONCE, 1):
        return make_change("skip", words.part(0, once.start))
    lasts = "for (?= (a | #) (day | days | week | weeks) $ | the next _ (days | weeks) $)"
    is_named = words.search(lasts) and not words.search("timer | alarm | forecast | set")
    links = "until | for" if stops or is_named else "until"
    if paused := read_break(words, links):
        return paused
    if for_now := words.search(f"({_FOR_NOW}) $"):
        return make_change("pause", words.part(0, for_now.start))
    for target, link, _ in (
        split_at(words, "on | after | at the (?= end) | from | (?= tomorrow | next | in)") if stops else ()
    ):
        time = words.said(target.length + (link not in ("tomorrow", "next", "in")), words.last)
        parsed = parse_phrase(time)
        if parsed and Recurs in parsed.facts and link == "on":
            return make_change("move", target, f"except {time}")
        if parsed and target.search("for $"):  # "stop it for tomorrow"
            return make_change("skip", target.part(0, target.last - 1), time)
        if parsed and refuses and link not in ("after", "from"):
            return make_change("skip", target, time)
        if parsed and link == "from" and not parsed.facts.kinds() <= HOUR_ONLY:
            time = f"the day before {time}"
        if parsed:
            bound = f"for {time.removeprefix('in ')}" if parsed.facts.kinds() & {FromNow, Count} else f"until {time}"
            change = make_change("move", target, bound)
            for_a_while = link in ("next", "in") and bool(parsed.facts.kinds() & {Period, Month})
            return replace(change, stops=True, may_be_once=for_a_while) if change else None
    listed = words.search("(from | off) (my | the) (list | schedule | reminders) $")
    return _cancel_whole(sentence, words.part(0, listed.start) if listed else words)


def _cancel_whole(sentence: Sentence, words: Sentence) -> TaskChange | None:
    """Unless the words name only a part of the task's job or one of its times."""
    change = None if _names_part_of_a_job(words) else make_change("cancel", words)
    if change and words.match("one (?! of) | the coming"):
        return replace(change, may_be_once=True)
    if change and sentence.match(f"never | nevermind | ({_NOT_WANTED}) _+ (at # | every | daily)"):
        return replace(change, may_be_once=True)  # "I don't want it at 7" may ask for another hour
    if change and sentence.match("(dont | do not) (?! need | want) | (i | we)? (dont | do not) _+ now $"):
        return replace(change, may_be_once=not sentence.search("anymore | any more | again | ever"))
    return change


def _names_part_of_a_job(words: Sentence) -> bool:
    """ "Remove the weather from my briefing" keeps the briefing."""
    link = words.search("(from | in | out of | off | on | of) (the | my | that | it $)", 1)
    if not link or words.search("to | about | all | both", 0, link.start) or parse_phrase(words.part(link.start).text):
        return False
    part, whole = read_target(words.part(0, link.start)), read_target(words.part(link.end - 1))
    if not part or not whole or part.noun:
        return False
    return names_a_task(whole) or (words.words[link.start] not in ("on", "of") and not names_a_task(part))


def _stop_doing(sentence: Sentence, found: Match) -> TaskChange | None:
    """ "Stop reminding me to stretch", which can only be about a task."""
    change = _cancel(sentence, found)
    if change and sentence.search("wake | waking", 0, found.end):
        change = replace(change, targets=tuple(replace(one, noun="alarm") for one in change.targets))
    elif change:
        named = (replace(one, noun="task") if one.words and not one.noun else one for one in change.targets)
        change = replace(change, targets=tuple(named), may_be_once=change.may_be_once and change.verb == "move")
    return (
        replace(change, may_be_chat=not sentence.search("remind | reminding | nagging | me", 0, found.end))
        if change
        else None
    )


def _pause(sentence: Sentence, found: Match) -> TaskChange | None:
    words = target_words(sentence, found)
    if "target" in found.groups:
        words = sentence.with_text(f"{words.text} {sentence.said(found.end, sentence.last)}")
    if words.search("(for good | permanently | forever) $"):
        return make_change("cancel", words)
    if change := read_break(words):
        return change
    if weekend := words.search("(over | for) (the | this) weekend $"):
        return make_change("skip", words.part(0, weekend.start), "this weekend")
    for_now = words.search(f"({_FOR_NOW}) $")
    change = make_change("pause", words.part(0, for_now.start) if for_now else words)
    # "Turn off my alarm for tomorrow" is about one day.
    return (
        _as_skip(change) if change and words.search("(for | on) _{1,3} $ | (today | tomorrow | tonight) $") else change
    )


def _as_skip(change: TaskChange) -> TaskChange:
    first = change.targets[0]
    parsed = parse_phrase(first.when)
    if not parsed or parsed.recurring:
        return change
    return replace(change, verb="skip", phrase=first.when)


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


def _skip(sentence: Sentence, found: Match) -> TaskChange | None:
    words = target_words(sentence, found)
    if once := words.search(_ONCE):
        words = words.part(0, once.start)
    if paused := read_break(words):
        return paused
    if the_next := words.match("the? next (one | time | run | occurrence)? (of | for)?"):
        words = words.part(the_next.end) if not parse_phrase(words.said(0, 2)) else words
    if not (change := make_change("skip", words)):
        return None
    day = change.targets[0].when
    parsed = parse_phrase(day)
    if parsed and parsed.recurring and words.search("(~days | weekends) ($ | for | of)"):
        return replace(change, verb="move", phrase=f"except {day.removeprefix('on ')}", targets=_undated(change))
    if parsed and parsed.recurring and words.search("~days | weekends"):
        return None  # the days would only pick the task, and its next time would be skipped
    return _as_skip(change)


def _do_without(sentence: Sentence, found: Match) -> TaskChange | None:
    """ "No gym tomorrow". With no words for the task, or as a question, it could be about anything."""
    is_talk = sentence.text.endswith("?") or sentence.search("no (the | my | it | i | ,) | is | are | its | was")
    change = None if is_talk else _skip(sentence, found)
    return (
        change
        if change
        and (change.phrase or change.days or change.count)
        and (change.targets[0].words or not change.may_be_chat)
        else None
    )


def _drop_days(sentence: Sentence, found: Match) -> TaskChange | None:
    """ "Take Wednesday off the gym reminder"."""
    days = f"{sentence.group(found, 'days').removesuffix('s')}s"
    return make_change("move", sentence.part(found.end), f"except {days}") if parse_phrase(days) else None


def _add_days(sentence: Sentence, found: Match) -> TaskChange | None:
    change = make_change("move", target_words(sentence, found), sentence.group(found, "days"))
    return replace(change, adds_days=True) if change and parse_phrase(change.phrase) else None


def _undated(change: TaskChange) -> tuple[Target, ...]:
    return tuple(replace(target, when="") for target in change.targets)


_FORMS: tuple[tuple[str, Callable[[Sentence, Match], TaskChange | None]], ...] = (
    (f"(stop | quit) ({_REMINDING}) up? | {_NEED_NOT} ({_REMIND} up? | be reminded)", _stop_doing),
    (f"(take | {_CANCEL}) (days: ~day | ~days | weekends) (from | off | out of) of?", _drop_days),
    (f"{_NOT_WANTED} | ({_CANCEL}) now?", _cancel),
    (f"({_RUN} | {_FETCH}) (?= (the | my | it | this) _* now instead)", _run),
    (f"{_INSTEAD} {_TARGET} {_NO_LONGER} $", read_instead),
    ("no (target: _{2,12}) $", _do_without),
    (f"only (tell | notify | alert | message) me (if | when) {_TARGET} fails $", read_failures_only),
    (f"take {_TARGET} off (my | the) (list | schedule | reminders) $", _cancel),
    ("take off (?= _+ (reminder | task))", _cancel),
    ("take (target: it | that | (the | my | that) _{0,4} (reminder | one | task)) (off | out) $", _cancel),
    (
        f"""{_TARGET} (can go | can be (deleted | removed | cancelled | canceled) | (is no longer | isnt
        | is not) (needed | necessary | required) anymore?) $""",
        _cancel,
    ),
    (f"give (?! me) {_TARGET} a (rest | break)", _pause),
    (f"temporarily (stop | {_PAUSE}) ({_REMINDING})?", _pause),
    (f"take {_TARGET} off (pause | hold) $", _resume),
    (f"(i (want | need) | id like | have | get) (?= the | my) {_TARGET} back $", _resume),
    (f"(turn | switch | put) {_TARGET} (off | on (hold | pause))", _pause),
    (f"({_PAUSE}) now? ({_REMINDING})?", _pause),
    (f"(turn | switch | put (?= _+ back on)) {_TARGET} back? on again? $", _resume),
    (f"(get | start | set) {_TARGET} (going | running | started | back up | up) again $", _resume),
    (f"(bring | start | wake) {_TARGET} back up? $", _resume),
    (f"{_TARGET} can (come back on? | come off (pause | hold) | go back on | start again | resume) now? $", _resume),
    (f"(?! start a | start an) start (?= _+ again $) ({_REMINDING})?", _resume),
    (f"(i (want | need) | id like) (?= the | my) {_TARGET} back? again $", _resume),
    (f"({_FETCH}) (?= the | my | _{{1,2}} 's) {_TARGET} (again | one more time) now? $", _run),
    (
        f"({_RUN} | do | start) (a | an | one | another) (extra | more | quick | manual | one -? off | test)? run of",
        _run,
    ),
    (f"give (?! me) {_TARGET} (a | another) (quick | test)? (run | go | spin) now? $", _run),
    (f"({_RESUME}) now? ({_REMINDING})?", _resume),
    (
        f"""({_RUN}) now? | ({_FETCH}) (?= (the | my | today 's) _+ {_AT_ONCE} (too | as well | {_PURPOSE})? $)
        | do (?= a _{{1,2}} now $)""",
        _run,
    ),
    ("(do | send me? | give me) (?= (the | my) _+ early $)", _run),
    ("skip | (leave | miss) out (?= _ 's | the next)", _skip),
    ("(leave | miss) out (?= the | my) (target: _+) $", _do_without),
    (f"add (days: {_WEEKLY}) to {_TARGET} $", _add_days),
    (
        f"""({_RUN} | {_FETCH} | make | remind me (about | to)) {_TARGET} (run | go out
        | come)? on? (days: {_WEEKLY}) (too | as well) $""",
        _add_days,
    ),
    (f"(set | change) the? (field: model? timeout) (of | for | on) {_TARGET} to", read_timeouts_edit),
    ("give", read_timeouts_edit),
    (f"rename {_TARGET} (to | as)", read_rename),
    (f"add {LENGTH} to", read_added_time),
    (f"keep {_TARGET} (going | running)", read_new_end),
    (_MOVE, read_edit),
    ("change | update | edit | modify", read_new_job),
    (f"(can | could) (?= the | my | it) {_TARGET} (come | run | be | go (off | out)? | arrive | happen)", read_wish),
    ("(time: _{1,5}?) ,? not (old: _{1,4}) $", read_second_thought),
    (f"(i think)? (time: _{{1,6}}?) {_IS_BETTER} $", read_second_thought),
    (
        "(do it? | how about | try | go with | say)? (time: _{1,8}) instead $ | i (mean | meant) (meant: _{1,8}) $",
        read_second_thought,
    ),
    (
        f"""{_TARGET} ((should | needs to | has to | ought to) only? (be | run | come | go (off | out) | fire | arrive)
            | (got | was | has | has been | is)? (moved | rescheduled | changed | pushed) to)
            (time: _+?) (instead (of _+)? | rather than _+ | now | ,? not _{{1,3}})? $""",
        read_stated_time,
    ),
    (f"(target: _{{1,4}} ({_TASK_NOUN})) (to | - >) (time: _+) $", read_stated_time),
    ("put (target: (the | my) _{1,3} reminder) (time: (at | on) _+) $", read_stated_time),
    (
        f"_{{1,3}}? (has | have)? (moved | rescheduled | pushed) (?= the | my | our) {_TARGET} to (time: _+) $",
        read_news_of_move,
    ),
    ("(target: _{1,4}) is now (time: _+) $", read_stated_time),
    (f"{_TARGET} (time: on? {_WEEKLY} only | only on {_WEEKLY}) (please? ,? same time)? $", read_stated_time),
    (f"only (send me? | run | do) (?= the | my | it) {_TARGET} (time: (on | at) _+) $", read_stated_time),
    (f"({_FETCH} | get) (?= the | my | it) (target: _+ (earlier | later | sooner)) $", read_instead),
    (
        "(i (want | need) | id like) (target: (the | my) _{1,3} reminder) (time: (at | every) _+ | on ~days _*) $",
        read_stated_time,
    ),
    (f"id (rather | prefer) (get | have)? (?= the | my | it) {_TARGET} $", read_instead),
    (f"(?! i | im | we | you | lets) {_TARGET} {_NO_LONGER} $", read_instead),
    ("(?! i | im | we | you | lets) _{3,9} (earlier | later) $", read_bare_shift),
)
