"""Ids. A child's id is derived from its cause, so that making it twice makes it once."""

import hashlib
import secrets


def digest(*causes: object, length: int = 16) -> str:
    return hashlib.sha256("\0".join(map(str, causes)).encode()).hexdigest()[:length]


def derived_id(prefix: str, *causes: object, length: int = 12) -> str:
    return f"{prefix}-{digest(prefix, *causes, length=length)}"


def random_token() -> str:
    return secrets.token_hex(8)
