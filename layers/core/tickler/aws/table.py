"""The table, on DynamoDB."""

import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from tickler.aws.clients import AwsError, Clients
from tickler.engine.errors import Stale, Unavailable
from tickler.engine.table import Item, ListIndex, wake_shard
from tickler.records.record import Key

Attributes = dict[str, dict[str, Any]]

LIST_ATTRIBUTES = {"lists": "list", "tenant_lists": "tenant_list"}
BATCH_GET = 100
BATCH_WRITE = 25
# Waits before asking again for what a throttled batch left undone.
BATCH_PAUSES = (0, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6)


class DynamoTable:
    def __init__(self, clients: Clients, name: str) -> None:
        self._clients = clients
        self._name = name

    def get(self, key: Key) -> Item | None:
        found = self._get(key)
        return from_attributes(found) if found else None

    def get_many(self, keys: Sequence[Key]) -> list[Item]:
        found: list[Item] = []
        for start in range(0, len(keys), BATCH_GET):
            wanted = {"Keys": [key_attributes(key) for key in keys[start : start + BATCH_GET]], "ConsistentRead": True}
            for answer in self._batch("batch_get_item", wanted, "UnprocessedKeys"):
                found += map(from_attributes, answer["Responses"].get(self._name, []))
        return found

    def put(self, item: Item, expected_token: str | None, now: datetime) -> None:
        condition = _is_free(now) if expected_token is None else _has_token(expected_token)
        if self._write_if("put_item", Item=to_attributes(item), **condition):
            return
        # The SDK may have resent a write that had succeeded. If the stored token is ours, we won.
        stored = self.get(item.key)
        if stored is None or stored.token != item.token:
            raise Stale

    def delete(self, key: Key, expected_token: str) -> None:
        if not self._write_if("delete_item", Key=key_attributes(key), **_has_token(expected_token)) and self._get(key):
            raise Stale

    def discard(self, keys: Sequence[Key]) -> None:
        for start in range(0, len(keys), BATCH_WRITE):
            deletes = [{"DeleteRequest": {"Key": key_attributes(key)}} for key in keys[start : start + BATCH_WRITE]]
            list(self._batch("batch_write_item", deletes, "UnprocessedItems"))

    def postpone(self, key: Key, until: datetime) -> None:
        found = self._get(key)
        if found is None or "wake_at" not in found:
            return
        self._write_if(
            "put_item",
            Item=found | {"wake_at": _number(until)},
            ConditionExpression="wake_at = :wake_at AND (attribute_not_exists(#token) OR #token = :token)",
            ExpressionAttributeNames={"#token": "token"},
            ExpressionAttributeValues={":wake_at": found["wake_at"], ":token": found.get("token", {"S": ""})},
        )

    def starting_with(self, prefix: Key) -> list[Item]:
        found = self._query(
            KeyConditionExpression="pk = :pk AND begins_with(sk, :sk)",
            ExpressionAttributeValues={":pk": {"S": prefix.pk}, ":sk": {"S": prefix.sk}},
            ConsistentRead=True,
        )
        return list(map(from_attributes, found))

    def keys_in(self, partition: str) -> Iterator[Key]:
        found = self._query(
            KeyConditionExpression="pk = :pk",
            ExpressionAttributeValues={":pk": {"S": partition}},
            ProjectionExpression="pk, sk",
            ConsistentRead=True,
        )
        return map(key_of, found)

    def scan_page(self, after: Key | None, limit: int) -> tuple[list[Item], Key | None]:
        start = {"ExclusiveStartKey": key_attributes(after)} if after else {}
        page = self._call("scan", Limit=limit, ConsistentRead=True, **start)
        last = page.get("LastEvaluatedKey")
        return list(map(from_attributes, page["Items"])), key_of(last) if last else None

    def listed(self, name: str, before: str | None, page: int, index: ListIndex = "lists") -> Iterator[tuple[str, Key]]:
        found = self._query(
            IndexName=index,
            KeyConditionExpression="#list = :list AND #position < :before",
            ExpressionAttributeNames={"#list": LIST_ATTRIBUTES[index], "#position": "position"},
            ExpressionAttributeValues={":list": {"S": name}, ":before": {"S": before or "~"}},
            ScanIndexForward=False,
            Limit=page,
        )
        return ((each["position"]["S"], key_of(each)) for each in found)

    def waking(self, shard: int, since: datetime, until: datetime) -> Iterator[tuple[Key, datetime]]:
        found = self._query(
            IndexName="wake",
            KeyConditionExpression="wake_shard = :shard AND wake_at BETWEEN :since AND :until",
            ExpressionAttributeValues={":shard": {"S": str(shard)}, ":since": _number(since), ":until": _number(until)},
        )
        return ((key_of(each), _instant(each["wake_at"])) for each in found)

    def _call(self, operation: str, **params: Any) -> Any:
        return self._clients.call("dynamodb", operation, TableName=self._name, **params)

    def _get(self, key: Key) -> Attributes | None:
        found: Attributes | None = self._call("get_item", Key=key_attributes(key), ConsistentRead=True).get("Item")
        return found

    def _write_if(self, operation: str, **params: Any) -> bool:
        """Whether its condition held."""
        try:
            self._call(operation, **params)
        except AwsError as error:
            if error.code != "ConditionalCheckFailedException":
                raise
            return False
        return True

    def _batch(self, operation: str, work: Any, undone: str) -> Iterator[Any]:
        """A batch may be cut short by its size, or by throttling."""
        pauses = iter(BATCH_PAUSES)
        while work:
            answer = self._clients.call("dynamodb", operation, RequestItems={self._name: work})
            yield answer
            work = answer.get(undone, {}).get(self._name)
            if work and not answer.get("Responses", {}).get(self._name):
                if (pause := next(pauses, None)) is None:
                    raise Unavailable
                time.sleep(pause)

    def _query(self, **query: Any) -> Iterator[Attributes]:
        while True:
            page = self._call("query", **query)
            yield from page["Items"]
            if not page.get("LastEvaluatedKey"):
                return
            query["ExclusiveStartKey"] = page["LastEvaluatedKey"]


def key_attributes(key: Key) -> Attributes:
    return {"pk": {"S": key.pk}, "sk": {"S": key.sk}}


def key_of(attributes: Attributes) -> Key:
    return Key(attributes["pk"]["S"], attributes["sk"]["S"])


def to_attributes(item: Item) -> Attributes:
    attributes: Attributes = {
        **key_attributes(item.key),
        "format": {"N": str(item.format)},
        "version": {"N": str(item.version)},
        "token": {"S": item.token},
        "body": {"S" if isinstance(item.body, str) else "B": item.body},
    }
    if item.wake_at:
        attributes |= {"wake_shard": {"S": str(wake_shard(item.key))}, "wake_at": _number(item.wake_at)}
    if item.expires_at:
        attributes["expires_at"] = _number(item.expires_at)
    if item.listed_in:
        attributes |= {"list": {"S": item.listed_in}, "position": {"S": item.position}}
    if item.tenant_list:
        attributes |= {"tenant_list": {"S": item.tenant_list}, "position": {"S": item.position}}
    return attributes


def from_attributes(attributes: Attributes) -> Item:
    """Never raises for a damaged item: the store reports that when it reads the record."""

    def value(name: str, type: str) -> Any:
        return attributes.get(name, {}).get(type, "")

    def integer(name: str) -> int:
        return int(value(name, "N")) if value(name, "N").isdecimal() else 0

    return Item(
        key=key_of(attributes),
        format=integer("format"),
        version=integer("version"),
        token=value("token", "S"),
        body=value("body", "S") or value("body", "B"),
        wake_at=_instant(attributes["wake_at"]) if integer("wake_at") else None,
        expires_at=_instant(attributes["expires_at"]) if integer("expires_at") else None,
        listed_in=value("list", "S") or None,
        position=value("position", "S") or None,
        tenant_list=value("tenant_list", "S") or None,
    )


def _is_free(now: datetime) -> dict[str, Any]:
    """DynamoDB deletes an expired item days late."""
    return {
        "ConditionExpression": "attribute_not_exists(pk) OR expires_at <= :now",
        "ExpressionAttributeValues": {":now": _number(now)},
    }


def _has_token(token: str) -> dict[str, Any]:
    return {
        "ConditionExpression": "#token = :token",
        "ExpressionAttributeNames": {"#token": "token"},
        "ExpressionAttributeValues": {":token": {"S": token}},
    }


def _number(instant: datetime) -> dict[str, str]:
    return {"N": str(int(instant.timestamp()))}


def _instant(attribute: dict[str, str]) -> datetime:
    return datetime.fromtimestamp(int(attribute["N"]), UTC)
