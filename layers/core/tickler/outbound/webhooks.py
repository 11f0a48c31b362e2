"""Signed POSTs, to channels and to skills, in the Standard Webhooks format."""

import base64
import hmac
import json
import secrets
import time
from datetime import UTC, datetime
from typing import Any

from tickler import limits
from tickler.outbound.client import Outbound
from tickler.outbound.response import Response, raise_for_status

_PREFIX = "whsec_"
_SECRET_BYTES = 32  # the standard allows 24 to 64


def new_secret() -> str:
    return _PREFIX + base64.b64encode(secrets.token_bytes(_SECRET_BYTES)).decode()


def post(
    outbound: Outbound,
    url: str,
    secret: str,
    *,
    id: str,
    type: str,
    timestamp: datetime,
    data: dict[str, Any],
    timeout: float,
) -> Response:
    """The receiver's 2xx answer, or a `Failure`. Equal arguments give the same body. `id` must hold no dot."""
    event = {"type": type, "timestamp": f"{timestamp.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}", "data": data}
    text = json.dumps(event, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
    body = text.encode(errors="backslashreplace")  # Half a surrogate pair becomes its JSON escape.
    sent_at = str(int(time.time()))  # Never the service's clock: the receiver compares it with its own.
    key = base64.b64decode(secret.removeprefix(_PREFIX))
    signature = hmac.digest(key, f"{id}.{sent_at}.".encode() + body, "sha256")
    headers = {
        "content-type": "application/json",
        "webhook-id": id,
        "webhook-timestamp": sent_at,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    response = outbound.request("POST", url, headers=headers, body=body, timeout=timeout, max_bytes=limits.OUTPUT_BYTES)
    raise_for_status(response)
    return response
