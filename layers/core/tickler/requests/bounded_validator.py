"""jsonschema's validators, made to stop when the request's CPU budget runs out.

A small schema can take exponential time through `$ref`, `allOf` or a pattern, and `re` cannot be interrupted.
"""

import re
from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction
from functools import cache, lru_cache
from re import _parser  # type: ignore[attr-defined]
from types import SimpleNamespace
from typing import Any

import attrs
import regex
from jsonschema import ValidationError, _keywords, _legacy_keywords, _utils
from jsonschema.protocols import Validator
from jsonschema.validators import extend, validator_for

from tickler.cpu_budget import OverBudget, seconds_left

Keyword = Callable[[Validator, Any, Any, Any], Any]

# `regex` writes out each required repetition when it compiles a pattern, and that cannot be interrupted.
LARGEST_PATTERN = 100_000
_REPEATS = (_parser.MAX_REPEAT, _parser.MIN_REPEAT, _parser.POSSESSIVE_REPEAT)


@cache
def bounded(dialect: type[Validator]) -> type[Validator]:
    """The dialect's validator, which raises `OverBudget` instead of running on."""
    own: dict[str, Keyword] = {"multipleOf": _multiple_of, "uniqueItems": _unique_items}
    keywords = {name: _with_budget(name, own.get(name) or check) for name, check in dialect.VALIDATORS.items()}
    validator: Any = extend(dialect, keywords)  # type: ignore[no-untyped-call]
    fields = [(field.alias, field.name) for field in attrs.fields(validator) if field.init]

    def evolve(self: Any, **changes: Any) -> Validator:
        """jsonschema's own would go back to its unbounded validator at any `$schema`."""
        seconds_left()
        changes = {alias: getattr(self, name) for alias, name in fields} | changes
        return bounded(dialect_of(changes["schema"], dialect))(**changes)

    validator.evolve = evolve
    return validator  # type: ignore[no-any-return]


def dialect_of(schema: Any, default: type[Validator]) -> type[Validator]:
    named = isinstance(schema, dict) and isinstance(schema.get("$schema"), str)
    return validator_for(schema, default=default) if named else default


@lru_cache(maxsize=64)
def compile_pattern(pattern: str) -> regex.Pattern[str]:
    if _unrolled_size(_parser.parse(pattern)) > LARGEST_PATTERN:
        raise OverBudget
    return regex.compile(pattern)


def _unrolled_size(node: Any) -> int:
    if isinstance(node, tuple) and any(node[0] is repeat for repeat in _REPEATS):
        least, _, body = node[1]
        return (int(least) + 1) * _unrolled_size(body)
    if isinstance(node, _parser.SubPattern):
        return sum(1 + _unrolled_size(child) for child in node)
    return sum(map(_unrolled_size, node)) if isinstance(node, tuple | list) else 0


def _search(pattern: str, text: str) -> regex.Match[str] | None:
    try:
        return compile_pattern(pattern).search(text, timeout=seconds_left())
    except TimeoutError:
        raise OverBudget from None
    except regex.error as error:
        raise re.error(str(error)) from None


def _with_budget(name: str, check: Keyword) -> Keyword:
    def checked(validator: Validator, argument: Any, value: Any, schema: Any) -> Any:
        seconds_left()
        if name.startswith("unevaluated") and isinstance(value, list | dict):  # these search a list for each member
            value = _TimedList(value) if isinstance(value, list) else _TimedDict(value)
        return check(validator, argument, value, schema)

    return checked


class _TimedList(list[Any]):
    def __iter__(self) -> Iterator[Any]:
        return (each for each in super().__iter__() if seconds_left())


class _TimedDict(dict[str, Any]):
    def __iter__(self) -> Iterator[str]:
        return (each for each in super().__iter__() if seconds_left())


def _multiple_of(validator: Validator, step: float, value: Any, schema: object) -> Iterator[ValidationError]:
    """On the numbers as they were written. In binary, 19.99 is no multiple of 0.01."""
    if validator.is_type(value, "number") and Fraction(str(value)) % Fraction(str(step)):
        yield ValidationError(f"{value} is not a multiple of {step}")


def _unique_items(validator: Validator, wanted: bool, value: Any, schema: object) -> Iterator[ValidationError]:
    """By hashing. jsonschema compares every pair of objects."""
    if wanted and validator.is_type(value, "array") and len(set(map(_hashable, value))) < len(value):
        yield ValidationError(f"{value!r} has non-unique elements")


def _hashable(value: Any) -> Hashable:
    if isinstance(value, dict):
        return frozenset((name, _hashable(each)) for name, each in value.items())
    if isinstance(value, list):
        return ("array", *map(_hashable, value))
    return isinstance(value, bool), value  # in JSON, 1 equals 1.0 but not true


# Four keywords match patterns, each with `re.search`, and jsonschema has no setting for the engine.
for _module in (_keywords, _legacy_keywords, _utils):
    vars(_module)["re"] = SimpleNamespace(search=_search)
