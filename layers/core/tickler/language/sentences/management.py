"""Sentences that change tasks: cancel, pause, resume, run, skip, move and edit."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from tickler.errors import Invalid
from tickler.language.phrases.facts import Ahead, Count, End, Endless, Except, Lasting, Recurs, Start
from tickler.language.sentences.commands import read_timeouts, unquoted
from tickler.language.sentences.corrections import as_time
from tickler.language.sentences.intents import Options, Target, TaskChange, Verb
from tickler.language.sentences.mentions import find_mentions, only_of_time
from tickler.language.sentences.options import NAG, NOTIFY, take_adjustments
from tickler.language.sentences.sentence import Match, Sentence, parse_phrase
from tickler.language.sentences.targets import names_a_task, read_targets

_LONGEST_TARGET = 16
_LONGEST_TIME = 24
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
_MORE_THAN_A_NAME = """
    if | unless | until | instead | then | after | before | while | starting | but keep | and (set | make | create
    | add | remind | tell | move | change | pause | resume | skip | cancel | delete | keep | start)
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
_TARGET = f"(target: _{{1,{_LONGEST_TARGET}}}?)"
_ENDING = (
    "(right? now | immediately | right away | for me | for now | for good | anymore | any more | again | altogether)*"
)
_ADDITION = """
    also | include | add | exclude | mention | leave out | omit | use | be | cover | focus | ignore | not | skip
    | stop | keep it | only (include | cover | show | tell | list | mention)
"""
_LENGTH = "(length: _{1,6}?)"
_SHIFT = f"""
    (back | later | out | off | forward | forwards | earlier | up | sooner | ahead)? (by | for)? {_LENGTH}
    (later | back | earlier | sooner | forward | early)? $
"""
_DELAYING = ("postpone", "delay", "defer", "push", "put", "snooze", "bump", "extend")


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


def _change(verb: Verb, words: Sentence, phrase: str = "", options: Options | None = None) -> TaskChange | None:
    ending = words.search(f"{_ENDING} $")
    words = words.part(0, ending.start) if ending else words
    # A second verb, a condition or a time that could not be read would be passed over.
    if words.search(_MORE_THAN_A_NAME):
        return None
    if words.match("(a | an) _{0,3} (timer | countdown)") or (verb == "cancel" and not words.last):
        return None  # "run a timer" asks for one, and "stop" alone could mean anything
    if not (targets := read_targets(words)):
        return None
    return TaskChange(verb, targets, phrase, options or {}, may_be_chat=not any(map(names_a_task, targets)))


def _rest(sentence: Sentence, found: Match) -> Sentence:
    return (
        sentence.part(*found.groups["target"]) if "target" in found.groups else sentence.part(found.end, sentence.last)
    )


def _splits(words: Sentence, links: str) -> Iterator[tuple[Sentence, str, Sentence]]:
    """Each way to part "the digest to 8am" at one of `links`, from the left."""
    for at in range(min(words.last, _LONGEST_TARGET + 1)):
        if link := words.match(links, at):
            yield words.part(0, at), words.words[at], words.part(link.end)
            if words.last > _LONGEST_TARGET + _LONGEST_TIME:
                return  # what follows is a job, and each try would read all of it again


def _cancel(sentence: Sentence, found: Match) -> TaskChange | None:
    """Also "stop it on Friday", which ends a series, and "stop it until Friday", which pauses it."""
    words = _rest(sentence, found)
    stops = sentence.words[0] in ("stop", "end", "dont", "do", "quit", "no")
    if paused := _until(words, "until | for" if stops else "until"):
        return paused
    for target, link, _ in (
        _splits(words, "on | after | at the (?= end) | from | (?= tomorrow | next | in)") if stops else ()
    ):
        time = words.said(target.length + (link not in ("tomorrow", "next", "in")), words.last)
        parsed = parse_phrase(time)
        if parsed and Recurs in parsed.facts and link == "on":
            return _change("move", target, f"except {time}")
        if parsed and sentence.words[0] in ("dont", "do", "no"):
            return _change("skip", target, time)
        if parsed:
            bound = f"for {time.removeprefix('in ')}" if parsed.facts.kinds() & {Ahead, Count} else f"until {time}"
            return replace(change, stops=True) if (change := _change("move", target, bound)) else None
    listed = words.search("(from | off) (my | the) (list | schedule) $")
    return _change("cancel", words.part(0, listed.start) if listed else words)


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
    for target, link, rest in _splits(words, f"{links} | through"):
        time = rest.said(0, rest.last)
        if rest.match("(further notice | i (say | tell you) _{0,3}) $"):
            return _change("pause", target)
        if link != "for" and (phrase := as_time(time)):
            return _change("pause", target, f"the day after {phrase}" if link == "through" else phrase)
        length = rest.match("(the (next | coming))? (length: _+)")
        for amount in (rest.group(length, "length"), f"1 {rest.group(length, 'length')}") if length else ():
            if link == "for" and (parsed := parse_phrase(f"for {amount}")) and parsed.facts.kinds() == {Lasting}:
                return _change("pause", target, f"in {amount}")
    return None


def _pause(sentence: Sentence, found: Match) -> TaskChange | None:
    words = _rest(sentence, found)
    if "target" in found.groups:
        words = sentence.with_text(f"{words.text} {sentence.said(found.end, sentence.last)}")
    if change := _until(words, "until | for"):
        return change
    if rest := words.search("for the rest of (the | this)? (period: day | today | week | month) $"):
        period = words.words[rest.groups["period"][0]]
        until = {"week": "Monday of next week", "month": "the 1st of next month"}.get(period, "tomorrow")
        return _change("pause", words.part(0, rest.start), until)
    change = _change("pause", words)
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
    words = _rest(sentence, found)
    for target, _, rest in _splits(words, "on | from | (?= tomorrow | next | in | at)"):
        if phrase := as_time(rest.text):
            return _change("pause", target, phrase)
    return _change("resume", words)


def _run(sentence: Sentence, found: Match) -> TaskChange | None:
    change = _change("run", _rest(sentence, found))
    if not change or any(target.several for target in change.targets) or sentence.search("<code> | /"):
        return None
    timed = any(target.when for target in change.targets)
    return None if timed and not sentence.search("now $") else change


def _skip(sentence: Sentence, found: Match) -> TaskChange | None:
    words = _rest(sentence, found)
    if once := words.search("(just)? (this (once | time) | once | next time | for once) $"):
        words = words.part(0, once.start)
    if the_next := words.match("the? next (one | time | run | occurrence)? (of | for)?"):
        words = words.part(the_next.end) if not parse_phrase(words.said(0, 2)) else words
    if not (change := _change("skip", words)) or (sentence.words[0] == "no" and change.may_be_chat):
        return None
    day = change.targets[0].when
    parsed = parse_phrase(day)
    if parsed and parsed.recurring and words.search("(~days | weekends) $"):
        return replace(change, verb="move", phrase=f"except {day.removeprefix('on ')}", targets=_undated(change))
    return _as_skip(change)


def _undated(change: TaskChange) -> tuple[Target, ...]:
    return tuple(replace(target, when="") for target in change.targets)


def _move(sentence: Sentence, found: Match) -> TaskChange | None:
    verb, words = sentence.words[0], sentence.part(found.end)
    if field := words.match("the (time | schedule | date | day | frequency | interval) (of | for | on)"):
        words = words.part(field.end)
    change = _new_options(words) or _new_time(verb, words) or _shift(verb, words) or _new_job(verb, words)
    if not change or verb not in ("set", "make", "have", "let", "snooze"):
        return change
    # "Set my alarm to 6am" and "make a reminder for Friday" ask for new ones.
    target = change.targets[0]
    makes_one = words.words[0] in ("a", "an", "me", "up", "new") or (
        target.noun and not target.words and "instead" not in words.words
    )
    definite = words.words[0] in ("the", "my", "it", "that", "this", "<id>", "task")
    return change if target.ids or (definite and not makes_one) else None


def _new_time(verb: str, words: Sentence) -> TaskChange | None:
    links = "((back | forward | up | out | over)? (to | until) | for | :) (run | fire | repeat | go off | be)?"
    if verb in ("make", "have", "let"):
        links = "(run | fire | repeat | go off | go) | (?= _)"
    for target, link, rest in _splits(words, links):
        if (
            not target.length
            or rest.last > _LONGEST_TIME
            or (link == "for" and verb in ("set", "make") and target.last > 1)
        ):
            continue
        instead = rest.search("(instead (of _+)? | from now on | going forward) $")
        time = rest.said(0, instead.start if instead else rest.last)
        if not (phrase := as_time(time)) or not (parsed := parse_phrase(phrase)):
            continue
        if parsed.facts.kinds() == {Ahead} and not phrase.lower().startswith("in ") and "now" not in phrase:
            continue  # a shift, such as "an hour later"
        if (verb == "extend" and not parsed.facts.kinds() & {End, Lasting, Endless}) or (
            link == "until" and verb in ("make", "have", "let", "change") and End not in parsed.facts
        ):
            phrase = f"until {phrase}"
        old = target.search("from (old: _{1,5}) $")  # "from 7am to 8am"
        if old and (was := as_time(target.group(old, "old"))):
            target = target.with_text(f"{target.said(0, old.start)} {was}")
        return _change("move", target, phrase)
    return None


def _shift(verb: str, words: Sentence) -> TaskChange | None:
    """ "Push it back an hour", "move the digest 30 minutes earlier", "delay it by a day"."""
    front = words.match("(back | forward | up) (?! by)")
    for at in range(1, min(words.last, _LONGEST_TARGET + 1)):
        found = words.match(f"to? {_SHIFT}", at)
        length = words.group(found, "length") if found else ""
        parsed = parse_phrase(f"for {length}")
        if not found or not parsed or parsed.facts.kinds() != {Lasting}:
            continue
        said = {words.words[0], *words.words[at : found.end]}
        if said & {"earlier", "sooner", "early", "up"} or (verb in ("bring", "pull") and "back" not in said):
            phrase = f"{length} earlier"
        elif said & {"forward", "forwards", "ahead"}:
            phrase = f"forward {length}"  # people disagree about which way that is, so the move will ask
        else:
            later = said & {"back", "later", "out", "off"} or verb in _DELAYING
            phrase = f"{length} later" if later else f"by {length}"
        return _change("move", words.part(front.end if front else 0, at), phrase)
    return None


def _new_options(words: Sentence) -> TaskChange | None:
    for target, _, rest in _splits(words, "to | so that? it | (?= only | nag | urgent | keep)"):
        options: Options = {**read_timeouts(rest.text)}
        if rest.match("be? urgent $"):
            options = {"urgent": True}
        elif rest.match(f"({NOTIFY} | {NAG}) $"):
            options = take_adjustments(rest.with_text(f"it {rest.text}"))[1].options
        if options and target.length:
            return _change("edit", target, options=options)
    return None


def _new_job(verb: str, words: Sentence) -> TaskChange | None:
    """A new time, as in "Change it to 9ish", must not become the job."""
    if verb not in ("change", "update", "edit", "modify", "move", "reschedule", "postpone"):
        return None
    if field := words.match("the (text | wording | message | prompt | command) (of | for | on)"):
        words = words.part(field.end)
    splits = list(_splits(words, "to (say | read) :?")) or list(_splits(words, "to :? | :"))
    if not splits or not splits[0][0].length or not splits[0][2].last:
        return None
    target, _, job = splits[0]
    if verb in ("move", "reschedule", "postpone") or only_of_time(job.reader):
        change = _change("move", target, job.said(0, job.last))
        return change if change and not change.may_be_chat else None
    adds = job.match(_ADDITION) and not words.search("to (say | read)")
    change = _change("append" if adds else "reword", target, job.text)
    if not change or (change.may_be_chat and not change.targets[0].is_pronoun):
        return None
    times = [time for time in find_mentions(job) if not time.owner]
    if any(
        (time.end >= job.last or not time.start) and time.facts.kinds() & {Recurs, Start, Except} for time in times
    ) or (times and not change.targets[0].ids and not words.search("to (say | read)")):
        detail = (
            "Change a task's time and its job in separate messages. If all the words are the job, put them in quotes."
        )
        raise Invalid("not_understood", detail)
    return change


def _timeouts(sentence: Sentence, found: Match) -> TaskChange | None:
    if "field" in found.groups:
        timeouts = read_timeouts(f"{sentence.group(found, 'field')} of {sentence.said(found.end, sentence.last)}")
        return _change("edit", _rest(sentence, found), options={**timeouts}) if timeouts else None
    for target, _, rest in _splits(sentence.part(found.end), "(?= a | an | #)"):
        if target.length and (timeouts := read_timeouts(rest.text)):
            return _change("edit", target, options={**timeouts})
    return None


def _second_thought(sentence: Sentence, found: Match) -> TaskChange | None:
    """ "6pm instead", about the task that was just made."""
    phrase = as_time(sentence.group(found, "time") or sentence.group(found, "meant"))
    return _change("move", sentence.part(0, 0), phrase) if phrase else None


def _instead(sentence: Sentence, found: Match) -> TaskChange | None:
    """ "Send the digest at 7 instead", "remind me at 6pm instead"."""
    words = _rest(sentence, found)
    for at in range(words.last):
        if phrase := as_time(words.said(at, words.last)):
            target = words.part(0, at)
            named = target.search("(come | run | go off | be | arrive) $")
            change = _change("move", target.part(0, named.start) if named else target, phrase)
            return (
                replace(change, may_be_chat=change.may_be_chat and "remind" not in sentence.words) if change else None
            )
    return None


def _add_to_job(sentence: Sentence, found: Match) -> TaskChange | None:
    change = _change("append", sentence.part(found.end), f"include {sentence.group(found, 'more')}")
    return change if change and not change.may_be_chat and not change.targets[0].noun else None


def _failures_only(sentence: Sentence, found: Match) -> TaskChange | None:
    return _change("edit", _rest(sentence, found), options={"notify": "failures"})


def _keep_going(sentence: Sentence, found: Match) -> TaskChange | None:
    phrase = sentence.said(found.end, sentence.last)
    parsed = parse_phrase(phrase)
    is_a_bound = parsed and parsed.facts.kinds() & {End, Endless, Lasting, Count}
    return _change("move", _rest(sentence, found), phrase) if is_a_bound else None


def _rename(sentence: Sentence, found: Match) -> TaskChange | None:
    name = "-".join(unquoted(sentence.said(found.end, sentence.last)).lower().split())
    return _change("edit", _rest(sentence, found), options={"name": name})


def _add_time(sentence: Sentence, found: Match) -> TaskChange | None:
    length = sentence.group(found, "length")
    change = _change("move", sentence.part(found.end), f"{length} later") if parse_phrase(f"for {length}") else None
    return change if change and change.targets[0].noun in ("timer", "alarm") else None


_FORMS: tuple[tuple[str, Callable[[Sentence, Match], TaskChange | None]], ...] = (
    (f"(stop | quit) ({_REMINDING}) up? | (dont | do not) {_REMIND} up? | no need to {_REMIND}", _stop_doing),
    (
        f"{_NOT_WANTED} | ({_CANCEL}) now?",
        _cancel,
    ),
    (f"{_INSTEAD} {_TARGET} (instead (of _+)? | from now on) $", _instead),
    ("no (target: _{1,4} (today | tonight | tomorrow | this week | on _)) $", _skip),
    (f"only (tell | notify | alert | message) me (if | when) {_TARGET} fails $", _failures_only),
    (f"take {_TARGET} off (my | the) (list | schedule) $", _cancel),
    (f"(turn | switch | put) {_TARGET} (off | on (hold | pause))", _pause),
    (f"({_PAUSE}) now? ({_REMINDING})?", _pause),
    (f"(turn | switch) {_TARGET} back on $ | (?! start a | start an) start (?= _+ again $) ({_REMINDING})?", _resume),
    (f"({_RESUME}) now? ({_REMINDING})?", _resume),
    (f"({_RUN}) now? | (do | send me? | give me) (?= (the | my) _+ now $)", _run),
    ("skip", _skip),
    (f"(set | change) the? (field: model? timeout) (of | for | on) {_TARGET} to", _timeouts),
    ("give", _timeouts),
    (f"rename {_TARGET} (to | as)", _rename),
    (f"add {_LENGTH} to", _add_time),
    ("add (more: _{1,8}?) to (?= the | my)", _add_to_job),
    (f"keep {_TARGET} (going | running)", _keep_going),
    (_MOVE, _move),
    ("(do it | how about)? (time: _{1,8}) instead $ | i (mean | meant) (meant: _{1,8}) $", _second_thought),
)
