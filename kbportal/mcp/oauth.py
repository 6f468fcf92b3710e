"""A client that is refused looks for OAuth next, and shows its user whatever it is told."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt

from governance.errors import NotFound
from kbportal.api.problems import problem
from kbportal.api.responses import json_response

PATHS = (
    *(".well-known/oauth-<path:name>", ".well-known/openid-<path:name>", "mcp/.well-known/<path:name>"),
    # Where clients go when discovery fails.
    *("register", "authorize", "token"),
)
ADVICE = (
    "This server has no OAuth. Have the client send the header Authorization: Bearer TOKEN. "
    "An admin makes an agent's token under People and agents."
)


@csrf_exempt
def use_a_token(request: HttpRequest, name: str = "") -> HttpResponse:
    # Clients read `error` and `error_description`, as in RFC 6749.
    body = {**problem(NotFound(ADVICE)), "error": "invalid_request", "error_description": ADVICE}
    return json_response(body, 404)
