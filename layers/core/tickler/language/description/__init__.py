"""Any schedule in plain English, worded so that `phrases` reads it back as the same times wherever it can."""

from tickler.language.description.schedules import describe

__all__ = ["describe"]
