"""Changes a phrase by a later one that names only part of the time: "tomorrow at 9am", then "make it 10"."""

from tickler.language.phrases.facts import Clock, Clocks, DayParts, Days, Facts, FromNow, Recurs, Zone
from tickler.language.phrases.meaning.hours import with_meridiem
from tickler.language.sentences.text.sentence import parse_phrase
from tickler.language.sentences.text.time_split import DAY_KINDS, HOUR_ONLY, without_hour

_NEAR_HOURS = 3
_SMALL_HOURS = range(1, 6)
_DAYTIME = range(9, 20)


def as_time(words: str) -> str | None:
    """`words` as a phrase, if all of them are one. A number alone is an hour."""
    words = words.strip(" .!?,")
    choices = (words, f"at {words}", *([words[4:], f"at {words[4:]}"] if words[:4].lower() == "for " else []))
    parsed = [(phrase, found) for phrase in choices if (found := parse_phrase(phrase))]
    whole = (phrase for phrase, found in parsed if not found.recurring or Recurs in found.facts)
    return next(whole, parsed[0][0] if parsed else None)


def amend(when: str, correction: str) -> str | None:
    """`when` with what `correction` names put in its place. None if that cannot be done with certainty."""
    old, new = parse_phrase(when), parse_phrase(correction)
    if not old or not new:
        return None if when else correction
    if new.facts.kinds() <= HOUR_ONLY and Clocks in new.facts:
        return _with_hour(when, old.facts, correction, new.facts)
    if old.recurring and Days not in old.facts and {Days, Clocks} <= new.facts.kinds():
        return None  # "make it 9am on weekends" may leave the other days as they are
    kinds = old.facts.kinds(), new.facts.kinds()
    rivals = FromNow in old.facts or FromNow in new.facts or all(each & DAY_KINDS for each in kinds)
    if not rivals and parse_phrase(both := f"{when} {correction}"):
        return both
    if old.recurring != new.recurring and Recurs not in new.facts:
        return None
    clocks, ahead = old.facts.get(Clocks), new.facts.get(FromNow)
    if not clocks or new.facts.kinds() & {Clocks, DayParts} or (ahead and ahead.span.seconds):
        return correction
    hour = when[clocks.each[0].place[0] : clocks.each[-1].place[1]]
    parts = old.facts.get(DayParts)
    zone = old.facts.get(Zone)
    kept = [f"at {hour}", f"in the {parts.each[0]}" if parts else "", when[slice(*zone.place)] if zone else ""]
    return both if parse_phrase(both := " ".join(filter(None, [correction, *kept]))) else None


def _with_hour(when: str, old: Facts, correction: str, new: Facts) -> str | None:
    clocks, wanted = old.get(Clocks), new.get(Clocks)
    assert wanted
    if (ahead := old.get(FromNow)) and ahead.span.seconds:
        return None if wanted.each[0].form == "bare" else correction  # "in 5 minutes", then "make it 10"
    if clocks and len(clocks.each) > 1:
        return None
    if clocks and len(wanted.each) == 1 and wanted.each[0].form == "bare" and len(new) == 1 and DayParts not in old:
        correction = f"at {_nearest(wanted.each[0], clocks.each[0])}" if clocks.each[0].form != "bare" else correction
    both = f"{without_hour(when)} {correction if correction[:3].lower() == 'at ' else f'at {correction}'}".strip()
    return both if parse_phrase(both) else None


def _nearest(bare: Clock, to: Clock) -> str:
    """After "9am", "10" is 10am. After "11am", "1" is 1pm."""
    return with_meridiem(bare, min((0, 12), key=lambda half: abs(bare.hour % 12 + half - to.hour)))[1]


def with_hour_near(phrase: str, hour: int) -> str:
    """For the new time of something that is due at `hour`: from 3pm, "4:30" is in the afternoon."""
    if not (clock := _bare_clock(phrase)):
        return phrase
    near = [half for half in (0, 12) if (clock.hour % 12 + half - hour + _NEAR_HOURS) % 24 <= 2 * _NEAR_HOURS]
    by_day = [12] if clock.hour in _SMALL_HOURS and hour in _DAYTIME else []
    return _with_half(phrase, clock, (near or by_day)[0]) if near or by_day else phrase


def with_hour_after(phrase: str, hour: int) -> str:
    """For a snooze at `hour`: at 10 in the morning, "until 3" is this afternoon."""
    clock, parsed = _bare_clock(phrase), parse_phrase(phrase)
    later_today = clock and parsed and len(parsed.facts) == 1 and clock.hour < hour < clock.hour + 12
    return _with_half(phrase, clock, 12) if clock and later_today else phrase


def _bare_clock(phrase: str) -> Clock | None:
    parsed = parse_phrase(phrase)
    clocks = parsed.facts.get(Clocks) if parsed and not parsed.facts.kinds() & {DayParts, Zone} else None
    return clocks.each[0] if clocks and [clock.form for clock in clocks.each] == ["bare"] else None


def _with_half(phrase: str, clock: Clock, half: int) -> str:
    (start, end), words = with_meridiem(clock, half)
    return phrase[:start] + words + phrase[end:]
