"""Requests to addresses that a user or a model supplied."""

from tickler.outbound.client import Outbound
from tickler.outbound.guard import host_of, is_public
from tickler.outbound.response import Response, raise_for_status, wait_of

__all__ = ["Outbound", "Response", "host_of", "is_public", "raise_for_status", "wait_of"]
