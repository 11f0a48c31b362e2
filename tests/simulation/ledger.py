"""The table, on moto, with a ledger of everything that was ever written to it."""

import json
import zlib
from dataclasses import dataclass
from typing import NamedTuple

from moto.core.base_backend import BackendDict
from moto.core.exceptions import JsonRESTError
from moto.dynamodb.responses import DynamoHandler

from tests.harness import aws_error
from tickler_cli.local.template import ACCOUNT, REGION


class Moment(NamedTuple):
    """A second of the clock, and a place among the things that happened in it."""

    second: float
    step: int = 0


@dataclass(frozen=True)
class Write:
    at: Moment
    kind: str
    key: tuple[str, str]
    body: dict
    """Plain JSON, so that reading it takes none of the code under test."""
    before: dict | None


class Table:
    """It calls moto's DynamoDB handler directly. Going through boto3 and HTTP costs ten times as much."""

    def __init__(self, template, moment):
        self._moment = moment
        self.ledger = []
        self.watchers = []
        self.bodies = {}
        self.wakes = {}
        """What the wake index holds."""
        BackendDict.reset()
        (logical,) = template.of_type("AWS::DynamoDB::Table")
        self.call("create_table", template.table(logical))

    def call(self, operation, params):
        handler = DynamoHandler()
        handler.current_account, handler.region, handler.body = ACCOUNT, REGION, params
        try:
            answer = _put(handler, params) if operation == "put_item" else getattr(handler, operation)().result
        except JsonRESTError as error:
            raise aws_error(error.error_type.rpartition("#")[2]) from None
        if operation == "put_item":
            self._written(params["Item"])
        elif operation == "delete_item":
            self._deleted(params["Key"])
        elif operation == "batch_write_item":
            for request in next(iter(params["RequestItems"].values())):
                self._deleted(request["DeleteRequest"]["Key"])
        return answer

    def stored(self, kind):
        """The bodies of that kind which are there now, by key."""
        return {key: body for key, body in self.bodies.items() if kind_of(key) == kind}

    def _written(self, item):
        key = key_of(item)
        self.wakes.pop(key, None)
        if "wake_at" in item:
            self.wakes[key] = int(item["wake_at"]["N"])
        body = json.loads(item["body"].get("S") or zlib.decompress(item["body"]["B"]))
        write = Write(self._moment(), kind_of(key), key, body, self.bodies.get(key))
        self.bodies[key] = body
        self.ledger.append(write)
        for watcher in self.watchers:
            watcher(write)

    def _deleted(self, attributes):
        self.bodies.pop(key_of(attributes), None)
        self.wakes.pop(key_of(attributes), None)


def _put(handler, params):
    """Past the handler too, which would parse the condition a second time."""
    handler.dynamodb_backend.put_item(
        params["TableName"],
        params["Item"],
        condition_expression=params.get("ConditionExpression"),
        expression_attribute_names=params.get("ExpressionAttributeNames"),
        expression_attribute_values=params.get("ExpressionAttributeValues"),
        overwrite="ConditionExpression" not in params,
    )
    return {}


def key_of(item):
    return item["pk"]["S"], item["sk"]["S"]


def kind_of(key):
    return key[1].partition("#")[0]
