"""Checking a skill's schema, and an input against it."""

import re
from collections.abc import Iterator
from typing import Any

from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match
from jsonschema.protocols import Validator
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from tickler import limits
from tickler.cpu_budget import OverBudget, metered
from tickler.errors import Invalid, quoted
from tickler.requests.bounded_validator import bounded, dialect_of

MESSAGE_CHARACTERS = 300
_LIMIT = f"the limit of {limits.CPU_SECONDS:g} s of CPU time for a request"


def check_schema(schema: dict[str, Any]) -> None:
    if schema.get("type") != "object":
        raise Invalid("invalid_schema", 'input_schema must have "type": "object", since an input is a JSON object.')
    try:
        with metered():
            _check_schema_and_references(schema)
    except OverBudget:
        raise Invalid("invalid_schema", f"input_schema takes over {_LIMIT} to check. Make it simpler.") from None


def check_input(schema: dict[str, Any], value: dict[str, Any], field: str) -> None:
    validator = bounded(dialect_of(schema, Draft202012Validator))
    try:
        with metered():
            # An empty registry, since the default one fetches remote references.
            error = best_match(validator(schema, registry=Registry()).iter_errors(value))
    except (Unresolvable, RecursionError):
        raise Invalid("invalid_schema", "The skill's input_schema has a $ref that leads nowhere. Fix it.") from None
    except re.error as broken:
        raise Invalid("invalid_schema", f"The skill's input_schema has a bad pattern: {broken}. Fix it.") from None
    except OverBudget:
        detail = f"{field} takes over {_LIMIT} to check. Send less, or simplify the skill's patterns and $refs."
        raise Invalid("invalid_input", detail) from None
    if error:
        raise Invalid("invalid_input", f"{field}{_place(error)}: {error.message[:MESSAGE_CHARACTERS]}")


def _check_schema_and_references(schema: dict[str, Any]) -> None:
    dialect = dialect_of(schema, Draft202012Validator)
    if error := _find_schema_error(dialect, schema):
        raise Invalid("invalid_schema", f"input_schema{_place(error)}: {error.message[:MESSAGE_CHARACTERS]}")
    resolver = Registry().resolver_with_root(Resource.from_contents(schema, DRAFT202012))
    for reference in dict.fromkeys(_references(schema)):
        if not reference.startswith("#"):
            raise Invalid("invalid_schema", 'input_schema: a $ref must start with "#". Nothing is fetched.')
        try:
            is_schema = _find_schema_error(dialect, resolver.lookup(reference).contents) is None
        except (Unresolvable, TypeError, ValueError):
            is_schema = False
        if not is_schema:
            raise Invalid("invalid_schema", f"input_schema: the $ref {quoted(reference)} leads to no schema.")


def _find_schema_error(dialect: type[Validator], schema: Any) -> ValidationError | None:
    validator: Any = bounded(dialect)
    errors = validator(dialect.META_SCHEMA, format_checker=dialect.FORMAT_CHECKER).iter_errors(schema)
    return next(iter(errors), None)


def _place(error: Any) -> str:
    return "".join(f".{part}" for part in error.absolute_path)[:MESSAGE_CHARACTERS]


def _references(node: object) -> Iterator[str]:
    if isinstance(node, dict):
        yield from (each for keyword in ("$ref", "$dynamicRef") if isinstance(each := node.get(keyword), str))
        node = [child for keyword, child in node.items() if not (keyword == "examples" and isinstance(child, list))]
    for child in node if isinstance(node, list) else ():
        yield from _references(child)
