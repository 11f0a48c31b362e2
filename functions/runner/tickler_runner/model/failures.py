"""A provider's error as a `Failure`: whether it may pass, its cure, and no secret."""

import math
import re
from collections.abc import Mapping, Sequence
from datetime import timedelta

from pydantic_ai.exceptions import (
    ContentFilterError,
    ModelAPIError,
    ModelAuthenticationError,
    ModelConnectionError,
    ModelContextWindowExceededError,
    ModelHTTPError,
    ModelNotFoundError,
    ModelRateLimitError,
    ModelRequestRejectedError,
    ModelUnavailableError,
    UserError,
)

from tickler.errors import Failure, quoted
from tickler_runner.model.types import Provider

# 424 is Bedrock's "the model failed while working".
_PASSING_STATUSES = (408, 409, 424, 429)
_SHOWN_CHARACTERS = 240
# A word that shares this many characters in a row with a secret is an echo of it, though masked or cut short.
_ECHO_CHARACTERS = 10
# Far beyond any wait that the runner grants, and far below what overflows a `timedelta`.
_LONGEST_WAIT_SECONDS = 86_400

_BEDROCK_ACCESS = (
    "Open the model once in the Bedrock console as an administrator, to submit Anthropic's use-case form and accept "
    "the Marketplace subscription, and allow bedrock:InvokeModel on its inference profile and foundation models."
)


def explain(error: Exception, provider: Provider, secrets: Sequence[str]) -> Failure:
    model = f"The model {quoted(provider.model, 100)}"
    said = quoted(_without(secrets, _message(error)), _SHOWN_CHARACTERS)
    status = getattr(error, "status_code", None) or getattr(error.__cause__, "status_code", None) or 0
    if 300 <= status < 400:
        return Failure(f"{model} answered {status}: {said}. Set its URL to where that redirects.", permanent=True)
    if isinstance(error, ModelHTTPError):
        return Failure(
            f"{model} answered {error.status_code}: {said}. {_cure(error, provider)}".rstrip(),
            permanent=not _may_pass(error),
            retry_after=_wait(error.retry_after),
        )
    if isinstance(error, ModelConnectionError):
        return Failure(f"{model} could not be reached: {said}. Check that its server is up and its URL is right.")
    if isinstance(error, UserError | ContentFilterError | ModelRequestRejectedError):
        return Failure(f"{model} cannot take this request: {said}.", permanent=True)
    return Failure(f"{model} gave no readable answer: {said}.")


def _may_pass(error: ModelHTTPError) -> bool:
    if error.provider_error_code == "insufficient_quota":  # OpenAI's 429 for an account with no credit
        return False
    return (
        error.status_code in _PASSING_STATUSES
        or error.status_code >= 500
        or isinstance(error, ModelRateLimitError | ModelUnavailableError)
        or error.provider_error_code == "ServiceQuotaExceededException"  # Bedrock's, a 400 that says to try later
        or "bound to a different conversation" in _message(error)  # stale reasoning, which a new attempt lacks
    )


def _cure(error: ModelHTTPError, provider: Provider) -> str:
    bedrock = provider.model.startswith("bedrock:")
    if bedrock and (error.provider_error_code == "AccessDeniedException" or "use case" in _message(error)):
        return _BEDROCK_ACCESS
    if isinstance(error, ModelAuthenticationError):
        return "Check the AWS credentials." if bedrock else "Check the model's key."
    if isinstance(error, ModelNotFoundError):
        return f"Check the model's id and {'Region' if bedrock else 'URL'}."
    if isinstance(error, ModelContextWindowExceededError):
        return "Shorten the prompt, use the isolated context, or pick a model with a larger window."
    return ""


def _wait(seconds: float | None) -> timedelta | None:
    if seconds is None or math.isnan(seconds) or seconds < 0:
        return None
    return timedelta(seconds=min(seconds, _LONGEST_WAIT_SECONDS))


def _message(error: Exception) -> str:
    if not isinstance(error, ModelAPIError):
        return str(error) or type(error).__name__
    body = error.body
    while isinstance(body, Mapping):
        body = next((body[key] for key in ("error", "Error", "message", "Message", "detail") if body.get(key)), None)
    if isinstance(error, ModelHTTPError):
        return str(body or error.provider_error_code or "no reason given")
    return str(body or error.message)


def _without(secrets: Sequence[str], message: str) -> str:
    pieces = set()
    for secret in filter(None, secrets):
        message = message.replace(secret, "[key]")
        pieces |= {secret[at : at + _ECHO_CHARACTERS] for at in range(len(secret) - _ECHO_CHARACTERS + 1)}
    words = re.findall(r"\S+", message[: _SHOWN_CHARACTERS * 8])
    return " ".join("[key]" if any(piece in word for piece in pieces) else word for word in words)
