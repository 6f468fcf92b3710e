"""Counts the resolver's hits and misses. They gather in memory for a moment, so a request never waits on a write."""

from collections import Counter
from typing import NamedTuple

from django.utils import timezone

from governance.actions.upkeep import count_requests, mark_withheld
from governance.db.buffering import BufferedCounts
from governance.db.writing import insert_values
from governance.rules.screening import find_marks, find_secret
from retrieval.models import Tally
from retrieval.resolver import kept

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


def storable_label(label: str) -> str:
    """Labels are free text from a ticket system, and may hold what screening would stop elsewhere."""
    label = " ".join(label[: 4 * LABEL_LENGTH].split())
    return "(label withheld)" if label and (find_secret(label) or find_marks(label)) else label[:LABEL_LENGTH]


def _store(counts: Counter[Key]) -> None:
    insert_values(Tally, (*Key._fields, "count"), [(*key, n) for key, n in counts.items()], ADD_TO_COUNT)
    by_claim: Counter[int] = Counter()
    for key, count in counts.items():
        by_claim[key.claim_id or 0] += count
    count_requests(by_claim)


def _store_withheld(claim_ids: Counter[int]) -> None:
    for claim_id in claim_ids:
        mark_withheld(claim_id)


_counts = BufferedCounts(_store)
_withheld = BufferedCounts(_store_withheld)


def add(
    space_id: int, label: str, outcome: str, claim_id: int | None, is_newly_withheld: bool = False
) -> None:
    _counts.add([Key(space_id, timezone.now().date().isoformat(), storable_label(label), outcome, claim_id)])
    if claim_id and is_newly_withheld:
        _withheld.add([claim_id])


def flush() -> None:
    _counts.flush()
    _withheld.flush()
    kept.flush()
