"""A file's bytes as text."""

import json

from tickler.errors import Invalid

# A full session, with every character of every job escaped, in UTF-16.
MOST_BYTES = 50_000_000


def decode_file(data: bytes) -> str:
    """Decode UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""
    if len(data) > MOST_BYTES:
        raise Invalid("bad_file", f"it is over the limit of {MOST_BYTES:,} bytes.")
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeError:
        raise Invalid("bad_file", "it is not Unicode text. Save it as UTF-8.") from None
