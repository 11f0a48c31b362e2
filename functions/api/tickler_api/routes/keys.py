"""API keys."""

from datetime import datetime
from typing import Self

from pydantic import Field

from tickler.actions import keys
from tickler.records.api_key import ApiKey, keys_of
from tickler.records.grant import Permission
from tickler.requests import Fields, Short
from tickler.views.base import View
from tickler_api.paging import Page, Paging, page_of, read_list
from tickler_api.routing import ApiCall, route


class KeyFields(Fields):
    permissions: list[Permission] | None = Field(None, description="Any key schedules prompts and reminders.")
    session: Short | None = Field(None, description="The only session that the key sees.")


class KeyView(View):
    id: str
    permissions: list[Permission]
    session: str | None
    created_at: datetime

    @classmethod
    def of(cls, stored: ApiKey, **more: str) -> Self:
        grant = stored.grant
        permissions = list(grant.permissions)
        return cls(
            id=grant.key_id, permissions=permissions, session=grant.session, created_at=stored.created_at, **more
        )


class NewKeyView(KeyView):
    key: str | None = Field(description="Shown once. Null when the request is repeated with its Idempotency-Key.")


@route("GET", "/v1/keys")
def list_keys(call: ApiCall, query: Paging) -> Page[KeyView]:
    """The tenant's keys."""
    call.grant.require_tenant_admin("Listing keys")
    return page_of(read_list(call.services.store, ApiKey, keys_of(call.grant.tenant), query), KeyView.of)


@route("POST", "/v1/keys", status=201, shown_once=("key",))
def create_key(call: ApiCall, body: KeyFields) -> NewKeyView:
    """Make a key."""
    stored, secret = keys.create_key(call.services, call.grant, body.permissions or [], body.session)
    return NewKeyView.of(stored, key=secret)


@route("DELETE", "/v1/keys/{key_id}", status=204)
def delete_key(call: ApiCall, key_id: str) -> None:
    """Delete a key. The tasks that it made go on."""
    keys.delete_key(call.services, call.grant, key_id)
