"""Refusals as `application/problem+json`."""

from http import HTTPStatus

from django.http import HttpResponse
from typing_extensions import TypedDict

from governance import errors
from kbportal.api.responses import json_response

PROBLEM_JSON = "application/problem+json"
NO_TOKEN = "Send a token as Authorization: Bearer TOKEN."
TOO_LARGE = "A request may be at most 2 MiB."


class WrongMethod(errors.Refusal):
    code = "method_not_allowed"


STATUS_OF: dict[type[errors.Refusal], int] = {
    errors.Unauthenticated: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    WrongMethod: 405,
    errors.Conflict: 409,
    errors.TooLarge: 413,
    errors.Invalid: 422,
    errors.OutOfScope: 422,
    errors.SecretDetected: 422,
    errors.RateLimited: 429,
    errors.Unavailable: 503,
}


class Problem(TypedDict):
    status: int
    title: str
    code: str
    detail: str
    errors: dict[str, list[str]]


def status_of(refusal: errors.Refusal) -> int:
    return next(status for kind, status in STATUS_OF.items() if isinstance(refusal, kind))


def problem(refusal: errors.Refusal) -> Problem:
    status = status_of(refusal)
    return Problem(
        status=status,
        title=HTTPStatus(status).phrase,
        code=refusal.code,
        detail=refusal.detail,
        errors=refusal.errors,
    )


def problem_response(refusal: errors.Refusal) -> HttpResponse:
    response = json_response(problem(refusal), status_of(refusal), PROBLEM_JSON)
    if refusal.retry_after:
        response["Retry-After"] = refusal.retry_after
    if isinstance(refusal, errors.Unauthenticated):
        response["WWW-Authenticate"] = "Bearer"
    return response


def wrong_method(allowed: str) -> HttpResponse:
    response = problem_response(WrongMethod(f"This address takes only {allowed}."))
    response["Allow"] = allowed
    return response
