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
MOST_SHOWN = 8


class Reader(NamedTuple):
    name: str
    times: int
    last_day: date


class Readers(NamedTuple):
    """Those who were served most often, and how many others there are."""

    first: list[Reader]
    others: int


def readers_of(caller: Caller, space_id: int, claim_ids: Sequence[int]) -> Readers | None:
    """For reviewers. Those outside the space, whom a shared claim also reaches, are not theirs to know of."""
    if not caller.holds("reviewer", space_id):
        return None
    members = Grant.objects.filter(space_id=space_id, removed=False).values("actor_id")
    rows = Serving.objects.filter(
        claim_id__in=claim_ids, day__gte=(timezone.now() - SHOWN_FOR).date(), actor_id__in=members
    )
    totals = rows.values_list("actor__name").annotate(times=Sum("count"), last_day=Max("day"))
    readers = [Reader(*row) for row in totals.order_by("-times", "actor__name")]
    return Readers(readers[:MOST_SHOWN], len(readers[MOST_SHOWN:]))


def unused() -> Q:
    """Live, approved claims that nobody has been served for as long as counts are kept."""
    served = Serving.objects.filter(claim_id=OuterRef("pk"), day__gte=(timezone.now() - KEPT_FOR).date())
    return Q(~Exists(served), live=True, approved=True)
