"""Channels, under a session or for the whole tenant."""

from datetime import datetime
from typing import Self

from pydantic import ConfigDict, Field

from tickler import channels
from tickler.actions.channels import ChannelSet
from tickler.records.channel import Channel, Scope
from tickler.records.signal import SignalKind
from tickler.requests import Fields, Short
from tickler.views.base import View
from tickler.views.signal import SignalView
from tickler_api.paging import Page, Paging
from tickler_api.routes.signals import shown
from tickler_api.routing import ApiCall, S, route


class ChannelFields(Fields):
    """Other fields belong to the type: `url` for `webhook`, `slack` and `discord`; `token`, `chat_id`, `thread_id`
    and `api_url` for `telegram`; none for `sns`."""

    model_config = ConfigDict(extra="allow")

    type: Short
    kinds: list[SignalKind] | None = Field(None, min_length=1, description="The signals it wants. All by default.")


class ChannelView(View):
    name: str
    type: str
    scope: Scope
    kinds: list[str] | None
    settings: dict[str, str] = Field(description="Those that are not secret.")
    created_at: datetime
    secret: str | None = Field(None, exclude_if=lambda value: value is None, description="For signing. Shown once.")

    @classmethod
    def of(cls, channel: Channel, scope: Scope, secret: str | None = None) -> Self:
        return cls(
            name=channel.name,
            type=channel.type,
            scope=scope,
            kinds=None if channel.kinds is None else list(channel.kinds),
            settings=channels.public(channel),
            created_at=channel.created_at,
            secret=secret,
        )


def _channel_set(call: ApiCall) -> ChannelSet:
    return ChannelSet(call.caller(), "tenant" if call.http.path.startswith("/v1/channels") else "session")


@route("GET", f"{S}/channels", "/v1/channels")
def list_channels(call: ApiCall, query: Paging) -> Page[ChannelView]:
    """The channels. There are never more than a page."""
    channel_set = _channel_set(call)
    return Page(
        items=[ChannelView.of(channel, channel_set.scope) for channel in reversed(channel_set.all().values())],
        next=None,
    )


@route("PUT", f"{S}/channels/{{name}}", "/v1/channels/{name}")
def put_channel(call: ApiCall, name: str, body: ChannelFields) -> ChannelView:
    """Add a channel, or change one."""
    channel_set = _channel_set(call)
    channel, secret = channel_set.put(name, body.type, body.kinds, body.model_extra or {})
    return ChannelView.of(channel, channel_set.scope, secret)


@route("DELETE", f"{S}/channels/{{name}}", "/v1/channels/{name}", status=204)
def delete_channel(call: ApiCall, name: str) -> None:
    """Delete a channel."""
    _channel_set(call).delete(name)


@route("POST", f"{S}/channels/{{name}}/test", "/v1/channels/{name}/test", status=202)
def test_channel(call: ApiCall, name: str) -> SignalView:
    """Send a test message to this channel alone. Its signal's `deliveries` say how that went."""
    return shown(call, _channel_set(call).test(name))
