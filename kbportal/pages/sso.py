"""Going to the provider of single sign-on, and coming back."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET

from governance.actions import sso
from governance.errors import Refusal
from governance.models import Actor
from governance.rules.sso import Identity
from kbportal import throttle
from kbportal.pages import failures, sessions
from kbportal.pages.context import public_page
from kbportal.sso import client

# In the session: what each sign-on under way is for, by its state.
PENDING = "sso"
MAX_PENDING = 10
PENDING_SECONDS = 3600
HOW = "Single sign-on"


@public_page
@require_GET
def start(request: HttpRequest) -> HttpResponse:
    """Reached by a link, because `form-action` would stop a form whose reply redirects to the provider."""
    return redirect(_begin(request, next=sessions.destination(request)))


def leave_to_link(request: HttpRequest, **purpose: Any) -> HttpResponse:
    """The reply to a form: a page that moves on by itself, which `form-action` allows."""
    url = _begin(request, **purpose)
    response = render(request, "sso.html", {"url": url})
    response["Refresh"] = f"0; url={url}"
    return response


def _begin(request: HttpRequest, **purpose: Any) -> str:
    if not settings.SSO:
        raise Http404
    throttle.starting_sign_on(request)
    is_anonymous = not request.user.is_authenticated
    url, state = client.begin(request)
    request.session[PENDING] = dict(
        [*request.session.get(PENDING, {}).items(), (state, purpose)][-MAX_PENDING:]
    )
    if is_anonymous:
        request.session.set_expiry(PENDING_SECONDS)
    return url


@public_page
@require_GET
def callback(request: HttpRequest) -> HttpResponse:
    if not settings.SSO:
        raise Http404
    purpose = request.session.get(PENDING, {}).pop(request.GET.get("state"), None)
    if purpose is None:
        detail = "It was finished already, took too long, or began in another browser. Start again."
        return failures.failure(request, 400, "This sign-on is out of date", detail)
    request.session.modified = True
    identity = None
    try:
        identity = client.finish(request)
        person = _account_for(identity, purpose)
    except Refusal as refusal:
        sessions.failed(request, sso.person_with(identity) if identity else None, f"{HOW}: {refusal.detail}")
        status = 503 if refusal.retry_after else 403
        return failures.failure(request, status, "Single sign-on did not work", refusal.detail)
    sessions.begin(request, person, HOW)
    if "next" not in purpose:
        messages.success(request, "Your account is linked. From now on, log in with single sign-on.")
    return redirect(purpose.get("next", "/"))


def _account_for(identity: Identity, purpose: dict[str, Any]) -> Actor:
    if "link_id" in purpose:
        return sso.link_invited(identity, **purpose)
    if "person_id" in purpose:
        return sso.link_own_account(identity, **purpose)
    return sso.sign_on(identity)
