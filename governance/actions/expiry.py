"""Imported articles whose page is taken down, now or on a date."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from django.utils import timezone

from governance.actions import transitions
from governance.actions.change import Change, changing
from governance.db.prepared import checked
from governance.models import Claim
from governance.queries.claims import CHUNK_SIZE, OPEN, brief_claims
from governance.rules.access import WORKER
from governance.rules.history import Action


def unpublish(change: Change, claims: Sequence[Claim], reason: str) -> None:
    for claim in claims:
        claim.left_source = True
        transitions.close(change, claim, Action.RETIRED, reason)
    transitions.end(change, claims, ruling=None)


def set_expiry(change: Change, claim: Claim, expires_at: datetime | None) -> None:
    if claim.expires_at != expires_at:
        claim.expires_at = expires_at
        claim.save(update_fields=["expires_at"])
        change.record(Action.EXPIRY_CHANGED, claim)
        change.touch(claim)


def retire_expired() -> Iterator[None]:
    """The resolver withholds them from the moment itself, whether or not this has run."""
    expired = brief_claims().filter(checked(OPEN), expires_at__lte=timezone.now())
    while expired.exists():
        with changing(WORKER) as change:
            unpublish(change, change.hold(expired[:CHUNK_SIZE]), "Its page has passed its expiry date.")
        yield
