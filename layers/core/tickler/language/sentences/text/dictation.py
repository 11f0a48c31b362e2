"""Takes out what people say aloud and would not write: "um", "at like seven", "at ten, no, eleven"."""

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


def as_written(sentence: Sentence) -> Sentence:
    if sentence.length > _LONGEST or sentence.search("/"):  # a path's words may be anything
        return sentence
    for _ in range(_MOST_SLIPS):
        if (text := _without_filler(sentence) or _without_slip(sentence)) is None:
            break
        sentence = sentence.with_text(text)
    return sentence


def _without_filler(sentence: Sentence) -> str | None:
    found = sentence.search(_FILLER, 1)
    if not found or sentence.said(found.start, found.end).isupper():
        return None
    start, end = next(iter(found.groups.values()), (found.start, found.end))
    return f"{sentence.said(0, start)} {sentence.said(end, sentence.length)}".strip()


def _without_slip(sentence: Sentence) -> str | None:
    """After "9am", a bare "10" may be in either half of the day, which is for `corrections` to weigh."""
    found = next(filter(None, map(sentence.search, _SLIPS)), None)
    if not found or ("half" in found.groups and not sentence.match("am | pm", found.end)):
        return None
    return f"{sentence.said(0, found.start)} {sentence.said(found.groups['meant'][0], sentence.length)}".strip()
