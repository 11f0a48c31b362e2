"""Handling a batch from SQS so that one bad message does not bring the others back."""

import json
from collections.abc import Callable
from typing import Any

from tickler.engine.errors import Gone
from tickler.runtime import telemetry


def handle_batch(event: dict[str, Any], handle: Callable[[dict[str, Any]], None]) -> dict[str, Any]:
    failures = []
    for record in event["Records"]:
        try:
            handle(json.loads(record["body"]))
        except Gone:
            pass
        except Exception as error:
            telemetry.fault("message failed", error, message_id=record["messageId"])
            failures.append({"itemIdentifier": record["messageId"]})
    return {"batchItemFailures": failures}
