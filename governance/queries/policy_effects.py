"""What a policy means for the claims that a space already holds. The preview and the save share this."""

from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import Q

from governance.models import Claim
from governance.queries.claims import in_chunks, whole_claims
from governance.rules.admission import Circumstances, QueueReason, reasons_to_queue
from governance.rules.policy import PolicyBook
from governance.rules.states import Status
from governance.rules.topics import touched

PROVISIONAL = Q(live=True, approved=False)
OPEN = Q(live=True) | Q(status=Status.PENDING)


class Effect(NamedTuple):
    claim: Claim
    protected: dict[str, str]
    # Why a provisional claim goes to review; empty for every other claim.
    held_because: list[QueueReason]


def effects(space_id: int, book: PolicyBook, among: Q = PROVISIONAL) -> Iterator[list[Effect]]:
    """In chunks, since a space may hold more claims than fit in memory."""
    for claims in in_chunks(whole_claims(), among & Q(space_id=space_id)):
        yield [_effect(claim, book) for claim in claims]


def _effect(claim: Claim, book: PolicyBook) -> Effect:
    policy, content = book.governing(*claim.segments), claim.content
    protected = touched(content, policy.protected_topics)
    if not claim.live or claim.approved:
        return Effect(claim, protected, [])
    known = Circumstances(protected, borrows_episodes=claim.borrows_episodes)
    return Effect(claim, protected, reasons_to_queue(content, known, policy))
