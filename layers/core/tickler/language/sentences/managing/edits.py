"""Sentences that give a task a new time, a new job or new options."""

from msgspec.structs import replace

from tickler.errors import Invalid
from tickler.language.phrases.facts import Count, End, Endless, Except, ForDuration, FromNow, Recurs, Start
from tickler.language.sentences.creating.options import NAG, NOTIFY, take_adjustments
from tickler.language.sentences.intents import Options, TaskChange
from tickler.language.sentences.managing.change_parts import (
    LENGTH,
    LONGEST_TARGET,
    LONGEST_TIME,
    make_change,
    split_at,
    target_words,
)
from tickler.language.sentences.text.commands import read_timeouts, unquoted
from tickler.language.sentences.text.corrections import as_time
from tickler.language.sentences.text.mentions import find_mentions, only_of_time
from tickler.language.sentences.text.sentence import Match, Sentence, parse_phrase
from tickler.language.sentences.text.statements import is_statement
from tickler.language.sentences.text.verbs import order_verb, seems_an_order

_ADDITION = """
    also | include | add | exclude | mention | leave out | omit | use | be | cover | focus | ignore | not | skip
    | stop | keep it | only (include | cover | show | tell | list | mention)
"""
_EACH_TIME = "from now on | going forward | (every | each) (time | day | week)"
_SHIFT = f"""
    (back | later | out | off | forward | forwards | earlier | up | sooner | ahead)? (by | for)? {LENGTH}
    (later | back | earlier | sooner | forward | early)? ({_EACH_TIME})? $
"""
_AFTER_A_NEW_TIME = """
    ,? (instead (of _+)? | (at the)? same time (as (before | now | usual))? | (rather than | and? not just?) _{1,4}
    | from now on | going forward) $
"""
_ASKS_FOR_IT = "(run | do | send me? | give me) (the | my | it) | remind | wake | ping"
_HAPPENING = "(run | runs | fire | fires | repeat | repeats | (go | goes) (off | out)? | come | comes | be | is)"
_PUTTING_OFF = ("postpone", "delay", "defer", "put")
_DELAYING = (*_PUTTING_OFF, "push", "snooze", "bump", "extend")


def read_edit(sentence: Sentence, found: Match) -> TaskChange | None:
    verb, words = sentence.words[0], sentence.part(found.end)
    if field := words.match("the (time | schedule | date | day | frequency | interval) (of | for | on)"):
        words = words.part(field.end)
    change = _new_options(words) or _new_time(verb, words) or _shift(verb, words) or _new_job(verb, words)
    if not change and verb in ("move", "reschedule", "postpone", "delay"):
        return _move_with_no_time(words)
    if not change or verb not in ("set", "make", "have", "let", "snooze"):
        return change
    # "Set my alarm to 6am" and "make a reminder for Friday" ask for new ones.
    target = change.targets[0]
    makes_one = words.words[0] in ("a", "an", "me", "up", "new") or (
        target.noun and not target.words and "instead" not in words.words
    )
    definite = words.words[0] in ("the", "my", "it", "that", "this", "<id>", "task")
    return change if target.ids or (definite and not makes_one) else None


def _move_with_no_time(words: Sentence) -> TaskChange | None:
    change = None if not words.last or words.search("to | by | on $ | up $") else make_change("move", words)
    named = change and (not change.may_be_chat or words.match("the | my | it $ | that $"))
    return change if change and named and not change.targets[0].when else None


def _new_time(verb: str, words: Sentence) -> TaskChange | None:
    links = f"((back | forward | up | down | out | over)? (to | until) | for | : | so that? it) {_HAPPENING}?"
    if verb in ("make", "have", "let"):
        links = f"{_HAPPENING} | (?= _)"
    for target, link, rest in split_at(words, links):
        if (
            not target.length
            or rest.last > LONGEST_TIME
            or (link == "for" and verb in ("set", "make") and target.last > 1 and target.words[0] != "the")
        ):
            continue
        instead = rest.search(_AFTER_A_NEW_TIME)
        time = rest.said(0, rest.last)
        if instead and not as_time(time):  # "every day, not Sundays" is one phrase
            time = rest.said(0, instead.start)
        if not (phrase := as_time(time)) or not (parsed := parse_phrase(phrase)):
            continue
        if parsed.facts.kinds() == {FromNow} and not phrase.lower().startswith("in ") and "now" not in phrase:
            if verb in _DELAYING or link == "for" or not parse_phrase(f"for {phrase}"):
                continue  # a shift, such as "an hour later"
            phrase = f"in {phrase}"  # "make it 20 minutes"
        if (verb == "extend" and not parsed.facts.kinds() & {End, ForDuration, Endless}) or (
            link == "until" and verb in ("make", "have", "let", "change") and End not in parsed.facts
        ):
            phrase = f"until {phrase}"
        old = target.search("from (old: _{1,5}) $")  # "from 7am to 8am"
        if old and (was := as_time(target.group(old, "old"))):
            target = target.with_text(f"{target.said(0, old.start)} {was}")
        change = make_change("move", target, phrase)
        return replace(change, may_be_once=True) if change and link == "until" and verb in _PUTTING_OFF else change
    return None


def _shift(verb: str, words: Sentence) -> TaskChange | None:
    """ "Push it back an hour", "move the digest 30 minutes earlier", "delay it by a day"."""
    front = words.match("(back | forward | up) (?! by)")
    for at in range(1, min(words.last, LONGEST_TARGET + 1)):
        found = words.match(f"to? {_SHIFT}", at)
        length = words.group(found, "length") if found else ""
        parsed = parse_phrase(f"for {length}")
        if not found or not parsed or parsed.facts.kinds() != {ForDuration}:
            continue
        said = {words.words[0], *words.words[at : found.end]}
        if said & {"earlier", "sooner", "early", "up"} or (verb in ("bring", "pull") and "back" not in said):
            phrase = f"{length} earlier"
        elif said & {"forward", "forwards", "ahead"}:
            phrase = f"forward {length}"  # people disagree about which way that is, so the move will ask
        else:
            later = said & {"back", "later", "out", "off"} or verb in _DELAYING
            phrase = f"{length} later" if later else f"by {length}"
        change = make_change("move", words.part(front.end if front else 0, at), phrase)
        in_doubt = change and (verb == "extend" or change.targets[0].is_everything)
        return replace(change, may_be_once=True) if change and in_doubt else change
    return None


def _new_options(words: Sentence) -> TaskChange | None:
    for target, _, rest in split_at(words, "to | so that? it | (?= only | nag | urgent | keep)"):
        options: Options = {**read_timeouts(rest.text)}
        if rest.match("be? urgent $"):
            options = {"urgent": True}
        elif rest.match(f"({NOTIFY} | {NAG}) $"):
            options = take_adjustments(rest.with_text(f"it {rest.text}"))[1].options
        if options and target.length:
            return make_change("edit", target, options=options)
    return None


def _new_job(verb: str, words: Sentence) -> TaskChange | None:
    """A new time, as in "Change it to 9ish", must not become the job."""
    if verb not in ("change", "update", "edit", "modify", "move", "reschedule", "postpone"):
        return None
    if field := words.match("the (text | wording | message | prompt | command) (of | for | on)"):
        words = words.part(field.end)
    splits = list(split_at(words, "to (say | read) :?")) or list(split_at(words, "to :? | :"))
    if not splits or not splits[0][0].length or not splits[0][2].last:
        return None
    target, _, job = splits[0]
    if verb in ("move", "reschedule", "postpone") or only_of_time(job.reader):
        change = make_change("move", target, job.said(0, job.last))
        return change if change and not change.may_be_chat else None
    adds = job.match(_ADDITION) and not words.search("to (say | read)")
    change = make_change("append" if adds else "reword", target, job.text)
    if not change or (change.may_be_chat and not change.targets[0].is_pronoun):
        return None
    if not (adds or field or change.targets[0].ids or words.search("to (say | read)") or job.match("<quote> $")):
        if not _may_be_a_whole_job(job):
            return None
        change = replace(change, may_be_partial=True)
    times = [time for time in find_mentions(job) if not time.owner]
    if any(
        (time.end >= job.last or not time.start) and time.facts.kinds() & {Recurs, Start, Except} for time in times
    ) or (times and not change.targets[0].ids and not words.search("to (say | read)")):
        detail = (
            "Change a task's time and its job in separate messages. If all the words are the job, put them in quotes."
        )
        raise Invalid("not_understood", detail)
    return change


def _may_be_a_whole_job(job: Sentence) -> bool:
    """ "Change the digest to bullet points" says how it should differ, and does not give the whole job."""
    if job.match("<code> $ | run? .? / | run <code>"):
        return True
    if job.last < 2 or job.search("instead | too $ | as well $ | only $") or job.match("go (to | out) | come | run"):
        return False
    return bool(order_verb(job.words[:8])) or seems_an_order(job.words[0], job.words[1])


def read_timeouts_edit(sentence: Sentence, found: Match) -> TaskChange | None:
    if "field" in found.groups:
        timeouts = read_timeouts(f"{sentence.group(found, 'field')} of {sentence.said(found.end, sentence.last)}")
        return make_change("edit", target_words(sentence, found), options={**timeouts}) if timeouts else None
    for target, _, rest in split_at(sentence.part(found.end), "(?= a | an | #)"):
        if target.length and (timeouts := read_timeouts(rest.text)):
            return make_change("edit", target, options={**timeouts})
    return None


def read_second_thought(sentence: Sentence, found: Match) -> TaskChange | None:
    """ "6pm instead", about the task that was just made."""
    phrase = as_time(sentence.group(found, "time") or sentence.group(found, "meant"))
    if not phrase or ("old" in found.groups and not as_time(sentence.group(found, "old"))):
        return None
    return make_change("move", sentence.part(0, 0), phrase)


def read_stated_time(sentence: Sentence, found: Match) -> TaskChange | None:
    """ "The backup should run at 3am", "only send the digest on weekdays"."""
    phrase, target = as_time(sentence.group(found, "time")), target_words(sentence, found)
    if not phrase or target.match("i | we | you | he | she | they | what | when | why | who | if | maybe | a | an"):
        return None
    change = make_change("move", target, phrase)
    if not change or change.targets[0].is_pronoun or sentence.text.endswith("?"):
        return None
    # "Ana should come at 5pm" is about Ana.
    return None if change.may_be_chat and sentence.search("come") and not target.match("the | my") else change


def read_wish(sentence: Sentence, found: Match) -> TaskChange | None:
    """ "Can the digest come an hour earlier?"."""
    target, time = sentence.group(found, "target"), sentence.said(found.end, sentence.last)
    return _new_time("move", sentence.with_text(f"{target} to {time}")) or (
        _shift("move", sentence.with_text(f"{target} {time}")) if sentence.search("earlier | later | sooner") else None
    )


def read_bare_shift(sentence: Sentence, found: Match) -> TaskChange | None:
    """ "The digest 30 minutes earlier"."""
    change = None if is_statement(sentence) or order_verb(sentence.words[:8]) else _shift("move", sentence)
    return change if change and change.targets[0].words else None


def read_instead(sentence: Sentence, found: Match) -> TaskChange | None:
    """ "Send the digest at 7 instead", "remind me at 6pm instead"."""
    words = target_words(sentence, found)
    if words.search("(earlier | later) $"):
        return _shift("move", words) if sentence.match(_ASKS_FOR_IT) else None
    if words.match("_ me"):
        return None  # "email me at 5pm instead" names no task, though one may have the word "email"
    for at in range(words.last):
        if phrase := as_time(words.said(at, words.last)):
            target = words.part(0, at)
            named = target.search("(come | run | go off | be | arrive) $")
            change = make_change("move", target.part(0, named.start) if named else target, phrase)
            if (
                change
                and sentence.match(f"(?! {_ASKS_FOR_IT}) _+ (from now on | going forward) $")
                and order_verb(sentence.words[:8])
            ):
                return None  # "check the logs at 8am from now on" may be a new task
            return (
                replace(change, may_be_chat=change.may_be_chat and "remind" not in sentence.words) if change else None
            )
    return None


def read_addition(sentence: Sentence, found: Match) -> TaskChange | None:
    if only_of_time(sentence.part(*found.groups["more"]).reader):
        return None  # "add weekends to the digest" is about when it runs
    change = make_change("append", sentence.part(found.end), f"include {sentence.group(found, 'more')}")
    return change if change and not change.may_be_chat and not change.targets[0].noun else None


def read_failures_only(sentence: Sentence, found: Match) -> TaskChange | None:
    return make_change("edit", target_words(sentence, found), options={"notify": "failures"})


def read_new_end(sentence: Sentence, found: Match) -> TaskChange | None:
    phrase = sentence.said(found.end, sentence.last)
    parsed = parse_phrase(phrase)
    is_a_bound = parsed and parsed.facts.kinds() & {End, Endless, ForDuration, Count}
    return make_change("move", target_words(sentence, found), phrase) if is_a_bound else None


def read_rename(sentence: Sentence, found: Match) -> TaskChange | None:
    said = unquoted(sentence.said(found.end, sentence.last))
    return make_change("edit", target_words(sentence, found), said, {"name": "-".join(said.lower().split())})


def read_added_time(sentence: Sentence, found: Match) -> TaskChange | None:
    length = sentence.group(found, "length")
    change = make_change("move", sentence.part(found.end), f"{length} later") if parse_phrase(f"for {length}") else None
    return change if change and change.targets[0].noun in ("timer", "alarm") else None
