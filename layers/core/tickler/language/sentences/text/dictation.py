"""Puts speech as it would be written: without "um", with "at ten, no, eleven" as eleven, and in the usual words."""

from tickler.language.phrases.words import SMALL_NUMBERS, WEEKDAYS
from tickler.language.sentences.text.sentence import Sentence

_LONGEST = 80
_MOST_SLIPS = 8
_NUMBER = f"(# | {' | '.join(SMALL_NUMBERS)} | twenty | thirty | forty | fifty)"
_DAY = f"(today | tonight | tomorrow | {' | '.join(name for name in WEEKDAYS if name.endswith('day'))})"
_HOUR = f"({_NUMBER}{{1,3}} (half: am | pm)? | noon | midnight)"
_FILLER = f"""
    ,? (um | umm | uh | uhh | erm) ,? | (the (?= the) | a (?= a) | to (?= to) | my (?= my) | every (?= every))
    | (at | in | for | every | around) (filler: ,? like ,?) (?= {_NUMBER} | a | an | half | noon)
    | (can | could | would) you (also: ,? (like | maybe) ,?)
"""
_NO = "(, | - | .)* ((no | wait | sorry | oops | actually | i (mean | meant) | make (it | that) | or rather) ,?)+"
_SLIPS = (
    f"""(slip: {_HOUR} {_NO} at?) (meant: {_NUMBER}{{1,3}} | noon | midnight)
        (?= $ | , | . | am | pm | oclock | to | on | in | at | every | about | and | this | {_DAY})""",
    f"(slip: {_DAY} {_NO} (on | every)?) (meant: {_DAY})",
    f"(slip: {_NUMBER}{{1,2}} (minutes | hours | days) {_NO} in?) (meant: {_NUMBER}{{1,2}} (minutes | hours | days))",
)
_BEFORE_A_REQUEST = "# | am | pm | alarm | reminder"
_USUAL_WORDS = {
    "remember me (?= to | about | at | in) | remind (to me | me remind me) | remind my (?= to | at | in)": "remind me",
    "(i want that you | is possible to | please to | you can) (?= remind | set | make | wake)": "",
    "you remind me (?! of)": "remind me",
    "for? all the days (?! of | that | i)": "every day",
    "all the (?= ~days at)": "on",
    "of (?= the (morning | afternoon | evening))": "in",
}
"""What people whose first language is not English often say."""


def as_written(sentence: Sentence) -> Sentence:
    if sentence.length > _LONGEST or sentence.search("/"):  # a path's words may be anything
        return sentence
    for _ in range(_MOST_SLIPS):
        if (text := _without_filler(sentence) or _without_slip(sentence) or _in_usual_words(sentence)) is None:
            break
        sentence = sentence.with_text(text)
    return sentence


def _without_filler(sentence: Sentence) -> str | None:
    found = sentence.search(_FILLER, 1)
    if not found or sentence.said(found.start, found.end).isupper():
        return None
    start, end = next(iter(found.groups.values()), (found.start, found.end))
    return f"{sentence.said(0, start)} {sentence.said(end, sentence.length)}".strip()


def _in_usual_words(sentence: Sentence) -> str | None:
    for pattern, usual in _USUAL_WORDS.items():
        found = sentence.search(pattern)
        # After other words, they are likely to be the job's.
        if found and (not found.start or sentence.match(_BEFORE_A_REQUEST, found.start - 1)):
            return " ".join(
                filter(None, [sentence.said(0, found.start), usual, sentence.said(found.end, sentence.length)])
            )
    return None


def _without_slip(sentence: Sentence) -> str | None:
    """After "9am", a bare "10" may be in either half of the day, which is for `corrections` to weigh."""
    found = next(filter(None, map(sentence.search, _SLIPS)), None)
    if not found or ("half" in found.groups and not sentence.match("am | pm", found.end)):
        return None
    if sentence.match(f"(?! at | to | for | in | until | around | every) _ {_NUMBER}+ {_NO}", found.start - 1):
        return None  # "room 4 no 12" has no time in it
    return f"{sentence.said(0, found.start)} {sentence.said(found.groups['meant'][0], sentence.length)}".strip()
