"""Calls the whole Django stack in this process, as a WSGI server would: middleware, token check and all."""

import io
import json
import os
from collections.abc import Mapping
from typing import Any
from wsgiref.util import setup_testing_defaults

from django.core.wsgi import get_wsgi_application


class InProcess:
    def __init__(self) -> None:
        os.environ["DJANGO_SETTINGS_MODULE"] = "kbportal.settings"
        self._application: Any = get_wsgi_application()
        self._base: dict[str, Any] = {"CONTENT_TYPE": "application/json", "REMOTE_ADDR": "127.0.0.1"}
        setup_testing_defaults(self._base)

    def request(
        self, method: str, url: str, headers: Mapping[str, str], body: object = None
    ) -> tuple[int, bytes]:
        path, _, query = url.partition("?")
        sent = b"" if body is None else json.dumps(body).encode()
        environ = {
            **self._base,
            **headers,
            "REQUEST_METHOD": method,
            "PATH_INFO": path,
            "QUERY_STRING": query,
        }
        environ |= {"CONTENT_LENGTH": str(len(sent)), "wsgi.input": io.BytesIO(sent)}
        statuses: list[str] = []
        response = self._application(environ, lambda status, _: statuses.append(status))
        content = b"".join(response)
        response.close()
        status = int(statuses[0][:3])
        if status >= 300:
            raise RuntimeError(f"{method} {url} gave {status}: {content[:300]!r}")
        return status, content
