"""Sentences that change a task's job: all of it, by an addition, or by putting some words in place of others."""

from collections.abc import Iterator

from msgspec.structs import replace

from tickler.errors import Invalid
from tickler.language.phrases.facts import Except, Recurs, Start
from tickler.language.sentences.intents import TaskChange
from tickler.language.sentences.managing.change_parts import LONGEST_TARGET, TARGET, make_change, split_at
from tickler.language.sentences.text.commands import unquoted
from tickler.language.sentences.text.corrections import as_time
from tickler.language.sentences.text.mentions import find_mentions, only_of_time, speaks_of_time
from tickler.language.sentences.text.sentence import Match, Sentence
from tickler.language.sentences.text.statements import is_statement
from tickler.language.sentences.text.verbs import order_verb, seems_an_order

_LONGEST = 48
_EDIT = "(change | update | edit | modify | amend | fix | correct | tweak | adjust | switch)"
_MANAGING = (
    "(cancel | delete | stop | pause | resume | move | push | make | set | snooze | skip (it | that | the next))"
)
_REWORD = "(reword | rephrase | rewrite | retitle)"
_CAUSE = "(have | make | get | let | tell | ask | can | could | i (want | need) | id like)"
_SHOULD = "(should | needs to | ought to | has to | must)"
_TEXT = "(text | wording | words | message | prompt | command | instructions)"
_SAY = "(say | says | read | reads)"
_SO_IT = "(to | so that? it)"
_NAMED = "(target: it | that | this | <id> | (the | my | that | this) _{1,8}?)"
_TO_SAY = f"{_SO_IT} (just | now)? {_SAY} (: | ,)?"
_NEW_TEXT = (
    f"({_EDIT} | {_REWORD}) (the {_TEXT} (of | for | on | in))? {TARGET} {_TEXT}? ,? {_TO_SAY}",
    f"({_EDIT} | {_REWORD} | set | replace) the {_TEXT} (of | for | on | in) {TARGET} (to | with | :) :?",
    f"({_EDIT} | set | replace) {TARGET} (text | wording) (to | with | :) :?",
    f"{_REWORD} {TARGET} (to | as | :) :?",
    f"{_EDIT} what {TARGET} says to :?",
    f"replace {_NAMED} with (?= <quote> $)",
    f"{_CAUSE} {_NAMED} to? just? (say | read (?= : | <quote>)) :?",
    f"(the {_TEXT} (of | for | on))? {TARGET} (text | wording)? {_SHOULD} (just | now | actually)? (say | read) :?",
    f"new {_TEXT} for {TARGET} (: | is)",
)
_NO_TEXT_YET = (
    f"({_EDIT} | {_REWORD}) the (text | wording | words) (of | for | on | in) {TARGET} $",
    f"{_REWORD} {TARGET} $",
    f"{_EDIT} what {TARGET} says $",
)
_ADDS = """
    (include | add | exclude | mention | leave out | omit | use | cover | focus | ignore | highlight | flag | show
    | list | only (include | cover | show | tell | list | mention | look | use)) (?! also | to | should | , | : | -
    | include | add | mention | use | cover | show | focus)
"""
_ADDITION = f"also | (?! show | list) {_ADDS} | be | not | skip | stop | keep it"
_TOO = "(too | as well)"
_FROM_NOW_ON = "(from now on | going forward | in the? future | each time | every time)"
_HOW = """
    (a (bit | little | lot) | much | way | slightly)? (shorter | longer | briefer | simpler | funnier | friendlier
    | (more | less) (?! often | frequent | frequently | regular | regularly) _ | short | brief | concise | detailed
    | (~ed | broken | split | written) (down | out | up)? (by | as | into) _{1,3} | vegetarian | vegan | _ -? free
    | low -? _ | _ -? friendly | formal | casual | (in | as) (bullet points | bullets | a table | english | spanish
    | french | german | celsius | fahrenheit) | (to | under | at most | no more than)? (# | one | two | three | four
    | five | ten) (words | lines | sentences | bullets | items))
"""
_ADDED_THINGS = (
    f"(add | append | tack on?) (to | onto) {_NAMED} (: | (?= that)) (more: _+) $",
    f"add a (note | line) to {_NAMED} (that | saying | to | about | :) (more: _+) $",
    f"(add | append | tack) (?! on | to) (more: _{{1,14}}) (to | onto | into) (the end of)? {_NAMED} $",
    f"(include | put | mention) (more: _{{1,14}}) in {_NAMED} $",
    f"({_EDIT} | {_CAUSE}) {_NAMED} {_SO_IT}? also {_SAY} to? (more: _+) $",
    f"(i want | id like | can i (get | have)) (more: _{{1,8}}) (in | added to | included in) {_NAMED} $",
)
_ADDED_ORDERS = (
    f"{_CAUSE} {_NAMED} to? (more: (also | {_ADDS} | stop ~ing) _+) $",
    f"({_EDIT} {_NAMED} so that? it | {TARGET.replace('target', 'subject')} {_SHOULD}) (more: (also | {_ADDS}) _+) $",
    f"""(for | in | on | (when | whenever) you _) {_NAMED} (, | : | -)? ((can | could) you | please)* (more: (also
    | {_ADDS}) _+) $""",
)
_OUTCOME = "(more: (also | only | just | always | never)? (~s | doesnt | has) (?! (it | them) $) _+) $"
_ADDED_WISHES = {
    f"keep {_NAMED} (more: {_HOW} (and {_HOW})?) $": "keep it",
    f"{_CAUSE} {_NAMED} (to? be)? (more: {_HOW} (and {_HOW})?) $": "make it",
    f"{_EDIT} {_NAMED} so that? (its | it is) (more: {_HOW} (and {_HOW})?) $": "make it",
    f"{TARGET} {_SHOULD} be (more: {_HOW} (and {_HOW})?) $": "make it",
    f"{_EDIT} {_NAMED} so that? it {_OUTCOME}": "make sure that it",
    f"""make sure that? {_NAMED} (?= also | always | includes | covers | mentions | avoids | lists | shows | uses)
        {_OUTCOME}""": "make sure that it",
    f"(narrow down? | limit | restrict) {_NAMED} to (only | just)? (more: (?! #) _+) $": "only cover",
    f"(focus | refocus) {_NAMED} on (more: _+) $": "focus on",
    f"(for | in) {_NAMED} (, | : | -) no more? (more: _{{1,4}}) $": "leave out",
}
"""With the order that each adds to the job."""
_KEPT_BY_HAND = "list | calendar | cart | basket | order | playlist | agenda | diary | notes | spreadsheet | doc"
_NO_WORDS_OF_A_JOB = """
    reminder | task | alarm | timeout | nag | nagging | snooze | it $
    | (a | another | more | second) (note | line | one | time | day | repeat | name | limit) $
"""
_NOT = "(,? (instead of | rather than | in place of) | ,? and? not)"
_USE = (
    f"({_SAY} | use | uses | be (about | for) | (look | looks) at | check | checks | track | tracks | cover | covers)"
)
# In "the ferry check to use", "check" is the end of the name.
_NEW, _OLD = f"(?! , | : | - | to | so | should | {_USE}) (new: _{{1,8}}?)", "(old: _{1,6}?)"
_SUBSTITUTIONS = (
    f"""(for | in | on) {_NAMED} (, | : | -)? ((can | could) you | please)* ({_USE} | its
    | make it) {_NEW} {_NOT} {_OLD} $""",
    f"(for | in | on) {_NAMED} (, | : | -)? (change | replace | swap | switch) {_OLD} (to | with | for) {_NEW} $",
    f"({_EDIT} | {_CAUSE}) {TARGET} ({_SO_IT}? {_USE} | to) {_NEW} {_NOT} {_OLD} $",
    f"{TARGET} {_SHOULD} ({_USE} | be) {_NEW} {_NOT} {_OLD} $",
    f"{_USE} {_NEW} {_NOT} {_OLD} (in | for | on) {_NAMED} $",
    f"(change | replace | swap | switch) out? {_OLD} (to | with | for) {_NEW} (in | on) {_NAMED} $",
    f"{_CAUSE} {_NAMED} to? (do | show | send me? | give me | ~ise | ~ize) {_NEW} {_NOT} {_OLD} $",
    f"(for | in | on) {_NAMED} ,? (strike | delete) {_OLD} and (substitute | put | insert) {_NEW} $",
    f"make (target: it | that) {_NEW} {_NOT} {_OLD} $",
    f"{_EDIT} {TARGET} from {_OLD} to {_NEW} $",
)
_NEWS_THEN_EDIT = f"""
    (new: _{{2,14}}?) now? {_NOT} {_OLD} (now | anymore)? (. | , | ; | - | ! | so | please | (can | could) you)+
    {_EDIT} {_NAMED} {_TEXT}? accordingly? $
"""


def read_rewording(sentence: Sentence) -> TaskChange | None:
    is_short = sentence.length <= _LONGEST
    return (
        (_substitution(sentence) if is_short else None)
        or _new_text(sentence)
        or (_addition(sentence) if is_short else None)
    )


def read_new_job(sentence: Sentence, found: Match) -> TaskChange | None:
    """ "Change the digest to list new flats", where the words are no time."""
    target, _, job = next(split_at(sentence.part(found.end), "to :? | :"), (None, "", sentence))
    if not (target and target.length and job.last) or only_of_time(job.reader):
        return None
    adds = job.match(_ADDITION) or (job.search(f"{_TOO} $") and order_verb(job.words[:8]))
    change = make_change("append" if adds else "reword", target, job.text)
    if not change or (change.may_be_chat and not (change.targets[0].is_pronoun or adds)):
        return None
    if not (adds or change.targets[0].ids or job.match("<quote> $")):
        if not _may_be_a_whole_job(job):
            return None
        change = replace(change, may_be_partial=True)
    _refuse_new_time(job, verbatim=bool(change.targets[0].ids))
    return change


def _matches(sentence: Sentence, patterns: tuple[str, ...]) -> Iterator[Match]:
    return filter(None, map(sentence.match, patterns))


def _target(sentence: Sentence, found: Match) -> Sentence:
    return sentence.part(*(found.groups.get("target") or found.groups["subject"]))


def _new_text(sentence: Sentence) -> TaskChange | None:
    if bare := next(_matches(sentence, _NO_TEXT_YET), None):
        words = _target(sentence, bare)
        asked = None if words.search("to | as | : | so | <quote>") else make_change("reword", words)
        if asked and not asked.may_be_chat:
            return asked
    for found in _matches(sentence, _NEW_TEXT):
        job = sentence.part(found.end + bool(sentence.match(f"{_SAY} to _", found.end - 1)))
        if ending := job.match(f"(text: _+?) ,? (instead | {_FROM_NOW_ON}) $"):
            job = job.part(*ending.groups["text"])
        change = make_change("reword", _target(sentence, found), job.text) if job.last else None
        edits = sentence.match(f"{_EDIT} | {_REWORD} | (make | have) (it | that)")
        if (
            not change
            or (change.may_be_chat and not edits)
            or job.match(f"what | how | something | that | _+ {_TOO} $")
        ):
            continue
        _refuse_new_time(job, verbatim=True)
        return change
    return None


def _refuse_new_time(job: Sentence, *, verbatim: bool) -> None:
    times = [time for time in find_mentions(job) if not time.owner]
    at_an_end = [time for time in times if time.end >= job.last or not time.start]
    if any(time.facts.kinds() & {Recurs, Start, Except} for time in at_an_end) or (times and not verbatim):
        detail = (
            "Change a task's time and its job in separate messages. If all the words are the job, put them in quotes."
        )
        raise Invalid("not_understood", detail)


def _may_be_a_whole_job(job: Sentence) -> bool:
    """ "Change the digest to bullet points" says how it should differ, and does not give the whole job."""
    if job.match("<code> $ | run? .? / | run <code>"):
        return True
    if job.last < 2 or job.search("instead | too $ | as well $ | only $") or job.match("go (to | out) | come | run"):
        return False
    return bool(order_verb(job.words[:8])) or seems_an_order(job.words[0], job.words[1])


def _addition(sentence: Sentence) -> TaskChange | None:
    sentence = _without_lasting(sentence)
    too = sentence.search(f",? {_TOO} $")
    words = sentence.part(0, too.start) if too else sentence
    if too and (says := words.search(_SAY)) and "also" not in words.words:
        words = words.with_text(f"{words.said(0, says.start)} also {words.said(says.start, words.last)}")
    for found in _matches(words, _ADDED_THINGS):
        more, target = words.part(*found.groups["more"]), _target(words, found)
        if not (target.search(f"({_KEPT_BY_HAND}) $") or more.search(_NO_WORDS_OF_A_JOB)):
            change = _append(target, more, f"include {more.text}")
            return change and replace(change, addition=_for_a_reminder(more))
    for found in _matches(words, _ADDED_ORDERS):
        more = words.part(*found.groups["more"])
        return _append(
            _target(words, found), more, f"also {more.text}" if too and more.words[0] != "also" else more.text
        )
    for pattern, order in _ADDED_WISHES.items():
        if wish := words.match(pattern):
            more = words.part(*wish.groups["more"])
            return _append(_target(words, wish), more, f"{order} {more.text}")
    return _any_order(words, too=bool(too))


def _for_a_reminder(more: Sentence) -> str:
    that = more.match("that (?= _)")
    text = unquoted(more.said(that.end if that else 0, more.last))
    return f". {text[:1].upper()}{text[1:]}" if that or more.match("<quote>") or is_statement(more) else f" and {text}"


def _any_order(words: Sentence, *, too: bool) -> TaskChange | None:
    """ "Have the digest compare prices too", in which only the verb shows where the task's name ends."""
    if found := words.match(f"{TARGET} {_SHOULD} (?! be | come | go | have | start | stop | end)") or words.match(
        f"(for | in) {_NAMED} (, | : | -) ((can | could) you | please)*"
    ):
        splits = [(_target(words, found), words.part(found.end))]
    elif cause := words.match(f"{_CAUSE} (?= the | my | it)"):
        ends = range(cause.end + 1, min(words.last - 1, LONGEST_TARGET)) if too else ()
        splits = [(words.part(cause.end, at), words.part(at + (words.words[at] == "to"))) for at in ends]
    else:
        return None
    for target, more in splits:
        is_an_order = order_verb(more.words[:8]) and not more.match(f"just? ({_EDIT} | {_MANAGING})")
        change = _append(target, more, f"also {more.text}" if too else more.text) if is_an_order else None
        if change and (not change.may_be_chat or (too and target.match("it $"))):
            return change
    return None


def _without_lasting(sentence: Sentence) -> Sentence:
    found = sentence.match(f"{_FROM_NOW_ON} ,?") or sentence.search(f",? {_FROM_NOW_ON} $")
    return sentence.with_text(sentence.without(found[:2])) if found else sentence


def _append(target: Sentence, more: Sentence, order: str) -> TaskChange | None:
    """With a time, it is about when the task runs, or about one run, or is a new task."""
    times = [time for time in find_mentions(more) if time.owner != "noun"]
    if times or only_of_time(more.reader) or more.search("run | runs | remind | fire | go off | instead | urgent"):
        return None
    change = make_change("append", target, order)
    named = change and change.targets[0]
    if not named or (named.when and not target.match("the | my")) or target.search("today | tomorrow | tonight | next"):
        return None
    return change


def _substitution(sentence: Sentence) -> TaskChange | None:
    sentence = _without_lasting(sentence)
    news = sentence.match(_NEWS_THEN_EDIT)
    for found in [news] if news else _matches(sentence, _SUBSTITUTIONS):
        new, old = (sentence.part(*found.groups[name]) for name in ("new", "old"))
        if as_time(old.text) and (old.search("#") or speaks_of_time(old.reader, 0, old.last)) and as_time(new.text):
            return None  # a move
        if as_time(new.text) and find_mentions(new):
            return None
        if new.match("(it | that | this | them | those) $") or old.search(", | . _") or find_mentions(old):
            continue
        if change := make_change("substitute", _target(sentence, found), unquoted(new.text)):
            return replace(change, old=unquoted(old.text), may_be_partial=bool(news))
    return None
