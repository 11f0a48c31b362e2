"""The part of a session's history that a model is given."""

from itertools import islice

from tickler.records.history import HistoryEntry
from tickler.records.record import Key, SessionRef
from tickler.services import Services

# Enough to follow a conversation, at a cost that does not grow with it.
MESSAGES = 20
# Fired reminders are counted apart, or a frequent one would push the whole conversation out.
REMINDERS = 3
# The id of a fired reminder's entry starts with this, so that the index alone tells the two apart.
REMINDER_ENTRY = "reminder"
MOST_SEARCHED = 3_000
PAGE = 200


def history_for_model(services: Services, session_ref: SessionRef) -> list[HistoryEntry]:
    """The latest messages, and the latest few fired reminders among them. Oldest first."""
    keys: list[Key] = []
    messages = 0
    for _, key in islice(services.store.table.listed(session_ref.list_name("history"), None, PAGE), MOST_SEARCHED):
        is_message = not key.sk.startswith(session_ref.key("history", REMINDER_ENTRY).sk)
        if is_message or len(keys) - messages < REMINDERS:
            keys.append(key)
            messages += is_message
        if messages == MESSAGES:
            break
    return services.store.get_many(HistoryEntry, keys)[::-1]
