"""Wakes a worker. The work itself is a row in SQL, so a message that is lost only delays it until the sweep."""

import logging
import threading
from typing import Any

from django.conf import settings
from django.utils.module_loading import import_string

log = logging.getLogger(__name__)

EXPIRES_SECONDS = 60

_guard = threading.Lock()
_queued: set[str] = set()
_sending = threading.Lock()


def wake(task: str) -> None:
    """Returns at once, however slow the broker is. Calls that pile up behind a slow one become one message."""
    app = import_string(settings.CELERY_APP)
    with _guard:
        if task in _queued:
            return
        _queued.add(task)
    threading.Thread(target=_send, args=[app, task], name="wake", daemon=True).start()


def _send(app: Any, task: str) -> None:
    with _sending:
        with _guard:
            _queued.discard(task)
        try:
            app.send_task(task, retry=False, expires=EXPIRES_SECONDS)
        except Exception as error:  # Each broker has errors of its own.
            log.warning(
                "No worker could be woken (%s); the sweep will pick the work up.", type(error).__name__
            )
