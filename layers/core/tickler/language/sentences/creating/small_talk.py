"""Signs that words which look like an order and a time are only talk, or lean on what was said before."""

from collections.abc import Sequence
from itertools import pairwise

from tickler.language.phrases.words import word_set
from tickler.language.sentences.text.verbs import ASKING, CLAUSE_WORDS, order_verb

_PRONOUNS = word_set("it so that them these this those")
_AFTER_A_PRONOUN = word_set(", . ! ? again for")
_MANAGING = word_set(
    """
    bump cancel change delete disable enable fire have make move pause push put remove reschedule resume run set shift
    skip snooze stop switch trigger update
    """
)
_SCHEDULED = word_set("alarm alarms reminder reminders reminding")
_TASK_NAMES = word_set("alert alerts briefing check checks digest job notifications summary task timer updates")
_SPEAKERS = word_set("i im ive we")
_MODALS = word_set("can could might must should will would")
_TELLING = word_set("ask tell warn")
_WHAT_IS_TOLD = _SPEAKERS | word_set("ill that to")
_YES_OR_NO = word_set("any anything are did do does has have is was were will")
_ASKS = word_set("how hows what whats wheres which who whos")
_NOT_ASKING = word_set("a about an come if")


def needs_the_conversation(job: Sequence[str]) -> bool:
    """As "check it again" and "delete the reminder" do. A task's prompt is run with no history."""
    verb, second, third, *_ = *job, "", "", ""
    if second in (*_PRONOUNS, "again") and (not third or third in _AFTER_A_PRONOUN):
        return True
    if verb in ("stop", "pause") and second.endswith("ing"):  # "stop checking the logs"
        return True
    if verb in ("cancel", "pause", "resume", "stop") and not _TASK_NAMES.isdisjoint(job[:5]):
        return True
    names_a_task = "<id>" in job[:5]
    return verb in _MANAGING and (names_a_task or not _SCHEDULED.isdisjoint(job[:5]))


def owns_the_time(job: Sequence[str]) -> bool:
    """Whether a time after `job` tells of something in it, as in "write a script that runs" or "help me get up"."""
    words = set(job)
    if words & {"why", "how", "cron", "crontab"} or job[0] == "help":
        return True
    if words & _SPEAKERS and (words & CLAUSE_WORDS or "but" in words or _SPEAKERS.intersection(job[-2:])):
        return True
    if any(who in _SPEAKERS and verb in _MODALS for who, verb in pairwise(job)):  # "a workout I can do"
        return True
    if job[0] in _TELLING and "me" not in job[:2] and not _WHAT_IS_TOLD.isdisjoint(job[2:4]):  # "tell Mum to come"
        return True
    if len(job) > 3 and job[-2] == "to" and job[0] in ASKING and order_verb(job[-1:]):  # "find a film to watch"
        return True
    if len(job) > 3 and job[-2] in ("that", "which", "who") and not job[-1].endswith("ed"):  # "the jobs that run"
        return True
    return any(
        link in ("that", "which") and verb.endswith("s") and verb not in ("is", "was", "has") and at > 1
        for at, (link, verb) in enumerate(pairwise(job))
    )


def asks_for_news(question: Sequence[str], *, set_apart: bool, timed: bool) -> bool:
    """Whether the first words after a recurring time open a question that is worth asking each time."""
    first, second, *_ = question
    if not _PRONOUNS.isdisjoint(question) and first in _YES_OR_NO:  # "is that ok?"
        return False
    if not (_SPEAKERS | {"you"}).isdisjoint(question):  # "do I have to?" is about the habit
        return timed and first == "what" and second != "if"
    if first in _YES_OR_NO:  # "every Monday is a holiday?"
        return set_apart
    if first in ("when", "where"):  # "when the shop closes, we go out"
        return second in _YES_OR_NO
    return first in _ASKS and second not in _NOT_ASKING
