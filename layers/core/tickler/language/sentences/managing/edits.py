"""Sentences that give a task a new time or new options."""

from msgspec.structs import replace

from tickler.language.phrases.facts import Count, End, Endless, ForDuration, FromNow
from tickler.language.phrases.tokens import plain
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
from tickler.language.sentences.text.mentions import only_of_time
from tickler.language.sentences.text.sentence import Match, Sentence, parse_phrase
from tickler.language.sentences.text.statements import is_statement
from tickler.language.sentences.text.verbs import order_verb

_EACH_TIME = "from now on | going forward | (every | each) (time | day | week)"
_SHIFT = f"""
    (back | later | out | off | forward | forwards | earlier | up | sooner | ahead)? (by | for)? {LENGTH}
    (later | back | earlier | sooner | forward | early)? ({_EACH_TIME})? $
"""
_AFTER_A_NEW_TIME = """
    ,? (instead (of _+)? | (at the)? same time (as (before | now | usual))? | (rather than | and? not just?) _{1,4}
    | from now on | going forward) $
"""
_ASKS_FOR_IT = """
    (run | do | send me? | give me | get | have | i? (want | need) | id (like | prefer | rather _?)) (the | my | it)
    | remind | wake | ping
"""
_TIMING = "(time | timing | schedule | date | day | days | frequency | interval)"
_HAPPENING = "(run | runs | fire | fires | repeat | repeats | (go | goes) (off | out)? | come | comes | be | is)"
_PUTTING_OFF = ("postpone", "delay", "defer", "put")
_DELAYING = (*_PUTTING_OFF, "push", "snooze", "bump", "extend")


def read_edit(sentence: Sentence, found: Match) -> TaskChange | None:
    verb, words = sentence.words[0], sentence.part(found.end)
    if field := words.match(f"the {_TIMING} (of | for | on) | (when | what time) (?= the | my | i get)"):
        ending = words.search(f"{_HAPPENING} (?= to | $)") if words.match("when | what") else None
        words = words.with_text(words.without((0, field.end), *([ending[:2]] if ending else [])))
    elif field := words.search("(time | timing) (?= to | $)", 1):
        words = words.with_text(words.without(field[:2]))
    shift = _shift(verb, words) if words.search(f"(earlier | later) ({_EACH_TIME}) $ | in _{{1,3}} later $") else None
    change = shift or _new_options(words) or _new_time(verb, words) or _shift(verb, words) or _unread_time(verb, words)
    if not change and (field or verb in ("move", "reschedule", "postpone", "delay", "push")):
        return _move_with_no_time(words, verb)
    if not change or verb not in ("set", "make", "have", "let", "snooze"):
        return change
    # "Set my alarm to 6am" and "make a reminder for Friday" ask for new ones.
    target = change.targets[0]
    makes_one = words.words[0] in ("a", "an", "me", "up", "new") or (
        target.noun and not target.words and not words.search("instead") and not words.match("that | this")
    )
    definite = words.words[0] in ("the", "my", "it", "that", "this", "<id>", "task")
    return change if target.ids or (definite and not makes_one) else None


def _move_with_no_time(words: Sentence, verb: str) -> TaskChange | None:
    if other := words.search("to (a (different | new | better) | another | some other) (time | day | date) $"):
        words = words.part(0, other.start)
    change = None if not words.last or words.search("to | by | on $ | up $ | back $") else make_change("move", words)
    named = change and (not change.may_be_chat or verb == "reschedule" or words.match("the | my | it $ | that $"))
    when = change.targets[0].when.lower() if change else ""
    # In "move the digest tomorrow", unlike "move tomorrow's digest", the day may be the new one.
    return change if named and (not when or f"{when}'s" in plain(words.text).lower()) else None


def _new_time(verb: str, words: Sentence) -> TaskChange | None:
    links = f"((back | forward | up | down | out | over)? (to | until) | for | : | so that? it) {_HAPPENING}?"
    if verb in ("make", "have", "let"):
        links = f"{_HAPPENING} | (?= _)"
    for target, link, rest in split_at(words, links):
        if (
            not (target.length or (link == "to" and verb in ("push", "bump")))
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


def _unread_time(verb: str, words: Sentence) -> TaskChange | None:
    """ "Change it to 9ish" is a move, whose refusal says what could not be read."""
    moves = verb in ("move", "reschedule", "postpone")
    target, _, time = next(split_at(words, "to :? | :"), (None, "", words))
    if not (target and target.length and time.last):
        return None
    if not (moves or (verb in ("change", "update", "edit", "modify") and only_of_time(time.reader))):
        return None
    change = make_change("move", target, time.said(0, time.last))
    return change if change and not change.may_be_chat else None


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
    if (
        not phrase
        or sentence.match("(i | we | it | that) (?! mean | meant)")
        or ("old" in found.groups and not as_time(sentence.group(found, "old")))
    ):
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
    may_be_a_person = change.may_be_chat and not target.match("the | my") and not target.text.islower()
    return None if may_be_a_person and sentence.search("come") else change


def read_news_of_move(sentence: Sentence, found: Match) -> TaskChange | None:
    """ "Ana moved the rehearsal to 4pm" tells of one occasion, so it moves no series."""
    change = None if sentence.match("you | who | if | i | ive") else read_stated_time(sentence, found)
    return change and replace(change, may_be_once=True)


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
    if words.search("(earlier | later | sooner) $"):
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
