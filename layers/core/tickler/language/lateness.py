"""What a person is told about a signal that comes late."""

from datetime import datetime

from tickler.schedules import format_local


def late_note(due_at: datetime, missed: int, timezone: str) -> str:
    note = f"This is late: it was due {format_local(due_at, timezone)}."
    if missed == 0:
        return note
    return f"{note} One earlier time was missed." if missed == 1 else f"{note} {missed:,} earlier times were missed."
