"""What follows a verb that stops a task: for good, for a while, or for some of its times."""

from msgspec.structs import replace

from tickler.language.phrases.facts import Count, FromNow, Month, Period, Recurs
from tickler.language.sentences.intents import Target, TaskChange
from tickler.language.sentences.managing.breaks import read_break
from tickler.language.sentences.managing.change_parts import make_change, split_at, target_words
from tickler.language.sentences.managing.targets import names_a_task, read_target
from tickler.language.sentences.text.sentence import Match, Sentence, parse_phrase
from tickler.language.sentences.text.time_split import HOUR_ONLY

_FOR_NOW = "for (now | the moment | the time being | a (while | bit)) | temporarily"
_ONCE = ",? (just | only)? (for? (this | that | the) (once | one? time) | once | next time | for once) only? $"
NOT_WANTED = """
    (dont | do not) (run | send me? | do) | no more | (i | we)? really? (no longer | dont | do not | wont
    | will not) really? (need | want | be needing) (?! to) | (im | i am | were) (done
    | finished) with (?= _+ (reminders | alerts | emails | reports)) | enough (with | of) | no need for
    | dont (bother with | worry about) | (you (dont | do not) (need | have) to | no need to) (run | send | do)
"""


def read_cancel(sentence: Sentence, found: Match) -> TaskChange | None:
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
    if change and sentence.match(f"never | nevermind | ({NOT_WANTED}) _+ (at # | every | daily)"):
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


def read_stop_doing(sentence: Sentence, found: Match) -> TaskChange | None:
    """ "Stop reminding me to stretch", which can only be about a task."""
    change = read_cancel(sentence, found)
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


def read_pause(sentence: Sentence, found: Match) -> TaskChange | None:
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


def read_skip(sentence: Sentence, found: Match) -> TaskChange | None:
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


def read_do_without(sentence: Sentence, found: Match) -> TaskChange | None:
    """ "No gym tomorrow". With no words for the task, or as a question, it could be about anything."""
    is_talk = sentence.text.endswith("?") or sentence.search("no (the | my | it | i | ,) | is | are | its | was")
    change = None if is_talk else read_skip(sentence, found)
    return (
        change
        if change
        and (change.phrase or change.days or change.count)
        and (change.targets[0].words or not change.may_be_chat)
        else None
    )


def read_dropped_days(sentence: Sentence, found: Match) -> TaskChange | None:
    """ "Take Wednesday off the gym reminder"."""
    days = f"{sentence.group(found, 'days').removesuffix('s')}s"
    return make_change("move", sentence.part(found.end), f"except {days}") if parse_phrase(days) else None


def _undated(change: TaskChange) -> tuple[Target, ...]:
    return tuple(replace(target, when="") for target in change.targets)
