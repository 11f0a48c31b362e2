"""Making, checking and deleting API keys."""

import hmac
import re
import secrets

from tickler.actions.caller import SESSION_ID
from tickler.engine.clock import Clock
from tickler.engine.store import Store
from tickler.errors import Invalid, NotFound, Unauthorized, quoted
from tickler.records.api_key import ApiKey, hash_of, id_of, key_of
from tickler.records.grant import Grant, Permission
from tickler.services import Services

TENANT = re.compile(r"[A-Za-z0-9_.-]{1,64}")
KEY_ID = re.compile(r"key-[0-9a-f]{16}")


def new_secret() -> str:
    """256 random bits, with a prefix that secret scanners can match."""
    return f"tk_{secrets.token_urlsafe(32)}"


def authenticate(services: Services, secret: str) -> Grant:
    """What the key may do, or `Unauthorized`."""
    key = services.store.get(ApiKey, key_of(id_of(secret)))
    if key is None or not hmac.compare_digest(key.hash, hash_of(secret)):
        raise Unauthorized("unauthorized", "The key in the Authorization header is not known here. Check TICKLER_KEY.")
    return key.grant


def is_in_force(services: Services, key: ApiKey) -> bool:
    """False for an OAuth grant once the key that gave it is deleted, even if the same secret is stored again."""
    if key.oauth is None:
        return True
    giver = services.store.get(ApiKey, key_of(key.oauth.given_by))
    return giver is not None and giver.position == key.oauth.giver_position


def store_key(
    store: Store, now: Clock, secret: str, tenant: str, permissions: list[Permission], session: str | None = None
) -> ApiKey:
    """With no check of who is asking: a stack's first key is made by someone who can write to its table."""
    if not TENANT.fullmatch(tenant):
        raise Invalid("invalid_tenant", f"tenant {quoted(tenant)} must be 1 to 64 letters, digits or any of _ . -")
    if session is not None and not SESSION_ID.fullmatch(session):
        raise Invalid("invalid_session", "session must be 1 to 128 letters, digits or any of _ . : @ -")
    grant = Grant(key_id=id_of(secret), tenant=tenant, permissions=tuple(sorted(set(permissions))), session=session)
    return store.create(ApiKey(grant=grant, hash=hash_of(secret), created_at=now()))


def create_key(
    services: Services, grant: Grant, permissions: list[Permission], session: str | None
) -> tuple[ApiKey, str]:
    """The new key, and its secret, which is not stored."""
    grant.require_tenant_admin("Making a key")
    secret = new_secret()
    return store_key(services.store, services.now, secret, grant.tenant, permissions, session), secret


def delete_key(services: Services, grant: Grant, key_id: str) -> ApiKey:
    """The key or OAuth grant stops working at once, and so do the grants that a key gave."""
    grant.require_tenant_admin("Deleting a key")
    key = services.store.get(ApiKey, key_of(key_id)) if KEY_ID.fullmatch(key_id) else None
    if key is None or key.grant.tenant != grant.tenant:
        raise NotFound("not_found", f"There is no key {quoted(key_id)}.")
    services.store.table.discard([key.key])
    return key
