"""Sentences that change tasks: cancel, pause, resume, run, skip, move and edit."""

from collections.abc import Callable

from msgspec.structs import replace

from tickler.language.phrases.facts import Count, ForDuration, FromNow, Recurs
from tickler.language.sentences.intents import Target, TaskChange
from tickler.language.sentences.managing.change_parts import LENGTH, LONGEST_TARGET, make_change, split_at, target_words
from tickler.language.sentences.managing.edits import (
    read_added_time,
    read_addition,
    read_edit,
    read_failures_only,
    read_instead,
    read_new_end,
    read_rename,
    read_second_thought,
    read_timeouts_edit,
)
from tickler.language.sentences.text.corrections import as_time
from tickler.language.sentences.text.sentence import Match, Sentence, parse_phrase

_OPENING = """
    (/ (schedule (- | _))? | (i (want | need | would like) | id like) to | lets | (can | could) (i | we)
    | you can | (never mind | nevermind | wait | now) ,? | no ,)?
"""
_REASON = """
    (, | . | ; | - | because | since) (because | since | as)? (i | im | ive | ill | its | it | we | were | they
    | thats) _*
"""
_CANCEL = """
    cancel | delete | remove | clear out? | drop | unschedule | erase | kill | scrap | ditch | discard | trash
    | get rid of | forget about? | scratch | unset | call off | wipe | do away with | end | stop | unsubscribe me? from
"""
_NOT_WANTED = "(dont | do not) (run | send) | no more | i (no longer | dont | do not) (need | want) (?! to)"
_INSTEAD = """
    ((run | do | send me? | give me | i want | id like | can) (?= the | my | it) | (remind | wake
    | ping) me up? (about | to)?)
"""
_PAUSE = """
    pause | suspend | disable | deactivate | mute | silence | hold off on | hold | freeze | (turn | switch
    | shut) off | take a break from
"""
_RESUME = (
    "resume | unpause | continue | (re -?)? enable | reenable | reactivate | unmute | (turn | switch) back on | restart"
)
_RUN = "run | trigger | fire | execute | kick off | rerun"
_MOVE = """move | reschedule | postpone | push | shift | bump | delay | defer | bring | pull | put off | extend | snooze
    | change | update | edit | modify | adjust | switch | set | reset | make | have | let"""
_REMINDING = """
    (reminding | nagging | bugging | pinging | telling | sending | giving | texting | emailing | messaging
    | asking | notifying | alerting | waking) me | checking | watching | monitoring | sending | running
    | tracking | summarising | summarizing | posting
"""
_REMIND = "(remind | nag | bug | ping | send | tell | wake) me"
_TARGET = f"(target: _{{1,{LONGEST_TARGET}}}?)"


def read_change(sentence: Sentence) -> TaskChange | None:
    opening = sentence.match(_OPENING)
    if opening and opening.end:
        sentence = sentence.part(opening.end)
    if (reason := sentence.search(f"{_REASON} $", 2, None) if sentence.length < 60 else None) and not sentence.search(
        "(im | i am) in | i (mean | meant)", reason.start
    ):
        shorter = _read_change(sentence.part(0, reason.start))
        if (
            shorter
            and shorter.verb not in ("reword", "append")
            and not sentence.search("but | until | instead | so", reason.start)
        ):
            return shorter
    return _read_change(sentence)


def _read_change(sentence: Sentence) -> TaskChange | None:
    for pattern, read in _FORMS:
        if (found := sentence.match(pattern)) and (change := read(sentence, found)):
            return change
    return None


def _cancel(sentence: Sentence, found: Match) -> TaskChange | None:
    """Also "stop it on Friday", which ends a series, and "stop it until Friday", which pauses it."""
    words = target_words(sentence, found)
    stops = sentence.words[0] in ("stop", "end", "dont", "do", "quit", "no")
    if paused := _until(words, "until | for" if stops else "until"):
        return paused
    for target, link, _ in (
        split_at(words, "on | after | at the (?= end) | from | (?= tomorrow | next | in)") if stops else ()
    ):
        time = words.said(target.length + (link not in ("tomorrow", "next", "in")), words.last)
        parsed = parse_phrase(time)
        if parsed and Recurs in parsed.facts and link == "on":
            return make_change("move", target, f"except {time}")
        if parsed and sentence.words[0] in ("dont", "do", "no"):
            return make_change("skip", target, time)
        if parsed:
            bound = f"for {time.removeprefix('in ')}" if parsed.facts.kinds() & {FromNow, Count} else f"until {time}"
            return replace(change, stops=True) if (change := make_change("move", target, bound)) else None
    listed = words.search("(from | off) (my | the) (list | schedule) $")
    return make_change("cancel", words.part(0, listed.start) if listed else words)


def _stop_doing(sentence: Sentence, found: Match) -> TaskChange | None:
    """ "Stop reminding me to stretch", which can only be about a task."""
    change = _cancel(sentence, found)
    if change and sentence.search("wake | waking", 0, found.end):
        change = replace(change, targets=tuple(replace(one, noun="alarm") for one in change.targets))
    return (
        replace(change, may_be_chat=not sentence.search("remind | reminding | nagging | me", 0, found.end))
        if change
        else None
    )


def _until(words: Sentence, links: str) -> TaskChange | None:
    for target, link, rest in split_at(words, f"{links} | through"):
        time = rest.said(0, rest.last)
        if rest.match("(further notice | i (say | tell you) _{0,3}) $"):
            return make_change("pause", target)
        if link != "for" and (phrase := as_time(time)):
            return make_change("pause", target, f"the day after {phrase}" if link == "through" else phrase)
        length = rest.match("(the (next | coming))? (length: _+)")
        for amount in (rest.group(length, "length"), f"1 {rest.group(length, 'length')}") if length else ():
            if link == "for" and (parsed := parse_phrase(f"for {amount}")) and parsed.facts.kinds() == {ForDuration}:
                return make_change("pause", target, f"in {amount}")
    return None


def _pause(sentence: Sentence, found: Match) -> TaskChange | None:
    words = target_words(sentence, found)
    if "target" in found.groups:
        words = sentence.with_text(f"{words.text} {sentence.said(found.end, sentence.last)}")
    if change := _until(words, "until | for"):
        return change
    if rest := words.search("for the rest of (the | this)? (period: day | today | week | month) $"):
        period = words.words[rest.groups["period"][0]]
        until = {"week": "Monday of next week", "month": "the 1st of next month"}.get(period, "tomorrow")
        return make_change("pause", words.part(0, rest.start), until)
    change = make_change("pause", words)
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
    for target, _, rest in split_at(words, "on | from | (?= tomorrow | next | in | at)"):
        if phrase := as_time(rest.text):
            return make_change("pause", target, phrase)
    return make_change("resume", words)


def _run(sentence: Sentence, found: Match) -> TaskChange | None:
    change = make_change("run", target_words(sentence, found))
    if not change or any(target.several for target in change.targets) or sentence.search("<code> | /"):
        return None
    timed = any(target.when for target in change.targets)
    return None if timed and not sentence.search("now $") else change


def _skip(sentence: Sentence, found: Match) -> TaskChange | None:
    words = target_words(sentence, found)
    if once := words.search("(just)? (this (once | time) | once | next time | for once) $"):
        words = words.part(0, once.start)
    if the_next := words.match("the? next (one | time | run | occurrence)? (of | for)?"):
        words = words.part(the_next.end) if not parse_phrase(words.said(0, 2)) else words
    if not (change := make_change("skip", words)) or (sentence.words[0] == "no" and change.may_be_chat):
        return None
    day = change.targets[0].when
    parsed = parse_phrase(day)
    if parsed and parsed.recurring and words.search("(~days | weekends) $"):
        return replace(change, verb="move", phrase=f"except {day.removeprefix('on ')}", targets=_undated(change))
    return _as_skip(change)


def _undated(change: TaskChange) -> tuple[Target, ...]:
    return tuple(replace(target, when="") for target in change.targets)


_FORMS: tuple[tuple[str, Callable[[Sentence, Match], TaskChange | None]], ...] = (
    (f"(stop | quit) ({_REMINDING}) up? | (dont | do not) {_REMIND} up? | no need to {_REMIND}", _stop_doing),
    (
        f"{_NOT_WANTED} | ({_CANCEL}) now?",
        _cancel,
    ),
    (f"{_INSTEAD} {_TARGET} (instead (of _+)? | from now on) $", read_instead),
    ("no (target: _{1,4} (today | tonight | tomorrow | this week | on _)) $", _skip),
    (f"only (tell | notify | alert | message) me (if | when) {_TARGET} fails $", read_failures_only),
    (f"take {_TARGET} off (my | the) (list | schedule) $", _cancel),
    (f"(turn | switch | put) {_TARGET} (off | on (hold | pause))", _pause),
    (f"({_PAUSE}) now? ({_REMINDING})?", _pause),
    (f"(turn | switch) {_TARGET} back on $ | (?! start a | start an) start (?= _+ again $) ({_REMINDING})?", _resume),
    (f"({_RESUME}) now? ({_REMINDING})?", _resume),
    (f"({_RUN}) now? | (do | send me? | give me) (?= (the | my) _+ now $)", _run),
    ("skip", _skip),
    (f"(set | change) the? (field: model? timeout) (of | for | on) {_TARGET} to", read_timeouts_edit),
    ("give", read_timeouts_edit),
    (f"rename {_TARGET} (to | as)", read_rename),
    (f"add {LENGTH} to", read_added_time),
    ("add (more: _{1,8}?) to (?= the | my)", read_addition),
    (f"keep {_TARGET} (going | running)", read_new_end),
    (_MOVE, read_edit),
    ("(do it | how about)? (time: _{1,8}) instead $ | i (mean | meant) (meant: _{1,8}) $", read_second_thought),
)
