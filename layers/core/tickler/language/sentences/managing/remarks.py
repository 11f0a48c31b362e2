"""Remarks around a change, which say why it is wanted: "I'm away, pause it", "cancel it, I've already called".

A remark is passed over only if it is a statement. What it says of the task or of the time is made part of the change.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from tickler.language.sentences.intents import TaskChange
from tickler.language.sentences.managing.assurances import take_assurances
from tickler.language.sentences.managing.remark_names import named_by, with_thing_named
from tickler.language.sentences.managing.remark_times import (
    RETURN,
    Read,
    days_in,
    limited_by,
    may_pass,
    says_more_of_the_time,
    update_from,
    without_on_that_day,
)
from tickler.language.sentences.text.courtesy import without_courtesy
from tickler.language.sentences.text.sentence import Sentence
from tickler.language.sentences.text.statements import BREAK, is_aside, is_harmless, is_statement

_LONGEST = 80
_MOST_OPENINGS = 10
_MOST_CUTS = 4
_CHANGING = "cancel | delete | remove | drop | pause | resume | skip | move | push | stop | remind | keep | turn"
_BEFORE_A_REQUEST = f"""
    ({BREAK} | so | and so)+
    | (?! to | ~ly | always | often | sometimes | never | just | also | i | we | you | ill | will | can | could | should
        | must | would | dont | not | cant | wont | didnt | gonna | wanna | lets | the | a | my | and | or | please
        | un)
      _ (?= {_CHANGING} | you can | (can | could) you | please | go ahead | get rid | no need to)
"""
_BEFORE_A_REMARK = f"""
    (apart: ({BREAK} | because | since (?= i | im | we | its | the | my) | cause | cuz
    | as (?= i | im | we | its | the | my) | while | now that)+ | so that? (?= i | we))
    | (?= i | im | ive | ill | its | thats | theyre | we | he | hes | she | shes | they)
"""
_MORE_THAN_A_REASON = f"""
    but | instead | only | rather than | id rather | (and | to) ({_CHANGING}) | (one | reminder) _? too $
    | i still (want | need | like) | joke
"""
_IMPATIENCE = "(dont | do not | no need to) wait ((for | until) _{1,3})? $"
_A_WISH = f"""
    (i | we) (still | just)? (want | need | prefer | like) (?! to (?! {_CHANGING} | get | see | have | hear | know)
    | a (break | rest) | some | the (sleep | rest | quiet)) | id
"""
THAT_TIME = """
    (for | on | until)? (then | (that | those) (day | days | morning | afternoon | evening | night | week | weekend)) $
"""


def read_among_remarks(sentence: Sentence, read: Read) -> TaskChange | None:
    if sentence.length < _LONGEST and (assured := take_assurances(sentence)):
        change = _read_among_statements(assured.request, read)
        asks_for_it = assured.request.match("(send | do | run) me? (the | my)")
        if not change and asks_for_it and assured.kinds & {"once", "single"}:
            change = read(sentence.with_text(f"{assured.request.said(0, assured.request.last)} instead"))
        has_days = change and (change.phrase or change.targets[0].when)
        if change and assured.days and change.verb != "move" and not has_days:
            limited = sentence.with_text(f"{assured.request.said(0, assured.request.last)} for {assured.days}")
            change = _read_among_statements(limited, read)
        if change and change.verb != "reword":
            return assured.fit(change)
    return _read_among_statements(sentence, read)


def _read_among_statements(sentence: Sentence, read: Read) -> TaskChange | None:
    if sentence.length < _LONGEST:
        for before, start in [*_opening_remarks(sentence), (sentence.part(0, 0), 0)]:
            for end, after, apart in _closing_remarks(sentence, start):
                change = _read_between(before, sentence.part(start, end), after, read)
                if change and not apart and change.verb in ("reword", "append", "substitute"):
                    continue  # the clause is more of the text
                # "The reminder I set on Monday" goes on to say which one.
                if change and (apart or change.targets[0].words or sentence.words[end - 1] in ("it", "that")):
                    return change
    return read(sentence)


def _opening_remarks(sentence: Sentence) -> Iterator[tuple[Sentence, int]]:
    """Each remark that the sentence may open with, and where the request would begin."""
    at = 1
    for _ in range(_MOST_OPENINGS):
        if not (gap := sentence.search_gap(_BEFORE_A_REQUEST, at)):
            return
        apart = sentence.match(f"{BREAK} | so | and", gap.start)
        remark, at = sentence.part(0, gap.start if apart else gap.end), gap.end
        passes = is_harmless(remark) or remark.match(_IMPATIENCE) if apart else _stands_alone(remark)
        ends_a_thought = sentence.search(r". | ! | \? | , so", gap.start, gap.end)
        if (passes and not remark.search(_MORE_THAN_A_REASON)) or (ends_a_thought and is_aside(remark)):
            yield remark, gap.end


def _stands_alone(remark: Sentence) -> bool:
    """With no punctuation after it, it must be a whole statement, or name the task first: "the gym one cancel that"."""
    if remark.match("(you know | about)? (the | that | my) _{0,3} (reminder | task | thing | one) (about _{1,3})? $"):
        return True
    return (
        (remark.last > 2 or bool(remark.match("im _")))
        and is_statement(remark)
        and not remark.search("im (~ing | gonna) $")
    )


def _closing_remarks(sentence: Sentence, start: int) -> Iterator[tuple[int, Sentence, bool]]:
    """Each place where a request from `start` may end, the remark after it, and whether that is set apart."""
    at = start + 2
    for _ in range(_MOST_CUTS):
        if at >= sentence.last or not (gap := sentence.search_gap(_BEFORE_A_REMARK, at)):
            break
        remark, at = sentence.part(gap.end), gap.end + 1
        ends_a_thought = sentence.search(r". | ! | \?", gap.start, gap.end)
        if (is_statement(remark) or (ends_a_thought and is_aside(remark))) and not remark.search(_MORE_THAN_A_REASON):
            yield gap.start, remark, "apart" in gap.groups
    if start:
        yield sentence.length, sentence.part(0, 0), True


def _points_back(text: Sentence) -> bool:
    """The "him" of "Sam took over, so make it say call him" would mean nothing in the task."""
    return bool(text.search("him | her | them | there $ | (?! make | keep | that) _ (it | that) $"))


def _read_between(before: Sentence, request: Sentence, after: Sentence, read: Read) -> TaskChange | None:
    remarks = before.with_text(", ".join(filter(None, [before.text, after.text])))
    if (that := request.search("that (day | days | morning | week) 's? (?! only | too) (?= _)")) and len(
        days := days_in(before)
    ) == 1:
        request = request.with_text(f"{request.without(that[:2])} {days[0].phrase}")  # "that day's digest"
    whole, that_time = request.with_text(without_courtesy(request.text)), request.search(THAT_TIME)
    request = request.with_text(without_courtesy(request.said(0, that_time.start if that_time else request.last)))
    if updated := update_from(before, request):
        return named_by(before, updated)
    change = read(with_thing_named(request, before)) or without_on_that_day(before, request, read)
    if change and change.verb == "reword":  # what follows may be more of the text
        change = read(whole) if not after.last or request.words[request.last - 1] == "<quote>" else None
        that_time = None
    if (
        change
        and change.verb in ("reword", "append")
        and before.last
        and _points_back(request.with_text(change.phrase))
    ):
        return None
    if not change or (whole.search("until then $") and not remarks.search(RETURN)):
        return None
    if change.verb in ("append", "substitute") and remarks.search("today | tonight | tomorrow | this (week | time)"):
        return None
    if change.verb in ("cancel", "pause", "skip"):
        change = (
            None
            if remarks.search(_A_WISH) and change.verb == "cancel"
            else limited_by(change, request, remarks, read, asked=bool(that_time))
        )
    elif that_time or says_more_of_the_time(change, remarks):
        return None
    if not change:
        return None
    change = named_by(before, change)
    return replace(change, may_be_once=True) if may_pass(change, request, remarks) else change
