"""Orders with a time to carry them out, as against remarks that only mention a time."""

from typing import NamedTuple

from tickler.errors import Invalid
from tickler.language.phrases.facts import (
    Cadence,
    Clocks,
    DayParts,
    Days,
    Duration,
    FromNow,
    Month,
    Period,
    Recurs,
    Relative,
    Weekday,
    Year,
)
from tickler.language.phrases.grammar import Parsed
from tickler.language.phrases.rules.cadences import ADVERBS
from tickler.language.phrases.words import word_set
from tickler.language.sentences.creating.conditions import as_a_check, speaks_only_if
from tickler.language.sentences.creating.deliverables import (
    REPORTS,
    has_content_word,
    is_a_name,
    names_a_report,
    names_content,
)
from tickler.language.sentences.creating.options import interval_of
from tickler.language.sentences.creating.reminder_openings import TO_BE_LOOKED_UP
from tickler.language.sentences.creating.reminder_times import is_daily_for_a_while
from tickler.language.sentences.creating.small_talk import asks_for_news, needs_the_conversation, owns_the_time
from tickler.language.sentences.creating.wishes import as_an_order, wishes_for_words
from tickler.language.sentences.intents import Certainty
from tickler.language.sentences.text.mentions import (
    WORDS_IN_A_PHRASE,
    Mention,
    find_mentions,
    is_a_time,
    speaks_of_time,
    time_at,
)
from tickler.language.sentences.text.sentence import SEPARATORS, Sentence
from tickler.language.sentences.text.statements import BREAK, PAST, is_statement
from tickler.language.sentences.text.time_split import (
    DAY_KINDS,
    HOUR_ONLY,
    Split,
    first_clause,
    is_at_end,
    split_after_time,
    split_around_time,
)
from tickler.language.sentences.text.verbs import (
    ARRANGING,
    ASKING,
    CLAUSE_WORDS,
    MAKING,
    TIMED_THINGS,
    order_verb,
    seems_an_order,
)

# With one of these first, a time needs no comma after it. "Daily report…" and "Friday run…" are names of things.
_PLAIN_OPENINGS = word_set("after at every from in next on once starting this today tomorrow tonight twice weekdays")
_REQUEST = """
    ((can | could | would | will) you | you (can | could | should) | i (want | need | would like) you to
    | id (like | love) you to | make sure (to | you) | be sure to | go ahead and) please?
"""
# "Schedule a task to check the logs" asks for one task, not for one that schedules others.
_NEW_TASK = """
    ((schedule | set up? | setup | create | make | add | start | i (want | need)) me? (a | an) | (?= new)) (new
    | recurring | scheduled | repeating | cron | background)* (when: _{0,3}?) (task | job | automation
    | routine | prompt | cron) (that runs | to run (?= every | at | daily) | for)?
"""
_ASIDE = "(right | just)? (after | before | once | when | while | ahead of) _{1,10}? ,"
_CONTINUATIONS = word_set("after and around at before but except for from in not on only or sharp to unless until (")
_PARTICIPLES = word_set("built got held left made paid ran said seen sent sold taken written wrote")
_TIMED_STATES = word_set(
    "arriving available closed closing departing done ending expiring free happening leaving open playing ready running"
)
_WORK = word_set(
    """
    archive audit back backup build check clean compile deploy download draft email execute export fetch generate merge
    message monitor ping poll post prune publish pull purge push reboot rebuild recheck refresh rerun restart retry
    review rotate run scan scrape see send summarise summarize sync test text triage upload verify
    analyse analyze brainstorm compare look prepare proofread reconcile research search update write
    """
)
"""A time that ends one of these orders says when to do it, unless the job names something with a time of its own."""
_OWN_WORK = word_set("come create do give go make plan put quiz recap recommend report suggest teach")
"""On days that repeat, these too are done then."""
_LONG_WORK = word_set("analyse analyze compare research")
_LASTING_WORK = word_set("keep track watch")
_WRITING = word_set("draft email message ping post send text write")
_NOT_ARRANGING = """
    keep (an eye | me | track | watch | tabs | ~ing) | add up | plan (my | our | out | me) | set me (a | an)
"""
_REPORTING = """
    (tell | show | send | give | email | text | ask | get | find) me | let me know | check | see | look | list
    | summarise | summarize | recap | report | find out | compare | review | go (through | over)
"""
_A_MESSAGE = """
    note | email | message | letter | caption | card | text | invite | invitation | reply | post | sign | toast | speech
    | notice | announcement | is | are | hes | shes | im | we | i
"""
_HANDS_OVER = """
    (give | get | make | read) me | put together | come up with | (create | make) (a | an) _? (list | summary | report)
"""
_AFTER_A_MIDDLE_TIME = """
    , | . | ; | : | - | <open> | and | but | then | with | to | for | about | on | of | if | whether | so | that
    | what | whats | which | how | who | a | an | the | my | only | using | from | in | covering
    | summarising | summarizing | listing | showing | including | until | <url>
"""


class Order(NamedTuple):
    split: Split
    certainty: Certainty = "sure"


def read_order(sentence: Sentence) -> Order | None:
    if framed := sentence.match(_NEW_TASK):
        return _framed_order(sentence, framed.end, sentence.group(framed, "when"))
    lead = time_at(sentence, 0)
    if lead and _is_a_lead(sentence, lead):
        split = _time_then_order(sentence, lead)
        return Order(split) if split else _named_report(sentence) if lead.end == 1 else None
    if (wished := as_an_order(sentence, 0)) is not None:
        order = _order_with_time(sentence.with_text(wished))
        return order if wishes_for_words(sentence) else None
    return _order_with_time(sentence) or _named_report(sentence)


def read_bare_order(sentence: Sentence) -> str | None:
    """The job of an order that says nothing of when."""
    wished = as_an_order(sentence, 0) if wishes_for_words(sentence) else None
    job = sentence.with_text(wished or as_a_check(sentence))
    words = job.words[: job.last]
    is_short = len(words) < 3 and "<code>" not in words
    if order_verb(words[:8]) not in ASKING | _WORK | _LASTING_WORK or is_short or needs_the_conversation(words):
        return None
    timed = any(time.owner != "noun" for time in find_mentions(job))
    return (
        None
        if timed or job.search("now | every | tasks | reminders | show me the _ $ | on hold | back $")
        else job.said(0, job.last)
    )


def _named_report(sentence: Sentence) -> Order | None:
    """ "Morning briefing every day at 7am" and "the gold price hourly, only if it moves", which have no verb."""
    first = next((one for one in find_mentions(sentence) if one.start and _says_when(one) and not one.owner), None)
    if not first or sentence.text.endswith("?") or not sentence.match(f"$ | {BREAK} | and | with", first.end):
        return None
    name = sentence.part(0, first.start)
    if names_content(name, 0):
        wished = sentence.with_text(f"Give me: {sentence.text}")
    elif is_a_name(name) and speaks_only_if(sentence.part(first.end), repeats=True):
        wished = sentence.with_text(f"Check {sentence.text}")
    else:
        return None
    found = find_mentions(wished)
    if not (time := _main_time(wished, found)):
        return None
    if not time.facts.kinds() & {Recurs, Days}:
        is_dated = Clocks in time.facts and time.facts.kinds() & DAY_KINDS and names_a_report(name, 0)
        return Order(split_around_time(wished, 0, found, time, "order"), "unlikely") if is_dated else None
    is_a_schedule = Clocks in time.facts or wished.match("every | hourly | daily | nightly | weekly", time.start)
    return Order(split_around_time(wished, 0, found, time, "order")) if is_a_schedule else None


def _framed_order(sentence: Sentence, at: int, when: str) -> Order | None:
    """What follows "schedule a task", which leaves no doubt that one is wanted."""
    if when and not time_at(sentence.with_text(when), 0):
        return None
    if lead := time_at(sentence, at):
        when, at = f"{when} {lead.phrase}".strip(), lead.end
    if not (link := sentence.match(",? (to | that will? | which will? | and) | : | ,", at)):
        return None
    job = sentence.part(link.end)
    verb, _, rest = job.text.partition(" ")
    if not order_verb(job.words[:8]):  # "a task that checks the logs"
        stems = (verb.removesuffix("s"), verb.removesuffix("es"))
        job = job.with_text(f"{next((stem for stem in stems if order_verb([stem])), verb)} {rest}")
    found = find_mentions(job)
    time = _main_time(job, found)
    if when and not (time and Recurs in time.facts and " " not in when):
        return Order(split_after_time(job, when, 0, "order"))
    return Order(split_around_time(job, 0, found, time, "order") if time else Split("", job.text, needs_time=True))


def _is_a_lead(sentence: Sentence, lead: Mention) -> bool:
    """Whether the sentence opens with a time, and not with "Morning!" or "One second"."""
    greeting = lead.facts.kinds() == {DayParts} and lead.end == 1
    parsed = Parsed(lead.facts, lead.end, Recurs in lead.facts)
    return not greeting and lead.facts.get(FromNow) != FromNow(Duration()) and is_a_time(sentence.reader, 0, parsed)


def _time_then_order(sentence: Sentence, lead: Mention) -> Split | None:
    words = sentence.words
    start = sentence.skip(lead.end, SEPARATORS)
    apart = start > lead.end or words[0] in _PLAIN_OPENINGS or Clocks in lead.facts or lead.end > 1
    apart = apart or (Recurs in lead.facts and words[start + 1] in ("me", "the", "my", "<url>", "<code>", "."))
    aside = sentence.match(_ASIDE, start) if Clocks in lead.facts else None
    if aside and not find_mentions(sentence.part(start, aside.end)):
        start = aside.end
    request = sentence.match(_REQUEST, start)
    job = sentence.skip(request.end if request else start, ("please", *SEPARATORS))
    is_exact = lead.facts.kinds() & {Recurs, Clocks, FromNow}
    for_a_report = apart and not _names_no_moment(lead) and names_a_report(sentence, job)
    if (is_exact or for_a_report) and (wished := as_an_order(sentence, job)) is not None:
        return (
            split_after_time(sentence.with_text(wished), lead.phrase, 0, "order")
            if wishes_for_words(sentence)
            else None
        )
    if apart and job < sentence.last and _is_a_job(sentence, lead, job, requested=job > start):
        if _names_no_moment(lead) or needs_the_conversation(words[job : sentence.length]):
            return None
        return split_after_time(sentence, lead.phrase, job, "order")
    # The time may go on in words that cannot be read. If an order follows them, that is worth saying.
    goes_on = words[start] in _CONTINUATIONS or (start == lead.end and words[start + 1] in ("time", ","))
    is_a_schedule = Clocks in lead.facts or (words[0] == "every" and start > lead.end)
    stands_apart = start > lead.end or lead.facts.kinds() & {Recurs, Days}
    if is_a_schedule and stands_apart and names_content(sentence, start) and not goes_on:
        return split_after_time(
            sentence.with_text(f"Give me: {sentence.said(start, sentence.length)}"), lead.phrase, 0, "order"
        )
    if goes_on and (order := _order_after_a_comma(sentence, start)):
        sentence.schedule(sentence.said(0, order - 1))
    return None


def _is_a_job(sentence: Sentence, lead: Mention, start: int, *, requested: bool) -> bool:
    """Whether what follows a time is an order, one with a condition, or a question to ask each time."""
    words, kinds = sentence.words, lead.facts.kinds()
    if words[start] == "<quote>" and start + 1 == sentence.last:
        return bool(order_verb(sentence.with_text(sentence.said(start, start + 1)[1:-1]).words[:8]))
    if order_verb(words[start : start + 8]):
        return True
    if words[start] == "if":
        return Recurs in kinds and _order_after_a_comma(sentence, start) is not None
    set_apart = words[start - 1] in SEPARATORS
    asked = words[sentence.length - 1] == "?" or words[start] in CLAUSE_WORDS
    if asked and not requested:
        is_a_series = Recurs in kinds and (set_apart or words[0] == "every")
        return is_a_series and asks_for_news(words[start : start + 3], set_apart=set_apart, timed=Clocks in kinds)
    scheduling = requested or words[0] == "every" or (set_apart and bool(kinds & {FromNow, Recurs, Clocks}))
    more_time = speaks_of_time(sentence.reader, start + 1, start + 3)  # "every day, bar the weekend"
    return scheduling and not more_time and seems_an_order(sentence.said(start, start + 1), words[start + 1])


def _order_after_a_comma(sentence: Sentence, start: int) -> int | None:
    words = sentence.words
    ahead = range(start + 1, min(start + WORDS_IN_A_PHRASE, sentence.length))
    return next((at for at in ahead if words[at - 1] in (",", ":") and order_verb(words[at : at + 8])), None)


def _names_no_moment(time: Mention) -> bool:
    """In "Today, list my meetings" and "This week, show the totals", the time says what to look at."""
    relative = time.facts.get(Relative)
    if relative and relative.days <= 0:
        return relative.days < 0 or len(time.facts) == 1
    return time.facts.kinds() <= {Period, Month, Year}


def _order_with_time(sentence: Sentence) -> Order | None:
    """An order whose time is at its end or in its middle."""
    verb = order_verb(sentence.words[:8])
    if not (verb or seems_an_order(sentence.words[0], sentence.words[1])):
        return None
    found = find_mentions(sentence)
    time = _main_time(sentence, found)
    if order := _order_for_each(sentence, found, time):
        return order
    if not time or _names_no_moment(time):
        return None
    job = sentence.words[: time.start]
    goes_on = not is_at_end(sentence, time)
    if needs_the_conversation(job):
        return None
    if verb and verb not in ARRANGING and _ends_by_handing_over(sentence, time):
        certainty: Certainty | None = "sure"
    elif _owns_the_time(sentence, time) and not (goes_on and len(job) <= 2):
        return None
    else:
        certainty = _certainty(sentence, verb, time)
    try:
        return Order(split_around_time(sentence, 0, found, time, "order"), certainty) if certainty else None
    except Invalid:
        if certainty == "unlikely":
            return None
        raise


def _ends_by_handing_over(sentence: Sentence, time: Mention) -> bool:
    """In "find out who sells it and send me their prices at 2pm", only the last order can own the time."""
    if not time.facts.kinds() & {Clocks, Recurs, FromNow} or time.facts.kinds() == {Recurs, Days}:
        return False
    last = sentence.search("(and | then) (send | email | give | text | show) me (what: _{1,5}) $", 1, time.start)
    return last is not None and (TIMED_THINGS | CLAUSE_WORDS).isdisjoint(sentence.words[last.start : time.start])


def _owns_the_time(sentence: Sentence, time: Mention) -> bool:
    # "Tell me how many users signed up every morning at 9" has a clause, but reports to the speaker at a set hour.
    reports = sentence.match(_REPORTING)
    if reports and Recurs in time.facts and (time.facts.kinds() & {Clocks, DayParts} or interval_of(time.phrase)):
        return bool(
            sentence.search("why | how to | cron | crontab | that (run | runs | i) | i (can | could)", 0, time.start)
        )
    return owns_the_time(sentence.words[: time.start])


def _main_time(sentence: Sentence, found: list[Mention]) -> Mention | None:
    free = [one for one in found if _says_when(one) and not one.owner and one.start]
    clause = first_clause(sentence, 0)
    for time in free:
        stands_out = Recurs in time.facts or (time.facts.kinds() & {Clocks, FromNow} and time is free[-1])
        more_time = speaks_of_time(sentence.reader, time.end, time.end + 2)
        is_complete = Recurs in time.facts and time.facts.kinds() & {Clocks, DayParts} and not more_time
        if stands_out and time.start < clause and (is_complete or sentence.match(_AFTER_A_MIDDLE_TIME, time.end)):
            return time
        if Recurs in time.facts and sentence.match(r"and | n | but | then | so | . | , | ; | - | \?", time.end):
            return time
    return free[-1] if free and is_at_end(sentence, free[-1]) else None


def _says_when(time: Mention) -> bool:
    return time.whole or time.facts.kinds() == {Days, Clocks} or is_daily_for_a_while(time.facts)


def _order_for_each(sentence: Sentence, found: list[Mention], time: Mention | None) -> Order | None:
    """ "Send me a daily briefing at 7:30am", in which an adjective says how often."""
    adjective = next((one for one in found[:2] if one.owner == "noun" and Recurs in one.facts), None)
    opening = sentence.match("_ me? (article: a | an) $ | _ me $", 0, adjective.start) if adjective else None
    if not (adjective and opening) or (time and Recurs in time.facts):
        return None
    cadence = adjective.facts.get(Cadence)
    if time and not (cadence and (cadence.unit != "day" or time.facts.kinds() <= HOUR_ONLY)):
        return None
    article = "an" if sentence.words[adjective.end][:1] in "aeiou" else "a"
    rest = [one for one in found if one is not adjective and one is not time]
    if not time and any(Clocks in one.facts and one.owner == "preposition" for one in rest):
        return None  # "a weekly report for Fridays at 2pm" would come at the default time
    taken = [(time.start, time.end)] if time else []
    asking = f"{sentence.said(0, adjective.start - 1)} {article}" if opening.groups else sentence.said(0, opening.end)
    job = f"{asking} {sentence.without(*taken, start=adjective.end)}"
    when = f"{adjective.phrase} {time.phrase if time else ''}".strip()
    split = split_after_time(sentence.with_text(job), when, 0, "order") if rest else Split(when, job)
    is_a_report = not (REPORTS - {"forecast"}).isdisjoint(sentence.words[adjective.end : adjective.end + 3])
    is_timed = Clocks in adjective.facts or time is not None
    sure = (is_timed or is_a_report) if sentence.words[1] == "me" else (is_timed and names_a_report(sentence, 1))
    return Order(split, "sure" if sure else "unlikely")


def _certainty(sentence: Sentence, verb: str | None, time: Mention) -> Certainty | None:
    """Whether the time says when to do it, as in "Check the logs at 5pm". None if it plainly does not."""
    kinds = time.facts.kinds() | ({Recurs} if Days in time.facts or is_daily_for_a_while(time.facts) else set())
    if sentence.search("(this | the following) (sentence | phrase | text) (. | :)", 0, time.start):
        return None
    if _ends_a_remark(sentence, time):
        return "unlikely" if verb and kinds & {Clocks, Recurs} else None
    if not verb:  # it may be no verb, so only the plainest of schedules will do
        return "sure" if {Recurs, Clocks} <= kinds else None
    passes_words_on = ": " in sentence.said(0, time.start + 1) or "\n" in sentence.text
    if (passes_words_on and Recurs not in kinds) or (verb == "remind" and not _reminds_with_news(sentence, time)):
        return None
    if verb in ARRANGING - MAKING and not sentence.match(_NOT_ARRANGING):
        return "unlikely" if kinds & {Clocks, Recurs, FromNow} else None
    if Recurs in kinds:
        if _may_describe_the_job(sentence, verb, time):
            return "likely" if Clocks in kinds or "every" in sentence.words[time.start : time.end] else "unlikely"
        said = set(sentence.words[time.start : time.end])
        if sentence.words[1] == "me" and has_content_word(sentence.words[2 : time.start]):
            return "sure"
        if verb in _WORK | _OWN_WORK and TIMED_THINGS.isdisjoint(sentence.words[max(time.start - 2, 0) : time.start]):
            return "sure"
        return "sure" if Clocks in kinds or said & {"every", "nightly", "once", "twice", *ADVERBS} else "unlikely"
    return _certainty_of_one_time(sentence, verb, time)


def _ends_a_remark(sentence: Sentence, time: Mention) -> bool:
    """In "draft a form, we fill it in every day at 8am", the time is the remark's."""
    last = sentence.search_gap(f"{BREAK} (words: ((?! {BREAK}) _){{2,12}}) $", 2, time.start)
    words = sentence.part(*last.groups["words"]) if last else None
    return words is not None and not words.match("and | then | who | which | that") and is_statement(words)


def _reminds_with_news(sentence: Sentence, time: Mention) -> bool:
    return (
        sentence.words[1] == "me"
        and Recurs in time.facts
        and any(sentence.match(TO_BE_LOOKED_UP, at) for at in (2, time.end))
    )


def _may_describe_the_job(sentence: Sentence, verb: str, time: Mention) -> bool:
    """As in "find yoga classes every Saturday" and "delete the meeting every Monday at 9am"."""
    if not is_at_end(sentence, time):
        return False
    if verb in ("write", "draft", "make", "create") and interval_of(time.phrase.partition(" for ")[0]):
        return True  # "write a label for one tablet every 8 hours"
    if sentence.words[time.start - 1] == "for":  # "send an invite for every Friday"
        return True
    if verb in ("clear", "delete", "remove"):
        return sentence.words[time.start - 1] in TIMED_THINGS
    if sentence.search("(happen | happens | happening | open | meet | meets | about ~ing up?) $", 0, time.start):
        return True
    return verb == "find" and Days in time.facts and Clocks not in time.facts and "new" not in sentence.words


def _certainty_of_one_time(sentence: Sentence, verb: str, time: Mention) -> Certainty | None:
    job, last = set(sentence.words[: time.start]), sentence.words[time.start - 1]
    in_a_clause = bool(job & CLAUSE_WORDS)
    names_its_day = Clocks in time.facts and bool(time.facts.kinds() & DAY_KINDS)
    if verb in ("convert", "rewrite", "translate", "explain", "describe", "teach"):
        is_apart = names_its_day and not in_a_clause and sentence.match("_ (the | my | our | me)")
        return "sure" if is_apart and verb != "convert" else None
    if not in_a_clause and last in _TIMED_STATES:  # "a shop open at 11pm"
        return None
    is_set_apart = sentence.words[time.start - 1] in (",", "-") and sentence.words[1] == "me"
    if names_its_day and is_set_apart and (sentence.search(PAST, 2) or not job & TIMED_THINGS):
        return "sure"
    is_dated = names_its_day or (DayParts in time.facts and Weekday in time.facts and verb in MAKING)
    if is_dated and not (in_a_clause or job & TIMED_THINGS) and sentence.match(_HANDS_OVER):
        return "sure"
    if verb in MAKING or last in TIMED_THINGS:
        return "unlikely" if Clocks in time.facts or FromNow in time.facts else None
    is_work = (verb in _WORK or bool(sentence.match("let me know | tell me (if | whether)"))) and not job & TIMED_THINGS
    if sentence.search("saying | that (say | says | reads)", 2, time.start):
        return "unlikely"
    if verb in _WRITING and _may_be_in_the_message(sentence, time):
        is_work = False
    if FromNow in time.facts:
        return "sure" if is_work or sentence.words[1] == "me" else "likely"
    tells_the_past = time.start > 2 and (last in _PARTICIPLES or (last.endswith("ed") and not last.endswith("eed")))
    if in_a_clause or tells_the_past or (Clocks not in time.facts and verb in ASKING and verb not in _LONG_WORK):
        for_a_report = names_a_report(sentence, 2) and DayParts in time.facts and sentence.words[1] == "me"
        return "unlikely" if (is_work and Clocks in time.facts) or for_a_report else None
    is_work |= bool(sentence.match("do (a | an | some)")) and names_a_report(sentence, 2)
    is_work |= bool(sentence.match("(write | give | tell | read) me (a | an)")) and not job & TIMED_THINGS
    if not is_at_end(sentence, time) and not is_work:
        return "unlikely"
    return "sure" if is_work else "likely"


def _may_be_in_the_message(order: Sentence, time: Mention) -> bool:
    """As in "text Sam see you at 5pm", "email Bob to meet at 3pm" and "draft a notice for the sale on Friday"."""
    if not order.match("draft | _ (me | the | my | a | an | out | up | some | # | two | three | five | ten | <url>)"):
        return True
    if Clocks not in time.facts and order.search(_A_MESSAGE, 1, time.start):
        return True
    if order.match("(send | email | text) me") and not order.search("saying | to", 2, time.start):
        return False
    told = "about | to (be | meet | come | call | join | leave) | for (?! me | us) _{1,3} $"
    return bool(order.search(told, 2, time.start))
