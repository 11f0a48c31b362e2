"""The words by which a sentence names tasks: "the dentist reminder", "my 6am alarm", "all but the digest", "it"."""

from typing import Literal

from msgspec.structs import replace

from tickler.language.phrases.facts import Clocks, Date, DayParts, ForDuration, FromNow, Holiday, Month, Period, Year
from tickler.language.phrases.rules.cadences import ADVERBS
from tickler.language.phrases.words import ORDINALS, SMALL_NUMBERS, word_set
from tickler.language.sentences.intents import Target
from tickler.language.sentences.text.mentions import Mention, find_mentions, time_at
from tickler.language.sentences.text.sentence import POSSESSIVE, Sentence, parse_phrase

Noun = Literal["task", "reminder", "alarm", "timer", "prompt", "command"]
_NOUNS: dict[str, Noun] = {
    **dict.fromkeys(("task", "job", "schedule", "automation", "routine", "alert", "notification"), "task"),
    **dict.fromkeys(("reminder", "nag", "nudge"), "reminder"),
    **dict.fromkeys(("timer", "countdown"), "timer"),
    "alarm": "alarm",
    "prompt": "prompt",
    "command": "command",
}
GENERAL_WORDS = word_set(
    """
    analysis breakdown brief briefing check comparison digest email idea lookup message monitor monitoring overview ping
    preview recap report research roundup run rundown scan script search suggestion summary thing thingy tracker update
    watch watcher
    """
)
"""What people call a task. They show that one is meant, but its text need not have them."""
STOP_WORDS = word_set(
    """
    a about active again all already an and any are as at be called coming concerning containing created current
    currently do every existing for from had has have her him i in involving is it its ive just live made me mention
    mentioning mentions my named now of on one ones our pending please re regarding related relating s say says
    scheduled set that thats the their them these this those titled to up ups us w was we which with you your
    """
)
_NAMES_AFTER_AN_ARTICLE = ("it", "ups", "us")  # "the UPS reminder"
_PRONOUN = """
    (it | that | this | (that | this) (one | task | reminder) | the (last | latest | previous) (task | reminder)
    | (the | that) (one | task | reminder) (i | you) just _ up? | what i just _ up?) $
"""
_POSITION = (
    "(the? (nth: ~th | first | second | third | last | #) (one | task | reminder)? | (number | no . | task) (n: _)) $"
)
_EXCEPT = ",? (except for? | but not? | apart from | other than | besides)"
_ONE_OF = "(one of | (a | an) (?= _{0,2} of mine $)) (?= _) | something $"
_PAUSED = """
    paused | suspended | disabled | on (hold | pause) | (turned | switched) off
"""
_POINTING = ("it", "my", "that", "the", "this")
_EACH = ("all", "every", "both", "any")
_WHATEVER = word_set("anything stuff things what whatever whatevers whats")
_THINGS = ("stuff", "things")
_LONGEST = 24
_TITLES = word_set("appt ave dept dr jr mr mrs ms mt no prof rd sr st vs")


def read_targets(sentence: Sentence) -> tuple[Target, ...] | None:
    """One target, or one for each in "the dentist and gym reminders". None if the words name no task."""
    if sentence.last > _LONGEST:
        return None
    whole = read_target(sentence)
    joins = [
        at for at in range(sentence.last) if sentence.words[at] in ("and", ",", "+") and not sentence.joins_words(at)
    ]
    if not whole or not joins or whole.excepted or whole.ids or sentence.search("to | about", 0, joins[0]):
        return (whole,) if whole else None
    in_a_time = any(time.start < joins[0] < time.end for time in find_mentions(sentence))
    ends = zip([0, *(at + 1 for at in joins)], [*joins, sentence.last], strict=True)
    parts = [read_target(sentence.part(start, end)) for start, end in ends if start < end]
    if in_a_time or not all(parts):
        return (whole,)
    if unnamed := [part for part in parts if part and part.is_pronoun]:
        # In "that and the gym reminder", one task would be left out.
        return None if any(part.said.lower().startswith(_POINTING) for part in unnamed) else (whole,)
    if (
        any(part and (part.when or part.upcoming) and not (part.words or part.noun) for part in parts[1:])
        and parts[0]
        and parts[0].words
    ):
        return None  # "the digest tomorrow and on the 20th" is one task, and not whatever else is due then
    last = parts[-1]
    shared = last.when if last and last.words and last.said.endswith(last.when) else ""  # "A and B tomorrow"
    return tuple(
        replace(part, noun=part.noun or whole.noun, when=part.when or shared, several=False) for part in parts if part
    )


def read_target(sentence: Sentence) -> Target | None:
    said, words = sentence.said(0, sentence.last), sentence.words[: sentence.last]
    if not words or sentence.match(_PRONOUN):
        return Target(said=said)
    if sentence.match("(them | those | these | both) (all | both)? $ | (all | both) of (them | those | these) $"):
        return Target(several=True, said=said)
    if one_of := sentence.match(_ONE_OF):
        among = read_target(sentence.part(one_of.end))
        return among and replace(among, noun=among.noun or "task", several=False, unnamed=True, said=said)
    if position := _position(sentence):
        return Target(position=position, said=said)
    if (excepting := sentence.search(_EXCEPT)) and excepting.start:
        kept, target = read_targets(sentence.part(excepting.end)), read_target(sentence.part(0, excepting.start))
        return replace(target, excepted=kept, said=said) if kept and target and target.several else None
    if "<id>" in words:
        ids = tuple(sentence.said(at, at + 1).strip("`").lower() for at, word in enumerate(words) if word == "<id>")
        only_ids = all(word in ("<id>", ",", *STOP_WORDS) or word.removesuffix("s") in _NOUNS for word in words)
        return Target(ids=ids, several=len(ids) > 1, said=said) if only_ids else None
    return None if _spans_sentences(sentence) else _described(sentence)


def _spans_sentences(words: Sentence) -> bool:
    """A task's name does not, though it may hold "Dr. Lee"."""
    gap = words.search_gap(r"(. | ; | ! | \?) _", 1)
    return gap is not None and (words.words[gap.start] != "." or not _is_a_title(words.words[gap.start - 1]))


def _is_a_title(word: str) -> bool:
    return len(word) == 1 or word in _TITLES


def names_a_task(target: Target) -> bool:
    """Whether the words can only be about a task, as "my order" need not be."""
    general = any(word.removesuffix("s") in GENERAL_WORDS for word in target.words[-1:])
    return bool(target.ids or target.noun or target.position or general)


def content_words(sentence: Sentence, skipped: frozenset[int] = frozenset()) -> list[str]:
    """The words that tell one task from another, those in quotes and addresses too."""
    found: list[str] = []
    for at, token in enumerate(sentence.reader.tokens):
        if token.word in ("<quote>", "<code>", "<url>"):
            inner = sentence.said(at, at + 1).strip("\"'`“”‘’<>").replace("://", " ").replace("www.", "")
            found += content_words(sentence.with_text(inner.replace("`", " ").replace('"', " ")))
        elif _is_initials(sentence, at):
            found.append(f"{token.word}&{sentence.words[at + 2]}")
        elif _is_initials(sentence, at - 1) or _is_initials(sentence, at - 2):
            continue
        elif at not in skipped and token.kind != "sign" and not _is_a_stop_word(sentence.words, at):
            found.append(token.word)
    return found


def _is_initials(sentence: Sentence, at: int) -> bool:
    """As in "Q&A"."""
    return at >= 0 and len(sentence.words[at]) == 1 and sentence.said(at, at + 3)[1:-1] == "&"


def _is_a_stop_word(words: list[str], at: int) -> bool:
    is_a_name = words[at] in _NAMES_AFTER_AN_ARTICLE and words[at - 1] in ("the", "my", "our")
    return words[at] in STOP_WORDS and not is_a_name


def _position(sentence: Sentence) -> int:
    if not (found := sentence.match(_POSITION)):
        return 0
    at = (found.groups.get("nth") or found.groups["n"])[0]
    word = sentence.words[at]
    digits = word.rstrip("stndrh")
    if sentence.reader.kinds[at] == "ordinal" and found.end == at + 1:
        return 0  # "the 15th" is a day
    return -1 if word == "last" else int(digits) if digits.isdecimal() else (ORDINALS | SMALL_NUMBERS).get(word, 0)


def _described(sentence: Sentence) -> Target | None:
    words = sentence.words[: sentence.last]
    times = _times(sentence)
    when = " ".join(time.phrase for time in times)
    if (times and not parse_phrase(when)) or sentence.search("from _{1,4} (to | until | through)"):
        return None
    skipped = {at for time in times for at in range(time.start, time.end)}
    nouns = [at for at, word in enumerate(words) if word.removesuffix("s") in _NOUNS and at not in skipped]
    nouns = [at for at in nouns if sentence.words[at + 1] not in GENERAL_WORDS]  # "the alerts summary"
    nouns = [at for at in nouns if not sentence.match("job (?= ~s | ~ing | board | hunt)", at)]  # "the job listings"
    flags = {at: word for at, word in enumerate(words) if at not in skipped and word in ("next", "everything")}
    if happening := sentence.search("(that | which) (runs | fires | comes | goes (off | out))"):
        skipped |= {*range(happening.start, happening.end)}
    if paused := sentence.search(_PAUSED):
        skipped |= {*range(paused.start, paused.end)}
        flags |= {at: "everything" for at, word in enumerate(words) if word in _WHATEVER}
    skipped |= {*nouns[:1], *flags, *(at for at, word in enumerate(words) if word in ("both", "anything", "list"))}
    named = words[nouns[0]] if nouns else ""
    everything = "everything" in flags.values() or words == ["all"] or words[:2] == ["my", "schedule"]
    everything |= bool(sentence.match("all of? (my | the) scheduled? (stuff | things) $"))
    return Target(
        words=() if everything and words[-1] in _THINGS else tuple(content_words(sentence, frozenset(skipped))),
        noun=_NOUNS[named.removesuffix("s")] if named else "task" if everything or words[-1] in ("one", "ones") else "",
        when=when,
        several=everything
        or named.endswith("s")
        or "ones" in words
        or (words[0] in _EACH and not (times and not times[0].start)),
        upcoming="next" in flags.values(),
        status="paused" if paused else "",
        said=sentence.said(0, sentence.last),
    )


def _times(sentence: Sentence) -> list[Mention]:
    """When the task is due. "The morning digest" and "the Christmas reminder" are told by their words."""
    found = [time for time in find_mentions(sentence) if time.phrase and time.whole]
    found = [time for time in found if ForDuration not in time.facts and time.phrase.lower() not in ADVERBS]
    for at in range(-1, sentence.last):
        leads = sentence.words[at] in ("for", "my", "the") or (at >= 0 and sentence.words[at + 1] in ("this", "next"))
        leads |= sentence.words[at + 2] == POSSESSIVE or bool(sentence.match("in _ $", at + 1))
        if leads and sentence.words[at + 1] != "one" and not any(time.start <= at + 1 < time.end for time in found):
            time = time_at(sentence, at + 1, bare_hour=True)  # "my alarm for 7", "for next week"
            kinds = {Clocks, Period, Month, Date} if sentence.words[at] == "for" else {Clocks, Period, Month}
            found += [time] if time and time.facts.kinds() & kinds else []
    return [
        time._replace(end=time.end + (sentence.words[time.end] == POSSESSIVE))
        for time in sorted(found, key=lambda time: time.start)
        if time.facts.kinds() != {FromNow}
        and (not time.facts.kinds() <= {DayParts, Holiday, Month, Year, ForDuration} or _is_a_month(sentence, time))
    ]


def _is_a_month(sentence: Sentence, time: Mention) -> bool:
    """ "March's report" is the one in March, but "the March report" may be about March."""
    if "month" in time.phrase.lower():
        return True
    return Month in time.facts and (sentence.words[time.end] == POSSESSIVE or sentence.words[time.start] == "in")
