"""Lateness of reminders while 20 clients list 100 tasks without a pause."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from statistics import median

import urllib3

from benchmarks.harness import KEY, running, wait_until
from tickler import limits

CLIENTS = 20
REMINDERS = 15
HEAD_START = 5


def list_tasks(url: str, until: float) -> int:
    """The number of lists that the clients got. They are in another process, as real ones would be."""

    def client(_: int) -> int:
        http, count = urllib3.PoolManager(headers={"Authorization": f"Bearer {KEY}"}), 0
        while time.time() < until:
            count += http.request("GET", f"{url}/v1/sessions/listed/tasks").status == 200
        return count

    with ThreadPoolExecutor(CLIENTS) as threads:
        return sum(threads.map(client, range(CLIENTS)))


def main() -> None:
    late: list[float] = []
    with running(on_signal=lambda signal: late.append(time.time() - signal.due_at.timestamp())) as server:
        for number in range(limits.LIVE_TASKS):
            server.remind("listed", f"Number {number}.", when="every year")
        start = int(time.time()) + HEAD_START
        for number in range(REMINDERS):
            server.remind_at("main", f"Number {number}.", start + number)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as clients:
            lists = clients.submit(list_tasks, server.url, start + REMINDERS).result()
        wait_until(lambda: len(late) >= REMINDERS, 60)
    print(f"{len(late)} reminders during {lists:,} lists: median {median(late) * 1000:.0f} ms late", end=", ")
    print(f"worst {max(late) * 1000:.0f} ms (target: 250)")
