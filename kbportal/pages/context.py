"""The one helper that fetches the caller and authorises it, and what it hands to a view."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect, QueryDict
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django_htmx.middleware import HtmxDetails

from governance.errors import Forbidden, Invalid, NotFound, Refusal, SecretDetected, Unauthenticated
from governance.queries.callers import caller_named
from governance.rules.access import Caller, Membership, Role
from kbportal.pages import failures, refusals
from kbportal.pages.vocabulary import plainly

View = Callable[..., HttpResponseBase]
LAST_SPACE = "space"


@dataclass
class PageContext:
    request: HttpRequest
    caller: Caller
    space: Membership

    @property
    def query(self) -> QueryDict:
        return self.request.GET

    @property
    def posted(self) -> QueryDict | None:
        return self.request.POST if self.request.method == "POST" else None

    @property
    def target(self) -> str:
        """The id of the element that htmx will fill, or blank for a whole page."""
        return HtmxDetails(self.request).target or ""

    def render(self, template: str, status: int | None = None, **context: Any) -> HttpResponse:
        status = status or (200 if self.posted is None else 422)
        context = {"caller": self.caller, "space": self.space, **context}
        return render(self.request, template, context, status=status)

    def done(self, message: str, url: str = "") -> HttpResponse:
        messages.success(self.request, message)
        return HttpResponseRedirect(url or self.request.get_full_path())


def public_page(view: View) -> View:
    """For a page that needs no log-in. A refusal that the view lets through becomes its reply."""

    @wraps(view)
    @never_cache
    def answer(request: HttpRequest, **parts: Any) -> HttpResponseBase:
        try:
            return view(request, **parts)
        except Unauthenticated:
            return failures.logged_out(request)
        except Refusal as refusal:
            return failures.refused(request, refusal)

    return answer


def page(role: Role = "reader") -> Callable[[View], View]:
    """The view gets a `PageContext` in place of the request and the URL's `space`."""

    def decorate(view: View) -> View:
        @public_page
        @wraps(view)
        def answer(request: HttpRequest, space: str | None = None, **parts: Any) -> HttpResponseBase:
            caller = _caller(request)
            ctx = PageContext(request, caller, _membership(request, caller, space, role))
            response = view(ctx, **parts)
            if not failures.is_scripted(request):
                response.set_cookie(LAST_SPACE, str(ctx.space.space_id), samesite="Lax", httponly=True)
            return response

        return answer

    return decorate


@contextmanager
def refusals_on(form: forms.Form, renamed: Mapping[str, str] | None = None) -> Iterator[None]:
    """Shows a refusal beside the fields that it names, or else above the form."""
    try:
        yield
    except SecretDetected:
        raise  # Drawing the form again would echo the credential.
    except Refusal as refusal:
        for path, errors in refusal.errors.items():
            name = path.partition(".")[0]
            name = (renamed or {}).get(name, name)
            for error in errors:
                field = name if name in form.fields else None
                text = refusals.reworded(error) if field else refusals.labelled(path, error)
                form.add_error(field, forms.ValidationError(text, refusal.code))
        if not refusal.errors:
            form.add_error(None, plainly(refusal.detail))


def number(text: str | None) -> int | None:
    """A cursor or an id from a URL or a hidden field."""
    if not text:
        return None
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise Invalid("This address is damaged. Go back and follow the link again.")
    return int(text)


def _caller(request: HttpRequest) -> Caller:
    if not request.user.is_authenticated:
        raise Unauthenticated("Log in first.")
    # PostgreSQL cannot compare text that holds a NUL.
    sent = (value for _, values in (*request.GET.lists(), *request.POST.lists()) for value in values)
    if "\0" in request.path or any("\0" in value for value in sent):
        raise Invalid("What you sent holds a NUL character. Remove it and try again.")
    return caller_named(request.user.get_username(), "web")


def _membership(request: HttpRequest, caller: Caller, space: str | None, role: Role) -> Membership:
    """A page that belongs to no space is framed by the one last used."""
    if space is None:
        if not caller.memberships:
            raise Forbidden("You do not belong to any space. Ask an admin to add you to one.")
        by_id = {str(held.space_id): name for name, held in caller.memberships.items()}
        space = by_id.get(request.COOKIES.get(LAST_SPACE, ""), next(iter(caller.memberships)))
    if space not in caller.memberships:
        raise NotFound("There is no space of this name among yours.")
    return caller.membership(space, role)
