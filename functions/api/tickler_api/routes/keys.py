"""API keys, and the OAuth grants that they gave."""

from datetime import datetime
from functools import partial
from typing import Self

from pydantic import Field

from tickler.actions.access import keys
from tickler.records.api_key import ApiKey, keys_of
from tickler.records.grant import Permission
from tickler.records.oauth import OAuthState
from tickler.requests import Fields, Short
from tickler.views.base import View
from tickler_api.paging import Page, Paging, page_of, read_list
from tickler_api.routing import ApiCall, route


class KeyFields(Fields):
    permissions: list[Permission] | None = Field(None, description="Any key schedules prompts and reminders.")
    session: Short | None = Field(None, description="The only session that the key sees.")


class OauthGrantView(View):
    client_name: str = Field(description="What the client calls itself.")
    redirect_host: str = Field(description="Where the consent page sent the access.")
    given_by: str = Field(description="The id of the key that was entered on the consent page.")
    expires_at: datetime = Field(description="When it ends, unless the client refreshes its token.")

    @classmethod
    def of(cls, state: OAuthState) -> Self:
        return cls(
            client_name=state.request.client_name,
            redirect_host=state.request.redirect_host,
            given_by=state.given_by,
            expires_at=state.expires_at,
        )


class KeyView(View):
    id: str
    permissions: list[Permission]
    session: str | None
    created_at: datetime
    oauth: OauthGrantView | None = Field(description="Null for a key. Otherwise this is an MCP client's OAuth grant.")

    @classmethod
    def of(cls, stored: ApiKey, **more: str) -> Self:
        return cls(
            id=stored.grant.key_id,
            permissions=list(stored.grant.permissions),
            session=stored.grant.session,
            created_at=stored.created_at,
            oauth=OauthGrantView.of(stored.oauth) if stored.oauth else None,
            **more,
        )


class NewKeyView(KeyView):
    key: str | None = Field(description="Shown once. Null when the request is repeated with its Idempotency-Key.")


@route("GET", "/v1/keys")
def list_keys(call: ApiCall, query: Paging) -> Page[KeyView]:
    """The tenant's keys and OAuth grants."""
    call.grant.require_tenant_admin("Listing keys")
    in_force = partial(keys.is_in_force, call.services)
    return page_of(read_list(call.services.store, ApiKey, keys_of(call.grant.tenant), query, in_force), KeyView.of)


@route("POST", "/v1/keys", status=201, shown_once=("key",))
def create_key(call: ApiCall, body: KeyFields) -> NewKeyView:
    """Make a key."""
    stored, secret = keys.create_key(call.services, call.grant, body.permissions or [], body.session)
    return NewKeyView.of(stored, key=secret)


@route("DELETE", "/v1/keys/{key_id}", status=204)
def delete_key(call: ApiCall, key_id: str) -> None:
    """Delete a key, with the OAuth grants that it gave, or revoke one grant. The tasks that it made go on."""
    keys.delete_key(call.services, call.grant, key_id)
