"""Messages that need no model. What is not plainly one of these requests is a chat turn."""

from datetime import datetime

from tickler.language.sentences.courtesy import without_courtesy
from tickler.language.sentences.management import read_management
from tickler.language.sentences.new_tasks import read_create
from tickler.requests import Request


def read_sentence(text: str, *, timezone: str, now: datetime) -> Request | None:
    """None for a chat turn. `Invalid` if the sentence is plainly a request, but its time is unclear or past."""
    sentence = without_courtesy(text)
    return read_management(sentence, timezone, now) or read_create(sentence, timezone, now)
