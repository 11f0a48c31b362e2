"""Requests to watch a page: "tell me when URL changes"."""

from tickler.language.phrases.facts import Recurs
from tickler.language.sentences.creating.options import TELL_ME
from tickler.language.sentences.intents import NewTask
from tickler.language.sentences.text.mentions import find_mentions
from tickler.language.sentences.text.sentence import Sentence, parse_phrase

_LONGEST = 40
_PAGE = "((the | this) (page | site | website | feed) (at | :)?)? <url>"
_CHANGES = "(changes | has changed | is updated | gets updated | updates | changed | is different | updated)"
_WATCH = f"""
    ({TELL_ME} (when | whenever | if) (anything | something) {_CHANGES} (on | at) {_PAGE}
    | (when | whenever | if) {_PAGE} {_CHANGES} ,? {TELL_ME}
    | {TELL_ME} (when | whenever | if) {_PAGE} (has | gets) a? new (post | posts | entry | entries | item | items)
    | {TELL_ME} (when | whenever | if | every time | as soon as) ((anything | something) (on
    | at))? {_PAGE} {_CHANGES} | {TELL_ME} (of | about) any? (changes | updates) (to | on | at) {_PAGE}
    | {TELL_ME} (when | whenever | if) (theres | there is | there are) (a | any)? (change | changes) (to | on
    | at) {_PAGE} | (watch | monitor | track | keep an eye on) {_PAGE} $ | (watch | monitor | track | check
    | poll | keep an eye on) {_PAGE} (for any? (changes | updates) (,? and {TELL_ME})? | ,? (and
    | but)? only? {TELL_ME} only? ((when | whenever | if) (it | its | the page | anything | something) {_CHANGES}
    | (of | about) any? changes))) $
"""
_WATCH_FOR = f"""
    (watch | monitor | keep an eye on) {_PAGE} (for | ,? and only? {TELL_ME}) | {TELL_ME} (when | whenever
    | as soon as) {_PAGE} _ | (when | whenever | if | every time) {_PAGE} {_CHANGES} ,? (summarise | summarize | tell
    | send
    | explain | give | show | list | let)
"""


def read_watch(sentence: Sentence) -> NewTask | None:
    """A reminder if any change will do, and else a prompt."""
    if "<url>" not in sentence.words or sentence.length > _LONGEST:
        return None
    request = sentence
    if checking := sentence.search(
        "(, | . | ; | -)* (check | checking) it? (?= every | hourly | daily | once | twice)"
    ):
        request = sentence.with_text(sentence.without((checking.start, checking.end)))
    times = [time for time in find_mentions(request) if time.facts]
    rest = request.with_text(request.without(*((time.start, time.end) for time in times)))
    any_change = rest.match(_WATCH)
    if not any_change and (times or not rest.match(_WATCH_FOR)):
        return None
    when = " ".join(time.phrase for time in times)
    parsed = parse_phrase(when)
    if when and not (parsed and parsed.recurring):
        return None
    at = rest.words.index("<url>")
    url = rest.said(at, at + 1).strip("<>")
    url = url if "://" in url else f"https://{url}"
    when = when if parsed and Recurs in parsed.facts else f"every hour {when}".strip()
    if not any_change:  # a model has to judge each change
        return NewTask(
            "prompt", rest.text, when, options={"watch": {"url": url}, "memory": True, "context": "isolated"}
        )
    return NewTask("reminder", f"{url} has changed", when, options={"watch": {"url": url}})
