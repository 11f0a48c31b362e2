"""Checking a skill's schema, and an input against it."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from jsonschema import Draft202012Validator, SchemaError, ValidationError
from jsonschema.exceptions import best_match
from jsonschema.protocols import Validator
from jsonschema.validators import extend, validator_for
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from tickler.errors import Invalid, quoted

MESSAGE_CHARACTERS = 300


def check_schema(schema: dict[str, Any]) -> None:
    if schema.get("type") != "object":
        raise Invalid("invalid_schema", 'input_schema must have "type": "object", since an input is a JSON object.')
    try:
        _dialect(schema).check_schema(schema)
    except SchemaError as error:
        raise Invalid("invalid_schema", f"input_schema{_place(error)}: {error.message[:MESSAGE_CHARACTERS]}") from None
    resolver = Registry().resolver_with_root(Resource.from_contents(schema, DRAFT202012))
    for reference in dict.fromkeys(_references(schema)):
        if not reference.startswith("#"):
            raise Invalid("invalid_schema", 'input_schema: a $ref must start with "#". Nothing is fetched.')
        try:
            _dialect(schema).check_schema(resolver.lookup(reference).contents)
        except (Unresolvable, SchemaError, TypeError, ValueError):
            raise Invalid("invalid_schema", f"input_schema: the $ref {quoted(reference)} leads to no schema.") from None


def check_input(schema: dict[str, Any], value: dict[str, Any], field: str) -> None:
    validator = extend(_dialect(schema), {"multipleOf": _multiple_of})  # type: ignore[no-untyped-call]
    schema = {keyword: each for keyword, each in schema.items() if keyword != "$schema"}  # or "#" drops the extension
    try:
        # An empty registry, since the default one fetches remote references.
        error = best_match(validator(schema, registry=Registry()).iter_errors(value))
    except (Unresolvable, RecursionError):
        raise Invalid("invalid_schema", "The skill's input_schema has a $ref that leads nowhere. Fix it.") from None
    if error:
        raise Invalid("invalid_input", f"{field}{_place(error)}: {error.message[:MESSAGE_CHARACTERS]}")


def _dialect(schema: dict[str, Any]) -> type[Validator]:
    if not isinstance(schema.get("$schema", ""), str):
        return Draft202012Validator
    return validator_for(schema, default=Draft202012Validator)


def _place(error: Any) -> str:
    return "".join(f".{part}" for part in error.absolute_path)[:MESSAGE_CHARACTERS]


def _multiple_of(validator: Validator, step: float, value: Any, schema: object) -> Iterator[ValidationError]:
    """On the numbers as they were written. In binary, 19.99 is no multiple of 0.01."""
    if validator.is_type(value, "number") and Fraction(str(value)) % Fraction(str(step)):
        yield ValidationError(f"{value} is not a multiple of {step}")


def _references(node: object) -> Iterator[str]:
    if isinstance(node, dict):
        yield from (each for keyword in ("$ref", "$dynamicRef") if isinstance(each := node.get(keyword), str))
        node = [child for keyword, child in node.items() if not (keyword == "examples" and isinstance(child, list))]
    for child in node if isinstance(node, list) else ():
        yield from _references(child)
