"""The ways a request is refused. Each interface makes its own kind of reply from them."""

from collections.abc import Mapping

from pydantic import ValidationError

from governance.rules.screening import find_secret


class Refusal(Exception):
    """`detail` says how to fix the request; `errors` holds messages by field."""

    code = "refused"
    retry_after: int | None = None

    def __init__(self, detail: str, errors: Mapping[str, list[str]] | None = None) -> None:
        super().__init__(detail)
        self.detail = detail
        self.errors = dict(errors or {})

    @classmethod
    def about(cls, field: str, message: str) -> "Refusal":
        return cls(f"{field}: {message}", {str(field): [message]})


class Unauthenticated(Refusal):
    code = "unauthenticated"


class Forbidden(Refusal):
    code = "policy_error"


class NotFound(Refusal):
    code = "not_found"


class Conflict(Refusal):
    code = "conflict"


class TooLarge(Refusal):
    code = "too_large"


class Invalid(Refusal):
    code = "validation_error"


class OutOfScope(Refusal):
    code = "scope_error"


class SecretDetected(Refusal):
    code = "secret_detected"


class RateLimited(Refusal):
    code = "rate_limited"

    def __init__(self, detail: str, retry_after: int = 300) -> None:
        super().__init__(detail)
        self.retry_after = retry_after


class Unavailable(Refusal):
    code = "unavailable"
    retry_after = 5


MAX_FIELDS_NAMED = 20


def refusal_from(error: ValidationError, wrappers: int = 0) -> Refusal:
    """Names each bad field and never echoes its value, which may be a credential.

    `wrappers` is how many steps at the start of each field's path are no part of what the caller sent.
    """
    problems = error.errors(include_url=False, include_input=False, include_context=False)
    errors: dict[str, list[str]] = {}
    for problem in problems[:MAX_FIELDS_NAMED]:
        field = ".".join(map(_safe_name, problem["loc"][wrappers:])) or "body"
        message = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            message = "Unknown field; check its spelling or leave it out"
        errors.setdefault(field, []).append(message)
    types = {problem["type"] for problem in problems}
    kind = next((kind for kind in (TooLarge, SecretDetected) if kind.code in types), Invalid)
    return kind("; ".join(f"{field}: {messages[0]}" for field, messages in errors.items()), errors)


def _safe_name(part: int | str) -> str:
    """An unknown key is the caller's own text, and so can be a credential too."""
    return "?" if find_secret(str(part)) else str(part)[:64]
