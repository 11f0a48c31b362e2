"""Wishes, which ask for something with no order: "I'd like a briefing", "a short summary would help"."""

from tickler.language.sentences.creating.deliverables import has_content_word, names_a_report
from tickler.language.sentences.text.mentions import WORDS_IN_A_PHRASE
from tickler.language.sentences.text.sentence import Sentence
from tickler.language.sentences.text.verbs import TIMED_THINGS

WISH = """
    ((i | we)? (also | really | just)? (will? need | want | wanna | would (like | love) | could (use | do with))
    | (id | wed) (also | really | just)? (like | love | appreciate | enjoy) | (can | could | may) (i | we) (get | have)
    | lets (have | do (?= a | an) | get (?= a | an)) | what i (want | need) is | how about (?= a | an)
    | (is it | would it be) possible (?= to) | (itd | it? would) be (great | nice | good | helpful | useful) (?= to)
    | any chance of | looking for (?= a | an) | have (?= (a | an | the) _+ (ready | waiting)))
    (to? (get | receive | have | see | hear | be sent | start getting))? (?! to | you | it)
"""
_WISH_TO_KNOW = "(i? (want | need | would like) | id (like | love)) to (know | be told | find out) (?! , | . | $)"
_NEW_REPORT = """
    (lets | (i | we)? (want | need | would like) to | id like to)? (schedule | set up | setup) me? (?= a | an | some)
"""
_WOULD_HELP = """
    (would | will) (really? help (me | us)? (out | a lot | loads)? | be (really | very | so | super)? (great | nice
    | good | helpful | useful | handy | lovely | amazing | perfect | ideal))
"""
_TO_BE_TOLD = """
    to (know | receive | find out | see (my | the) | be told) | sent | written | summarised | summarized | what | which
"""
_A_KIND_OF_TEXT = "(a | an) _{0,2} look (- ahead | at) | (a | an) _{0,2} (sense | idea | picture | read) (of | on)"
_SOME = "(a | an | some | the | #)"


def as_an_order(sentence: Sentence, at: int) -> str | None:
    """ "I want a briefing" as "Give me a briefing", which a model can act on by itself."""
    if wish := sentence.match(_WISH_TO_KNOW, at):
        return f"Tell me {sentence.said(wish.end, sentence.length)}"
    wish = sentence.match(WISH, at) or (sentence.match(_NEW_REPORT, at) if names_a_report(sentence, at) else None)
    if wish:
        return f"Give me {sentence.said(wish.end, sentence.length).removesuffix('?')}"
    praise = sentence.search(f"{_WOULD_HELP} ($ | , | .)", at) if sentence.match("a | an | some | #", at) else None
    if not praise:
        return None
    thing, rest = sentence.said(at, praise.start), sentence.said(praise.end, sentence.length)
    return f"Give me {thing[0].lower()}{thing[1:]}{f'. {rest}' if rest else ''}"


def wishes_for_words(sentence: Sentence) -> bool:
    """ "I want a joke every day" asks for something that can be sent. "I need coffee every day" does not."""
    if sentence.search(_TO_BE_TOLD) or sentence.search(_A_KIND_OF_TEXT):
        return True
    ordered = sentence.search(f"(id (like | love) | would (like | love) | (can | could) i get) {_SOME}")
    is_timed = sentence.search("# (am | pm) | at #") and TIMED_THINGS.isdisjoint(sentence.words[:WORDS_IN_A_PHRASE])
    return (
        bool(ordered and is_timed)
        or names_a_report(sentence, 0)
        or has_content_word(sentence.words[:WORDS_IN_A_PHRASE])
    )
