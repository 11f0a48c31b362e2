"""Daily token limits, for the task, the session and the tenant."""

from dataclasses import dataclass, replace
from datetime import date

from tickler.actions.run_signals import signal_about
from tickler.actions.signal_dispatch import raise_signal
from tickler.records.record import Key, tenant_key
from tickler.records.signal import signal_id
from tickler.records.spend import Spend
from tickler.runtime import telemetry
from tickler.schedules import to_wall
from tickler_runner.worker import SkipRun, Worker


@dataclass(frozen=True)
class Budget:
    whose: str
    key: Key
    limit: int | None
    remedy: str


def require_tokens(worker: Worker) -> None:
    """Asked before each request, so the request that crosses a limit is the day's last."""
    services, budgets = worker.services, _budgets(worker)
    spent = {each.key: each.tokens for each in services.store.get_many(Spend, [budget.key for budget in budgets])}
    for budget in budgets:
        if budget.limit is not None and spent.get(budget.key, 0) >= budget.limit:
            reached = f"{budget.whose} reached its daily token limit of {budget.limit:,}"
            text = f"No more model calls today: {reached}. Runs are skipped until tomorrow, unless {budget.remedy}."
            notice = signal_about(worker.run, "notice", text, services.now())
            raise_signal(services, replace(notice, id=signal_id(worker.run.session_ref, *budget.key)))
            raise SkipRun(reached)


def spend(worker: Worker, tokens: int) -> None:
    store, budgets = worker.services.store, _budgets(worker)
    telemetry.measure("Tokens", tokens)
    stored = {each.key: each for each in store.get_many(Spend, [budget.key for budget in budgets])}
    for budget in budgets:
        store.update(stored.get(budget.key, Spend(at=budget.key)), lambda it: replace(it, tokens=it.tokens + tokens))


def _budgets(worker: Worker) -> list[Budget]:
    run, session, settings = worker.run, worker.session, worker.services.settings

    def today(timezone: str) -> date:
        return to_wall(worker.services.now(), timezone).date()

    budgets = [
        Budget(
            "the session",
            run.session_ref.key("spend", today(session.timezone)),
            session.daily_token_limit,
            "an admin raises the session's daily_token_limit",
        ),
        Budget(
            "the tenant",
            tenant_key(run.session_ref.tenant, f"spend#{today(settings.timezone)}"),
            settings.tenant_daily_tokens,
            "the stack's TenantDailyTokens is raised",
        ),
    ]
    if run.task_id:
        key = run.session_ref.key("spend", today(run.timezone), run.task_id)
        budgets.insert(0, Budget(run.task_id, key, run.job.daily_token_limit, "its daily_token_limit is raised"))
    return budgets
