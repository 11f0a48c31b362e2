"""Threads in the place of Lambda: each function gets as many as its trigger allows, so that none waits for another."""

import threading

from tickler_cli.local.moto_engine.triggers import Invocation
from tickler_cli.local.stack import Stack
from tickler_cli.local.template import Function

# For a trigger with no cap of its own. More would only queue for moto's lock.
UNCAPPED = 2
# The real clock can jump, as when a laptop wakes.
LONGEST_WAIT = 1.0


class Workers:
    def __init__(self, stack: Stack) -> None:
        self._stack = stack
        self._changed = threading.Condition(stack.cloud.lock)
        self._advancing = threading.Lock()
        self._busy = 0
        self._stopped = False

    def start(self) -> None:
        self._stack.triggers.on_change = self._changed.notify_all
        for function in self._stack.functions.values():
            threads = (function.queue.concurrency or UNCAPPED) if function.queue else int(function.each_minute)
            for _ in range(threads):
                threading.Thread(target=self._work, args=(function,), name=function.name, daemon=True).start()

    def stop(self) -> None:
        """An invocation under way is abandoned, as a crash would abandon it."""
        with self._changed:
            self._stopped = True
            self._changed.notify_all()

    def advance(self, seconds: float) -> None:
        with self._advancing:
            self._stack.advance(seconds, self._settle)

    def _settle(self) -> None:
        with self._changed:
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._stopped or not (self._busy or self._anything_due()))

    def _anything_due(self) -> bool:
        time = self._stack.next_time()
        return time is not None and time <= self._stack.clock.seconds()

    def _work(self, function: Function) -> None:
        while invocation := self._wait_for_work(function):
            try:
                self._stack.run(invocation)
            finally:
                with self._changed:
                    self._busy -= 1
                    self._changed.notify_all()

    def _wait_for_work(self, function: Function) -> Invocation | None:
        stack = self._stack
        with self._changed:
            while not self._stopped:
                expected = stack.triggers.next_time(function)
                if invocation := stack.take(function):
                    self._busy += 1
                    return invocation
                time = stack.triggers.next_time(function)
                if time != expected:  # what seemed due was not there, and an advance may be waiting to hear so
                    self._changed.notify_all()
                self._changed.wait(LONGEST_WAIT if time is None else min(time - stack.clock.seconds(), LONGEST_WAIT))
        return None
