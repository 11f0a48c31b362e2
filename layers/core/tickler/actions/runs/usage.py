"""A tenant's tokens and cost, by day and session."""

from datetime import date

from tickler.records.daily_usage import DailyUsage, month_prefix
from tickler.services import Services


def list_usage(services: Services, tenant: str, first: date, last: date) -> list[DailyUsage]:
    """From `first` to `last` inclusive, ordered by day and then by session. It makes one query for each month."""
    months = range(first.year * 12 + first.month - 1, last.year * 12 + last.month)
    return [
        usage
        for month in months
        for usage in services.store.starting_with(DailyUsage, month_prefix(tenant, month // 12, month % 12 + 1))
        if first <= usage.day <= last
    ]
