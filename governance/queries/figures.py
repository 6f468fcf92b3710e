"""A space in numbers: the count that a worker makes, and the stored counts that pages read."""

from collections import Counter, defaultdict
from datetime import date, datetime
from typing import Any, NamedTuple

from django.db.models import Count

from governance.models import Claim, DailyFigures
from governance.rules.access import Caller
from governance.rules.states import ClosedAs, State

LIVE_STATES = (State.VALIDATED, State.CORRECTED, State.PROVISIONAL, State.STALE, State.DISPUTED)


class Record(NamedTuple):
    """What has become of one author's claims."""

    approved: int = 0
    rejected: int = 0
    waiting: int = 0
    provisional: int = 0

    @property
    def decided(self) -> int:
        return self.approved + self.rejected

    @property
    def percent_approved(self) -> int | None:
        return round(100 * self.approved / self.decided) if self.decided else None


def count(space_id: int, now: datetime) -> dict[str, Any]:
    """Reads the whole space."""
    claims = Claim.objects.filter(space_id=space_id)
    by_state: Counter[str] = Counter()
    by_author: defaultdict[int, Counter[str]] = defaultdict(Counter)
    groups = claims.values_list("author_id", "settled_state", "approved", "judged", "closed_as")
    for author, state, approved, judged, closed_as, size in groups.annotate(Count("id")):
        by_state[state] += size
        if approved or closed_as == ClosedAs.MERGED:
            by_author[author]["approved"] += size
        elif judged and state == State.REJECTED and not closed_as:
            by_author[author]["rejected"] += size
        elif state in (State.PROPOSED, State.DEFERRED, *LIVE_STATES):
            by_author[author]["provisional" if state in LIVE_STATES else "waiting"] += size
    arrivals = claims.filter(settled_state=State.PROPOSED).order_by("id").values_list("created_at", flat=True)
    oldest, middle = arrivals.first(), arrivals[by_state[State.PROPOSED] // 2 :].first()
    return {
        "longest_wait": oldest and now - oldest,
        "median_wait": middle and now - middle,
        "by_state": by_state,
        "by_author": by_author,
    }


def since(caller: Caller, space: str, first: date) -> dict[date, DailyFigures]:
    rows = DailyFigures.objects.filter(space_id=caller.membership(space, "reviewer").space_id, day__gte=first)
    return {row.day: row for row in rows.defer("by_author").order_by("day")}


def records(caller: Caller, space: str) -> defaultdict[int, Record]:
    """By the author's id, as last counted."""
    rows = DailyFigures.objects.filter(space_id=caller.membership(space, "reviewer").space_id)
    latest = rows.order_by("-day").values_list("by_author", flat=True).first() or {}
    return defaultdict(Record, {int(author): Record(**counts) for author, counts in latest.items()})
