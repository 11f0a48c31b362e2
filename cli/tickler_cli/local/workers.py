"""Threads in the place of Lambda. Each function has its own, so that none waits for another."""

import threading
import time
from functools import partial

from tickler_cli.local.backend import Invocation
from tickler_cli.local.stack import Stack
from tickler_cli.local.template import Function

# For a trigger with no cap of its own, which is the timer's. Its work is all CPU, so threads would slow each other.
# A second one stands by, and steps in when an invocation has taken this long, as when a command is slow to stop.
UNCAPPED = 2
STAND_BY_SECONDS = 0.1
# The real clock can jump, as when a laptop wakes.
LONGEST_WAIT = 1.0
EXPIRE_EVERY_SECONDS = 60
CHECKPOINT_EVERY_SECONDS = 10
# Lambda would end an invocation at its timeout. A thread cannot be ended, so this much later it is reported as stuck.
STUCK_AFTER_SECONDS = 30


class Workers:
    def __init__(self, stack: Stack) -> None:
        self._stack = stack
        self._has_work = {name: threading.Condition(stack.lock) for name in stack.functions}
        self._progress = threading.Condition(stack.lock)
        self._stand_by = threading.Condition(stack.lock)
        self._advancing = threading.Lock()
        self._running: dict[str, list[float]] = {name: [] for name in stack.functions}
        """When each invocation under way began, on the monotonic clock."""
        self._stopped = False

    def start(self) -> None:
        stack = self._stack
        stack.on_work = lambda name: self._has_work[name].notify()
        for function in stack.functions.values():
            count = (function.queue.concurrency or UNCAPPED) if function.queue else int(function.each_minute)
            for _ in range(count):
                limit = function.timeout + STUCK_AFTER_SECONDS
                stack.threads.repeat(function.name.lower(), partial(self._work_once, function), limit=limit)
        stack.threads.repeat("expiry", stack.delete_expired, pause=EXPIRE_EVERY_SECONDS)
        stack.threads.repeat("checkpoint", stack.database.checkpoint, pause=CHECKPOINT_EVERY_SECONDS)

    def stop(self) -> None:
        """An invocation under way is abandoned, as it would be in a crash."""
        with self._stack.lock:
            self._stopped = True
            for condition in (self._progress, self._stand_by, *self._has_work.values()):
                condition.notify_all()

    def advance(self, seconds: float) -> None:
        with self._advancing:
            self._stack.advance(seconds, self._wait_until_idle)

    def _wait_until_idle(self) -> None:
        with self._stack.lock:
            while not self._stopped:
                due = [name for name, function in self._stack.functions.items() if self._seconds_to_work(function) <= 0]
                if not (due or any(self._running.values())):
                    return
                for name in due:
                    self._has_work[name].notify()
                self._progress.wait(LONGEST_WAIT)

    def _seconds_to_work(self, function: Function) -> float:
        due = self._stack.next_time(function)
        return LONGEST_WAIT if due is None else min(due - self._stack.clock.seconds(), LONGEST_WAIT)

    def _work_once(self, function: Function) -> None:
        running = self._running[function.name]
        with self._stack.lock:
            if (invocation := self._take_or_wait(function)) is None:
                return
            running.append(began := time.monotonic())
        try:
            self._stack.run(invocation)
        finally:
            with self._stack.lock:
                running.remove(began)
                self._progress.notify_all()

    def _take_or_wait(self, function: Function) -> Invocation | None:
        if self._stopped:
            raise StopIteration
        has_work, running = self._has_work[function.name], self._running[function.name]
        is_uncapped = function.queue is not None and function.queue.concurrency is None
        if is_uncapped and running and time.monotonic() - running[-1] < STAND_BY_SECONDS:
            self._stand_by.wait(STAND_BY_SECONDS)
        elif invocation := self._stack.take(function):
            has_work.notify()  # there may be more
            return invocation
        else:
            self._progress.notify_all()  # what seemed due may not have been there
            has_work.wait(self._seconds_to_work(function))
        return None
