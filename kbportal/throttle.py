"""Rate limits on tokens, log-in attempts and one-time links. Each is a number a minute."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from functools import cache

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from governance.errors import RateLimited
from governance.queries.callers import caller_with_token
from governance.rules.access import Caller, Via
from governance.rules.history import text_digest
from kbportal import token_uses
from kbportal.counters import Counters

FAILURES_A_NAME_AND_ADDRESS = 5
FAILURES_A_NAME = 20
FAILURES_AN_ADDRESS = 30
SIGN_ONS_AN_ADDRESS = 120
KNOWN_BROWSER = "known_browser"
KNOWN_FOR = timedelta(days=365)


@cache
def counters() -> Counters:
    return Counters(settings.REDIS_URL)


def caller_for_bearer(secret: str, via: Via) -> Caller:
    """Who a bearer token stands for, counted against its limit. Every interface that takes tokens calls this."""
    secret = secret.strip()
    caller = caller_with_token(secret, via)
    if caller.token:
        token_uses.note(caller.token)
    limit = settings.TOKEN_REQUESTS_PER_MINUTE
    if limit:
        _count({f"token:{text_digest(secret)}": limit}, f"A token may make {limit:,} requests a minute.")
    return caller


def guessing_password(request: HttpRequest, name: str) -> "Attempt":
    """A browser where this person has logged in before has its own count, which no stranger can use up."""
    address, who = request.META.get("REMOTE_ADDR"), text_digest(name)
    if browser := request.get_signed_cookie(KNOWN_BROWSER, "", salt=who, max_age=KNOWN_FOR):
        return Attempt({f"browser:{browser}": FAILURES_A_NAME_AND_ADDRESS})
    return Attempt(
        {
            f"name:{who}:{address}": FAILURES_A_NAME_AND_ADDRESS,
            f"name:{who}": FAILURES_A_NAME,
            f"address:{address}": FAILURES_AN_ADDRESS,
        }
    )


def remember_browser(response: HttpResponse, name: str) -> HttpResponse:
    response.set_signed_cookie(
        KNOWN_BROWSER,
        secrets.token_hex(16),
        salt=text_digest(name),
        max_age=KNOWN_FOR,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


@contextmanager
def guessing_link(request: HttpRequest) -> Iterator[None]:
    """The block raises if there is no such link."""
    attempt = Attempt({f"link:{request.META.get('REMOTE_ADDR')}": FAILURES_AN_ADDRESS})
    yield
    attempt.succeeded()


def starting_sign_on(request: HttpRequest) -> None:
    """Each one stores a session, and can add to the access log."""
    _count(
        {f"sso:{request.META.get('REMOTE_ADDR')}": SIGN_ONS_AN_ADDRESS},
        "Too many sign-ons from your address.",
    )


def _count(limits: Mapping[str, int], why_refused: str) -> None:
    if seconds := counters().take(limits):
        raise RateLimited(f"{why_refused} Try again in {seconds} seconds.", seconds)


class Attempt:
    """Counts as a failure from its start, so that many sent at once cannot all slip in under the limit."""

    def __init__(self, limits: Mapping[str, int]) -> None:
        _count(limits, "Too many attempts have failed.")
        self._limits = limits

    def succeeded(self) -> None:
        counters().give_back(self._limits)
