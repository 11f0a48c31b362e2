"""Tells a statement ("I've already called", "too noisy") from an order, a condition or one more name in a list."""

from tickler.language.phrases.tokens import plain
from tickler.language.sentences.text.mentions import speaks_of_time, time_at
from tickler.language.sentences.text.sentence import Sentence
from tickler.language.sentences.text.verbs import PAST_FORMS, order_verb

BREAK = r"(, | . | ; | : | - | ! | \? | <open> | <close>)"
_MORE_PAST_FORMS = (
    "been | done | gone | taken | given | eaten | written | broken | began | became | fell | threw | hung"
)
PAST = f"((?! feed | need | speed | seed | weed | bed | shed | red) ~ed | {' | '.join(sorted(PAST_FORMS))})"
_FINITE = f"""
    (never | always | usually | often | rarely) ~s | i am | is | are | isnt | arent | was | wasnt | were | werent
    | has | hasnt | have | havent | had | does | doesnt
    | dont | did | didnt | will | wont | cant | cannot | couldnt | wouldnt | im | ive | ill | its | thats | theres | hes
    | shes | theyre | weve | theyve | youre | 's (a | an) | (~s | 's) (~ing _ | back | off | out | over | done | not
    | away | fine | all | too | no | already | still) | comes | keeps | starting | ends | needs | wants | hates | likes
    | loves | prefers | knows | thinks | seems | goes | gets | takes | makes | says | stays | opens | closes | begins
    | finishes | lives | {PAST} | {_MORE_PAST_FORMS}
"""
_LINKING = """
    about | after | and | around | as | at | before | but | by | for | from | in | into | like | of | off | on | or
    | over | plus | re | regarding | than | to | with | without | all | both | also | just | only | even | not | then
    | please | now
"""
# Whatever stands between a subject and an object is a verb, so verbs need no list: "the office sends the same".
_SUBJECT_VERB_OBJECT = f"""
    ((?! {_LINKING}) _){{1,5}}? (just | also | only)? (?! {_LINKING} | ~ing | one | reminder | task | half) _
    (the | a | an | my | our | his | their | it | me | us | him | them | everything | nothing)
"""
_SUBJECT = """
    (i | we | he | she | they | it | nobody | no one | everyone | everybody | someone | somebody | nothing | people) _
"""
_ELLIPSIS = f"""
    (way | just | so | still | really | totally | bit | a bit | kinda | pretty | very | super)?
    (already | too _ | no (?! wait | ,) _ | not (~ing | ~ed | useful | relevant | worth | on _ | at _ | in _)
    | ~ing (?! and | $ | _? (reminder | reminders | one | task)) | change of (plan | plans) | on (vacation | holiday
    | leave | a trip) | out of | off | away | back | sick | busy | done | all (done | set | good | {PAST}) | _? holiday
    | day off | long (weekend | story) | ready | never (~ed | read | use | open | look) | (lucky | silly | poor) me
    | turns out | (looks | seems | sounds) like | (useless | pointless | annoying | boring | stuck | late | ill) $
    | _? waste of | (new | big | bad | rough | crazy | good | great) (job | day | week | night | news | year | term) $
    | {PAST})
"""
_WHEREABOUTS = "(still | currently)? (at | in | on) (the | a | an | my | work | home | school)"
_AFTER_IS = "on | in | at | up | down | shut | home | here | due | full | empty | ill | a | an | the | ~ing $ | ~y $"
_INTERJECTION = """
    (ok | okay | oh | hey | hi | ugh | lol | haha | sorry | thanks | thank you | please | my bad | good news | yeah
    | anyway | you know what | one more thing | heads up | fyi | honestly | frankly | oops | whoops | right | well
    | great | cool | nice | perfect | phew | yay | finally | sadly | unfortunately | tbh | btw | cheers | yes | yep)+ $
"""
_A_QUESTION = """
    (am | are | is | was | did | didnt | do | does | have | has | can | could | should | will | would)
    (i | we | you | it | there) | (is | are | was | did | does | can | could | should | will | would) (the | my)
    | (when | whenever | once | what | whats | how | why | which | who | where | until | after | before) _
"""
_LIMIT = "# | now | once | time | while | later | soon | then | next | afterwards | eventually | sometime | sometimes"
# What somebody else said is news, unless the request itself may be their words.
_HEDGE = """
    if | unless | whether | maybe | might | perhaps | wonder | wondering | thinking | provided | assuming | in case
    | as long as | not sure | kidding | joking | (i | we) (mean | meant) | (only | but) (when | once)
    | (said | says | told | asked) (me | us | you)? ($ | to | <quote>)
"""
_DOUBT = """
    if (?! you (would | could | can | dont mind) | thats ok) | unless | maybe | perhaps | provided | assuming
    | in case | as long as | not sure | (?! am) _ kidding | joking | joke | (i | we) (mean | meant) _
    | (actually | wait) ,? no | never mind | nevermind | second (thought | thoughts) | hypothetically | suppose
    | why would | what (happens | would)
"""
_GO_AHEAD = "(can | could | would) (we | you) (do that)? $"
_MORE_TO_IT = """
    (can | could | would | will | should) (you | i | we) | remind | please _ | dont | do not | not | only | just
    | except | also | then | when | once | after | until | wait | no $ | #
    | _{0,3} (reminder | task | one) (too | as well)? $
"""
_NO_USE = "(dont | do not) really? (need | use | want | read | open) (it | them | that | those | these) _{0,2} $"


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
    limits = speaks_of_time(words.reader, 0, words.last) or words.search(f"{_HEDGE} | {_A_QUESTION} | {_LIMIT}")
    return not (limits or order_verb(words.words[:8]) or words.search("dont | do not | never | not | except | all"))


def is_aside(words: Sentence) -> bool:
    """For whole sentences beside a request. They may say anything that neither asks for more nor puts it in doubt."""
    if words.search(_DOUBT) or words.search(f"(said | says | wrote | asked | example) _? {BREAK}* $"):
        return False
    start = 0
    while start < words.last:
        gap = words.search_gap(f"({BREAK} | so | but | and)+", start)
        clause = words.part(start, gap.start if gap else words.last)
        if clause.last and not _is_one_statement(clause) and _asks_or_limits(clause):
            return False
        start = gap.end if gap else words.last
    return True


def _asks_or_limits(clause: Sentence) -> bool:
    if clause.match(_GO_AHEAD):
        return False
    limits = (speaks_of_time(clause.reader, 0, clause.last) or clause.search("#")) and not clause.search(_FINITE)
    return bool(limits or order_verb(clause.words[:8]) or clause.match(_MORE_TO_IT))


def _is_one_statement(clause: Sentence) -> bool:
    if clause.match(f"{_INTERJECTION} | {_NO_USE}"):
        return True
    if clause.match(_A_QUESTION) or clause.search(_HEDGE):
        return False
    if clause.match("but | and | or | except | only | not (the | my) | dont | do not"):
        return False
    lead = time_at(clause, 0)
    if lead and lead.end > 1 and order_verb(clause.words[lead.end : lead.end + 8]):
        return False  # "on Friday list what came in"
    if clause.match(f"{_SUBJECT} | {_ELLIPSIS}"):
        return True
    verb = clause.search(_FINITE)
    if order_verb(clause.words[:8]):
        return verb is not None and 0 < verb.start <= 2 and not clause.match("_ (me | us | it | the | my | a | an)")
    if clause.match(_WHEREABOUTS) and not speaks_of_time(clause.reader, 0, clause.last):
        return not clause.search(f"{_LIMIT} | end | start | future | meantime")
    return bool(verb or clause.match(_SUBJECT_VERB_OBJECT)) or _has_a_short_is(clause)


def _has_a_short_is(clause: Sentence) -> bool:
    """ "The car's in the garage", whose words have lost their apostrophe."""
    found = clause.search(f"~s ({_AFTER_IS})")
    return found is not None and "'" in plain(clause.said(found.start, found.start + 1))
