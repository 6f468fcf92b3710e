"""Work that changes no knowledge: noting what time has done, and what the resolver was asked for."""

from collections.abc import Iterator, Mapping

from django.db.models import Q
from django.utils import timezone

from governance.actions.change import changing
from governance.actions.counterparts import rank_after_requests
from governance.actions.derived import recompute_later, resettle
from governance.db.prepared import checked
from governance.db.writing import add_to_column, writing
from governance.models import Claim, Space
from governance.queries.claims import CHUNK_SIZE, OPEN, brief_claims
from governance.rules.access import WORKER
from governance.rules.history import Action

RECOMPUTED_AT_ONCE = 200


def record_state_changes() -> Iterator[None]:
    """Records what went stale or came back from a deferral. Reads showed it already."""
    for space_id in list(Space.objects.values_list("id", flat=True)):
        yield from _record_state_changes(space_id)


def _record_state_changes(space_id: int) -> Iterator[None]:
    due = brief_claims().filter(space_id=space_id, next_state_at__lte=timezone.now())
    while due.exists():
        with changing(WORKER) as change:
            for claim in due[:CHUNK_SIZE]:
                change.record(Action.RETURNED if claim.pending else Action.WENT_STALE, claim)
                change.touch(claim)
        yield


def queue_recomputation() -> None:
    """Actions keep the derived figures right as they go; this puts right what an upgrade's new rules changed."""
    with writing():
        for space_id in Space.objects.values_list("id", flat=True):
            recompute_later(space_id)


def recompute(space_id: int) -> Iterator[int]:
    """Derives confidence and due dates afresh, a few claims at a time. Yields how many changed."""
    yield from (0 for _ in _record_state_changes(space_id))
    unfinished = Space.objects.filter(id=space_id).exclude(recompute_after=None)
    while unfinished.exists():
        with changing(WORKER) as change:
            following = Claim.objects.filter(space_id=space_id, id__gt=unfinished.values("recompute_after"))
            ids = list(following.order_by("id").values_list("id", flat=True)[:RECOMPUTED_AT_ONCE])
            changed = resettle(Q(checked(OPEN), id__in=ids), change.spaces, change.now)
            unfinished.update(recompute_after=max(ids, default=None))
        yield changed


def mark_withheld(claim_id: int) -> None:
    """The resolver wanted this claim and had to abstain, which puts it at the top of the reviewers' work."""
    with changing(WORKER) as change:
        claim = brief_claims().get(id=claim_id)
        claim.withheld_at = claim.withheld_at or change.now
        change.touch(claim)


def count_requests(counts: Mapping[int, int]) -> None:
    with writing():
        add_to_column(Claim, "times_asked", counts)
        rank_after_requests(counts.keys())
