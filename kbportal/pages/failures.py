"""Replies to requests that fail. Scripts get the reason as text; a plain form gets back what was typed."""

import sys

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import render
from django_htmx.middleware import HtmxDetails

from governance.errors import Refusal, SecretDetected
from governance.rules.content import Lesson
from kbportal.outages import outage_behind
from kbportal.pages.refusals import in_words

# 422 is kept for a page redrawn with its errors, which htmx swaps in.
REFUSALS = {
    "policy_error": (403, "You cannot do that here"),
    "not_found": (404, "There is nothing here"),
    "conflict": (409, "Things have moved on"),
    "too_large": (413, "That is too large"),
    "rate_limited": (429, "Too much at once"),
    "unavailable": (503, "Not available just now"),
}
WRONG_HOST = (
    "kbportal does not answer at this address. Its operator can set KB_BASE_URL to the address that people "
    "use, such as https://kb.example.com, and restart it.\n"
)
PROSE_FIELDS = ("title", "statement", "subject", "future_use", "limitations", "provenance", "refs")
REMARK_FIELDS = ("method", "text", "reason", "triggers", "task", "body")


def is_scripted(request: HttpRequest) -> bool:
    return bool(HtmxDetails(request))


def typed_in(request: HttpRequest) -> str:
    names = (
        *PROSE_FIELDS,
        *Lesson.model_fields,
        *REMARK_FIELDS,
        *(name for name in request.POST if name.startswith("basis")),
    )
    return "\n\n".join(filter(None, map(request.POST.get, names)))


def refused(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    failed = "That could not be saved" if request.method == "POST" else "That could not be shown"
    status, heading = REFUSALS.get(refusal.code, (400, failed))
    typed = "" if isinstance(refusal, SecretDetected) else typed_in(request)
    response = failure(request, status, heading, in_words(refusal), typed)
    if refusal.retry_after:
        response["Retry-After"] = refusal.retry_after
    return response


def logged_out(request: HttpRequest) -> HttpResponse:
    if request.method != "POST" and not is_scripted(request):
        return redirect_to_login(request.get_full_path())
    detail = "Your log-in has expired. Log in, then send it again."
    return failure(request, 401, "Your log-in has expired", detail, typed_in(request))


def bad_token(request: HttpRequest, reason: str = "") -> HttpResponse:
    if not request.user.is_authenticated:
        return logged_out(request)
    detail = "This page was opened under an earlier log-in, so nothing was saved. Send it again."
    return failure(request, 403, "This page is out of date", detail, typed_in(request))


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        return HttpResponse(WRONG_HOST, "text/plain; charset=utf-8", 400)
    detail = "The request was too large, or was not well formed."
    return failure(request, 400, "That request cannot be read", detail)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return failure(request, 404, "There is nothing here", "Check the address, or start again from the top.")


def crashed(request: HttpRequest) -> HttpResponse:
    if outage := outage_behind(sys.exception()):
        return refused(request, outage)
    detail = "Something went wrong on the server. Try again; if it lasts, its log says why."
    return failure(request, 500, "Something went wrong", detail)


def failure(request: HttpRequest, status: int, heading: str, detail: str, typed: str = "") -> HttpResponse:
    if request.headers.get("KB-Held") == "leaving":
        lost = f" You had written: {typed[:1000]}" if typed else ""
        text = f"A decision that you made as you left the queue was not saved. {detail}{lost}"
        messages.error(request, text, extra_tags=request.headers.get("KB-Toast", ""))
    if is_scripted(request):
        headers = {"X-CSRFToken": get_token(request)}
        return HttpResponse(detail, "text/plain; charset=utf-8", status, headers=headers)
    back = request.get_full_path() if request.method == "POST" else ""
    context = {"heading": heading, "detail": detail, "typed": typed, "back": back, "status": status}
    return render(request, "error.html", context, status=status)
