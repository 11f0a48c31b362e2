"""`tickler serve` until it answers, and `tickler list` of 20 tasks, each from the start of its process."""

import os
import subprocess
import time
from statistics import median

from benchmarks.harness import KEY, TICKLER, running, server_process

ROUNDS = 7


def serve_seconds() -> float:
    with server_process() as server:
        return server.start_seconds


def list_seconds(url: str) -> float:
    began = time.perf_counter()
    environment = os.environ | {"TICKLER_URL": url, "TICKLER_KEY": KEY}
    subprocess.run([TICKLER, "list"], env=environment, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


def main() -> None:
    print(f"serve ready  {median(serve_seconds() for _ in range(ROUNDS)):.2f} s")
    with running() as server:
        for number in range(20):
            server.remind("default", f"Number {number}.", when="every day at 9am")
        print(f"list         {median(list_seconds(server.url) for _ in range(ROUNDS)):.2f} s")
