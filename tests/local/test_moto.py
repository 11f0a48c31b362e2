"""The local stack leans on some of moto's internals. These fail if an upgrade changes them."""

from moto.dynamodb.responses import DynamoResult

from tickler.aws.table import key_attributes
from tickler.engine.table import BEGINNING, WAKE_SHARDS
from tickler.records.record import SessionRef
from tickler_cli.local.moto_engine import mock_aws as cloud
from tickler_cli.local.stack import TENANT


def test_sqs_delays_follow_the_stopped_clock(world):
    sqs, queue = world.aws["sqs"], world.stack.resources.delay_queue
    sqs.send_message(QueueUrl=queue, MessageBody="later", DelaySeconds=600)
    world.pass_time("599s")
    assert "Messages" not in sqs.receive_message(QueueUrl=queue)
    world.pass_time("1s")
    assert [each["Body"] for each in sqs.receive_message(QueueUrl=queue)["Messages"]] == ["later"]


def test_a_long_sleep_leaves_no_channel_blocked(world, api, receiver):
    api.put("channels/hook", type="webhook", url=receiver.url).ok
    api.post("channels/hook/test").ok
    world.pass_time("5d")
    api.post("channels/hook/test").ok
    world.settle()
    assert len(receiver.requests) == 2


def test_a_quick_read_gives_motos_own_answer(world, api, monkeypatch):
    task = api.create(reminder="Grüße. " * 2_000, when="daily")

    def read():
        key = key_attributes(world.session_ref.key("task", task))
        return world.aws["dynamodb"].get_item(TableName=world.stack.resources.table, Key=key)["Item"]

    quick = read()
    monkeypatch.delattr(DynamoResult, "execute_result")
    assert (quick, list(quick["body"])) == (read(), ["B"])


def test_the_quick_query_gives_motos_own_answers(world, api):
    for number in range(30):
        api.in_session(f"s{number % 2}").create(reminder=f"Number {number}.", when=f"in {1 + number * 7 % 5} minutes")
    session_ref = SessionRef(TENANT, "s0")
    store, end = world.services.store, world.clock.now().replace(year=2100)

    def orders():
        waking = [list(store.table.waking(shard, BEGINNING, end)) for shard in range(WAKE_SHARDS)]
        listed = [list(store.table.listed(session_ref.list_name("tasks"), None, page)) for page in (1, 4, 15, 100)]
        later = list(store.table.listed(session_ref.list_name("tasks"), listed[0][5][0], 4))
        return waking, listed, later, list(store.table.keys_in(session_ref.partition))

    quick, table = orders(), cloud._table(world.stack.resources.table)
    del table.query, table.sorted_items
    assert orders() == quick
