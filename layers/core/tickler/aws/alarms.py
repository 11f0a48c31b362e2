"""Alarms, on EventBridge Scheduler and the delay queue."""

from datetime import datetime, timedelta

from tickler.aws.clients import AwsError, Clients
from tickler.aws.resources import Resources
from tickler.engine.clock import Clock
from tickler.engine.queues import Queues, WakeUp
from tickler.records.ids import digest
from tickler.records.record import Key
from tickler.runtime import telemetry

# Scheduler may be a minute late, so an entry is set early and an SQS delay covers the rest to the second.
LEAD = timedelta(seconds=90)
# Nearer than this, an entry could be in the past by the time Scheduler has it.
NEAR = timedelta(minutes=4)


class SchedulerAlarms:
    def __init__(self, clients: Clients, queues: Queues, resources: Resources, clock: Clock) -> None:
        self._clients = clients
        self._queues = queues
        self._resources = resources
        self._clock = clock

    def arm(self, key: Key, at: datetime) -> None:
        now = self._clock()
        try:
            if at - now > NEAR:
                self._create_entry(WakeUp(key, at))
            else:
                self._queues.send_wake_up(WakeUp(key, at), now)
        except AwsError as error:
            if error.code != "ConflictException":  # armed before
                telemetry.fault("arming failed", error, key)

    def disarm(self, key: Key, at: datetime) -> None:
        if at - LEAD <= self._clock():
            return
        try:
            name = _entry_name(WakeUp(key, at))
            self._clients.call("scheduler", "delete_schedule", GroupName=self._resources.schedule_group, Name=name)
        except AwsError as error:
            if error.code != "ResourceNotFoundException":
                telemetry.fault("disarming failed", error, key)

    def _create_entry(self, wake_up: WakeUp) -> None:
        self._clients.call(
            "scheduler",
            "create_schedule",
            GroupName=self._resources.schedule_group,
            Name=_entry_name(wake_up),
            ScheduleExpression=f"at({wake_up.at - LEAD:%Y-%m-%dT%H:%M:%S})",
            ScheduleExpressionTimezone="UTC",
            FlexibleTimeWindow={"Mode": "OFF"},
            ActionAfterCompletion="DELETE",
            Target={
                "Arn": self._resources.timer_arn,
                "RoleArn": self._resources.scheduler_role,
                "Input": wake_up.to_json(),
            },
        )


def _entry_name(wake_up: WakeUp) -> str:
    return f"{wake_up.key.kind}-{digest(*wake_up.key, length=24)}-{wake_up.at:%Y%m%dT%H%M%S}"
