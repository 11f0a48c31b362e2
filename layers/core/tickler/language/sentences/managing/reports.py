"""Messages that say what has been done, and so may answer a reminder: "rang her", "the bins are out"."""

from tickler.language.phrases.words import word_set
from tickler.language.sentences.intents import SignalAnswer, Target
from tickler.language.sentences.managing.targets import content_words
from tickler.language.sentences.text.mentions import find_mentions
from tickler.language.sentences.text.sentence import Sentence
from tickler.language.sentences.text.statements import BREAK, PAST, is_harmless

_LONGEST = 24
_AGREEING = (
    f"(yes | yep | yeah | yup | ok | okay | right | got it | thanks | thank you | cheers | dear | there | {BREAK})*"
)
_DONE = "(done | did | sorted | handled | finished | completed | (took | taken) care of | dealt with | seen to)"
_DID = f"({_DONE} | (deed: {PAST} | taken | given | eaten | written | put | hung | let | threw | swept | shut))"
_JUST = "(just | already | all | both | finally | now | been)*"
_PARTICLE = "(up | out | off | in | over | away | down | back)"
_ENDING = f"{_PARTICLE}? (already | now | just now | earlier today? | this morning | _{{1,2}} (minutes | mins) ago)? $"
_REPORTS = (
    f"""(i | ive | i have)? {_JUST} {_DID} (object: it | them | him | her) {_PARTICLE}? (with | at | on
    | from) _{{1,3}} $""",
    "(i | ive)? (just had (object: it | them) | already had (it | them) | had (it | them) already) $",
    f"(i | ive | i have | we | weve)? {_JUST} {_DID} (object: _{{0,6}}?) {_ENDING}",
    f"all (set | good) $ | (object: _{{1,4}}?) (is | are | has | have | was | were)? {_JUST} {_DID} {_ENDING}",
    "(object: _{1,3}?) (is | are) all? ((deed: out) | clear | clean | empty | ready) now? $",
)
_UNFINISHED = """
    not | no (?! worries | problem | problems | issues) | never | nobody | nothing | but | didnt | havent | hasnt | isnt
    | arent | cant | couldnt | wont | almost | nearly | half | some | most | partly | yet | still | later | again | if
    | voicemail | wrong | yesterday | last | need | try | remind | rest
"""
_IN_VAIN = "closed | shut | engaged | busy | unavailable | cut off | hung up | on hold | sold out | declined | bounced"
_NO_ACHIEVEMENT = word_set(
    """
    annoyed asked began bored broke cancelled canceled confused crashed delayed died dropped exhausted expired failed
    felt forgot found got hated heard hurt ignored liked lost loved misplaced missed moved needed noted noticed
    overslept paused postponed pushed quit ran received remembered rescheduled said saw skipped slept snoozed spilled
    started stopped stressed swamped tired tried wanted wondered worried
    """
)
_FINISHING = word_set("booked called emailed filed messaged paid posted rang replied sent submitted taken texted")
_CONTACTED = "called | rang | phoned | texted | messaged | replied | wrote"
_NO_THING = word_set("her him it thats theyre they them everything everyone")


def read_report(sentence: Sentence) -> SignalAnswer | None:
    """The first clause says what was done. Any others must not take that back."""
    if sentence.length > _LONGEST or sentence.search(_UNFINISHED) or "?" in sentence.words:
        return None
    agreeing = sentence.match(_AGREEING)
    start = agreeing.end if agreeing else 0
    gap = sentence.search_gap(f"({BREAK} | and (?= i | he | she | they | its | all | {PAST} | gone))+", start)
    report, rest = sentence.part(start, gap.start if gap else None), sentence.part(gap.end if gap else sentence.length)
    found = next(filter(None, map(report.match, _REPORTS)), None)
    if not is_harmless(rest) or rest.search(_IN_VAIN):
        return None
    if found and rest.match("all (set | done | sorted) $ | (done | sorted) $"):
        return SignalAnswer("done", may_be_chat=True)
    if not found:
        return None
    deed, thing = report.group(found, "deed").lower(), report.with_text(report.group(found, "object"))
    if (
        deed in _NO_ACHIEVEMENT
        or find_mentions(thing)
        or thing.match("(he | she | you | who | what | well | get | to be) $")
    ):
        return None
    if deed in _FINISHING and not thing.last:
        deed = ""
    if deed and thing.last and found.groups["object"] < found.groups["deed"] and report.match("it (?! is | was | has)"):
        return None  # "it rained"
    if thing.last and report.search(f"({_CONTACTED}) $") and not report.search("is | are | was | were | been | all"):
        return None  # "Mum called"
    words = tuple(word for word in content_words(thing) if word not in _NO_THING and not _is_a_particle(thing, word))
    return SignalAnswer("done", target=Target(words=words, said=thing.text), may_be_chat=True, deed=deed)


def _is_a_particle(words: Sentence, word: str) -> bool:
    return bool(words.with_text(word).match(_PARTICLE))
