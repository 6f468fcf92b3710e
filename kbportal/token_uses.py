"""Notes when each token was last used: to the minute, and in the background, so that no request waits on a write."""

import logging
import threading
import time
from datetime import datetime, timedelta

from django.conf import settings
from django.db import DatabaseError, connection
from django.utils import timezone

from governance.actions.tokens import record_uses
from governance.errors import Unavailable
from governance.rules.access import Bearer

log = logging.getLogger(__name__)

PRECISION = timedelta(minutes=1)

_guard = threading.Lock()
_unwritten: dict[int, datetime] = {}
# Held by the one thread that writes, however long the database keeps it waiting.
_writer = threading.Lock()


def note(token: Bearer) -> None:
    now = timezone.now()
    if token.last_used_at and abs(now - token.last_used_at) < PRECISION:
        return
    if not settings.TALLY_FLUSH_SECONDS:
        record_uses({token.id: now})
        return
    with _guard:
        _unwritten[token.id] = now
        if _writer.acquire(blocking=False):
            threading.Thread(target=_write_all, name="token-uses", daemon=True).start()


def _write_all() -> None:
    while uses := _take():
        try:
            record_uses(uses)
        except (DatabaseError, Unavailable) as error:
            log.warning("When some tokens were used could not be stored: %s", type(error).__name__)
        finally:
            connection.close()
        time.sleep(settings.TALLY_FLUSH_SECONDS)


def _take() -> dict[int, datetime]:
    with _guard:
        uses = _unwritten.copy()
        _unwritten.clear()
        if not uses:
            _writer.release()
        return uses
