"""One call of a handler, which can be held still between its calls to the engine."""

import threading

from tests.harness import Killed


class Invocation:
    """When racing it has a thread, but only one thread ever runs, so a seed always gives the same order."""

    def __init__(self, function, work, done, now):
        self.function, self.done = function, done
        self.dies_at = now + function.timeout
        self.resumes_at = now
        self.answer = None
        """Stays None if it dies."""
        self.ended = False
        self._work = work
        self._thread = self._error = None
        self._calls_left = 0
        self._doomed = False
        self._its_turn, self._our_turn = threading.Semaphore(0), threading.Semaphore(0)

    def run(self):
        try:
            self.answer = self._work()
        except Killed:
            pass
        finally:
            self.ended = True

    def step(self, calls):
        """Let it make that many more calls."""
        self._calls_left = calls
        if self._thread is None:
            self._thread = threading.Thread(target=self._run_on_thread, daemon=True)
            self._thread.start()
        else:
            self._its_turn.release()
        self._our_turn.acquire()
        if self._error:
            raise self._error

    def kill(self):
        self._doomed = True
        self.step(0)

    def before_call(self):
        if self._thread is None:
            return
        if self._calls_left == 0 and not self._doomed:
            self._our_turn.release()
            self._its_turn.acquire()
        if self._doomed:
            raise Killed
        self._calls_left -= 1

    def _run_on_thread(self):
        try:
            self.run()
        except BaseException as error:
            self._error = error
        self._our_turn.release()
