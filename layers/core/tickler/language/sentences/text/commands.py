"""Shell commands in a sentence, and the timeouts that may follow a job."""

import re
from datetime import timedelta

from tickler.errors import Invalid, quoted
from tickler.language.phrases.reader import Reader, listed, rule
from tickler.language.phrases.rules.durations import duration
from tickler.language.phrases.tokens import plain, tokenize
from tickler.schedules import format_duration

_RUN = re.compile(r"(?:run|execute|exec):?\s++(?:(?:the|this)\s++(?:command|script):?\s++)?", re.IGNORECASE)
_BACKTICKS = re.compile(r"```(?:(?:sh|bash|shell)?\r?\n)?(?P<block>.+)```|`(?P<line>[^`]+)`", re.DOTALL)
_PATH = re.compile(r"(?:\.\.?|~)?/\S")
_SHELL_QUOTES = re.compile(r"""'[^']*+'|"[^"]*+\"""")
# A small word may be a last argument, as in "./lights.sh on". With more after it, it is English.
_ENGLISH = re.compile(
    r""",\s | \w[.!?]\s++\w | \s\([a-z] | \s (?: because | carefully | quickly | quietly | silently ) \s
      | \s (?: again | and | but | every | except | if | once | please | the | then | timeout | tomorrow | tonight
                   | twice | unless | until | when | whenever | while | [0-9]++\s++times ) \s
      | \s (?: after | against | as | at | before | by | during | for | from | in | inside | into | my | of | on | only
             | or | so | to | using | via | with | without ) \s++ [^\s&|;<>-]""",
    re.VERBOSE | re.IGNORECASE,
)
_SHELL_LIKE = re.compile(
    r"""\A (?: bash | cargo | curl | docker | git | kubectl | make | node | npm | pytest | python3? | rsync | sh ) \b
      | \A [\w./-]++ (?: \s [^\s`]++ )*? \s (?: --?[a-z] | [|>] ) | \A [\w/-]++ \.(?:py|sh) \b""",
    re.VERBOSE,
)
_WITH = re.compile(r"\swith\s", re.IGNORECASE)
_LONGEST_TIMEOUTS = 160  # "with a timeout of one hour and a model timeout of twenty-five minutes" has room to spare


def command_in(job: str, *, verb_needed: bool = True) -> str | None:
    """The command of "run ./backup.sh" or "run `make test`". Anything else is for a model."""
    run = _RUN.match(job)
    if verb_needed and not run:
        return None
    command = job[run.end() :] if run else job
    if fenced := _BACKTICKS.fullmatch(command):
        return (fenced["block"] or fenced["line"]).strip()
    if not _PATH.match(command):
        return None
    if _ENGLISH.search(_SHELL_QUOTES.sub("''", command) + " "):
        raise unclear_command(command)
    return command


def seeming_command(job: str) -> str | None:
    """The command of "run python train.py --fast", which only its backticks would make sure."""
    run = _RUN.match(job)
    command = job[run.end() :] if run else ""
    return command if _SHELL_LIKE.search(command) and not _ENGLISH.search(f" {command} ") else None


def unclear_command(command: str) -> Invalid:
    return Invalid("not_understood", f"It is not clear where the command {quoted(command)} ends: put it in backticks.")


def unquoted(job: str) -> str:
    marks = plain(job)
    in_quotes = len(job) > 2 and marks[0] == marks[-1] and marks[0] in "\"'" and marks.count(marks[0]) == 2
    return job[1:-1] if in_quotes else job


def split_timeouts(job: str) -> tuple[str, dict[str, str]]:
    """Parts "run ./backup.sh with a 40 minute timeout" into the job and its fields."""
    for match in _WITH.finditer(job, max(0, len(job) - _LONGEST_TIMEOUTS)):
        if timeouts := read_timeouts(job[match.end() :]):
            return job[: match.start()].rstrip().removesuffix(","), timeouts
    return job, {}


def read_timeouts(text: str) -> dict[str, str]:
    """The fields of "a 50 minute timeout and a model timeout of 25m". Empty if `text` says anything else."""
    reader = Reader(tokenize(text.rstrip(".!? ")) if len(text) <= _LONGEST_TIMEOUTS else [])
    timeouts = listed(reader, _timeout)
    return dict(timeouts) if reader.done and len(dict(timeouts)) == len(timeouts) else {}


def _field(reader: Reader) -> str | None:
    model = reader.take("model", "run") == "model"
    reader.take("_", "-")
    if not reader.take_words("timeout", "time out", "time - out", "time limit"):
        return None
    return "model_timeout" if model else "timeout"


@rule
def _timeout(reader: Reader) -> tuple[str, str] | None:
    span = duration(reader)  # "an hour timeout" needs its article
    if not span:
        reader.take("a", "an")
        span = duration(reader)
    field = _field(reader)
    if not span and reader.take("of"):
        span = duration(reader)
    if not field or not span or span.months or span.workdays or span.days > timedelta.max.days // 2:
        return None
    return field, format_duration(timedelta(days=span.days, seconds=span.seconds))
