"""Work that changes no knowledge: noting what time has done, and what the resolver was asked for."""

from collections.abc import Mapping

from django.db.models import Q
from django.utils import timezone

from governance.actions.change import changing
from governance.actions.standing import resettle
from governance.models import Claim, Space
from governance.models.writing import add_to_column, writing
from governance.queries.claims import CHUNK_SIZE, brief_claims
from governance.queries.policy_effects import OPEN
from governance.rules.access import WORKER
from governance.rules.history import Action


def record_turns() -> int:
    """Records what went stale or came back from a deferral. Reads showed it already."""
    total = 0
    for space_id in Space.objects.values_list("id", flat=True):
        due = brief_claims().filter(space_id=space_id, turns_at__lte=timezone.now())
        while due.exists():
            with changing(WORKER) as change:
                for claim in due[:CHUNK_SIZE]:
                    change.record(Action.RETURNED if claim.pending else Action.WENT_STALE, claim)
                    change.touch(claim)
                    total += 1
    return total


def recompute(space_id: int) -> int:
    """Derives every open claim's confidence and due dates afresh, and counts those that had drifted."""
    record_turns()
    ids = list(Claim.objects.filter(OPEN, space_id=space_id).values_list("id", flat=True))
    total = 0
    for start in range(0, len(ids), CHUNK_SIZE):
        with changing(WORKER) as change:
            total += resettle(Q(id__in=ids[start : start + CHUNK_SIZE]), change.spaces, change.now)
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
