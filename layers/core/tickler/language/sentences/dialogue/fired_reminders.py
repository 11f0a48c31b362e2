"""Reminders that have fired and wait for an answer, which a change to "it" may be about."""

from datetime import timedelta

from msgspec.structs import replace

from tickler.language.phrases.words import word_set
from tickler.language.sentences.dialogue.references import find_meant
from tickler.language.sentences.dialogue.situation import Situation
from tickler.language.sentences.dialogue.task_search import (
    ALARM_WORDS,
    has_word,
)
from tickler.language.sentences.intents import (
    Intent,
    NewTask,
    SignalAnswer,
    Target,
    TaskChange,
)
from tickler.language.sentences.text.corrections import with_hour_after
from tickler.language.sentences.text.sentence import parse_phrase
from tickler.language.sentences.text.verbs import PAST_FORMS
from tickler.records.signal import Signal
from tickler.schedules import to_wall

DEFAULT_SNOOZE = "in 10 minutes"
# After a snooze of less than this, the number in "make it 5" is of minutes, and not an hour of the day.
_SHORT_SNOOZE = timedelta(hours=1)
# Of a reminder that comes more rarely than this, "move" too is about the time that has just come.
_RARELY = timedelta(weeks=1)
_PUTTING_OFF = "push | bump | postpone | delay | defer | put _{0,4} off"
# Deeds that carry out a reminder which is worded in another way: "rang Mum" for "call Mum".
_COMPLETING = word_set(
    """
    ate booked brought called checked cleaned confirmed delivered drank eaten emailed emptied fed
    filed fixed gave given made mailed messaged paid phoned posted put rang renewed
    replied returned sent signed spoke submitted swallowed taken talked texted took walked washed watered written wrote
    """
)
_OBTAINING = word_set("bought collected fetched grabbed ordered picked")
_USING = ("take ", "eat ", "drink ", "give ")
_FOR_GOOD = "from now on | going forward | always | permanently | in the? future"


def as_signal_answer(change: TaskChange, situation: Situation) -> Intent | None:
    """ "Move it to 8" and "cancel the dentist reminder", about a one-shot that has fired or is snoozed."""
    target = change.targets[0]
    if target.is_pronoun:
        fired = situation.just_fired
    else:
        waiting = [one for one in signals_named(target, situation) if is_waiting(one)]
        fired = waiting[0] if waiting and not target.when and not find_meant(target, situation) else None
        fired = fired or _being_put_off(change, situation)
    repeats = fired and any(task.id == fired.task_id and task.next_time for task in situation.tasks)
    if not fired or (repeats and not _puts_off_one_time(change, fired, situation)):
        return None
    if change.verb in ("cancel", "skip") and is_waiting(fired):
        return SignalAnswer("done", signal_id=fired.id)
    if change.verb != "move" or change.phrase.endswith("earlier"):
        return None
    minutes = change.phrase.removeprefix("at ")
    if minutes.isdecimal() and fired.snoozed_until and fired.snoozed_until - situation.now < _SHORT_SNOOZE:
        return snooze(SignalAnswer("snooze", f"in {minutes} minutes"), fired, situation)
    length = change.phrase.removesuffix(" later")
    if length == change.phrase:
        return snooze(SignalAnswer("snooze", change.phrase), fired, situation)
    start = to_wall(fired.snoozed_until, situation.timezone) if fired.snoozed_until and is_waiting(fired) else None
    when = f"{length} after {start:%Y-%m-%d %H:%M}" if start else f"in {length}"
    return snooze(SignalAnswer("snooze", when), fired, situation)


def _being_put_off(change: TaskChange, situation: Situation) -> Signal | None:
    """The reminder of "push the pills to 6pm", if that has just fired and its task goes on."""
    fired, target = situation.just_fired, change.targets[0]
    if not (fired and fired.is_reminder and change.verb == "move") or target.when:
        return None
    meant = find_meant(target, situation)
    if [task.id for task in meant] != [fired.task_id]:
        return None
    is_rare = meant[0].next_time and meant[0].next_time - situation.now > _RARELY
    return fired if is_rare or situation.sentence(situation.message).search(_PUTTING_OFF) else None


def _puts_off_one_time(change: TaskChange, fired: Signal, situation: Situation) -> bool:
    """Just after a series' reminder, "push it to 6pm" is a snooze, and "change it to 6pm" is about the series."""
    parsed, said = parse_phrase(change.phrase), situation.sentence(situation.message)
    if change.verb != "move" or not is_waiting(fired) or not parsed or parsed.recurring or said.search(_FOR_GOOD):
        return False
    return fired.snoozed_until is not None or not said.search("change | make | set | switch")


def signals_named(target: Target, situation: Situation) -> list[Signal]:
    words = [*target.words, *(["timer"] if target.noun == "timer" else [])]
    named = [one for one in situation.signals if all(has_word(one.text, word, situation.now) for word in words)]
    if target.noun == "alarm":
        named = [one for one in named if one.text.lower().startswith(ALARM_WORDS)]
    return [one for one in named if not target.ids or one.task_id in target.ids]


def signal_reported(report: SignalAnswer, situation: Situation) -> Signal | None:
    """The reminder that asked for what was done. "Booked it" can only be about one that has just fired."""
    words, now, fired = report.target.words, situation.now, situation.just_fired
    deed = PAST_FORMS.get(report.deed, report.deed)
    for signal in filter(is_waiting, [*filter(None, [fired]), *situation.signals]):
        named = [has_word(signal.text, word, now) for word in words]
        same_deed = bool(deed) and has_word(signal.text, deed, now)
        points_at_it = signal is fired and (not deed or report.target.said)
        if deed and not (same_deed or _completes(report.deed, signal)):
            continue  # "the bank is closed", "left it at home"
        if (all(named) and (named or same_deed or points_at_it)) or (same_deed and 2 * sum(named) > len(named)):
            return signal
    return None


def _completes(deed: str, signal: Signal) -> bool:
    """Pills that have been bought have not been taken."""
    return deed in _COMPLETING or (deed in _OBTAINING and not signal.text.lower().startswith(_USING))


def is_waiting(signal: Signal) -> bool:
    return signal.status == "open" or signal.repeat_pending


def snooze(answer: SignalAnswer, signal: Signal, situation: Situation) -> Intent:
    """A reminder that has been answered cannot be snoozed, so it is asked for anew."""
    answer = replace(answer, when=with_hour_after(answer.when, to_wall(situation.now, situation.timezone).hour))
    if is_waiting(signal) or not signal.is_reminder:
        return replace(answer, signal_id=signal.id)
    return NewTask("reminder", signal.text, answer.when or DEFAULT_SNOOZE)
