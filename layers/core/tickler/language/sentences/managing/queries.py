"""Questions about tasks: "what do I have tomorrow", "when is my next reminder", "list my alarms"."""

from msgspec.structs import replace

from tickler.language.phrases.facts import FromNow, Recurs
from tickler.language.phrases.words import word_set
from tickler.language.sentences.intents import Target, TaskQuery
from tickler.language.sentences.managing.targets import names_a_task, read_target
from tickler.language.sentences.text.mentions import find_mentions
from tickler.language.sentences.text.sentence import Sentence

_LONGEST = 24
_SET = """
    (still | currently | left | (set | scheduled | due | going | supposed) to (run | fire | go (off | out) | happen)
    | set up? | scheduled | planned | coming up? | due | on | going on | lined up | pending | running | active
    | queued up? | in place | booked)
"""
_EVERYTHING = f"""
    / (schedule _ list | schedules | tasks | list) $ | list $ | (what | whats) else? (do i have got? | have i got
    | have you got | is there | is | are you running)? {_SET}+ (for me)? | what else? (do i have
    | have i got) (to do)? | (do i have | is there | have i got) anything {_SET}* | anything {_SET}+ | (what is
    | whats | show me? | list | what does) on? my (schedule | agenda) (look like)?
    | anything (?= for? (today | tonight | tomorrow | this | next) ) | (whats | what is) left
    | ((tell | show | remind) me | list) (whats | what is | what i have) {_SET}*
    | what are you (reminding me (about | of) | running | tracking | doing for me)
    | ((show | tell | give) me? | list) (everything | all | what) that?
      (ive | i have | i | you have | youve | thats)? got? {_SET}*
"""
_ANYTHING_ABOUT = f"""
    (((do | did | have) (i | we | you) (already | still | ever)? (have | got | set | schedule | scheduled)
    | is there (already | still)? | have i) up? (anything | something) up? {_SET}*
    | (whats | what is | anything | what (do i have | have i got)) {_SET}+) (about | for | to | on | regarding) (?= _)
"""
_LIST = """
    (list | show | display | view | see | read out? | check | (tell | give) (?= me) | what are | whats | what is
    | which are) me? (a (list | rundown) of | about)? | (i want | id like | i would like) to see | let me see
    | (can | could) i see
"""
_WHICH = f"""
    (what | which | how many) (target: _{{1,5}}?) (do i have | have i got? | did i | are there | are | is | have you
    | i have | run | fire | go off) {_SET}*
"""
_ANY = f"""
    (do (i | we) (still | already)? have | (are | is) there (still | already)?
    | (did | have) i (already | ever)? (set up? | make | create | schedule | got)) (target: _{{1,5}}?) {_SET}* (?= for
    | on | $ | to | about | today | tomorrow | this | next)
"""
_WHEN = """
    (remind me)? (when | what time | how often | what day | which days | what days)
    ((am | was) i (supposed | meant) to | do i (need | have) to | did i (set | schedule)
    | am i | (will | are | do) you (remind | reminding) me | (will | do) you (send me? | run | do | check)
    | are you (checking | sending me? | running)
    | is | does | will | do | are) | whens | on? (what | which) date is | (whats the)? next run time? (for | of)
    | how (long | much time | much longer) (is)? (left | remaining)? (on | until | before)
"""
_WHEN_IT_IS = """
    (tell me | do you know | remind me | i forget) (when | what time) (?= the | my) (target: _+?) (is | runs | goes off)
    (set for | due)? $
"""
_WHAT_IT_IS = """
    what does (said: (the | my) _+?) say $ | (tell me about | whats the schedule (for | of)) (named: _+ (task
    | reminder)) $
"""
_PAUSED = """
    ((show | list | tell) me?)? ((everything | anything | all) (thats | that is)? | whats
    | what (have | do) (i | you) (got | have)? | (is there? | do i have) anything
    | (which | what) (ones | one)? (are | is)) (paused | on hold) (right? now)? $
"""
_HAPPENS = """
    (next? (run | running | fire | firing | (go | going) (off | out) | come | coming | ring | due (to _)? | set for
    | scheduled (for | to _)? | (get | be) (sent | delivered) | happen | supposed to _)? (next | again)?) $
"""
_IDLE_ENDING = ",? (or (not | (did | do | am | have | was) (i | it) _*) | at the moment | right now | so far | again) $"
_OF_TASKS = (
    "scheduled | recurring | set up | lined up | tasks | reminders | automations | queued | (doing | running) for me"
)
_ASKS = """
    what | whats | hows | how | anything | any | do | is | are | have | am | got | show | tell | give | read | list
    | remind me | run me? through | go (over | through) | which
"""
_PLANNED = word_set(
    "agenda anything coming deck due got happening have jobs left lined look looking on planned reminders runs running "
    "automations expect fire queued run schedule scheduled sending tap tasks"
)
_AROUND_PLANS = word_set(
    """
    active ahead all am any are be can current currently day do does doing down else even everything for full get
    getting give go going here how hows i is ive like list many me my of off out over read recurring remind rest set
    should show still stuff tell that the there things through to up upcoming we what whats which will you youve
    """
)
_NEXT = "(whats | what is | what comes) (up | coming up | due | the)? next thing? (due | up | scheduled)? $"
_LOOKS = "(whats | what does | how does | hows) my"
_FIXED = {
    _NEXT: Target(noun="task", upcoming=True),
    f"{_LOOKS} day (look | looking) like? $": Target(noun="task", several=True, when="today"),
    f"{_LOOKS} week (look | looking) like? $": Target(noun="task", several=True, when="this week"),
    _PAUSED: Target(noun="task", several=True, status="paused"),
    "what (did | have) i (schedule | scheduled | set up) $": Target(noun="task", several=True),
}


def read_query(sentence: Sentence) -> TaskQuery | None:
    if sentence.length > _LONGEST or sentence.match("what (time | day) is it"):
        return None
    sentence = _plainly(sentence)
    if fixed := next((target for pattern, target in _FIXED.items() if sentence.match(pattern)), None):
        return TaskQuery(fixed)
    state = sentence.match(
        "is (target: _+?) still? (paused | (turned | switched | shut)? off | active | running | scheduled | on | set) $"
    )
    if (
        state
        and (named := read_target(sentence.part(*state.groups["target"])))
        and (names_a_task(named) or named.words)
    ):
        return TaskQuery(replace(named, several=names_a_task(named)), may_be_chat=not names_a_task(named))
    if found := sentence.match(_EVERYTHING):
        target = read_target(sentence.part(found.end))
        if target and not target.words and not target.position:
            return TaskQuery(replace(target, noun=target.noun or "task", several=True))
    if (found := sentence.match(_ANYTHING_ABOUT)) and (named := read_target(sentence.part(found.end))):
        return TaskQuery(replace(named, noun=named.noun or "task", several=True), may_be_chat=bool(named.words))
    if found := sentence.match(_WHAT_IT_IS):
        asked = _ask_when(sentence.part(*next(iter(found.groups.values()))))
        return asked if asked and not asked.may_be_chat else None
    if found := sentence.match(_WHEN_IT_IS):
        return _ask_when(sentence.part(*found.groups["target"]))
    if found := sentence.match(_WHEN):
        words = sentence.part(found.end)
        ending = words.search(_HAPPENS)
        return _ask_when(words.part(0, ending.start) if ending else words) if words.last else None
    return _read_list(sentence)


def _plainly(sentence: Sentence) -> Sentence:
    """Without the words that change nothing about a question."""
    if opening := sentence.match("(wait | sorry | quick question | remind me (?= ,)) (, | : | -)? (?= _)"):
        sentence = sentence.part(opening.end)
    if idle := sentence.search(_IDLE_ENDING, 2):
        sentence = sentence.part(0, idle.start)
    if rest := sentence.search("the (rest | remainder) of (the | this)? (period: today | day | week | month) $"):
        period = sentence.words[rest.groups["period"][0]]
        return sentence.with_text(f"{sentence.said(0, rest.start)} {'today' if 'day' in period else f'this {period}'}")
    return sentence


def _ask_when(words: Sentence) -> TaskQuery | None:
    target = read_target(words)
    return TaskQuery(target, may_be_chat=not names_a_task(target)) if target else None


def read_loose_query(sentence: Sentence) -> TaskQuery | None:
    """A question that has only words about what is planned, and perhaps a day: "anything left for me today?"."""
    if sentence.length > _LONGEST or not sentence.match(_ASKS):
        return None
    sentence = _plainly(sentence)
    times = [time for time in find_mentions(sentence) if time.whole]
    if len(times) > 1 or any(time.facts.kinds() & {Recurs, FromNow} for time in times):
        return None
    rest = sentence.with_text(sentence.without(*(time[:2] for time in times)))
    words = {token.word for token in rest.reader.tokens if token.kind != "sign"}
    is_of_plans = rest.search(_OF_TASKS) or (times and (words & _PLANNED or rest.match("show me? $")))
    if (
        not is_of_plans
        or not words <= _PLANNED | _AROUND_PLANS
        or rest.search("how (do | does | are | is) | can i | do you do")
    ):
        return None
    when = times[0].phrase if times else ""
    return TaskQuery(Target(noun="reminder" if "reminders" in words else "task", when=when, several=True))


def read_further_query(sentence: Sentence) -> TaskQuery | None:
    """ "And Monday?", just after a list."""
    found = sentence.match("(what about | how about)? (?= _)")
    target = read_target(sentence.part(found.end)) if found and (found.end or sentence.text.endswith("?")) else None
    return (
        TaskQuery(replace(target, noun="task", several=True)) if target and target.when and not target.words else None
    )


def _read_list(sentence: Sentence) -> TaskQuery | None:
    if found := sentence.match(_WHICH) or sentence.match(_ANY):
        words = sentence.with_text(f"{sentence.group(found, 'target')} {sentence.said(found.end, sentence.last)}")
    elif found := sentence.match(_LIST):
        words = sentence.part(found.end)
        if words.match("a | an | another | reminder | alarm | timer"):  # "give me a reminder"
            return None
    elif sentence.match("(my | any | all my?)? (tasks | reminders | alarms | timers) ($ | for | today | tomorrow)"):
        words = sentence
    else:
        return None
    target = read_target(words)
    if not target or not (target.noun or target.ids):
        return None
    # "List the jobs that failed" and "check the alerts every hour" are work.
    plainly = target.ids or target.noun in ("reminder", "alarm", "timer")
    if words.search("every | daily $ | hourly $") or (
        not plainly and (target.words or words.search("alerts | notifications | at"))
    ):
        return None
    return TaskQuery(replace(target, several=not (target.upcoming or target.ids)))
