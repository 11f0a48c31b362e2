"""The AWS engine in the simulation: its table on moto, and its SQS and Scheduler calls sent to the broker."""

from contextlib import ExitStack
from datetime import UTC, datetime
from functools import lru_cache, partial
from unittest.mock import patch

import msgspec
from botocore.exceptions import ClientError
from moto.core.base_backend import BackendDict
from moto.core.exceptions import JsonRESTError
from moto.dynamodb.comparisons import get_filter_expression
from moto.dynamodb.responses import DynamoHandler

from tests.harness import aws_error
from tests.simulation.broker import Message
from tests.simulation.faults import Fault
from tickler.aws.clients import Clients
from tickler.aws.engine import build_engine
from tickler.aws.table import from_attributes, key_of
from tickler_cli.local.template import ACCOUNT, REGION

READS = ("get_item", "batch_get_item", "query", "scan")


class SimulatedAws:
    """It calls moto's DynamoDB handler directly. Going through boto3 and HTTP costs ten times as much."""

    errors = (ClientError,)
    resends = True

    def __init__(self, simulation):
        self._simulation, self._broker, self._ledger = simulation, simulation.broker, simulation.table
        self._readers = {each.queue.url: each for each in simulation.functions.values() if each.queue}
        self._index_reads = {}
        template = simulation.template
        BackendDict.reset()
        self._patches = ExitStack()
        self._patches.enter_context(patch("moto.dynamodb.models.table.get_filter_expression", _parse_condition))
        # moto measures a whole item again for each attribute, and no item here is near the limit.
        self._patches.enter_context(patch("moto.dynamodb.models.dynamo_type.LimitedSizeDict", dict))
        (logical,) = template.of_type("AWS::DynamoDB::Table")
        self.call_table("create_table", template.table(logical))
        self.engine = build_engine(simulation.environment, _Clients(self._call), simulation.clock.now)

    def error(self, fault):
        return aws_error("ThrottlingException" if fault is Fault.THROTTLED else "InternalServerError")

    def next_time(self):
        """The broker holds all that is to come."""

    def send_due(self):
        pass

    def close(self):
        self._patches.close()

    def call_table(self, operation, params):
        handler = DynamoHandler()
        handler.current_account, handler.region, handler.body = ACCOUNT, REGION, params
        if operation in ("query", "scan"):
            table = handler.dynamodb_backend.get_table(params["TableName"])
            table.all_items = partial(_candidates, table, params)
        try:
            answer = _put(handler, params) if operation == "put_item" else getattr(handler, operation)().result
        except JsonRESTError as error:
            raise aws_error(error.error_type.rpartition("#")[2]) from None
        if operation == "put_item":
            self._ledger.note_write(from_attributes(params["Item"]))
        elif operation == "delete_item":
            self._ledger.note_delete(key_of(params["Key"]))
        elif operation == "batch_write_item":
            for request in next(iter(params["RequestItems"].values())):
                self._ledger.note_delete(key_of(request["DeleteRequest"]["Key"]))
        return answer

    def _call(self, service, operation, **params):
        if service != "dynamodb":
            return self._simulation.make_call(operation, lambda: getattr(self, f"_{operation}")(**params) or {})
        item = from_attributes(params["Item"]) if "Item" in params else None
        effect = partial(self.call_table, operation, params)
        answer = self._simulation.make_call(operation, effect, item=item, is_read=operation in READS)
        if params.get("IndexName") == "wake":
            shard = params["ExpressionAttributeValues"][":shard"]["S"]
            earlier, self._index_reads[shard] = self._index_reads.get(shard, []), answer["Items"]
            return {"Items": self._simulation.faults.indexed(answer["Items"], earlier)}
        return answer

    def _send_message(self, **params):
        function = self._readers[params["QueueUrl"]]
        group = params["MessageGroupId"] if function.queue.fifo else None
        visible_at = self._simulation.now + params.get("DelaySeconds", 0)
        self._broker.send(Message(function.name, params["MessageBody"], visible_at, group))

    def _send_message_batch(self, **params):
        for entry in params["Entries"]:
            self._send_message(QueueUrl=params["QueueUrl"], **entry)

    def _create_schedule(self, **params):
        if any(each.entry == params["Name"] for each in self._broker.messages):
            raise aws_error("ConflictException")
        at = datetime.strptime(params["ScheduleExpression"], "at(%Y-%m-%dT%H:%M:%S)").replace(tzinfo=UTC)
        self._broker.send(Message("Timer", params["Target"]["Input"], at.timestamp(), entry=params["Name"]))

    def _delete_schedule(self, **params):
        found = next((each for each in self._broker.messages if each.entry == params["Name"]), None)
        if found is None:
            raise aws_error("ResourceNotFoundException")
        self._broker.messages.remove(found)


def _candidates(table, params):
    """The items in the query's partition, for moto to choose from. It would sort the whole table for each query."""
    items = [item for partition in table.items.values() for item in partition.values()]
    if "KeyConditionExpression" in params:
        index = table.get_index(params["IndexName"]) if "IndexName" in params else table
        name = index.schema[0]["AttributeName"]
        values = {each.get("S") for each in params["ExpressionAttributeValues"].values()}
        items = [item for item in items if name in item.attrs and item.attrs[name].value in values]
    return sorted(items, key=lambda item: (item.hash_key.value, item.range_key.value))


def _parse_condition(*condition):
    """Trials repeat one another's writes, and moto would parse each condition anew."""
    return _parse_json_condition(msgspec.json.encode(condition))


@lru_cache(maxsize=4096)
def _parse_json_condition(text):
    return get_filter_expression(*msgspec.json.decode(text))


def _put(handler, params):
    """This skips the handler too, which would parse the condition a second time."""
    handler.dynamodb_backend.put_item(
        params["TableName"],
        params["Item"],
        condition_expression=params.get("ConditionExpression"),
        expression_attribute_names=params.get("ExpressionAttributeNames"),
        expression_attribute_values=params.get("ExpressionAttributeValues"),
        overwrite="ConditionExpression" not in params,
    )
    return {}


class _Clients(Clients):
    def __init__(self, call):
        self._call = call

    def __getitem__(self, service):
        return _Client(partial(self._call, service))


class _Client:
    def __init__(self, call):
        self._call = call

    def __getattr__(self, operation):
        return partial(self._call, operation)
