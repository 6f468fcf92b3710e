"""Logging in and out, and one-time links."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import auth
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from governance.actions import links
from governance.errors import NotFound
from governance.models import Actor, OneTimeLink
from governance.queries.callers import anyone_exists, spelling_of, usable_link
from kbportal import throttle
from kbportal.pages import failures, sessions, sso
from kbportal.pages.context import public_page, refusals_on

Purpose = OneTimeLink.Purpose
WRONG = "That name and password do not match."
PASSWORDS_OFF = "Passwords are turned off here. Log in with single sign-on."


def _name_field(**options: Any) -> forms.CharField:
    attrs = {"autocomplete": "username", "autocapitalize": "none", "autofocus": True}
    return forms.CharField(widget=forms.TextInput(attrs), **options)


def password_field(autocomplete: str, **options: Any) -> forms.CharField:
    return forms.CharField(strip=False, widget=forms.PasswordInput({"autocomplete": autocomplete}), **options)


class LogInForm(forms.Form):
    name = _name_field()
    password = password_field("current-password")


class PasswordForm(forms.Form):
    password = password_field("new-password", help_text="At least 10 characters.")


class FirstAdminForm(PasswordForm):
    name = _name_field(label="Your name", help_text="One word, such as mina. You log in with it.")
    space = forms.CharField(label="First space", help_text="A team or project, such as support.")
    field_order = ["name", "password", "space"]

    def __init__(self, sent: Any) -> None:
        super().__init__(sent)
        if not settings.PASSWORDS:
            del self.fields["password"]


@public_page
def log_in(request: HttpRequest) -> HttpResponse:
    if failures.is_scripted(request) and "as" in request.GET:
        return _after_another_tab(request)
    if request.method == "POST" and not settings.PASSWORDS:
        return failures.failure(request, 403, "Passwords are off", PASSWORDS_OFF)
    form = LogInForm(request.POST or None)
    if form.is_valid():
        name, password = spelling_of(form.cleaned_data["name"]), form.cleaned_data["password"]
        attempt = throttle.guessing_password(request, name)
        if person := auth.authenticate(request, username=name, password=password):
            attempt.succeeded()
            sessions.begin(request, person, "Password")
            return throttle.remember_browser(_onwards(request), name)
        named = Actor.objects.filter(name=name, kind=Actor.Kind.PERSON).first()
        sessions.failed(
            request, named, "Password" if not named or named.is_active else "Password: deactivated"
        )
        form.add_error(None, WRONG)
    if form.is_bound and failures.is_scripted(request):
        return failures.failure(request, 400, WRONG, WRONG)
    context = {"form": form, "is_new": not anyone_exists(), **_ways_in()}
    return render(request, "login.html", context, status=422 if form.is_bound else 200)


def _after_another_tab(request: HttpRequest) -> HttpResponse:
    """A page that holds unsent work asks whether its person has signed on again."""
    person = request.user
    if isinstance(person, Actor) and person.name == request.GET["as"] and not person.has_lapsed:
        return _onwards(request)
    return failures.failure(request, 400, "Not logged in", "You have not signed on to this account yet.")


def _ways_in() -> dict[str, bool]:
    return {"has_sso": bool(settings.SSO), "has_passwords": settings.PASSWORDS}


def _onwards(request: HttpRequest) -> HttpResponse:
    if failures.is_scripted(request):
        return HttpResponse(
            status=204, headers={"HX-Trigger": "logged-in", "X-CSRFToken": get_token(request)}
        )
    return redirect(sessions.destination(request))


@require_POST
def log_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    response = redirect("login")
    return HttpResponseClientRedirect(response.url) if failures.is_scripted(request) else response


@public_page
def welcome(request: HttpRequest, secret: str) -> HttpResponse:
    """Only a POST uses the link up, because mail and chat programs fetch links to preview them."""
    try:
        with throttle.guessing_link(request):
            link = usable_link(secret)
    except NotFound as refusal:
        if request.method == "POST":
            sessions.failed(request, None, "One-time link")
        return failures.failure(request, 404, "This link no longer works", refusal.detail)
    if request.POST.get("do") == "sso" and link.purpose == Purpose.PASSWORD:
        return sso.leave_to_link(request, link_id=link.id)
    kinds: dict[str, type[forms.Form]] = {Purpose.FIRST_ADMIN: FirstAdminForm, Purpose.PASSWORD: PasswordForm}
    form = kinds.get(link.purpose, forms.Form)(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals_on(form):
            person = _use(link, secret, form.cleaned_data)
            sessions.begin(request, person, "One-time link")
            return throttle.remember_browser(redirect("/"), person.name)
    context = {"form": form, "link": link, **_ways_in()}
    return render(request, "welcome.html", context, status=422 if form.is_bound else 200)


def _use(link: OneTimeLink, secret: str, given: dict[str, str]) -> Actor:
    if link.purpose == Purpose.FIRST_ADMIN:
        return links.create_first_admin(secret, given["name"], given.get("password", ""), given["space"])
    if link.purpose == Purpose.PASSWORD:
        return links.set_password(secret, given["password"])
    return links.use_log_in_link(secret)


def welcome_url(secret: str) -> str:
    return f"{settings.BASE_URL}/welcome/{secret}"
