"""The work that waits for one reviewer in one space. Counts stop at a cap, so none grows with the space."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Value, When
from django.utils import timezone

from governance.models import Approval, Claim, Endorsement, Grant
from governance.queries.claims import in_state
from governance.queries.prepared import checked
from governance.queries.spaces import policy_book
from governance.rules.access import DECIDING_ROLES, Caller, Membership
from governance.rules.states import Lane, State

COUNT_CAP = 1000
QUEUE_LANES = (Lane.PROTECTED, Lane.SECOND_APPROVAL, Lane.RETIREMENT, Lane.PROPOSAL)
LISTED = (
    *("digest", "headline", "segment", "author__name", "author__kind", "created_at", "status"),
    *("live", "lane", "settled_state", "turns_at", "turns_to", "protected", "approvals"),
    *("contradictions", "queued_because", "reviewer", "retirement_requested", "withheld_at"),
    *("last_reviewed", "fell_at", "doubting_change", "doubting_premise"),
)


def capped_count(rows: QuerySet[Any]) -> int:
    """One more than the cap stands for any larger number."""
    return rows.order_by().values("pk")[: COUNT_CAP + 1].count()


def reviewed_by(caller: Caller, space: str) -> QuerySet[Claim]:
    """A space's claims for one of its reviewers, with only what a row in a list shows."""
    rows = Claim.objects.select_related("author").only(*LISTED)
    return rows.filter(space_id=caller.membership(space, "reviewer").space_id)


def waits_for_others(caller: Caller, membership: Membership) -> Q:
    """The caller wrote or approved it, and a colleague is there to finish it. With none, it stays theirs."""
    approvals = Approval.objects.filter(claim=OuterRef("pk"), person_id=caller.id or 0)
    colleagues = Grant.objects.filter(
        ~Exists(Approval.objects.filter(claim=OuterRef(OuterRef("pk")), person=OuterRef("actor"))),
        ~Q(actor=OuterRef("author")),
        space_id=membership.space_id,
        role__in=DECIDING_ROLES,
        removed=False,
        actor__is_active=True,
    )
    book = policy_book(membership)
    required = Case(
        *(When(segment=name, then=book.of(name).required_approvals) for name in book.values if name),
        default=Value(book.of("").required_approvals),
    )
    involved = Q(author_id=caller.id) | Q(Exists(approvals), approvals__gt=0, approvals__lt=required)
    return (
        Q(lane__in=[Lane.PROTECTED, Lane.SECOND_APPROVAL, Lane.PROPOSAL]) & involved & Q(Exists(colleagues))
    )


def shown_with_its_rival() -> Q:
    """Two claims that conflict are one piece of work, listed under the older."""
    mirror = Endorsement.objects.filter(
        rival=OuterRef("pk"), claim_id__lt=OuterRef("pk"), claim__live=True, actor=None, closed_how=""
    )
    return Q(lane=Lane.DISPUTE) & Q(Exists(mirror))


def to_do(caller: Caller, space: str) -> QuerySet[Claim]:
    elsewhere = waits_for_others(caller, caller.membership(space)) | shown_with_its_rival()
    return reviewed_by(caller, space).filter(checked(~(in_state(State.DEFERRED) | elsewhere)))


def disputed(rows: QuerySet[Claim]) -> QuerySet[Claim]:
    return rows.filter(lane__in=[Lane.WITHHELD, Lane.DISPUTE], contradictions__gt=0)


def lapsed(caller: Caller, space: str) -> QuerySet[Claim]:
    return reviewed_by(caller, space).filter(needs_review_at__lte=timezone.now())


class Counts(NamedTuple):
    today: int
    queue: int
    disputes: int
    stale: int


def counts(caller: Caller, space: str) -> Counts:
    work, stale = to_do(caller, space), lapsed(caller, space)
    return Counts(
        today=_total(work, stale),
        queue=capped_count(work.filter(lane__in=QUEUE_LANES)),
        disputes=capped_count(disputed(work)),
        stale=capped_count(stale),
    )


def total(caller: Caller, space: str) -> int:
    return _total(to_do(caller, space), lapsed(caller, space))


def _total(work: QuerySet[Claim], stale: QuerySet[Claim]) -> int:
    return capped_count(work.filter(lane__in=list(Lane))) + capped_count(stale.filter(lane=None))


@dataclass(frozen=True)
class Pile:
    """`lane` is None for approved claims that are due for another look and wait in no lane."""

    lane: Lane | None
    count: int
    first: list[Claim]


@dataclass(frozen=True)
class Today:
    piles: list[Pile]
    waiting_since: datetime | None
    spot_checks: list[Claim]
    is_new: bool


def today(caller: Caller, space: str, shown: int = 4) -> Today:
    work = to_do(caller, space)
    rows: dict[Lane | None, QuerySet[Claim]] = {lane: work.filter(lane=lane).order_by("id") for lane in Lane}
    rows[None] = lapsed(caller, space).filter(lane=None).order_by("needs_review_at")
    sizes = {lane: capped_count(claims) for lane, claims in rows.items()}
    piles = [Pile(lane, size, list(rows[lane][:shown])) for lane, size in sizes.items() if size]
    provisional = reviewed_by(caller, space).filter(
        checked(in_state(State.PROVISIONAL)), settled_state=State.PROVISIONAL, lane=None
    )
    return Today(
        piles=piles,
        waiting_since=min((c.created_at for pile in piles for c in pile.first if c.pending), default=None),
        spot_checks=list(provisional.order_by("-id")[:3]),
        is_new=not reviewed_by(caller, space).exists(),
    )
