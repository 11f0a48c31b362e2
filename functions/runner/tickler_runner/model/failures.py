"""A provider's error as a `Failure`: whether a retry may work, how to fix it, and no secret."""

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
from tickler_runner.model.types import NoAnswer, Provider, TooLong, ToolsRefused

# 424 is Bedrock's "the model failed while working".
_TEMPORARY_STATUSES = (408, 409, 424, 429)
_SHOWN_CHARACTERS = 240
# A word that shares this many characters in a row with a secret is an echo of it, though masked or cut short.
_ECHO_CHARACTERS = 10
# Far beyond any wait that the runner grants, and far below what overflows a `timedelta`.
_LONGEST_WAIT_SECONDS = 86_400

_BEDROCK_SUBSCRIPTION = (
    "Open the model once in the Bedrock console as an administrator, to submit Anthropic's use-case form and accept "
    "the Marketplace subscription."
)
_BEDROCK_PERMISSION = (
    "Allow bedrock:InvokeModel on the model's inference profile, its foundation models and the account's "
    "project/default, in the caller's IAM policy and in any service control policy."
)
_BEDROCK_QUOTA = (
    "The account has reached a Bedrock quota, and a new account's may be zero. In the Service Quotas console, under "
    "Amazon Bedrock, ask for more tokens or requests for this model in this Region."
)
_TOO_LONG_ADVICE = "Shorten the prompt, give it fewer tools, or pick a model with a larger window."

# Servers have no common code for these refusals, so they are known by their words.
_OVER_WINDOW = re.compile(
    r"context[ _](?:length|size|window|limit)|(?:prompt|input) is too (?:long|large)|too many input tokens"
    r"|max(?:imum)?[ _](?:model|seq|sequence|prompt)[ _]len|`inputs` tokens|input token count|reduce the length of the"
    r"|model token limit|tokens in the prompt|exceeds? (?:\S+ ){0,3}window|\bn_ctx\b",
    re.IGNORECASE,
)
_OVER_OUTPUT = re.compile(
    r"(?:max_?(?:completion_|new_|output_?)?tokens|maximum tokens).{0,80}?"
    r"(?:too large|exceed|less than|at most|range|>|<=)",
    re.IGNORECASE,
)
_BROKEN_CALL = re.compile(r"pars\w+ (?:the )?tool.call|tool_use_failed|failed to call a function", re.IGNORECASE)
_NO_TOOLS = re.compile(
    r"(?:support|unknown|unrecognized).{0,40}?\b(?:tool|function call)"
    r"|\b(?:tool|function call).{0,40}?(?:requires|not (?:supported|enabled|allowed))",
    re.IGNORECASE,
)
_WINDOW = re.compile(
    r"(?:context (?:length|size)|window|model length|token limit|_len|n_ctx|cannot exceed|>|<=)"
    r"(?: is| of)?(?: only)?[:= ]+\(?(\d{3,8})\b",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\b\d{3,8}\b")


def explain(error: Exception, provider: Provider, secrets: Sequence[str]) -> Failure:
    model = f"The model {quoted(provider.model, 100)}"
    said = quoted(_without(secrets, _message(error)), _SHOWN_CHARACTERS)
    status = getattr(error, "status_code", None) or getattr(error.__cause__, "status_code", None) or 0
    if 300 <= status < 400:
        return Failure(f"{model} answered {status}: {said}. Set its URL to where that redirects.", permanent=True)
    if isinstance(error, ModelHTTPError):
        answered = f"{model} answered {error.status_code}: {said}."
        if too_long := _as_too_long(error, answered, provider.max_tokens):
            return too_long
        if _BROKEN_CALL.search(_message(error)):
            return NoAnswer(answered)
        if error.status_code in (400, 404, 422, 500, 501) and _NO_TOOLS.search(_message(error)):
            return ToolsRefused(f"{answered} Pick a model that can call tools, or give the task none.", permanent=True)
        return Failure(
            f"{answered} {_advice(error, provider)}".rstrip(),
            permanent=not _is_temporary(error),
            retry_after=_wait(error.retry_after),
        )
    if isinstance(error, ModelConnectionError):
        return Failure(f"{model} could not be reached: {said}. Check that its server is up and its URL is right.")
    if isinstance(error, UserError | ContentFilterError | ModelRequestRejectedError):
        return Failure(f"{model} cannot take this request: {said}.", permanent=True)
    return Failure(f"{model} gave no readable answer: {said}.")


def _as_too_long(error: ModelHTTPError, answered: str, max_tokens: int) -> TooLong | None:
    message = _message(error)
    if error.status_code not in (400, 413, 422, 500):
        return None
    if error.status_code == 413 or isinstance(error, ModelContextWindowExceededError) or _OVER_WINDOW.search(message):
        window = _WINDOW.search(message)
        return TooLong(f"{answered} {_TOO_LONG_ADVICE}", int(window[1]) if window else None, output_only=False)
    if _OVER_OUTPUT.search(message):
        lower = [number for number in map(int, _NUMBER.findall(message)) if number < max_tokens]
        return TooLong(f"{answered} Lower TICKLER_MODEL_MAX_TOKENS.", max(lower, default=None), output_only=True)
    return None


def _is_temporary(error: ModelHTTPError) -> bool:
    if error.provider_error_code == "insufficient_quota":  # OpenAI's 429 for an account with no credit
        return False
    return (
        error.status_code in _TEMPORARY_STATUSES
        or error.status_code >= 500
        or isinstance(error, ModelRateLimitError | ModelUnavailableError)
        or error.provider_error_code == "ServiceQuotaExceededException"  # Bedrock's, a 400 that says to try later
        or "bound to a different conversation" in _message(error)  # stale reasoning, which a new attempt lacks
    )


def _advice(error: ModelHTTPError, provider: Provider) -> str:
    bedrock = provider.model.startswith("bedrock:")
    if bedrock and (advice := _bedrock_advice(error.provider_error_code, _message(error).lower())):
        return advice
    if isinstance(error, ModelAuthenticationError):
        return "Check the AWS credentials." if bedrock else "Check the model's key."
    if isinstance(error, ModelNotFoundError):
        return f"Check the model's id and {'Region' if bedrock else 'URL'}."
    return ""


def _bedrock_advice(code: str | None, message: str) -> str | None:
    if code in ("ThrottlingException", "ServiceQuotaExceededException"):
        return _BEDROCK_QUOTA
    if "use case" in message or "marketplace" in message:
        return _BEDROCK_SUBSCRIPTION
    if code != "AccessDeniedException":
        return None
    if "not authorized to perform" in message:
        return _BEDROCK_PERMISSION
    return f"{_BEDROCK_SUBSCRIPTION} {_BEDROCK_PERMISSION}"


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
        # A local server's key is often a dummy such as "x", which must not be replaced inside words.
        message = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", "[key]", message)
        pieces |= {secret[at : at + _ECHO_CHARACTERS] for at in range(len(secret) - _ECHO_CHARACTERS + 1)}
    words = re.findall(r"\S+", message[: _SHOWN_CHARACTERS * 8])
    return " ".join("[key]" if any(piece in word for piece in pieces) else word for word in words)
