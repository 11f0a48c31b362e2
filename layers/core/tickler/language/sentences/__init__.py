"""Messages that need no model. What is not plainly one of these requests is a chat turn.

`reading.read_intent` reads a message into one of the `intents`, by the patterns in `creating` and `managing`, which
work on `text`. `dialogue` finds the tasks that an intent names or asks what is missing, and `actions.sentences`
carries it out.
"""

from datetime import datetime

from tickler.language.sentences.direct_requests import direct_request
from tickler.language.sentences.reading import read_intent
from tickler.requests import Request

__all__ = ["read_sentence"]


def read_sentence(text: str, *, timezone: str, now: datetime) -> Request | None:
    """The request in a sentence that stands by itself, with no session to look in and nobody to ask.

    None for anything else. `Invalid` if the sentence is plainly a request, but its time is unclear or past.
    """
    intent = read_intent(text, timezone=timezone, now=now)
    return direct_request(intent, timezone, now) if intent else None
