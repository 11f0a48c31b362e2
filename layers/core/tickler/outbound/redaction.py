"""Removing secrets from text that a server sent back."""

import base64
import html
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, quote, quote_plus, unquote, urlsplit

REDACTED = "[redacted]"
# A shorter value, such as `true` or `v2`, is common in ordinary text, and is a secret only if its name says so.
SECRET_CHARACTERS = 8

_SECRET_NAME = re.compile(r"auth|key|token|secret|pass|cookie|session|sig|credential|pin", re.IGNORECASE)
_PUBLIC_NAME = re.compile(r"accept(-.*)?|content-type|user-agent|.*[-_]version", re.IGNORECASE)
_PLAIN_WORD = re.compile(r"[a-z]{1,15}")


class Redactor:
    """Replaces each secret, as written and in the encodings that servers echo it in, in any letter case."""

    def __init__(self, secrets: Iterable[str]) -> None:
        forms = {form for secret in secrets if secret for form in _encoded_forms(secret)}
        self._forms = sorted(forms, key=lambda form: (-len(form), form))

    def redact(self, text: str) -> str:
        lowered = text.lower()
        for form in self._forms:
            if form.lower() in lowered:  # many times faster than the pattern
                text = re.sub(_pattern(form), REDACTED, text, flags=re.IGNORECASE)
        return text

    def redact_json(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.redact(key): self.redact_json(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self.redact_json(each) for each in value]
        return self.redact(value) if isinstance(value, str) else value


def secrets_in_values(values: Mapping[str, str]) -> Iterator[str]:
    """The secrets in headers or environment variables: each value, and the parts that a server may echo alone."""
    for name, value in values.items():
        if _PUBLIC_NAME.fullmatch(name):
            continue
        if len(value) >= SECRET_CHARACTERS or _SECRET_NAME.search(name):
            yield value
        scheme, _, token = value.partition(" ")
        if token and "authorization" in name.lower():
            yield token.strip()
        if scheme.lower() == "basic":
            with suppress(ValueError):
                user, _, password = base64.b64decode(token).decode().partition(":")
                yield from (f"{user}:{password}", password or user)
        parts = re.findall(r"(?:^|(?<=[\s;,:]))(?:[\w-]++=(?![=\s]|$))?\"?([^\s;,:\"@]+)", value)
        yield from (part for part in parts if _looks_secret(part))


def secrets_in_url(url: str) -> Iterator[str]:
    """The secrets in a URL whose path or query may be a credential."""
    parts = urlsplit(url.strip())
    query = dict(parse_qsl(parts.query))
    path = parts.path + (f"?{parts.query}" if parts.query else "")
    if len(path) > 1:
        yield url.strip()
    if len(path) >= SECRET_CHARACTERS:
        yield path
    yield from (segment for segment in map(unquote, parts.path.split("/")) if _looks_secret(segment))
    yield from secrets_in_values(query)


def _looks_secret(part: str) -> bool:
    return len(part) >= SECRET_CHARACTERS and not _PLAIN_WORD.fullmatch(part)


def _encoded_forms(secret: str) -> Iterator[str]:
    escaped = json.dumps(secret)[1:-1]
    yield from (secret, escaped, escaped.replace("/", "\\/"), html.escape(secret))
    yield re.sub("[&<>'+=]", lambda match: f"\\u{ord(match[0]):04x}", escaped)  # as Go, Gson and .NET write JSON
    yield from (quote(secret), quote(secret, safe=""), quote_plus(secret))
    if len(secret) < SECRET_CHARACTERS:
        return
    # Base64 has three forms, by where the secret starts. The characters at each end also depend on its neighbours.
    for shift, skipped in enumerate((0, 2, 3)):
        data = bytes(shift) + secret.encode()
        for encode in (base64.b64encode, base64.urlsafe_b64encode):
            yield encode(data).decode()[skipped : len(data) * 4 // 3]


def _pattern(form: str) -> str:
    """A short secret is replaced only where it stands alone, and not inside other words."""
    return re.escape(form) if len(form) >= SECRET_CHARACTERS else rf"(?<![^\W_]){re.escape(form)}(?![^\W_])"
