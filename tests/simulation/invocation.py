"""One call of a handler, which can be held still between its calls to the engine."""

from greenlet import greenlet

from tests.harness import Killed


class Invocation:
    """When racing it runs in a greenlet. Only one ever runs, so a seed always gives the same order."""

    def __init__(self, function, work, done, now):
        self.function, self.done = function, done
        self.dies_at = now + function.timeout
        self.resumes_at = now
        self.answer = None
        """Stays None if it dies."""
        self.ended = False
        self._work = work
        self._greenlet = None
        self._calls_left = 0
        self._doomed = False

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
        if self._greenlet is None:
            self._greenlet = greenlet(self.run)
        self._greenlet.switch()

    def kill(self):
        self._doomed = True
        self.step(0)

    def before_call(self):
        if self._greenlet is None:
            return
        if self._calls_left == 0 and not self._doomed:
            self._greenlet.parent.switch()
        if self._doomed:
            raise Killed
        self._calls_left -= 1
