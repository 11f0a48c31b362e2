"""An order with words for its hour that no clock can tell: "every day at lunchtime", "weekdays before work"."""

from collections.abc import Callable

from msgspec.structs import replace

from tickler.language.phrases.facts import Clocks, FromNow
from tickler.language.sentences.creating.reminder_times import is_an_interval
from tickler.language.sentences.intents import NewTask
from tickler.language.sentences.text.mentions import VAGUE_TIMES, find_mentions, time_at
from tickler.language.sentences.text.sentence import Sentence, parse_phrase

_LONGEST = 80
_MOMENT = f"""
    ({" | ".join(sorted(VAGUE_TIMES))}) time? | work | school | bed
    | the? (market | markets) (open | close | opens | closes)
    | the? (end | start) of the? (day | workday) | close of business
    | i (wake up | get up | leave (for _)? | go to _ | get (home | in | to _))
"""
_VAGUE_HOUR = f"""
    (right | just)? (at (?! work | school) | around | before | after | when) ({_MOMENT}) | first thing
    | (before | after) (the | my)? (standup | class | practice | gym | shift | commute | meeting | coffee)
    | (lunchtime | dinnertime | teatime | bedtime) (?= at? #)
"""


def read_with_vague_hour(sentence: Sentence, read: Callable[[Sentence], NewTask | None]) -> NewTask | None:
    """Beside a clock time the words say nothing more. Without one, the hour has to be asked for."""
    if sentence.length > _LONGEST or not (vague := sentence.search(_VAGUE_HOUR)):
        return None
    hour = sentence.match(",? (say | like | so | around) (?= #)", vague.end)
    before, after = sentence.said(0, vague.start), sentence.said(hour.end if hour else vague.end, sentence.length)
    rest = sentence.with_text(f"{before} {'at ' * bool(hour)}{after}".strip())
    beside = any(time.start <= vague.start <= time.end for time in find_mentions(rest))
    task = read(rest) if beside or vague.end >= sentence.last else None
    parsed = parse_phrase(task.when) if task and task.kind != "reminder" else None
    if not (task and parsed) or is_an_interval(task.when):
        return None
    if parsed.facts.kinds() & {Clocks, FromNow}:
        is_the_events = sentence.match("before i", vague.start) and time_at(sentence, vague.end)  # "before I go at 8"
        return task if beside and not is_the_events else None
    return replace(task, needs_time=True, doubt=sentence.said(vague.start, vague.end))
