"""Checking input from outside, with refusals that name the field."""

from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from tickler.errors import Invalid, quoted


class Fields(BaseModel):
    """Input from outside. Types are not coerced, and an unknown field is refused by name."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)


F = TypeVar("F", bound=Fields)


def validate(model: type[F], data: object) -> F:
    """`data` as a `model`, or a refusal that names each field at fault."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        faults = error.errors(include_url=False, include_input=False)
    codes = {"extra_forbidden": "unknown_field", "string_too_long": "too_long", "missing": "missing_field"}
    detail = "; ".join(_explain(fault, model) for fault in faults[:5])
    raise Invalid(codes.get(faults[0]["type"], "invalid_field"), f"{detail}.")


def _explain(fault: ErrorDetails, model: type[Fields]) -> str:
    field = ".".join(map(str, fault["loc"]))
    match fault["type"]:
        case "extra_forbidden" if len(fault["loc"]) == 1 and model.model_fields:
            return f"unknown field {quoted(field)}: the fields are {', '.join(model.model_fields)}"
        case "extra_forbidden":
            return f"unknown field {quoted(field)}: leave it out"
        case "missing":
            return f"{field} is required"
        case "string_too_long":
            return f"{field} is over the limit of {fault['ctx']['max_length']:,} characters"
        case "model_type":
            return f"{field or 'the body'} must be a JSON object"
        case "value_error":
            return f"{field} {fault['ctx']['error']}".strip()
    return f"{field}: {fault['msg'][0].lower()}{fault['msg'][1:]}"
