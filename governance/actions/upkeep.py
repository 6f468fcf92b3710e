"""Work that changes no knowledge: noting what time has done, and what the resolver was asked for."""

from collections.abc import Mapping

from django.db.models import Q
from django.utils import timezone

from governance.actions.change import changing
from governance.actions.derived import resettle
from governance.db.prepared import checked
from governance.db.writing import add_to_column, writing
from governance.models import Claim, Space
from governance.queries.claims import CHUNK_SIZE, brief_claims
from governance.queries.policy_effects import OPEN
from governance.rules.access import WORKER
from governance.rules.history import Action

RECOMPUTED_AT_ONCE = 200


def record_state_changes() -> int:
    """Records what went stale or came back from a deferral. Reads showed it already."""
    total = 0
    for space_id in Space.objects.values_list("id", flat=True):
        due = brief_claims().filter(space_id=space_id, next_state_at__lte=timezone.now())
        while due.exists():
            with changing(WORKER) as change:
                for claim in due[:CHUNK_SIZE]:
                    change.record(Action.RETURNED if claim.pending else Action.WENT_STALE, claim)
                    change.touch(claim)
                    total += 1
    return total


def owe_recomputation() -> None:
    with writing():
        Space.objects.update(recompute_after=0)


def recompute_owed() -> int:
    """Derives confidence and due dates afresh, a few claims at a time. Counts those that changed."""
    owing, total = Space.objects.exclude(recompute_after=None), 0
    if owing.exists():
        record_state_changes()
    while owing.exists():
        with changing(WORKER) as change:
            for space_id, after in owing.values_list("id", "recompute_after")[:1]:
                following = Claim.objects.filter(space_id=space_id, id__gt=after).order_by("id")
                ids = list(following.values_list("id", flat=True)[:RECOMPUTED_AT_ONCE])
                total += resettle(Q(checked(OPEN), id__in=ids), change.spaces, change.now)
                owing.filter(id=space_id).update(recompute_after=max(ids, default=None))
    return total


def mark_withheld(claim_id: int) -> None:
    """The resolver wanted this claim and had to abstain, which puts it at the top of the reviewers' work."""
    with changing(WORKER) as change:
        claim = brief_claims().get(id=claim_id)
        claim.withheld_at = claim.withheld_at or change.now
        change.touch(claim)


def count_requests(counts: Mapping[int, int]) -> None:
    with writing():
        add_to_column(Claim, "times_asked", counts)
