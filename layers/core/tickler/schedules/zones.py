"""Time zones by name. They come from the bundled tzdata, so that every machine agrees on them."""

import re
from datetime import UTC, timedelta, timezone, tzinfo
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from tickler.errors import Invalid, quoted

# Someone who writes EST in July means New York's clock, not IANA's fixed-offset zone of that name.
_REGIONS = {
    "UTC": "UTC UCT UT GMT Z ZULU",
    "America/New_York": "ET EST EDT",
    "America/Chicago": "CT CDT",
    "America/Denver": "MT MST MDT",
    "America/Los_Angeles": "PT PST PDT",
    "America/Anchorage": "AKST AKDT",
    "America/Sao_Paulo": "BRT",
    "Pacific/Honolulu": "HST",
    "Europe/Lisbon": "WET WEST",
    "Europe/Paris": "CET CEST MET",
    "Europe/Athens": "EET EEST",
    "Europe/Moscow": "MSK",
    "Africa/Johannesburg": "SAST",
    "Asia/Singapore": "SGT",
    "Asia/Hong_Kong": "HKT",
    "Asia/Seoul": "KST",
    "Asia/Tokyo": "JST",
    "Australia/Perth": "AWST",
    "Australia/Adelaide": "ACST ACDT",
    "Australia/Sydney": "AET AEST AEDT",
    "Pacific/Auckland": "NZT NZST NZDT",
}
ABBREVIATIONS = {short: name for name, shorts in _REGIONS.items() for short in shorts.split()}
AMBIGUOUS = {
    "AST": ("America/Halifax", "Asia/Riyadh"),
    "BST": ("Europe/London", "Asia/Dhaka"),
    "CST": ("America/Chicago", "Asia/Shanghai", "America/Havana"),
    "GST": ("Asia/Dubai", "Atlantic/South_Georgia"),
    "IST": ("Asia/Kolkata", "Europe/Dublin", "Asia/Jerusalem"),
    "SST": ("Asia/Singapore", "Pacific/Pago_Pago"),
}

_OFFSET = re.compile(r"(?:UTC|GMT) ?([+-]) ?(\d\d?)(?::?([0-5]\d))?", re.ASCII)
_WIDEST_OFFSET = timedelta(hours=14)  # Kiritimati's


def find_zone(name: str) -> str:
    """The canonical name of a zone, however it was capitalised or abbreviated."""
    key = name.strip().upper().replace("−", "-")
    if key in AMBIGUOUS:
        meanings = AMBIGUOUS[key]
        detail = f"timezone {quoted(name)} has several meanings: write {' or '.join(meanings)}."
        raise Invalid("invalid_timezone", detail, candidates=list(meanings))
    if key in ABBREVIATIONS:
        return ABBREVIATIONS[key]
    if key in ("ETC/UTC", "ETC/GMT"):
        return "UTC"
    offset = _offset(key)
    if offset is not None and abs(offset) <= _WIDEST_OFFSET:
        return timezone(offset).tzname(None)
    key = key.replace(" ", "_")
    if key in _names():
        return _names()[key]
    if key in _windows_names():
        return _windows_names()[key]
    raise Invalid("invalid_timezone", f"timezone {quoted(name)} is not a time zone. {_advice(key)}")


@cache
def zone(name: str) -> tzinfo:
    """The rules of a zone that `find_zone` has named."""
    if name == "UTC":
        return UTC
    if (offset := _offset(name)) is not None:
        return timezone(offset)
    if _names().get(name.upper()) != name:
        return zone(find_zone(name))
    with files("tzdata").joinpath(f"zoneinfo/{name}").open("rb") as file:
        return ZoneInfo.from_file(file, key=name)


def _offset(name: str) -> timedelta | None:
    if not (match := _OFFSET.fullmatch(name)):
        return None
    size = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
    return -size if match[1] == "-" else size


@cache
def _names() -> dict[str, str]:
    listed = files("tzdata").joinpath("zones").read_text(encoding="utf-8").split()
    return {name.upper(): name for name in listed if name != "Factory"}  # a placeholder, not a place


@cache
def _windows_names() -> dict[str, str]:
    """Such as "W. Europe Standard Time", which Outlook writes. Each has its summer time too."""
    from tzlocal.windows_tz import win_tz  # most requests name no such zone

    return {windows.upper().replace(" ", "_"): name for windows, name in win_tz.items()}


def _advice(key: str) -> str:
    cities = {upper.rpartition("/")[2]: name for upper, name in _names().items() if "/" in name and "ETC/" not in upper}
    near = get_close_matches(key.rpartition("/")[2][:40], cities, n=1, cutoff=0.8)
    return f"Did you mean {cities[near[0]]}?" if near else "Use an IANA name such as Europe/Berlin, or UTC+2."
