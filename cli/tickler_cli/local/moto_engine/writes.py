"""What a call did to the table."""

from collections.abc import Iterator
from typing import Any

from tickler.aws.table import key_of
from tickler.records.record import Key
from tickler_cli.local.moto_engine.mock_aws import AwsCall

WireItem = dict[str, Any]


def writes_in(call: AwsCall) -> Iterator[tuple[Key, WireItem | None]]:
    """Each key with its new item, or None if it was deleted. The store writes only whole items."""
    match call.operation if call.service == "dynamodb" else None:
        case "PutItem":
            yield key_of(call.params["Item"]), call.params["Item"]
        case "DeleteItem":
            yield key_of(call.params["Key"]), None
        case "BatchWriteItem":
            for request in next(iter(call.params["RequestItems"].values())):
                item = request.get("PutRequest", {}).get("Item")
                yield key_of(item or request["DeleteRequest"]["Key"]), item
        case "UpdateItem" | "TransactWriteItems":
            raise NotImplementedError(f"the local stack would not keep what {call.operation} wrote")
