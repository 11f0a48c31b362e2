"""Setting up channels, for a session or for a whole tenant."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tickler import channels, limits
from tickler.actions.caller import Caller
from tickler.actions.sessions import change_session
from tickler.actions.signal_dispatch import raise_signal
from tickler.errors import Conflict, Invalid, NotFound, quoted
from tickler.records.channel import Channel, Route, Scope
from tickler.records.signal import Signal, signal_id
from tickler.records.tenant import Tenant
from tickler.services import Services

NAME = re.compile(r"[A-Za-z0-9_.-]{1,64}")

Channels = dict[str, Channel]


def wires(services: Services) -> channels.Wires:
    return channels.Wires(services.outbound, services.engine.topic.publish)


@dataclass(frozen=True)
class ChannelSet:
    """The channels of the caller's session, or of its tenant."""

    caller: Caller
    scope: Scope

    def all(self) -> Channels:
        return self.caller.session.channels if self.scope == "session" else self._tenant().channels

    def put(
        self, name: str, type: str, kinds: Sequence[str] | None, fields: dict[str, Any]
    ) -> tuple[Channel, str | None]:
        """The channel, and its signing secret if that is new."""
        self._require_admin()
        if not NAME.fullmatch(name):
            raise Invalid("invalid_name", "A channel's name is 1 to 64 letters, digits or any of _ . -")
        services, secret = self.caller.services, None

        def with_it(current: Channels) -> Channels:
            nonlocal secret
            old = current.get(name)
            if old is None and len(current) >= limits.CHANNELS:
                raise Conflict(
                    "limit_reached", f"A {self.scope} may have {limits.CHANNELS} channels. Delete one first."
                )
            settings, secret = channels.configure(type, fields, previous=old, wires=wires(services))
            made = old.created_at if old else services.now()
            wanted = None if kinds is None else tuple(dict.fromkeys(kinds))
            return current | {name: Channel(name=name, type=type, settings=settings, kinds=wanted, created_at=made)}

        with_it(self.all())  # a refusal must come before the session is made
        return self._change(with_it)[name], secret

    def delete(self, name: str) -> None:
        self._require(name)
        self._change(lambda current: {each: channel for each, channel in current.items() if each != name})

    def test(self, name: str) -> Signal:
        self._require(name)
        caller, now = self.caller, self.caller.services.now()
        caller.ensure_session()
        notice = Signal(
            session_ref=caller.session_ref,
            id=signal_id(caller.session_ref, caller.new_id("test")),
            kind="notice",
            text=f"This is a test of the channel {name}.",
            due_at=now,
            fired_at=now,
            about_channel=True,
            urgent=True,
        )
        return raise_signal(caller.services, notice, lambda route, _: route == Route(self.scope, name))

    def _require(self, name: str) -> None:
        self._require_admin()
        if name not in self.all():
            raise NotFound("not_found", f"This {self.scope} has no channel {quoted(name)}.")

    def _require_admin(self) -> None:
        self.caller.grant.require("admin", "Managing channels")

    def _tenant(self) -> Tenant:
        self.caller.grant.require_tenant_admin("Managing a tenant's channels")
        blank = Tenant(id=self.caller.grant.tenant)
        return self.caller.services.store.get(Tenant, blank.key) or blank

    def _change(self, change: Callable[[Channels], Channels]) -> Channels:
        if self.scope == "session":
            return change_session(self.caller, lambda it: replace(it, channels=change(it.channels))).channels
        store = self.caller.services.store
        return store.update(self._tenant(), lambda it: replace(it, channels=change(it.channels))).channels
