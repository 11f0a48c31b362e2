"""Splits a request into its time and its job.

If part of the time is left in the job, what remains still reads, and is wrong. So each other time in the job is
joined to the main one, asked about, or shown to belong to the job.
"""

from typing import Literal, NamedTuple

from tickler.errors import Invalid, quoted
from tickler.language.phrases.facts import (
    Cadence,
    Clocks,
    Count,
    Date,
    DayParts,
    Days,
    Duration,
    End,
    Endless,
    Except,
    ExceptDates,
    Facts,
    ForDuration,
    FromNow,
    Period,
    Recurs,
    Relative,
    Shift,
    Start,
    Weekday,
    Window,
    Zone,
)
from tickler.language.phrases.words import MONTHS, word_set
from tickler.language.sentences.text.mentions import VAGUE_TIMES, Mention, find_mentions
from tickler.language.sentences.text.sentence import POSSESSIVE, Sentence, parse_phrase
from tickler.language.sentences.text.vague_times import find_event, find_vague_day, find_vague_hour
from tickler.language.sentences.text.verbs import ASKING, CLAUSE_WORDS, TIMED_THINGS
from tickler.schedules import Schedule, upcoming

JobForm = Literal["action", "event", "order"]
"""A reminder "to call Sam", a reminder "about the party", or work for a model."""

HOUR_ONLY = frozenset({Clocks, DayParts, Zone})
DAY_KINDS = frozenset({Relative, Weekday, Date, Period})
_BOUND_KINDS = frozenset({Start, End, Count, ForDuration, Endless, Except, ExceptDates, Window, Zone})
_LOOSE_ENDS = word_set("after and before but early every except late next not of or other past the unless until")
_IN_PLACE_OF = "(rather than | instead of | not) (just | only)? on? $"
_EXCEPTING = ("except", "unless", "but", "not")
_NEGATING = """
    skip | skipping | not | no | never | without | ignore | ignoring | omit | exclude | avoid | off on | bar
    | (leave | leaving) out
"""
_TRAILING = "(for me | as well | too | again | sharp | please | only | for now)* $"
_NEXT_STEP = "(, | . | ;)? (and | but | then | so) | (, | . | ;)"
_PARTICLE_VERBS = (
    "bring | carry | check | clock | come | drop | fill | get | go | hand | log | move | put | send | sign \
    | switch | take | try | tune | turn"
)
# A job with more times than this is about times, and each costs a reading. Those at its ends are the ones at risk.
_MOST_WEIGHED = 8
_TIMES_COMPARED = 12


class Split(NamedTuple):
    when: str
    job: str
    readings: tuple[str, ...] = ()
    doubt: str = ""
    needs_time: bool = False
    """The fields are those of `NewTask`."""


def is_at_end(sentence: Sentence, time: Mention) -> bool:
    return time.end >= sentence.last or bool(sentence.match(_TRAILING, time.end))


def is_daily_for_a_while(facts: Facts) -> bool:
    """As in "at 7am for the next 3 days"."""
    lasting = facts.get(ForDuration)
    return facts.kinds() == {Clocks, ForDuration} and lasting is not None and not lasting.span.seconds


def first_clause(sentence: Sentence, start: int) -> int:
    """Where the first "that", "if" or the like is. A time after it is likely to be the clause's."""
    return next((at for at in range(start, sentence.length) if sentence.words[at] in CLAUSE_WORDS), sentence.length)


def split_after_time(sentence: Sentence, when: str, start: int, form: JobForm) -> Split:
    """For a time that was said first, and a job from the word `start` to the end."""
    if form == "order" and (parsed := parse_phrase(when)) and is_daily_for_a_while(parsed.facts):
        when = f"daily {when}"
    return _Splitter(sentence, start, form, when, None).split(find_mentions(sentence, start))


def split_around_time(sentence: Sentence, start: int, found: list[Mention], time: Mention, form: JobForm) -> Split:
    """For a job from the word `start` that has `time`, one of `found`, inside it or at its end."""
    end = time.start - (sentence.words[time.start - 1] in (",", ";", "-"))
    others = [mention for mention in found if mention is not time]
    if time.owner != "noun" and end > start:
        vague = _find_vague_words(sentence, start, end, time, form)
        if vague is not None and form != "order" and Clocks not in time.facts:
            job = sentence.without((time.start, time.end), start=start)
            return Split(time.phrase, job, doubt=sentence.said(vague, sentence.last), needs_time=True)
        if vague is not None:
            raise unclear_time(sentence, vague)
    if sentence.match("(or | except | unless | but not | to #) (?! i | you | we) | (before | after) ($ | #)", time.end):
        raise unclear_time(sentence, time.start)
    if Recurs in time.facts and sentence.match("for _ $", time.end) and sentence.words[time.end + 1] in MONTHS:
        raise unclear_time(sentence, time.end)
    split = _Splitter(sentence, start, form, time.phrase, time).split(others)
    place = sentence.said(time.end + 1, sentence.last) if sentence.match("(in | ,) _{1,2} $", time.end) else ""
    there = f"{split.when} {place} time"  # "the weather at 8 in London"
    if place and form == "order" and parse_phrase(there) and differ(sentence, split.when, there):
        return split._replace(readings=(there, split.when), doubt=sentence.said(time.end, sentence.last).lstrip(", "))
    return split


def _find_vague_words(sentence: Sentence, start: int, end: int, time: Mention, form: JobForm) -> int | None:
    kinds = time.facts.kinds()
    if sentence.words[end - 1] in _LOOSE_ENDS and not sentence.match("(reminded | remind me) of", end - 2):
        return end - 1
    if replaced := sentence.search(_IN_PLACE_OF, start, end):
        return replaced.start
    if sentence.match("(days | nights | times) (a | per)", end - 1):
        return max(end - 2, start)  # "5 days a week at 9am" is not in a week
    if kinds <= HOUR_ONLY and (day := find_vague_day(sentence, start, end)) is not None:
        return day
    if not kinds & {FromNow, Recurs} and (event := find_event(sentence, start, end)) is not None:
        return event
    if sentence.words[time.end] in ("before", "after") and not kinds & HOUR_ONLY:
        return time.end
    if form == "order" or kinds & {Clocks, FromNow}:
        return None
    hour = find_vague_hour(sentence, start, end)
    return find_vague_hour(sentence, time.end, sentence.last) if hour is None and DayParts not in kinds else hour


class _Splitter:
    """Weighs each other time in a job against the main one."""

    def __init__(self, sentence: Sentence, start: int, form: JobForm, when: str, main: Mention | None) -> None:
        self.sentence = sentence
        self.start = start
        self.form = form
        self.when = when
        self.main = main
        self.clause = first_clause(sentence, start - 1 if start else 0)
        is_a_subject = main is not None and sentence.words[main.end] == "is"  # "tomorrow is bin day"
        self.taken = [main] if main and not main.owner and not is_a_subject else []
        self.end = sentence.last
        """Where the job ends, now that the times after it have been taken."""

    @property
    def facts(self) -> Facts:
        parsed = parse_phrase(self.when)
        return parsed.facts if parsed else Facts()

    @property
    def _is_a_series(self) -> bool:
        """ "At 7pm for three days" is one, though it does not say "every"."""
        kinds = self.facts.kinds()
        return Recurs in kinds or Days in kinds or (Clocks in kinds and bool(kinds & {ForDuration, Count, End}))

    def split(self, others: list[Mention]) -> Split:
        half = _MOST_WEIGHED // 2
        for mention in reversed(others if len(others) <= _MOST_WEIGHED else others[:half] + others[-half:]):
            self._refuse_second_task(mention)
            if readings := self._weigh(mention):
                return Split(self.when, self._job(), readings, self.sentence.said(mention.start, mention.end))
        return Split(self.when, self._job())

    def _job(self) -> str:
        spans = [(self._with_preposition(time), self._with_trailer(time)) for time in self.taken]
        return self.sentence.without(*spans, start=self.start)

    def _with_preposition(self, time: Mention) -> int:
        """The "on" of "on this Friday" goes with the time, and that of "turn the heating on tonight" does not."""
        before = self.sentence.words[time.start - 1] if time.start > self.start else ""
        particle = before == "on" and self.sentence.search(f"{_PARTICLE_VERBS} | /", self.start, time.start)
        loose = before in ("at", "on", "for", "by", "from", "but", "and") and not particle
        return time.start - loose

    def _with_trailer(self, time: Mention) -> int:
        return self.sentence.last if is_at_end(self.sentence, time) else time.end

    def _refuse_second_task(self, time: Mention) -> None:
        """As in "call Mum, and at 4pm call Dad" or "call Mum at 3pm and Dad at 4pm"."""
        sentence, words = self.sentence, self.sentence.words
        if time.owner or time.start > self.clause:
            return
        if self.main and time.start < self.main.start:
            second = time.whole and bool(sentence.match(",? (and | then)", time.end))
        elif words[time.start - 1] == "again":
            second = words[time.start - 2] in ("and", "then")
        else:
            opens_a_task = words[time.start] in ("at", "in", "every") or words[time.end] in ("to", "remind")
            second = words[time.start - 1] in ("and", "then") and opens_a_task
        if second:
            raise two_tasks(sentence.said(time.start, time.end))

    def _weigh(self, time: Mention) -> tuple[str, ...]:
        """Joins `time` to the main one or leaves it in the job. If neither is sure, gives the readings."""
        if time.owner:
            return self._weigh_owned(time)
        if not time.facts and self.sentence.words[time.end] in VAGUE_TIMES and self.facts.kinds() & {Clocks, DayParts}:
            return ()  # "after lunch", beside a time that says when that is
        earlier = self.main is not None and time.start < self.main.start
        if not earlier and not self._may_complete(time):
            return ()
        if not time.facts or (earlier and Shift in time.facts):
            raise unclear_time(self.sentence, time.start)
        both = f"{time.phrase} {self.when}" if earlier else f"{self.when} {time.phrase}"
        if not parse_phrase(both) or _is_nonsense(self.sentence.try_schedule(both)):
            return self._weigh_rival(time, earlier=earlier)
        same = not differ(self.sentence, self.when, both)
        # "Tomorrow … at 9" states the default hour, which is still no part of the job.
        restates = (Clocks in time.facts and Clocks not in self.facts) or Start in time.facts
        if same and not (restates and self._is_last(time)):
            return ()
        if not self._completes(time):
            return () if same else (both, self.when)
        self.when = both
        self.taken.append(time)
        self.end = time.start if self._is_last(time) else self.end
        return ()

    def _weigh_rival(self, time: Mention, *, earlier: bool) -> tuple[str, ...]:
        """For a time that cannot be joined to the main one."""
        facts, kinds = self.facts, time.facts.kinds()
        is_a_bound = kinds & {Except, ExceptDates} or (self._is_last(time) and kinds & (_BOUND_KINDS - {ForDuration}))
        is_left_out = self.sentence.search(f"({_NEGATING}) $", max(time.start - 2, self.start), time.start)
        if self._is_a_series and (is_a_bound or is_left_out):
            raise unclear_time(self.sentence, time.start)
        if Recurs in kinds and Recurs not in facts and (earlier or self._is_last(time)):
            raise unclear_time(self.sentence, time.start)
        if self.main and time.whole and (kinds & facts.kinds() & {Clocks, Recurs} or FromNow in kinds or earlier):
            return (time.phrase, self.when) if differ(self.sentence, self.when, time.phrase) else ()
        if facts.kinds() <= HOUR_ONLY and kinds & DAY_KINDS and (day := without_hour(time.phrase)):
            both = f"{day} {self.when}"  # "at 9am about the meeting on Friday at 3pm"
            return (both, self.when) if differ(self.sentence, self.when, both) else ()
        return ()

    def _weigh_owned(self, time: Mention) -> tuple[str, ...]:
        """For "the 3pm meeting", "Friday's game" and "the meeting is at 8am", which may say when the reminder is."""
        facts, kinds = self.facts, time.facts.kinds()
        if self.form == "order" and time.phrase.lower() in ("daily", "nightly") and facts.kinds() <= HOUR_ONLY:
            return f"{time.phrase} {self.when}", self.when  # "my daily horoscope at 8am"
        if self.form == "order" or not time.phrase or not kinds <= HOUR_ONLY | DAY_KINDS:
            return ()
        gives_day = bool(kinds & DAY_KINDS) and facts.kinds() <= HOUR_ONLY
        gives_hour = kinds <= HOUR_ONLY and (Clocks in kinds) != (Clocks in facts) and FromNow not in facts
        gives_hour |= kinds == {DayParts} and Recurs in facts and not facts.kinds() & HOUR_ONLY  # "my evening pills"
        piece = without_hour(time.phrase) if gives_day else time.phrase
        both = f"{piece} {self.when}" if gives_day else f"{self.when} {piece}"
        if not (gives_day or gives_hour) or not parse_phrase(both) or not differ(self.sentence, self.when, both):
            return ()
        if _is_nonsense(self.sentence.try_schedule(both)):
            return ()
        surely = self.form == "event" or (kinds == {DayParts} and Clocks not in facts)
        if self.main and surely and time.owner != "verb":
            self.when = both
            return ()
        if gives_day and time.owner != "noun" and not self.main:
            return ()  # "at 5pm that the rent is due on Friday"
        if gives_hour and not self.main and not _is_sooner(self.sentence, both, self.when):
            return ()  # "tomorrow about my 3pm meeting" comes in time
        return both, self.when

    def _is_last(self, time: Mention) -> bool:
        return is_at_end(self.sentence, time) or self.sentence.skip(time.end, (",", "and", "but")) >= self.end

    def _may_complete(self, time: Mention) -> bool:
        """Whether a time after the main one could be more of it."""
        words, facts, kinds = self.sentence.words, self.facts, time.facts.kinds()
        first, last = words[time.start], self._is_last(time)
        if first == "unless" and not self.sentence.match("unless (its | it is | on)", time.start):
            return False  # "unless one has 3 days left"
        if first in _EXCEPTING or kinds & {Except, ExceptDates}:
            return Recurs in facts
        if Recurs in kinds or first == "every":
            return (last and Recurs not in facts) if time.start > self.clause else True
        if self._is_a_series and last and kinds & {End, Start, Count, Window} and first != "from":
            return not self.sentence.search("(days | weeks | long | left | time) $", self.start, time.start)
        if time.start > self.clause:
            bounds_a_watch = (
                Recurs in facts and ForDuration in kinds and words[self.clause] in ("if", "whether", "when")
            )
            return last and (words[time.start - 1] == "," or (bounds_a_watch and not self._is_about_times(time)))
        if first in ("at", "around") and Clocks not in facts:
            return True
        if Recurs in facts and (lasting := time.facts.get(ForDuration)):
            # A daily job may take "30 minutes", or be about "the forecast for the next 3 days".
            if self.form == "order" and self._is_one_period(time, lasting):
                return False
            return not (lasting.span.seconds and facts.kinds() & {Clocks, DayParts}) and not self._is_about_times(time)
        if not kinds or (self.form == "order" and (words[self.start] in ASKING or Period in kinds)):
            return first == "until" and Recurs in facts
        return not (Recurs in facts and Relative in kinds)  # a daily task's "tomorrow" is the day after each run

    def _is_one_period(self, time: Mention, lasting: ForDuration) -> bool:
        """ "On Sundays, list the closures for the coming week" would otherwise run once."""
        days = self.facts.get(Days)
        is_weekly = days is not None and len(days.weekdays) == 1 and lasting.span == Duration(days=7)
        return is_weekly or bool(self.sentence.match("for the (coming | following) _ $", time.start, time.end))

    def _is_about_times(self, time: Mention) -> bool:
        return self.form == "order" and not TIMED_THINGS.isdisjoint(self.sentence.words[self.start : time.start])

    def _completes(self, time: Mention) -> bool:
        """Whether a time that changes the main one is surely more of it."""
        words, facts, kinds = self.sentence.words, self.facts, time.facts.kinds()
        if time.start == self.start or (time.end == time.start + 1 and "/" in words[self.start : time.start]):
            return False  # "run ./report.sh daily" may give an argument
        if self.main and time.start < self.main.start:  # "the party on Friday with Sam at 8pm"
            return self.form == "event" or (Recurs in kinds and facts.kinds() <= HOUR_ONLY and time.start < self.clause)
        loose = words[time.start - 1] in ("before", "after", "or")  # "call Joe before 5pm"
        if loose or self.sentence.search(_NEGATING, max(time.start - 3, self.start), time.start):
            raise unclear_time(self.sentence, time.start - 1)
        if Recurs in facts and Days in kinds and self.sentence.match("too | as well", time.end):
            raise unclear_time(self.sentence, time.start)  # it adds days, and joining it would keep only those
        last = self._is_last(time)
        says_how_often = words[time.start] == "every" and Recurs not in facts and time.start < self.clause
        if self.form == "order" and says_how_often and not self.main:
            return True  # "from Monday, check it every hour for news"
        if not (last or self.sentence.match(_NEXT_STEP, time.end)):
            return False
        if words[time.start - 1] in (",", ";", "(") or (self._is_a_series and kinds <= _BOUND_KINDS):
            return True
        if time.start > self.clause:
            return False
        if Recurs in kinds:
            # "At 9am, list the classes on Fridays" may be about Fridays.
            is_its_own = self.form == "order" and words[self.start] in ASKING and words[time.start] == "on"
            cadence = facts.get(Cadence)
            lacks_days = cadence is not None and cadence.unit != "day" and Days not in facts
            return not is_its_own and (facts.kinds() <= HOUR_ONLY or lacks_days)
        if self.form == "event":
            return kinds <= HOUR_ONLY and (self.main is not None or words[self.start - 1] not in ("about", "of"))
        lacks_an_hour = Recurs in facts and DayParts not in facts and words[time.start - 1] not in TIMED_THINGS
        is_its_own = words[time.end] == POSSESSIVE or (self._is_about_times(time) and not lacks_an_hour)
        return kinds <= HOUR_ONLY and not is_its_own


def without_hour(phrase: str) -> str:
    """The day of "Friday at 3pm". Empty if no day is left that can be read."""
    parsed = parse_phrase(phrase)
    clocks = parsed.facts.get(Clocks) if parsed else None
    if not clocks:
        return phrase
    before, after = phrase[: clocks.each[0].place[0]].split(), phrase[clocks.each[-1].place[1] :].split()
    while before and before[-1].lower() in ("at", "@", "around", "about", "for"):
        before.pop()
    day = " ".join(before + after).strip(" ,")
    return day if parse_phrase(day) else ""


def differ(sentence: Sentence, one: str, other: str) -> bool:
    """Whether two phrases give different times. One that is refused differs from any other."""
    first, second = sentence.try_schedule(one), sentence.try_schedule(other)
    if isinstance(first, Invalid) or isinstance(second, Invalid):
        return True
    return _outline(first, sentence) != _outline(second, sentence)


def _is_nonsense(reading: Schedule | Invalid) -> bool:
    return isinstance(reading, Invalid) and reading.code not in ("ambiguous", "in_the_past")


def _is_sooner(sentence: Sentence, one: str, other: str) -> bool:
    first, second = sentence.try_schedule(one), sentence.try_schedule(other)
    if isinstance(first, Invalid) or isinstance(second, Invalid):
        return False
    return upcoming(first, sentence.now, 1) < upcoming(second, sentence.now, 1)


def _outline(schedule: Schedule, sentence: Sentence) -> object:
    days = schedule.value if schedule.type != "once" else None
    return upcoming(schedule, sentence.now, _TIMES_COMPARED), days, schedule.until, schedule.max_runs


def two_tasks(words: str) -> Invalid:
    return Invalid(
        "not_understood",
        f"{quoted(words)} seems to belong to a second request. Send each in a message of its own. "
        "If the words are part of the job, put the job in quotes.",
    )


def unclear_time(sentence: Sentence, start: int) -> Invalid:
    return Invalid(
        "not_understood",
        f"{quoted(sentence.said(start, sentence.length))} seems to say when, but was not understood. "
        'Say the whole time in one place, as in "Remind me tomorrow at 3pm to call the bank". '
        "If the words are part of the job, put the job in quotes.",
    )
