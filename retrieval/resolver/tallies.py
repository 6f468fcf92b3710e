"""Counts the resolver's hits and misses. They gather in memory for a moment, so a request never waits on a write."""

import logging
import threading
from collections import Counter
from typing import NamedTuple

from django.conf import settings
from django.db import DatabaseError, connection
from django.utils import timezone

from governance.actions.upkeep import count_requests, mark_withheld
from governance.db.writing import insert_values, writing
from governance.errors import Unavailable
from governance.rules.screening import find_marks, find_secret
from retrieval.models import Tally

log = logging.getLogger(__name__)

SERVED = "served"
LABEL_LENGTH = 100
ADD_TO_COUNT = (
    "ON CONFLICT (space_id, day, label, outcome, (COALESCE(claim_id, 0))) "
    f"DO UPDATE SET count = {Tally._meta.db_table}.count + excluded.count"
)


class Key(NamedTuple):
    space_id: int
    day: str
    label: str
    outcome: str
    claim_id: int | None


_guard = threading.Lock()
_counts: Counter[Key] = Counter()
_withheld: set[int] = set()


def storable_label(label: str) -> str:
    """Labels are free text from a ticket system, and may hold what screening would stop elsewhere."""
    label = " ".join(label[: 4 * LABEL_LENGTH].split())
    return "(label withheld)" if label and (find_secret(label) or find_marks(label)) else label[:LABEL_LENGTH]


def add(
    space_id: int, label: str, outcome: str, claim_id: int | None, is_newly_withheld: bool = False
) -> None:
    with _guard:
        if claim_id and is_newly_withheld:
            _withheld.add(claim_id)
        is_first = not _counts
        _counts[
            Key(space_id, timezone.now().date().isoformat(), storable_label(label), outcome, claim_id)
        ] += 1
    if not settings.TALLY_FLUSH_SECONDS:
        flush()
    elif is_first:
        timer = threading.Timer(settings.TALLY_FLUSH_SECONDS, _flush_in_background)
        timer.daemon = True
        timer.start()


def flush() -> None:
    with _guard:
        counts, withheld = _counts.copy(), _withheld.copy()
        _counts.clear()
        _withheld.clear()
    if not counts:
        return
    by_claim: Counter[int] = Counter()
    for key, count in counts.items():
        by_claim[key.claim_id or 0] += count
    with writing():
        insert_values(Tally, (*Key._fields, "count"), [(*key, n) for key, n in counts.items()], ADD_TO_COUNT)
        count_requests(by_claim)
        for claim_id in withheld:
            mark_withheld(claim_id)


def _flush_in_background() -> None:
    try:
        flush()
    except (DatabaseError, Unavailable) as error:
        log.warning("A moment's resolver counts could not be stored: %s", type(error).__name__)
    finally:
        connection.close()
