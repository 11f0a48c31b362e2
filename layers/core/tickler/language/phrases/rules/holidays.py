"""Holidays by name. Those that differ between countries have their dates in the United States."""

from datetime import date, timedelta

from dateutil.easter import easter

from tickler.language.phrases.facts import ClauseFacts, Days, Holiday, Months, Next
from tickler.language.phrases.reader import Reader, rule

_MONDAY, _THURSDAY, _SUNDAY = 1, 4, 7


def _fixed(month: int, day: int) -> Holiday:
    return Holiday(lambda year: date(year, month, day), (Months(frozenset({month})), Days(numbers=frozenset({day}))))


def _nth(n: int, weekday: int, month: int, days_later: int = 0) -> Holiday:
    def in_year(year: int) -> date:
        earliest = date(year, month, 7 * n - 6) if n > 0 else date(year, month + 1, 1) - timedelta(7)
        return earliest + timedelta((weekday - earliest.isoweekday()) % 7 + days_later)

    pattern = Months(frozenset({month})), Days(nths=frozenset({(n, weekday)}))
    return Holiday(in_year, None if days_later else pattern)


def _from_easter(days: int) -> Holiday:
    return Holiday(lambda year: easter(year) + timedelta(days), None)


_HOLIDAYS = {
    "new years eve|new year eve|nye": _fixed(12, 31),
    "new years|new year": _fixed(1, 1),
    "groundhog day": _fixed(2, 2),
    "pi day": _fixed(3, 14),
    "valentines|valentine day": _fixed(2, 14),
    "international womens day": _fixed(3, 8),
    "patricks day|patrick day|paddys day": _fixed(3, 17),
    "april fools": _fixed(4, 1),
    "earth day": _fixed(4, 22),
    "may day|international workers day": _fixed(5, 1),
    "cinco de mayo": _fixed(5, 5),
    "juneteenth": _fixed(6, 19),
    "canada day": _fixed(7, 1),
    "independence day": _fixed(7, 4),
    "bastille day": _fixed(7, 14),
    "halloween": _fixed(10, 31),
    "all saints": _fixed(11, 1),
    "veterans day|remembrance day": _fixed(11, 11),
    "christmas eve": _fixed(12, 24),
    "christmas": _fixed(12, 25),
    "boxing day": _fixed(12, 26),
    "martin luther king day|martin luther king jr day|mlk day": _nth(3, _MONDAY, 1),
    "presidents day": _nth(3, _MONDAY, 2),
    "mothers day": _nth(2, _SUNDAY, 5),
    "memorial day": _nth(-1, _MONDAY, 5),
    "fathers day": _nth(3, _SUNDAY, 6),
    "labor day": _nth(1, _MONDAY, 9),
    "columbus day|indigenous peoples day": _nth(2, _MONDAY, 10),
    "thanksgiving": _nth(4, _THURSDAY, 11),
    "black friday": _nth(4, _THURSDAY, 11, days_later=1),
    "cyber monday": _nth(4, _THURSDAY, 11, days_later=4),
    "mardi gras|shrove tuesday": _from_easter(-47),
    "ash wednesday": _from_easter(-46),
    "palm sunday": _from_easter(-7),
    "maundy thursday": _from_easter(-3),
    "good friday": _from_easter(-2),
    "holy saturday": _from_easter(-1),
    "easter monday": _from_easter(1),
    "easter sunday|easter": _from_easter(0),
    "ascension day": _from_easter(39),
    "whit monday": _from_easter(50),
    "pentecost|whit sunday": _from_easter(49),
}
_BY_NAME = {name: holiday for names, holiday in _HOLIDAYS.items() for name in names.split("|")}
FIRST_WORDS = frozenset({name.split()[0] for name in _BY_NAME} | {"st", "saint"})


@rule
def holiday(reader: Reader) -> Holiday | None:
    if reader.peek() not in FIRST_WORDS:
        return None
    reader.take("st", "saint")
    name = reader.take_words(*_BY_NAME)
    reader.take("day")
    return _BY_NAME[name] if name else None


@rule
def on_holiday(reader: Reader) -> ClauseFacts | None:
    reader.take("on", "at")
    start = reader.at
    which = reader.take("this", "next")
    if not (found := holiday(reader)):
        return None
    return [found, Next(reader.place(start))] if which == "next" else [found]
