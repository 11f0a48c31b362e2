"""How a job begins. A sentence with a time is a request only if the rest of it is an order."""

from collections.abc import Sequence
from difflib import get_close_matches
from functools import lru_cache
from itertools import dropwhile

from tickler.language.phrases.words import word_set

ASKING = word_set(
    """
    analyse analyze brief calculate compare compile count describe digest explain find forecast gather give identify
    list look outline predict preview quiz recap recommend report research review search show suggest summarise
    summarize teach tell
    """
)
"""These ask about things, which have times of their own: "list the meetings on Friday"."""

ARRANGING = word_set(
    """
    add arrange assume block book cancel change create extend imagine invite keep make mark meet move note organise
    organize pause plan postpone put remember rent reschedule reserve schedule set snooze suppose
    """
)
"""These take a time of their own: "book a table tomorrow at 7pm"."""

MAKING = word_set("create make organise organize put")
"""Those of `ARRANGING` that may well be done on a schedule: "make a backup every night"."""

CLAUSE_WORDS = word_set("that what whats which who whose why how when where if whether because while")
"""After one of these, a time is likely to be the clause's: "tell me what is due on Friday"."""

TIMED_THINGS = word_set(
    """
    agenda appointment appointments bus cab calendar call calls class classes concerts deadlines dinner event events
    flight flights forecast game games interview lunch meal meals meeting meetings menu movie movies party plan plans
    reservation ride schedule table taxi temperature ticket tickets traffic train trains uber weather
    """
)
"""A time after one of these is likely to be its own: "the weather at 5pm"."""

CHANGING = """
    (bump | change | delay | move | pause | postpone | push | reschedule | resume | shift | skip | snooze | switch)
"""
"""A pattern for the verbs that are more likely to be about a task than to be its work, if one has those words."""

ERRAND = """
    call (?! the? _? (api | endpoint | webhook | function | tool))
    | take (?! a | an | _? (snapshot | screenshot | stock))
    | pay (?! attention) | water | feed the | pick up | drink | eat | walk (?! me | through | -)
    | stretch | meditate | practice | practise | wash
"""
"""A pattern for the start of an order that no model could carry out."""

_OTHERS = word_set(
    """
    advise aggregate alert announce answer apply approve archive ask assess assign audit back backup benchmark
    brainstorm browse build bump buy call capture categorise categorize challenge charge chart chase check cheer choose
    classify clean clear click clone close coach collect comb comment commit compose compress compute condense confirm
    consolidate contact convert copy crawl critique crunch curate curl dedupe deduplicate delete deliver deploy detect
    diff dig disable distill do double download draft draw drop dump email empty enable encourage encrypt ensure
    enumerate estimate evaluate examine exec execute export extract feed fetch file fill filter finish fix flag flush
    follow format forward generate get go grab grade graph greet grep group help highlight hit hunt import index inform
    ingest inspect install inventory investigate jot kick kill label launch let lint load lock log lookup measure merge
    message migrate monitor motivate mute nag narrate notify nudge open optimise optimize order paraphrase parse pay
    peek perform pester pick ping pitch play plot poll post prep prepare print prioritise prioritize probe process
    produce prompt proof proofread prune publish pull purge push query quote rank rate read rebase reboot rebuild
    recalculate recheck recite reconcile record redeploy refresh regenerate rehearse reindex release reload remind
    remove rename render renew reply request rerun resend reset resolve respond restart restore resume retrain retrieve
    retry revert revise reword rewrite roll rotate round run save say scale scan score scour scrape see select send
    share shorten shortlist shut simplify sketch skim snapshot sort spell spin spot start stop submit sum surface sweep
    switch sync tabulate tag tail take tally test text tidy total track transcribe translate trawl triage trigger trim
    try turn tweet unlock unsubscribe update upgrade upload use vacuum validate verify visit wake warn watch water wipe
    wish write
    """
)
_VERBS = ASKING | ARRANGING | _OTHERS
_PHRASAL = {
    **dict.fromkeys(("come up", "think up", "think of", "dream up"), "suggest"),
    **dict.fromkeys(("break down", "size up", "weigh up", "figure out"), "analyse"),
    **dict.fromkeys(("map out", "whip up", "flesh out", "mock up", "lay out"), "draft"),
    **dict.fromkeys(("fact check", "sanity check", "cross check"), "check"),
    **dict.fromkeys(("catch me", "fill me", "walk me", "bring me", "talk me", "clue me"), "brief"),
    **dict.fromkeys(("poke around", "ask around", "shop around"), "research"),
}
"""Two words that begin an order, with the verb that they are read as."""
_OFTEN_MISSPELT = ("analyze", "compare", "generate", "recommend", "research", "summarise", "summarize", "translate")
_NEAR_MISS = 0.85
_BEFORE_A_VERB = ("please", "just", "also", "quickly", "briefly", "automatically", "kindly", "then", "re", "-")
# Many verbs are nouns too. What comes next gives away "Tomorrow, review is cancelled" and "On Friday, do I work?".
_AFTER_A_NOUN = word_set(
    "is isnt was wasnt are were has had will would went got gets seems looks sounds starts starting ends works "
    "broke fails i we you they he she s ran happens takes took needs begins began expires arrives came comes goes"
)
_PLURALS_TOO = word_set("closes crashes opens runs")
_FINITE = word_set("is isnt are arent was wasnt were werent came went")
_AFTER_NEWS = word_set(". ! , again around at every in last on this today tonight") | {""}
_CHECKING = word_set("check confirm ensure make note say see test verify") | ASKING


_IRREGULAR = """
    ate:eat bought:buy broke:break brought:bring came:come caught:catch drank:drink drove:drive fed:feed felt:feel
    flew:fly forgot:forget found:find gave:give got:get heard:hear hurt:hurt kept:keep left:leave lost:lose made:make
    met:meet paid:pay quit:quit ran:run rang:ring said:say sat:sit saw:see sent:send slept:sleep sold:sell spent:spend
    spoke:speak told:tell took:take went:go woke:wake won:win wore:wear wrote:write
"""
PAST_FORMS = dict(pair.split(":") for pair in _IRREGULAR.split())
"""With the plain form of each."""
_OBJECTS = word_set("a all an any me my our the")
_AFTER_DO = _OBJECTS | word_set("another it one some that this <code>")
_AFTER_A_VERB = _OBJECTS | {"some", "through"}
_NOT_VERBS = (
    CLAUSE_WORDS
    | _AFTER_A_NOUN
    | set(PAST_FORMS)
    | word_set(
        """
    about after all almost am and around at be before both but by can could did do during even for from half have in
    into it like may maybe might must near not now of off on once only or out over should since so such then there
    though through to under until up with without yet
    again just never often quite rather same still today tomorrow tonight
    dread enjoy feel hate hope love miss need want wish
    """
    )
)


def seems_an_order(first: str, second: str) -> bool:
    """For a verb that is not listed: "vacuum the database". `first` is as it was written."""
    inflected = first.endswith(("s", "ed", "ing", "ly")) and not first.endswith("ss")
    return first.isalpha() and first.islower() and not inflected and first not in _NOT_VERBS and second in _AFTER_A_VERB


def plain_verb(gerund: str) -> str | None:
    """The "send" of "sending"."""
    stem = gerund.removesuffix("ing")
    return next((verb for verb in (stem, f"{stem}e", stem[:-1]) if verb in _VERBS), None)


def order_verb(words: Sequence[str]) -> str | None:
    """The verb, if `words` begin an order. Only the first few are looked at."""
    asked = tuple(words[:2]) in (("can", "you"), ("could", "you"), ("would", "you"))
    verb, following, after, *_ = *dropwhile(_BEFORE_A_VERB.__contains__, words[2 * asked : 8]), "", "", ""
    if verb == "do" and following not in _AFTER_DO and following not in _VERBS:  # "do cats need it every day?"
        return None
    if meant := _PHRASAL.get(f"{verb} {after if following == '-' else following}"):
        return meant
    if verb in ("have", "take") and "look" in words[1:8] and following in ("a", "another"):
        return "look"
    if (verb, following) == ("work", "out"):  # "work out at 6am" is for the gym
        return "calculate" if after in _OBJECTS | CLAUSE_WORDS else None
    verb = verb if verb in _VERBS else _respelt(verb)
    return verb if verb in _VERBS and not _is_news(verb, following, after) else None


@lru_cache(maxsize=256)
def _respelt(word: str) -> str:
    inflected = word.endswith(("s", "ed", "ing", "er", "y", "ion"))
    return word if inflected else next(iter(get_close_matches(word[:20], _OFTEN_MISSPELT, 1, _NEAR_MISS)), word)


def _is_news(first: str, second: str, third: str) -> bool:
    """As in "Build failed at 3am" and "Release notes are due", whose first word is no verb here."""
    if second in _PLURALS_TOO:
        return first not in ("check", "count", "find", "list", "show", "summarise", "summarize")
    if second in _AFTER_A_NOUN or (second.endswith("ed") and third in _AFTER_NEWS):
        return True
    plain_noun = second.isalpha() and second not in _OBJECTS and second not in CLAUSE_WORDS
    return plain_noun and third in _FINITE and (first not in _CHECKING or third not in ("is", "are"))
