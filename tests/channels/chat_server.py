"""What the stand-ins for Telegram and Slack share: the messages that a person would see, and a rate limit."""

import threading
from collections import Counter
from dataclasses import dataclass, field

from tests.receiver import Answer

# Both services allow one message a second in a chat, and tolerate a short burst.
BURST = 3


@dataclass
class Shown:
    """A message from the bot, as it now stands."""

    id: str
    chat: str
    payload: dict
    text: str
    buttons: dict = field(default_factory=dict)
    """Data by label."""


class ChatServer:
    def __init__(self, now):
        self.now = now
        """Gives the time in seconds."""
        self.messages, self.alerts, self.calls, self.violations = [], [], [], []
        self.is_down = False
        self.changed = threading.Condition()
        self._sends = Counter()

    def handle(self, request):
        with self.changed:
            method = request.path.rpartition("/")[2]
            self.calls.append(method)
            answer = Answer(503, "<h1>Down</h1>") if self.is_down else self.answer(method, request)
            self.changed.notify_all()
            return answer

    def wait_until(self, condition):
        with self.changed:
            assert self.changed.wait_for(condition, 20)

    def is_too_fast(self, chat):
        self._sends[chat, int(self.now())] += 1
        return self._sends[chat, int(self.now())] > BURST

    def find(self, chat, id):
        return next((each for each in self.messages if (each.chat, each.id) == (str(chat), str(id))), None)
