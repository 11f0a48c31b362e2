"""Things that a model can write and send, which people ask for by name and with no verb: "a morning briefing"."""

from tickler.language.phrases.words import word_set
from tickler.language.sentences.text.mentions import WORDS_IN_A_PHRASE
from tickler.language.sentences.text.sentence import Sentence

REPORTS = word_set(
    """
    analysis audit breakdown brief briefing check comparison digest forecast overview quiz recap report review roundup
    rundown scan search summary update updates
    """
)
_CONTENT = word_set(
    """
    affirmation article challenge email fact haiku headlines horoscope idea ideas joke lesson list message news poem
    price prices prompt puzzle question quote recipe riddle scores stats status stories story suggestion tip
    tips verse weather word
    agenda draft exercise facts jokes outline phrase plan problem questions quotes recipes recommendation
    recommendations suggestions trivia words workout
    """
)
_A_STATEMENT = """
    i | we | you | he | she | they | it | is | are | was | were | has | have | had | does | did | do | not
    | no | isnt | wasnt | doesnt | didnt | stop | cancel | skip | pause | comes | goes | airs | arrives
    | starting | runs | looks | ~ed (at | every | on | $)
"""


def names_a_report(sentence: Sentence, at: int) -> bool:
    return not REPORTS.isdisjoint(sentence.words[at : at + 8]) and not sentence.search("meeting | call", at, at + 4)


def names_content(sentence: Sentence, at: int) -> bool:
    """Whether the words from `at` only name something to send, and say nothing about it."""
    named = not (REPORTS | _CONTENT).isdisjoint(sentence.words[at : at + 4])
    asks = sentence.text.endswith("?")
    return named and sentence.words[at] != "my" and not asks and not sentence.search(_A_STATEMENT, at)


def wishes_for_words(sentence: Sentence) -> bool:
    """ "I want a joke every day" asks for something that can be sent. "I need coffee every day" does not."""
    to_be_told = sentence.search("to (know | receive | be (sent | told)) | (sent | delivered) (to me)?")
    ordered = sentence.search("(id (like | love) | i would (like | love) | (can | could) i get) (a | an | some | #)")
    return bool(to_be_told or (ordered and sentence.search("# (am | pm) | at #"))) or not (
        REPORTS | _CONTENT
    ).isdisjoint(sentence.words[:WORDS_IN_A_PHRASE])
