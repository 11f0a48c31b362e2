"""The names of the stack's resources, which template.yaml puts in each function's environment."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Self


@dataclass(frozen=True, kw_only=True)
class Resources:
    table: str
    delay_queue: str
    run_queue: str
    send_queue: str
    schedule_group: str
    scheduler_role: str
    timer_arn: str
    topic: str

    @classmethod
    def read(cls, environment: Mapping[str, str]) -> Self:
        return cls(**{field.name: environment[f"TICKLER_{field.name.upper()}"] for field in fields(cls)})
