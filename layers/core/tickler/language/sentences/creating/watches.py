"""Requests to watch a page: "tell me when URL changes"."""

from tickler.language.phrases.facts import Recurs
from tickler.language.phrases.words import word_set
from tickler.language.sentences.creating.conditions import CHECKS
from tickler.language.sentences.creating.options import TELL_ME
from tickler.language.sentences.intents import NewTask, Options
from tickler.language.sentences.text.mentions import find_mentions
from tickler.language.sentences.text.sentence import Sentence, parse_phrase

_LONGEST = 40
_PAGE = "((the | this) (page | site | website | feed) (at | :)?)? <url>"
_WATCHING = "watch | monitor | track | keep (an eye | tabs) on"
_A_CHANGE = """
    change | changes | changed | updated | updates | different | new (post | posts | entry | entries | item | items)
    | (something | anything) new
"""
_ANY_CHANGE = word_set(
    """
    <url> a about alert an and any anything anythings as at been but change changed changes check checking content
    different do email enough entries entry ever every eye feed fine for gets good has if is it item items its keep know
    let link look me message moment monitor new notify of on only page ping please plenty poll post posts shout site
    something somethings soon tabs tell text that the there theres this time to track updated updates warn watch website
    when whenever will i id like need want hear be told notified alerted posted published appears
    """
)
"""With no other words than these, any change will do, and no model has to judge it."""
_WISH_TO_KNOW = "(want | need | like) to (know | hear | be)"
_WATCH_FOR = f"""
    ({_WATCHING}) {_PAGE} (for | ,? and only? {TELL_ME}) | {TELL_ME} (when | whenever | as soon as) {_PAGE} _
    | {TELL_ME} (when | whenever | as soon as | once) _{{2,10}} (on | at | to) {_PAGE}
    | (when | whenever | if | every time) {_PAGE} _? ({_A_CHANGE}) ,?
      (summarise | summarize | tell | send | explain | give | show | list | let)
"""
_COMPARES = """
    (if | whether | when | whenever | what | whats | anything | anythings | any | for) _{0,5}
    (change | changes | changed | different | updated | new (?! york | zealand | jersey | delhi | mexico | orleans))
"""


def watch_in(job: Sentence) -> Options:
    """A prompt that asks how a page has changed is given the difference, which it could not work out itself."""
    about_one_page = job.words.count("<url>") == 1 and job.search(f"{CHECKS} | {TELL_ME} | what | whats | any")
    return _watch_of(job) if about_one_page and job.search(_COMPARES) else {}


def read_watch(sentence: Sentence) -> NewTask | None:
    """A reminder if any change will do, and else a prompt."""
    if "<url>" not in sentence.words or sentence.length > _LONGEST:
        return None
    times = [time for time in find_mentions(sentence) if time.facts]
    rest = sentence.with_text(sentence.without(*((time.start, time.end) for time in times)))
    any_change = _asks_for_any_change(rest)
    if not any_change and (times or not rest.match(_WATCH_FOR)):
        return None
    when = " ".join(time.phrase for time in times)
    parsed = parse_phrase(when)
    if when and not (parsed and parsed.recurring):
        return None
    when = when if parsed and Recurs in parsed.facts else f"every hour {when}".strip()
    if any_change:
        return NewTask("reminder", f"{_url_in(rest)} has changed", when, options=_watch_of(rest))
    return NewTask("prompt", rest.text, when, options=_watch_of(rest) | {"memory": True, "context": "isolated"})


def _watch_of(request: Sentence) -> Options:
    return {"watch": {"url": _url_in(request)}}


def _url_in(request: Sentence) -> str:
    at = request.words.index("<url>")
    url = request.said(at, at + 1).strip("<>")
    return url if "://" in url else f"https://{url}"


def _asks_for_any_change(request: Sentence) -> bool:
    words = [token.word for token in request.reader.tokens if token.kind != "sign"]
    if words.count("<url>") > 1 or not _ANY_CHANGE.issuperset(words):
        return False
    is_told = request.search(f"{TELL_ME} | {_WATCHING} | (check | poll) _+ for | {_WISH_TO_KNOW}")
    on_a_change = request.search(f"(if | when | whenever | time | soon | moment | of | about | for) _* ({_A_CHANGE})")
    return bool(request.match(f"({_WATCHING}) {_PAGE} $") or (is_told and on_a_change))
