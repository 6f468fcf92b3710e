"""Who has been relying on a claim, and which claims nobody has."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from django.db.models import Exists, Max, OuterRef, Q, Sum
from django.utils import timezone

from governance.models import Grant, Serving
from governance.rules.access import Caller

KEPT_FOR = timedelta(days=90)
SHOWN_FOR = timedelta(days=30)


class Reader(NamedTuple):
    name: str
    times: int
    last_day: date


def readers_of(caller: Caller, space_id: int, claim_ids: Sequence[int]) -> dict[int, list[Reader]]:
    """For reviewers: the members who were served each claim lately, the most often served first.

    A shared claim also reaches other spaces, whose members are not theirs to know of.
    """
    if not claim_ids or not caller.holds("reviewer", space_id):
        return {}
    members = Grant.objects.filter(space_id=space_id, removed=False).values("actor_id")
    rows = Serving.objects.filter(
        claim_id__in=claim_ids, day__gte=(timezone.now() - SHOWN_FOR).date(), actor_id__in=members
    )
    totals = rows.values_list("claim_id", "actor__name").annotate(times=Sum("count"), last_day=Max("day"))
    readers: dict[int, list[Reader]] = {claim_id: [] for claim_id in claim_ids}
    for claim_id, name, times, last_day in totals.order_by("-times", "actor__name"):
        readers[claim_id].append(Reader(name, times, last_day))
    return readers


def unused() -> Q:
    """Live, approved claims that nobody has been served for as long as counts are kept."""
    served = Serving.objects.filter(claim_id=OuterRef("pk"), day__gte=(timezone.now() - KEPT_FOR).date())
    return Q(~Exists(served), live=True, approved=True)
