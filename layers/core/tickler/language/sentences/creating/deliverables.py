"""Things that a model can write and send, which people ask for by name and with no verb: "a morning briefing"."""

from collections.abc import Iterable

from tickler.language.phrases.words import word_set
from tickler.language.sentences.text.sentence import Sentence
from tickler.language.sentences.text.statements import BREAK
from tickler.language.sentences.text.verbs import ERRAND, order_verb

REPORTS = word_set(
    """
    analysis audit background backgrounder breakdown brief briefing check comparison digest forecast outlook overview
    profile quiz recap report research review roundup rundown scan search snapshot summary update updates wrapup writeup
    """
)
_CONTENT = REPORTS | word_set(
    """
    advice advisory affirmation agenda alert anecdote article balance benchmark caption challenge checklist condition
    count deal delay depth draft earnings email example exercise explainer explanation fact figure finding futures
    gossip haiku headline highlight horoscope idea insight inventories joke lesson level list listing meme mention
    message metric news number odds opening outline pager paper phrase pick plan poem post prediction preview price
    problem prompt puzzle question quote ranking rate recipe recommendation release result riddle roster route
    rumor rumour sales score shortlist speed standing stat statistic status stock stories story suggestion table tally
    tidbit tip total trade traffic trend triage trivia verse warning weather word workout wrap yield
    """
)
_A_STATEMENT = """
    i (?! -) | im | id | ive | we | you | he | she | they | it | its | is | are | was | were | has | have | had | does
    | did | do | not | no | isnt | wasnt | doesnt | didnt | will | would | should | stop | cancel | skip | pause | comes
    | (?! what | whats) _ ~s (the | a | an | my | our | me | us | his | her | their) | nobody | everyone | someone
    | sends | gets | gives | wants | needs | reads | writes | likes | makes | takes | brings | publishes | asks | keeps
    | says | goes | airs | arrives | starting | runs | looks | (?! speed | feed) ~ed (at # | every | on ~day | $)
"""
# What follows one of these describes the thing, and may have verbs of its own: "a list of what is due".
_DESCRIBING = f"{BREAK} | what | whats | who | which | how | whether | if | that | where"
_LINKS = "of | on | about | for | from | in | at | by | with | near | nearby | around | across | over | under | vs"
_LOOKED_UP = f"""
    the? (best | cheapest | latest | newest | top | trending | upcoming) _{{1,4}} ({_LINKS})
    | _{{1,2}} of the (day | week)
"""
_TWO_WORDS = "(write | wrap | round) -? up | run - down | deep dive | one -? pager"
_A_TOPIC = "of | on | about | for"
_FOR_A_PERSON = f"my | / | {ERRAND} | (?! a | an) _? (workout | exercise | lesson | table for) (?! plan | ideas)"
_WORDS_IN_A_NAME = 8


def has_content_word(words: Iterable[str]) -> bool:
    return any(word in _CONTENT or word.removesuffix("s") in _CONTENT for word in words)


def names_a_report(sentence: Sentence, at: int) -> bool:
    is_named = not REPORTS.isdisjoint(sentence.words[at : at + 8]) or sentence.search(_TWO_WORDS, at, at + 8)
    return bool(is_named) and not sentence.search("meeting | call", at, at + 4)


def is_a_name(words: Sentence, at: int = 0) -> bool:
    """Whether the words from `at` only name something, and say nothing about it."""
    describing = words.search_gap(_DESCRIBING, at)
    end = describing.start if describing else words.last
    return end > at and not words.search(_A_STATEMENT, at, end)


def _has_content_at_its_head(name: Sentence, start: int, end: int) -> bool:
    """The head of "price list for tiles" is "list". In "prices go up" and "report deadline", it is no content."""
    link = name.search(f"{_LINKS} | ~ing (the | my | a | an)", start + 1, end)
    end = link.start if link else end
    if name.match("_ ~s _", start, end) and order_verb([name.words[start + 1].removesuffix("s")]):
        return False  # "Ana emails status updates"
    heads = [at - 1 for at in range(start + 1, end) if name.words[at] in ("and", "+", "to")]
    return has_content_word(name.words[at] for at in [*heads, end - 1]) or bool(name.search(_TWO_WORDS, start, end))


def names_content(sentence: Sentence, at: int) -> bool:
    """Whether they name something to send. "Pay the balance" and "sales meeting" are for a person."""
    describing = sentence.search_gap(_DESCRIBING, at)
    end = min(describing.start if describing else sentence.last, at + _WORDS_IN_A_NAME)
    words = sentence.words[at:end]
    is_an_order = order_verb(words) and not (has_content_word(words[:1]) and sentence.match(_A_TOPIC, at + 1))
    for_a_person = sentence.match(_FOR_A_PERSON, at) or sentence.search("meeting | call | class | club", at, end)
    link = sentence.search("with _", at, end)
    with_someone = link and sentence.said(link.end - 1, link.end).istitle()
    asks = sentence.text.endswith("?")
    is_content = _has_content_at_its_head(sentence, at, end) or bool(sentence.match(_LOOKED_UP, at, end))
    return is_content and is_a_name(sentence, at) and not (is_an_order or for_a_person or with_someone or asks)
