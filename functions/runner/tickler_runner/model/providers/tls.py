"""The certificates that the SDKs' HTTP clients trust."""

import ssl
from functools import cache

import httpx2


@cache
def tls_context() -> ssl.SSLContext:
    """Shared, since loading the system's certificates costs more CPU than all the rest of a model request."""
    return httpx2.create_ssl_context()
