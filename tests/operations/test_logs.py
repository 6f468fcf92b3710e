import json
import logging
import sys

import pytest

from kbportal.logs import JsonFormatter

TEXT = "-".join(["what", "a", "user", "wrote"])


def logged(name, message, *args, exc_info=None):
    record = logging.LogRecord(name, logging.ERROR, "somewhere.py", 7, message, args, exc_info)
    return JsonFormatter().format(record)


def test_a_failure_is_logged_by_type_and_place_without_its_message():
    try:
        try:
            raise OSError(28, TEXT, TEXT)
        except OSError as cause:
            raise ValueError(TEXT) from cause
    except ValueError:
        line = logged("django.request", "%s: %s", "Internal Server Error", TEXT, exc_info=sys.exc_info())
    errors = json.loads(line)["errors"]
    assert TEXT not in line
    assert [error["type"] for error in errors] == ["builtins.ValueError", "builtins.OSError"]
    assert errors[1]["code"] == "No space left on device"
    assert "test_logs.py" in errors[0]["trace"][0]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (("celery.app.trace", "Task raised: %s", TEXT), "Task raised: %s"),
        (("mcp.server", f"Bad message: {TEXT}"), "Logged at somewhere.py:7"),
        (("retrieval.index.chroma", "Chroma failed: %s", "ReadTimeout"), "Chroma failed: ReadTimeout"),
    ],
)
def test_only_the_products_own_messages_are_filled_in(record, message):
    assert json.loads(logged(*record))["message"] == message
