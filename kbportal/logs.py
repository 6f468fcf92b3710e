"""One JSON object a line, holding nothing that a user wrote.

Exception messages, addresses and other libraries' log arguments can all quote a claim, a token or a one-time
link. So a failure is logged as its type and the code it passed through, and a request as its route's pattern.
"""

import logging
import os
import traceback
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import orjson

OWN = ("kbportal", "governance", "retrieval")
# Their messages are fixed templates, which are logged without their arguments.
TEMPLATED = ("celery", "kombu", "uvicorn")


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": _message(record),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and record.exc_info[1]:
            line["errors"] = list(_chain(record.exc_info[1]))
        return orjson.dumps(line, option=orjson.OPT_UTC_Z).decode()


def _message(record: logging.LogRecord) -> str:
    package = record.name.partition(".")[0]
    if package in OWN:
        return record.getMessage()
    if package in TEMPLATED and record.args:
        return str(record.msg).strip()
    return f"Logged at {record.pathname}:{record.lineno}"


def _chain(error: BaseException | None) -> Iterator[dict[str, Any]]:
    seen = set()
    while error and id(error) not in seen:
        seen.add(id(error))
        frames = traceback.walk_tb(error.__traceback__)
        yield {
            "type": f"{type(error).__module__}.{type(error).__qualname__}",
            "code": error_code(error),
            "trace": [f"{frame.f_code.co_filename}:{line} {frame.f_code.co_name}" for frame, line in frames],
        }
        error = error.__cause__ or error.__context__


def error_code(error: BaseException | None) -> str | None:
    if isinstance(error, OSError) and isinstance(error.errno, int):
        return os.strerror(error.errno)
    return getattr(error, "sqlite_errorname", None) or getattr(error, "sqlstate", None)


def log_crashed_thread(crash: Any) -> None:
    """For `threading.excepthook`, which would print the exception's message."""
    if not isinstance(crash.exc_value, SystemExit):
        logging.getLogger(__name__).error("A background thread failed.", exc_info=crash.exc_value)


def configuration(level: str) -> dict[str, Any]:
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"json": {"()": JsonFormatter}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {
            **{package: {"level": level.upper()} for package in OWN},
            "django": {"handlers": [], "level": "WARNING"},
            # The server logs each failed reply itself, so only a crash adds anything.
            "django.request": {"level": "ERROR", "filters": [lambda record: bool(record.exc_info)]},
        },
    }
