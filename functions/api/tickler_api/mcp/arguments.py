"""Reading a tool's arguments as models write them."""

import re
from contextlib import suppress
from typing import Any

from tickler.errors import Invalid, Refusal, quoted
from tickler.requests import F, validate
from tickler.requests.tool_schema import schema_of
from tickler_api.http import HttpRequest
from tickler_api.mcp.protocol import Json


def read_arguments(model: type[F], arguments: Json) -> F:
    """Untidy arguments read the same as clean ones, as in a block."""
    return validate(model, _tidy(arguments, schema_of(model)))


def _tidy(value: Any, schema: Json) -> Any:
    match value, schema.get("type"):
        case str(), "string" if "enum" in schema:
            return value.strip().lower()
        case str(), "integer" if re.fullmatch(r"\s*[0-9]{1,15}\s*", value):
            return int(value)
        case float(), "integer" if value.is_integer():
            return int(value)
        case str(), "boolean":
            return {"true": True, "false": False}.get(value.strip().lower(), value)
        case str(), "object" | "array":  # JSON inside a string
            inner = _parsed(value)
            return _tidy(inner, schema) if isinstance(inner, dict | list) else value
        case list(), "array":
            return [_tidy(each, schema["items"]) for each in value]
        case dict(), "object" if "properties" in schema:
            return _members(value, schema["properties"])
    return value


def _members(written: Json, properties: Json) -> Json:
    members: Json = {}
    for spelling, given in written.items():
        name = spelling.strip().lower()
        value = _tidy(given, properties.get(name, {}))
        if value in (None, "", {}):  # how models fill a field that they have no use for
            continue
        if name in members:
            raise Invalid("invalid_field", f"The arguments have {quoted(name)} twice: give it once.")
        members[name] = value
    return members


def _parsed(text: str) -> Any:
    """Under the rules for a request's body, which this text escaped by being a string."""
    with suppress(Refusal):
        return HttpRequest("POST", "", "", {}, text.encode()).json
    return None
