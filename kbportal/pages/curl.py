import json
import shlex
from typing import Any

from django.conf import settings


def curl(method: str, address: str, body: dict[str, Any] | None = None) -> str:
    """A call to the API, as a command to paste into a shell that has KB_TOKEN set."""
    verb = "" if method in ("GET", "POST") else f"-X {method} "
    parts = [
        f"curl -i {verb}{shlex.quote(settings.BASE_URL + address)}",
        '-H "Authorization: Bearer $KB_TOKEN"',
    ]
    if body is not None:
        parts += ["-H 'Content-Type: application/json'", f"--data-raw {shlex.quote(json.dumps(body))}"]
    return " \\\n  ".join(parts)
