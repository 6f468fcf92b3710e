"""What uvicorn serves. Django runs as WSGI in a thread pool, which is several times faster than its ASGI."""

from typing import Any

from a2wsgi import WSGIMiddleware
from django.core.wsgi import get_wsgi_application

from kbportal.mcp.endpoint import with_mcp

THREADS = 16


def application() -> Any:
    django: Any = get_wsgi_application()
    pages: Any = WSGIMiddleware(django, workers=THREADS)
    return with_mcp(pages, pages.executor)
