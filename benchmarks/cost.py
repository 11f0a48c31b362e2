"""The monthly bill, from the counted calls and list prices (us-east-1, on demand, no free tier, no model)."""

import math
from collections import Counter

from benchmarks.calls import one_firing
from benchmarks.harness import MONDAY, running
from tickler.engine.table import WAKE_SHARDS
from tickler_cli.local.moto_engine.mock_aws import AwsCall
from tickler_cli.local.moto_engine.writes import WireItem, writes_in
from tickler_cli.local.template import Template

DAYS = 30
MINUTES = DAYS * 24 * 60
MILLION = 1_000_000

DOLLARS = {
    "table writes": 0.625 / MILLION,
    "index writes": 0.625 / MILLION,
    "reads": 0.125 / MILLION,
    "GB stored": 0.25 + 0.20,  # with point-in-time recovery
    "SQS requests": 0.40 / MILLION,
    "Scheduler invocations": 1.00 / MILLION,
    "Lambda invocations": 0.20 / MILLION,
    "Lambda GB-seconds": 0.0000133334,
    "GB of logs": 0.50,
    "alarms": 0.10,
    "metrics": 0.30,
}

# Assumed, since nothing here can measure them.
SECONDS_A_CALL = 0.02
LOG_BYTES_AN_INVOCATION = 600
IDLE_POLLS_A_MINUTE = 5 * 3  # for each queue: five long polls of 20 s
ITEM_OVERHEAD_BYTES = 100

# Default quotas, each second.
QUOTAS = {
    "DynamoDB write units, new table": (4_000, "table writes"),
    "DynamoDB write units, table quota": (40_000, "table writes"),
    "Scheduler invocations": (1_000, "Scheduler invocations"),
    "Scheduler creates": (5_000, "Scheduler invocations"),
    "Lambda concurrency of 1,000": (1_000, "Lambda seconds"),
    "Lambda concurrency of 10 (new accounts)": (10, "Lambda seconds"),
}

TEMPLATE = Template({})


def size(item: WireItem) -> int:
    return sum(len(name) + len(next(iter(value.values()))) for name, value in item.items())


def lambda_use(function: str, invocations: int, calls: int) -> Counter[str]:
    seconds = calls * SECONDS_A_CALL
    return Counter(
        {
            "Lambda invocations": invocations,
            "Lambda seconds": seconds,
            "Lambda GB-seconds": seconds * TEMPLATE.properties(function)["MemorySize"] / 1024,
            "GB of logs": invocations * LOG_BYTES_AN_INVOCATION / 1e9,
        }
    )


def firing_use(calls: list[AwsCall]) -> Counter[str]:
    """The timer is invoked twice: by the entry, and by the delayed message."""
    use = lambda_use("Timer", 2, len(calls)) + Counter({"Scheduler invocations": 1})
    for call in calls:
        use["reads"] += {"GetItem": 1, "BatchGetItem": 2}.get(call.operation, 0)
        use["SQS requests"] += 3 * (call.operation == "SendMessage")  # sent, received and deleted
        for item in filter(None, (item for _, item in writes_in(call))):
            use["table writes"] += math.ceil(size(item) / 1024)
            use["index writes"] += 2 * ("wake_at" in item)  # out of its old place and into the new, at worst
            if item["version"]["N"] == "1":
                use["index writes"] += 1
                use["GB stored"] += (size(item) + 2 * ITEM_OVERHEAD_BYTES) / 1e9  # for the 30 days that it is kept
    return use


def idle_use() -> Counter[str]:
    minute = lambda_use("Sweeper", 1, WAKE_SHARDS) + Counter(
        {"Scheduler invocations": 1, "reads": WAKE_SHARDS / 2, "SQS requests": 3 * IDLE_POLLS_A_MINUTE}
    )
    fixed = {"alarms": len(TEMPLATE.of_type("AWS::CloudWatch::Alarm")), "metrics": 1}
    return Counter({name: amount * MINUTES for name, amount in minute.items()} | fixed)


def main() -> None:
    with running(MONDAY, engine="moto") as server:
        firing = firing_use(one_firing(server))
    idle, rates = idle_use(), (0, 1_000, MILLION)

    def dollars(name: str, rate: int) -> float:
        lateness_metric = name == "metrics" and rate > 0
        return DOLLARS[name] * (idle[name] + firing[name] * rate * DAYS + lateness_metric)

    print(f"{'$ a month at firings a day':28}{'a firing':>10}" + "".join(f"{rate:>12,}" for rate in rates))
    for name in DOLLARS:
        print(f"{name:28}{firing[name]:10.3g}" + "".join(f"{dollars(name, rate):12.2f}" for rate in rates))
    print(f"{'total':38}" + "".join(f"{sum(dollars(name, rate) for name in DOLLARS):12.2f}" for rate in rates))

    print(f"\n{'A million tasks at one 09:00':42}{'firings/s':>10}{'minutes':>9}")
    for name, (quota, used) in QUOTAS.items():
        print(f"{name:42}{quota / firing[used]:10,.0f}{MILLION * firing[used] / quota / 60:9.1f}")
