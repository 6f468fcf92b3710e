"""What every way of logging in shares: the session, the entry in the access log, and where to go next."""

from django.contrib import auth
from django.http import HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme

from governance.actions import access_log
from governance.models import AccessEntry, Actor


def begin(request: HttpRequest, person: Actor, how: str) -> None:
    access_log.record(AccessEntry.Kind.LOGGED_IN, person, how, request.META.get("REMOTE_ADDR", ""))
    auth.login(request, person)
    # A session that began with a sign-on was given only the time for that.
    request.session.set_expiry(None)


def failed(request: HttpRequest, person: Actor | None, why: str) -> None:
    """A name that is nobody's is not kept: it may be a password, typed in the wrong box."""
    access_log.record(AccessEntry.Kind.FAILED, person, why, request.META.get("REMOTE_ADDR", ""))


def destination(request: HttpRequest) -> str:
    wanted = request.GET.get("next", "")
    return wanted if wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None) else "/"
