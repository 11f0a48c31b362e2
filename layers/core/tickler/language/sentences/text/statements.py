"""Tells a statement ("I've already called", "too noisy") from an order, a condition or one more name in a list."""

from tickler.language.sentences.text.mentions import speaks_of_time
from tickler.language.sentences.text.sentence import Sentence
from tickler.language.sentences.text.verbs import PAST_FORMS, order_verb

BREAK = r"(, | . | ; | : | - | ! | \? | <open> | <close>)"
PAST = f"(~ed | {' | '.join(sorted(PAST_FORMS))})"
_FINITE = f"""
    i am | is | are | isnt | arent | was | wasnt | were | has | hasnt | have | havent | had | does | doesnt | dont | did
    | didnt | will | wont | cant | im | ive | ill | its | thats | theres | hes | shes | theyre | weve | 's (a | an)
    | (~s | 's) (~ing _ | back | off | out | over | done | not | away | fine)
    | comes | keeps | starting | ends | {PAST}
"""
_SUBJECT = "(i | we | he | she | they | it | nobody | no one) _"
_ELLIPSIS = f"""
    (way | just | so)? (already | too _ | no (?! wait | ,) _ | not (~ing | ~ed | useful | relevant | on _ | at _ | in _)
    | ~ing (?! and | $ | _? (reminder | reminders | one | task)) | change of (plan | plans) | on (vacation | holiday
    | leave | a trip) | out of | off | away | back | sick | busy | done | all (done | set | sorted) | _? holiday
    | day off | long weekend | {PAST})
"""
_INTERJECTION = """
    (ok | okay | oh | hey | hi | ugh | lol | haha | sorry | thanks | thank you | please | my bad | good news | yeah
    | anyway | you know what | one more thing | heads up | fyi)+ $
"""
_A_QUESTION = """
    (am | are | is | was | did | didnt | do | does | have | has | can | should | will | would) (i | we | you | it)
"""
_LIMIT = "# | now | once | time | while | later | soon | then | next | afterwards | eventually | sometime | sometimes"
_HEDGE = """
    if | unless | whether | maybe | might | perhaps | wonder | wondering | thinking | said | says | told | asked
    | kidding | joking | (i | we) (mean | meant) | (when | once | what | how | why) _
"""


def is_statement(words: Sentence) -> bool:
    """Whether each clause only says how things are, so that a request beside it stands as it is."""
    start = 0
    while start < words.last:
        gap = words.search_gap(f"({BREAK} | because | so (?= i | we))+", start)
        end = gap.start if gap else words.last
        if end > start and not _is_one_statement(words.part(start, end)):
            return False
        start = gap.end if gap else words.last
    return True


def is_harmless(words: Sentence) -> bool:
    """For words that are set apart before a request, where even "bad week" or a name asks for nothing more."""
    if is_statement(words):
        return True
    limits = speaks_of_time(words.reader, 0, words.last) or words.search(f"{_HEDGE} | {_LIMIT}")
    return not (limits or order_verb(words.words[:8]) or words.search("dont | do not | never | not | except | all"))


def _is_one_statement(clause: Sentence) -> bool:
    if clause.match(_INTERJECTION):
        return True
    if clause.match(_A_QUESTION):
        return False
    if clause.search(_HEDGE) or clause.match("but | and | or | except | only | not (the | my) | dont | do not"):
        return bool(clause.match("(dont | do not) (need | use | want) (it | them | that) _{0,2} $"))
    if clause.match(f"{_SUBJECT} | {_ELLIPSIS}"):
        return True
    verb = clause.search(_FINITE)
    return verb is not None and (verb.start <= 2 or not order_verb(clause.words[:8]))
