"""APScheduler on SQLite, as durable as Tickler: a write-ahead log that is synced to the disk."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from apscheduler.jobstores.sqlalchemy import SQLAlchemyJobStore
from apscheduler.schedulers.background import BackgroundScheduler
from sqlalchemy import create_engine, event

from benchmarks.harness import scratch_home

lateness: list[float] = []
"""In seconds, for each job that has run."""


def note_firing(due: float) -> None:
    lateness.append(time.time() - due)


def add_job(scheduler: BackgroundScheduler, due: float) -> None:
    at = datetime.fromtimestamp(due, UTC)
    scheduler.add_job(note_firing, "date", run_date=at, args=[due], misfire_grace_time=None)


@contextmanager
def apscheduler() -> Iterator[BackgroundScheduler]:
    lateness.clear()
    with scratch_home() as folder:
        engine = create_engine(f"sqlite:///{folder}/jobs.sqlite")
        settings = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL"
        event.listen(engine, "connect", lambda connection, _: connection.executescript(settings))
        scheduler = BackgroundScheduler(jobstores={"default": SQLAlchemyJobStore(engine=engine)}, timezone=UTC)
        scheduler.start()
        try:
            yield scheduler
        finally:
            scheduler.shutdown()
