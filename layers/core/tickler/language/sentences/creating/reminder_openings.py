"""The ways to ask for a reminder, an alarm or a timer: the words that are neither its time nor its text."""

from typing import Literal, NamedTuple

from tickler.language.sentences.text.mentions import time_at
from tickler.language.sentences.text.sentence import Match, Sentence

Style = Literal["remind", "tell", "reminder", "alarm", "wake", "timer"]
"""The verbs "remind me" and "tell me", the nouns, and "wake me"."""

_ASKING = """(please | also | just | then | now | kindly | (can | could | would | will) you
    | i (want | need | would like) you to | id like you to)*"""
_WANT = """((i | we) (really | also | just)? (want | need | would like | would love | will need | require)
    | id (like | love) | ill need | need | want)"""
_WISH = f"""
    ({_WANT} to | i (have | got) to | i (wanna | gotta | must | should) | lets | let me | (can | could | may) (i
    | we) | help me to? | (be | make) sure (to | and | that? you) | (dont | do not) forget to | remember to
    | try to | is it possible (for you)? to | (are you | would you be) able to | how about you | you (should
    | can | must | need to))
"""
_US = "(me | us | myself)"
_REMIND = f"""
    remind {_US} (?! and) | remind (?= to | about | at | on | in | every | tomorrow | of | for) | (be | get) (reminded
    | notified | alerted | told | pinged | warned) | {_WANT} reminding | (dont | do not | never) let {_US} forget
    | help {_US} (to? remember | not to? forget) | make sure that? (i | we) (remember | (dont | do not) forget
    | (am | get) reminded) | (nag | pester | bug | nudge) {_US} | keep (reminding | nagging | bugging) {_US} | (i
    | we) (cant | cannot | mustnt | must not | dont want to | do not want to) forget | (remember | (dont
    | do not) forget) (?= to | about | my | that) | make a note (for me)? (?= to) | note to self | mind reminding me
"""
_TELL = f"""(tell | ping | notify | alert | warn | buzz | beep | text | message | prompt | poke | inform | call | ring
    | email | dm | alarm) {_US} | let {_US} know | give {_US} a (shout | nudge | ping | buzz | heads -? up)"""
_WAKE = f"""(wake | awaken | awake) {_US} up? | wake up {_US} | get {_US} (up | out of bed)
    | (make | have | help) {_US} (wake | get) up | make sure that? (i | im | i am) (wake up | get up | up | awake)
    | be (woken | awakened | awoken | waked) up? | wake up (?! call | alarm)"""
_GET_UP = f"({_WANT} to | i (have | got) to | i (wanna | gotta | must)) (get up | be (up | awake))"
_MAKE = f"""((set | put | open | fix) (up | in | on)? | setup | create | make | add | schedule | start | begin | turn on
    | switch on | activate | enable | program | place | send | give | get | have | do | use | initiate | run | save
    | leave | issue | sound | ring | play | write | arrange | generate | enter | input | book | keep | {_WANT})"""
_FETCH = "get | give | do | open | play | keep | send | leave | save | use | fix | write"
_NOUN = """(reminder | reminders | alarm clock? | alarms | timer | countdown | count down | alert | notification
    | wake -? up call | wakeup call)"""
_NOT_A_LABEL = """
    (to | of | for | from | on | off | about | that | all | and | with | in | at | is | me | my | the | a | an
    | list | rid | i | you | any | no | , | . | : | ;)
"""
_NOUN_PHRASE = f"""
    (make: {_MAKE} {_US}? up?)? (article: a | an | my | the | another | one | some | your
    | this)? (label: ((?! {_NOT_A_LABEL}) _){{0,6}}?) (noun: {_NOUN}+) (set up? | time | created | scheduled
    | needed | going | (on | in) (?= for))? (for {_US} (?! and))? ((on | in | to) my (phone | calendar | watch))?
"""
_THEN_REMIND = f"""
    ((to | that will | which will | and) (remind | tell | alert | notify) {_US} | (reminding | telling) {_US}
    | so that? i (dont | do not | wont) forget | so that? i can? remember | to (remember | not to? forget) | (to
    | that will | and have it) (go off | ring | sound | repeat) | go off | that (goes off | rings | repeats | lasts))
"""
_THEN_WAKE = f"(to | and) ((wake | get) {_US}? up | wake {_US})"
NEWS = """
    any | anything | new (?! alert | notification) | latest | news | changes | updates | weather | price
    | prices | headlines | <url>
"""
"""What has to be looked up, so that being told of it is work and not a reminder."""
TO_BE_LOOKED_UP = """
    with (a | an | the) (?! alarm | reminder) | whats | what (is | i have)
    | (of | about) the (weather | forecast | news)
"""
_WITH_AN_ALARM = "(with | using) (an | the | my) alarm"


class Opening(NamedTuple):
    start: int
    end: int
    style: Style
    label: tuple[int, int] = (0, 0)
    """The words before the noun: the "10 minute pasta" of "a 10 minute pasta timer"."""
    terse: bool = False
    """A noun with no verb, as in "alarm for 6am", which could also begin a remark."""
    nags: bool = False


def opening_at(sentence: Sentence, start: int) -> Opening | None:
    asked = sentence.match(_ASKING, start)
    at = asked.end if asked else start
    wish = sentence.match(f"{_WISH} please?", at)
    for begins in ([wish.end] if wish else []) + [at]:
        if opening := _verb_opening(sentence, start, begins) or _noun_opening(sentence, start, begins):
            return opening
    return None


def skip_restatement(sentence: Sentence, at: int) -> int:
    """Passes over "to remind me" and "to go off", which say again what was asked."""
    for _ in range(2):  # "to go off to remind me"
        if again := sentence.match(f",? {_THEN_REMIND} | for {_US} (?= to | $) | {_WITH_AN_ALARM}", at):
            at = again.end
    return at


def _verb_opening(sentence: Sentence, start: int, at: int) -> Opening | None:
    if found := sentence.match(f"({_WAKE} | {_GET_UP}) ({_WITH_AN_ALARM})?", at):
        return Opening(start, found.end, "wake")
    if found := sentence.match(f"({_REMIND}) (again | please)*", at):
        nags = bool(sentence.match("nag | pester | keep", at))
        return Opening(start, found.end, "remind", nags=nags)
    if found := sentence.match(_TELL, at):
        return Opening(start, found.end, "tell")
    if found := sentence.match("(add | put) (label: _{0,12}?) (to | in | on) my (reminders | reminder list) list?", at):
        return Opening(start, found.end, "reminder", found.groups.get("label", (0, 0)))
    if found := sentence.match("make sure that? (my | the | an) alarm (is set | goes off | rings)", at):
        return Opening(start, found.end, "alarm")
    if found := sentence.match("put (label: _{1,6}) on (the | a | my) timer", at):
        return Opening(start, found.end, "timer", found.groups["label"])
    if found := sentence.match(f"time {_US} (?= for) | time (?= # _ $) | count down", at):
        return Opening(start, found.end, "timer")
    return None


def _noun_opening(sentence: Sentence, start: int, at: int) -> Opening | None:
    if not (found := sentence.match(_NOUN_PHRASE, at)):
        return None
    nouns = set(sentence.words[slice(*found.groups["noun"])])
    style: Style = "reminder"
    if nouns & {"timer", "countdown", "count"}:
        style = "timer"
    elif nouns & {"alarm", "alarms", "call"}:
        style = "wake" if "call" in nouns else "alarm"
    if nouns & {"alert", "notification"} and sentence.search(f"if | whenever | {NEWS}", found.start + 2):
        return None  # "send me a weather alert every morning" is work
    if sentence.match(f"({_FETCH}) {_US}? up? (my | the | your | this | reminders | alarms)", at):
        return None  # "open my alarms for tomorrow"
    if "label" in found.groups and "reminder" in nouns and sentence.match(f"make (the | my) | {_WANT} the", at):
        return None  # "make the gym reminder 6pm" is about one that exists
    terse = "make" not in found.groups
    if terse and not _is_a_terse_request(sentence, found, nouns):
        return None
    end = found.end
    if style == "alarm" and (wakes := sentence.match(_THEN_WAKE, end)):
        style, end = "wake", wakes.end
    return Opening(start, skip_restatement(sentence, end), style, found.groups.get("label", (0, 0)), terse)


def _is_a_terse_request(sentence: Sentence, found: Match, nouns: set[str]) -> bool:
    """ "New alarm" and "10 minute timer" ask for one. "My alarm", "fire alarm" and "alarms tomorrow?" do not."""
    first, end = found.groups.get("label", (0, 0))
    time = time_at(sentence, first) if end else None
    plain_label = not end or time is not None or sentence.words[first] in ("new", "quick", "recurring", "wake")
    definite = sentence.group(found, "article").lower() in ("my", "the", "your", "this")
    asks = sentence.text.endswith("?")
    return plain_label and not (definite or asks or nouns & {"alarms", "reminders", "alert", "notification"})
