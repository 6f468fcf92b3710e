from collections.abc import Callable
from functools import lru_cache

from django.http import HttpRequest, HttpResponse
from django.urls import resolve

from kbportal.api.problems import wrong_method

View = Callable[[HttpRequest], HttpResponse]

DOCS_PAGE = "/api/v1/docs"
# Finding the route is an eighth of what Django does for a call, and most calls are to a few paths.
_route = lru_cache(64)(resolve)


def straight_to_the_api(for_browsers: View) -> View:
    """Middleware. A call with a token has no use for sessions, CSRF checks, static files or a content policy."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith("/api/") or request.path_info == DOCS_PAGE:
            return for_browsers(request)
        request.get_host()  # Refuses a host name that is not ours.
        match = request.resolver_match = _route(request.path_info)
        response: HttpResponse = match.func(request, *match.args, **match.kwargs)
        if response.status_code == 405:  # django-ninja answers this itself, past its exception handlers.
            response = wrong_method(response["Allow"])
        if response.status_code != 204 and not response.streaming:
            response["Content-Length"] = len(response.content)
        return response

    return middleware
