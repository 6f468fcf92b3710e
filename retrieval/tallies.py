"""Counts the resolver's hits and misses. They gather in memory for a moment, so a request never waits on a write."""

import logging
import threading
from collections import Counter
from datetime import date
from typing import NamedTuple

from django.conf import settings
from django.db import DatabaseError, connection
from django.db.models import F
from django.utils import timezone

from governance.actions.upkeep import count_requests
from governance.errors import Unavailable
from governance.models.writing import writing
from governance.rules.screening import find_marks, find_secret
from retrieval.models import Tally

log = logging.getLogger(__name__)

SERVED = "served"
LABEL_LENGTH = 100


class Key(NamedTuple):
    space_id: int
    day: date
    label: str
    outcome: str
    claim_id: int | None


_guard = threading.Lock()
_counts: Counter[Key] = Counter()


def storable_label(label: str) -> str:
    """Labels are free text from a ticket system, and may hold what screening would stop elsewhere."""
    label = " ".join(label[: 4 * LABEL_LENGTH].split())
    return "(label withheld)" if label and (find_secret(label) or find_marks(label)) else label[:LABEL_LENGTH]


def add(space_id: int, label: str, outcome: str, claim_id: int | None) -> None:
    with _guard:
        is_first = not _counts
        _counts[Key(space_id, timezone.now().date(), storable_label(label), outcome, claim_id)] += 1
    if not settings.TALLY_FLUSH_SECONDS:
        flush()
    elif is_first:
        timer = threading.Timer(settings.TALLY_FLUSH_SECONDS, _flush_in_background)
        timer.daemon = True
        timer.start()


def flush() -> None:
    with _guard:
        counts = _counts.copy()
        _counts.clear()
    if not counts:
        return
    by_claim: Counter[int] = Counter()
    with writing():
        for key, count in counts.items():
            if not Tally.objects.filter(**key._asdict()).update(count=F("count") + count):
                Tally.objects.create(**key._asdict(), count=count)
            if key.claim_id:
                by_claim[key.claim_id] += count
        count_requests(by_claim)


def _flush_in_background() -> None:
    try:
        flush()
    except (DatabaseError, Unavailable) as error:
        log.warning("A moment's resolver counts could not be stored: %s", type(error).__name__)
    finally:
        connection.close()
