"""How a job begins. A sentence with a time is a request only if the rest of it is an order."""

from collections.abc import Sequence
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
    agenda appointment appointments bus cab calendar call calls concerts deadlines dinner event events flight flights
    forecast game games interview lunch meal meals meeting meetings menu movie movies party plan plans reservation ride
    schedule table taxi temperature ticket tickets traffic train trains uber weather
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
    | pay (?! attention) | water | feed the | pick up | drink | eat | walk (?! me | through)
    | stretch | meditate | practice | practise | wash
"""
"""A pattern for the start of an order that no model could carry out."""

_OTHERS = word_set(
    """
    alert announce answer apply approve archive ask assess assign audit back backup benchmark browse build bump buy
    call capture charge chase check choose clean clear click clone close collect comment commit compose compress
    compute confirm contact convert copy crawl curl delete deliver deploy detect diff disable do double download draft
    draw drop dump email empty enable ensure estimate evaluate examine execute export extract feed fetch file fill
    filter finish fix flag flush follow format forward generate get go grab greet grep help import index inform
    inspect install investigate kick kill label launch let lint load lock log measure merge message migrate monitor
    motivate mute nag notify nudge open order pay perform pick ping play poll post prepare print probe process produce
    prompt prune publish pull purge push query rank read reboot rebuild recheck reconcile record refresh regenerate
    reindex release reload remind remove rename renew reply request rerun reset respond restart restore resume
    retrieve retry revert rewrite roll rotate run save say scale scan scrape see send share shut snapshot sort start
    stop submit sweep switch sync tag take tally test text tidy track translate triage trigger try turn tweet unlock
    update upgrade upload use validate verify visit wake warn watch water wipe wish write
    aggregate categorise categorize classify consolidate dedupe deduplicate encrypt enumerate grade group highlight hit
    ingest optimise optimize parse prioritise prioritize proofread rebase recalculate redeploy render resend resolve
    advise challenge cheer coach crunch curate dig encourage peek pester proof quote rate recite skim spin tail
    brainstorm critique inventory lookup pitch rehearse revise scour sketch spell total trawl
    hunt round comb condense distill narrate paraphrase reword shortlist spot
    chart exec graph jot plot prep shorten simplify tabulate
    retrain score select surface sum transcribe trim unsubscribe vacuum
    """
)
_VERBS = ASKING | ARRANGING | _OTHERS
_PHRASAL = {
    **dict.fromkeys(("come up", "think up", "think of", "dream up"), "suggest"),
    **dict.fromkeys(("break down", "size up", "weigh up", "figure out"), "analyse"),
    **dict.fromkeys(("map out", "whip up", "flesh out", "mock up", "lay out"), "draft"),
    **dict.fromkeys(("fact check", "sanity check", "cross check"), "check"),
    **dict.fromkeys(("catch me", "fill me", "walk me"), "brief"),
}
"""Two words that begin an order, with the verb that they are read as."""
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
    if (verb, following) == ("do", "not"):
        return None
    if meant := _PHRASAL.get(f"{verb} {following}"):
        return meant
    if (verb, following) == ("work", "out"):  # "work out at 6am" is for the gym
        return "calculate" if after in _OBJECTS | CLAUSE_WORDS else None
    return verb if verb in _VERBS and not _is_news(verb, following, after) else None


def _is_news(first: str, second: str, third: str) -> bool:
    """As in "Build failed at 3am" and "Release notes are due", whose first word is no verb here."""
    if second in _PLURALS_TOO:
        return first not in ("check", "count", "find", "list", "show", "summarise", "summarize")
    if second in _AFTER_A_NOUN or (second.endswith("ed") and third in _AFTER_NEWS):
        return True
    plain_noun = second.isalpha() and second not in _OBJECTS and second not in CLAUSE_WORDS
    return plain_noun and third in _FINITE and (first not in _CHECKING or third not in ("is", "are"))
