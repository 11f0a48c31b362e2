"""Who is asking, and in which session."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import count

from tickler.engine.errors import Gone, Stale
from tickler.errors import Invalid, NotFound, quoted
from tickler.records.grant import Grant
from tickler.records.ids import derived_id, random_token
from tickler.records.record import Home
from tickler.records.session import Session
from tickler.schedules import find_zone
from tickler.services import Services

SESSION_ID = re.compile(r"[A-Za-z0-9_.:@-]{1,128}")


class SessionGone(Gone):
    """The session was deleted, so whatever still belongs to it is only remains."""


@dataclass(frozen=True)
class Occasion:
    """One request. Repeated on the same occasion, it reads times alike and makes the same ids."""

    at: datetime
    cause: str = field(default_factory=random_token)


@dataclass
class Caller:
    services: Services
    grant: Grant
    session: Session
    occasion: Occasion
    _made: Iterator[int] = field(default_factory=count)

    @property
    def home(self) -> Home:
        return self.session.home

    def new_id(self, prefix: str, length: int = 12) -> str:
        return derived_id(prefix, self.occasion.cause, next(self._made), length=length)

    def keep_session(self) -> None:
        """A session is made on first use, but only once a request is known to be good."""
        while not self.session.exists:
            try:
                self.session = self.services.store.put(replace(self.session, deleted=False, position=""))
            except Stale:
                self.session = _load(self.services, self.home, self.session.timezone)


def enter(
    services: Services, grant: Grant, session_id: str, occasion: Occasion | None = None, timezone: str | None = None
) -> Caller:
    """`timezone` is the session's zone if it turns out to be new."""
    if not SESSION_ID.fullmatch(session_id):
        detail = f"session {quoted(session_id)} must be 1 to 128 letters, digits or any of _ . : @ -"
        raise Invalid("invalid_session", detail)
    if not grant.sees(session_id):
        raise NotFound("not_found", f"This key has no session {quoted(session_id)}. Use {grant.session}.")
    session = _load(services, Home(grant.tenant, session_id), find_zone(timezone or services.settings.timezone))
    return Caller(services, grant, session, occasion or Occasion(services.now()))


def session_of(services: Services, home: Home) -> Session:
    return living(services.store.get(Session, home.session_key), home)


def living(session: Session | None, home: Home) -> Session:
    if session is None or session.home != home or session.deleted:
        raise SessionGone
    return session


def _load(services: Services, home: Home, timezone: str) -> Session:
    found = services.store.get(Session, home.session_key)
    if found is None:
        return Session(home=replace(home, life=0), timezone=timezone, created_at=services.now())
    return replace(found, timezone=timezone, created_at=services.now()) if found.deleted else found
