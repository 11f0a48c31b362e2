"""The bill and the bursts, from counted calls, list prices (us-east-1, on demand) and default quotas."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from tests.harness import World
from tests.model_server import Call, ModelServer, Reply
from tests.receiver import Answer, Receiver
from tickler.aws.alarms import LEAD
from tickler.engine.table import WAKE_SHARDS
from tickler.records.record import Key
from tickler.runtime import telemetry
from tickler_cli.local.moto_engine.mock_aws import AwsCall
from tickler_cli.local.moto_engine.writes import WireItem, writes_in
from tickler_cli.local.template import Template

DAYS = 30
MINUTES_A_DAY = 24 * 60
MILLION = 1_000_000

# The price of one, and how many a month the free tier that does not expire covers.
PRICES = {
    "table writes": (0.625 / MILLION, 0),
    "index writes": (0.625 / MILLION, 0),
    "reads": (0.125 / MILLION, 0),
    "GB stored": (0.25, 25),
    "GB backed up": (0.20, 0),
    "SQS requests": (0.40 / MILLION, MILLION),
    "SQS FIFO requests": (0.50 / MILLION, 0),  # the free requests are shared, and the standard queues use them up
    "Scheduler invocations": (1.00 / MILLION, 14 * MILLION),
    "Lambda invocations": (0.20 / MILLION, MILLION),
    "Lambda GB-seconds": (0.0000133334, 400_000),
    "GB of logs": (0.50, 5),
    "alarms": (0.10, 10),
    "metrics": (0.30, 10),
}

# Assumed, since nothing here can measure them.
SECONDS_A_CALL = 0.02
COLD_START_SECONDS = 1.0
IDLE_MINUTES_BEFORE_COLD = 10
COLD_STARTS_A_DAY = 12  # Lambda replaces even a busy environment every few hours
LOG_BYTES_AN_INVOCATION = 600
IDLE_POLLS_A_MINUTE = 5 * 3  # for each queue: five long polls of 20 s
ITEM_OVERHEAD_BYTES = 100
FETCH_SECONDS = 1.0
MODEL_SECONDS = 5.0
CHARACTERS_A_TOKEN = 4
OUTPUT_TOKENS_A_REQUEST = 100
DOLLARS_A_TOKEN = {"input": 3 / MILLION, "output": 15 / MILLION}

# An SQS trigger's concurrency, and Scheduler's and DynamoDB's rates each second.
POLLERS_AT_FIRST, POLLERS_ADDED_A_SECOND = 5, 300 / 60
SCHEDULER_INVOCATIONS = 1_000
SCHEDULER_DELAY_SECONDS = 60
WRITES_A_SHARD = 1_000
# Lambda's concurrency, and the table's write units each second.
ACCOUNTS = {"concurrency of 10": (10, 4_000), "new table": (1_000, 4_000), "grown table": (1_000, 40_000)}

TEMPLATE = Template({})
INDEXES = {
    index["IndexName"]: [key["AttributeName"] for key in index["KeySchema"]]
    for index in TEMPLATE.table("Table")["GlobalSecondaryIndexes"]
}
QUEUES = {function.queue.url: function for function in TEMPLATE.functions() if function.queue}


def size(item: WireItem) -> int:
    return sum(len(name) + len(next(iter(value.values()))) for name, value in item.items())


def lambda_use(function: str, seconds: float, invocations: float = 0) -> Counter[str]:
    return Counter(
        {
            "Lambda invocations": invocations,
            "Lambda seconds": seconds,
            "Lambda GB-seconds": seconds * TEMPLATE.properties(function)["MemorySize"] / 1024,
            "GB of logs": invocations * LOG_BYTES_AN_INVOCATION / 1e9,
        }
    )


def write_use(old: WireItem, new: WireItem) -> Counter[str]:
    """An index is written once for an entry that comes or goes, and twice for one that moves."""
    use = Counter({"table writes": math.ceil(max(size(old), size(new), 1) / 1024)})
    entries = 0
    for index, names in INDEXES.items():
        was, now = ([item[name] for name in names] if item.keys() >= set(names) else None for item in (old, new))
        writes = 0 if was == now else bool(was) + bool(now)
        use.update({"index writes": writes, f"{index} writes": writes})
        entries += bool(now) - bool(was)
    grown = (size(new) - size(old) + (entries + bool(new) - bool(old)) * ITEM_OVERHEAD_BYTES) / 1e9
    use.update({"GB stored": grown, "GB backed up": grown})  # for the 30 days that it is kept
    return use


class Meter:
    """Adds up what the functions' calls use, the sweeper's aside. A message or an entry is also one invocation."""

    def __init__(self) -> None:
        self.use: Counter[str] = Counter()
        self._items: dict[Key, WireItem] = {}

    def note(self, call: AwsCall) -> None:
        if call.function in (None, "Sweeper"):
            return
        use = self.use
        use.update(lambda_use(call.function, SECONDS_A_CALL))
        match call.operation:
            case "GetItem" | "Query":
                use["reads"] += 1
            case "BatchGetItem":
                use["reads"] += sum(len(each["Keys"]) for each in call.params["RequestItems"].values())
            case "SendMessage":
                function = QUEUES[call.params["QueueUrl"]]
                use["SQS FIFO requests" if function.queue.fifo else "SQS requests"] += 3  # sent, received, deleted
                use.update(lambda_use(function.name, 0, 1))
            case "CreateSchedule":
                use.update(lambda_use("Timer", 0, 1) + Counter({"Scheduler invocations": 1}))
        for key, item in writes_in(call):
            use.update(write_use(self._items.get(key, {}), item or {}))
            self._items[key] = item or {}


@contextmanager
def metered(**options: dict[str, str]) -> Iterator[tuple[World, Meter]]:
    world, meter = World(engine="moto", **options), Meter()
    world.intercept_aws(lambda call, proceed: meter.note(call) or proceed())
    try:
        yield world, meter
    finally:
        world.stack.close()


def firing_use() -> Counter[str]:
    """Of a daily reminder's second firing."""
    with metered() as (world, meter):
        world.api.create(reminder="Stand up and stretch.", when="every day at 9am")
        world.advance("1d")
        meter.use.clear()
        world.advance("1d")
        return meter.use


def cold_starts_a_day(invocations: float) -> float:
    """Those that come, at random times, after the function has been idle for too long."""
    after_a_gap = invocations * math.exp(-invocations * IDLE_MINUTES_BEFORE_COLD / MINUTES_A_DAY)
    return min(invocations, max(after_a_gap, COLD_STARTS_A_DAY))


def monthly_use(firing: Counter[str], firings_a_day: int) -> Counter[str]:
    fifo = sum(function.queue.fifo for function in QUEUES.values())
    minute = lambda_use("Sweeper", (WAKE_SHARDS + 1) * SECONDS_A_CALL, 1)
    minute.update({"Scheduler invocations": 1, "reads": WAKE_SHARDS / 2 + 1})
    minute["SQS requests"] = (len(QUEUES) - fifo) * IDLE_POLLS_A_MINUTE
    minute["SQS FIFO requests"] = fifo * IDLE_POLLS_A_MINUTE
    environments = max(1, firing["Lambda seconds"] * firings_a_day / (MINUTES_A_DAY * 60))
    day = lambda_use("Timer", environments * cold_starts_a_day(firings_a_day) * COLD_START_SECONDS)
    day.update(lambda_use("Sweeper", COLD_STARTS_A_DAY * COLD_START_SECONDS))
    day.update({name: amount * MINUTES_A_DAY for name, amount in minute.items()})
    day.update({name: amount * firings_a_day for name, amount in firing.items()})
    fixed = {"alarms": len(TEMPLATE.of_type("AWS::CloudWatch::Alarm")), "metrics": 2 if firings_a_day else 1}
    return Counter({name: amount * DAYS for name, amount in day.items()} | fixed)


def dollars(use: Counter[str], *, free_tier: bool = False) -> dict[str, float]:
    return {name: price * max(0, use[name] - free * free_tier) for name, (price, free) in PRICES.items()}


def print_bill(firing: Counter[str]) -> None:
    months = {rate: monthly_use(firing, rate) for rate in (0, 1_000, MILLION)}
    print(f"{'$ a month at firings a day':28}{'a firing':>10}" + "".join(f"{rate:>12,}" for rate in months))
    for name in PRICES:
        print(f"{name:28}{firing[name]:10.3g}" + "".join(f"{dollars(use)[name]:12.2f}" for use in months.values()))
    for label, free_tier in (("total", False), ("with the free tier", True)):
        totals = [sum(dollars(use, free_tier=free_tier).values()) for use in months.values()]
        print(f"{label:38}" + "".join(f"{total:12.2f}" for total in totals))


def burst_seconds(firing: Counter[str], tasks: int, concurrency: int, write_units: int) -> float:
    """How late the last is. Entries that Scheduler delivers in time wait in the delay queue, whose pollers ramp up."""
    seconds_each = firing["Lambda seconds"]
    ahead = LEAD.total_seconds() - SCHEDULER_DELAY_SECONDS
    queued = min(tasks, ahead * SCHEDULER_INVOCATIONS, ahead * concurrency / SECONDS_A_CALL)
    ramp, done = 0.0, 0.0
    while done < queued:
        ramp += 0.1
        done += 0.1 * min(concurrency, POLLERS_AT_FIRST + POLLERS_ADDED_A_SECOND * ramp) / seconds_each
    return COLD_START_SECONDS + max(
        ramp,
        tasks * seconds_each / concurrency,
        tasks / SCHEDULER_INVOCATIONS - ahead,
        tasks * max(firing["table writes"], *(firing[f"{index} writes"] for index in INDEXES)) / write_units,
        tasks * firing["wake writes"] / (WAKE_SHARDS * WRITES_A_SHARD),
    )


def print_bursts(firing: Counter[str]) -> None:
    print(f"\n{'Seconds late, the last of':28}" + "".join(f"{name:>20}" for name in ACCOUNTS))
    for tasks in (100, 1_000, 10_000, 100_000, MILLION):
        print(f"{tasks:<28,}" + "".join(f"{burst_seconds(firing, tasks, *each):20,.0f}" for each in ACCOUNTS.values()))


def page(price: int) -> Answer:
    prose = "<p>This kettle boils a litre in three minutes, and has a filter that comes out for washing.</p>" * 100
    return Answer(body=f"<h1>Kettle</h1><p>Price: {price} euros</p>{prose}", headers={"Content-Type": "text/html"})


def print_hourly_job(label: str, *, watch: bool) -> None:
    """Its second day, in which the page changes once. Each hour starts the timer and the runner cold."""
    with ModelServer() as model, Receiver(default=page(40)) as site:
        parameters = {"Model": "openai:test", "ModelUrl": model.url}
        with metered(parameters=parameters, variables={"TICKLER_ALLOW_PRIVATE_HOSTS": "true"}) as (world, meter):
            prompt = f"Tell me if the kettle at {site.url} costs under 35 euros."
            world.api.create(prompt=prompt, when="every hour", **({"watch": {"url": site.url}} if watch else {}))
            for hour in range(48):
                if hour == 24:
                    for record in (meter.use, model.requests, site.requests):
                        record.clear()
                site.default = page(40 if hour < 36 else 30)
                if not watch:
                    model.add(
                        Reply(calls=[Call("fetch", {"url": site.url})]), "It costs 30." if hour == 36 else "[SILENT]"
                    )
                world.advance("1h")
    asked, use = len(model.requests), meter.use
    use.update(lambda_use("Runner", asked * MODEL_SECONDS + len(site.requests) * FETCH_SECONDS))
    use.update(lambda_use("Runner", 24 * COLD_START_SECONDS) + lambda_use("Timer", 24 * COLD_START_SECONDS))
    tokens = sum(len(str(request.body)) for request in model.requests) / CHARACTERS_A_TOKEN
    for_model = tokens * DOLLARS_A_TOKEN["input"] + asked * OUTPUT_TOKENS_A_REQUEST * DOLLARS_A_TOKEN["output"]
    print(f"{label:28}{len(site.requests):9}{asked:10}{tokens:14,.0f}{sum(dollars(use).values()):9.4f}{for_model:9.4f}")


def main() -> None:
    telemetry.logger.setLevel("ERROR")
    firing = firing_use()
    print_bill(firing)
    print_bursts(firing)
    print(
        f"\n{'A day of hourly checks':28}{'fetches':>9}{'requests':>10}{'input tokens':>14}{'AWS $':>9}{'model $':>9}"
    )
    print_hourly_job("a watch", watch=True)
    print_hourly_job("a plain prompt", watch=False)
