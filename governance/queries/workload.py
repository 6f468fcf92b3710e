"""The work that waits for one reviewer in one space. Counts stop at a cap, so none grows with the space."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Value, When
from django.utils import timezone

from governance.db.prepared import Prepared, Slot, checked
from governance.models import Approval, Claim, Endorsement, Grant, PublicationVote
from governance.queries.claims import in_state
from governance.queries.spaces import policy_book
from governance.rules.access import DECIDING_ROLES, Caller
from governance.rules.sso import IN_QUORUM_FOR
from governance.rules.states import Lane, State, Status

COUNT_CAP = 1000
QUEUE_LANES = (Lane.PROTECTED, Lane.SECOND_APPROVAL, Lane.RETIREMENT, Lane.PROPOSAL, Lane.PUBLICATION)
URGENT_LANES = (Lane.WITHHELD, Lane.DISPUTE)
DISPUTED = Q(lane__in=URGENT_LANES, contradictions__gt=0)
SHOWN_TODAY = 4
WITHIN_A_LANE = ("-harm", "id")
MOST_HARMFUL_FIRST = ("lane", *WITHIN_A_LANE)
LISTED = (
    *("digest", "headline", "segment", "author__name", "author__kind", "created_at", "status"),
    *("live", "lane", "settled_state", "next_state_at", "next_state", "protected", "approvals"),
    *("contradictions", "queued_because", "reviewer", "retirement_requested", "withheld_at"),
    *("last_reviewed", "fell_at", "doubting_change", "doubting_premise", "last_change"),
    *("topics", "superseded_by", "closed_as", "redacted", "harm", "duplicate_group"),
    *("approved", "for_customers"),
)


def capped_count(rows: QuerySet[Any]) -> int:
    """One more than the cap stands for any larger number."""
    return rows.order_by().values("pk")[: COUNT_CAP + 1].count()


def listed() -> QuerySet[Claim]:
    """Every claim, unchecked, with only what a row in a list shows."""
    return Claim.objects.select_related("author").only(*LISTED)


def reviewed_by(caller: Caller, space: str) -> QuerySet[Claim]:
    return listed().filter(space_id=caller.membership(space, "reviewer").space_id)


class Reviewer(NamedTuple):
    """What decides which work is theirs. All but `quorums` may be `Slot`s."""

    id: Any
    space_id: Any
    now: Any
    gone_if_lapsed_by: Any
    # How many approvals each segment with a policy requires. The space itself, "", is first.
    quorums: tuple[tuple[str, int], ...]

    @classmethod
    def of(cls, caller: Caller, space: str) -> "Reviewer":
        membership = caller.membership(space, "reviewer")
        book = policy_book(membership)
        quorums = tuple((name, book.of(name).required_approvals) for name in sorted({"", *book.values}))
        now = timezone.now()
        return cls(caller.id or 0, membership.space_id, now, now - IN_QUORUM_FOR, quorums)


def waits_for_others(reviewer: Reviewer) -> Q:
    """They wrote or approved it, and a colleague is there to finish it. With none, it stays theirs."""
    approvals = Approval.objects.filter(claim=OuterRef("pk"), person_id=reviewer.id)
    (_, usual), *of_segments = reviewer.quorums
    required = Case(*(When(segment=name, then=size) for name, size in of_segments), default=Value(usual))
    # The columns first: before the subquery, PostgreSQL would read every approval that they ever gave.
    involved = Q(author_id=reviewer.id) | Q(Q(approvals__gt=0, approvals__lt=required), Exists(approvals))
    to_approve = Q(lane__in=[Lane.PROTECTED, Lane.SECOND_APPROVAL, Lane.PROPOSAL]) & involved
    votes = PublicationVote.objects.filter(claim=OuterRef("pk"), person_id=reviewer.id)
    to_publish = Q(lane=Lane.PUBLICATION) & (Q(author_id=reviewer.id) | Q(Exists(votes)))
    return (to_approve & _a_colleague_has_no(Approval, reviewer)) | (
        to_publish & _a_colleague_has_no(PublicationVote, reviewer)
    )


def _a_colleague_has_no(given: type[Approval | PublicationVote], reviewer: Reviewer) -> Q:
    colleagues = Grant.objects.filter(
        ~Exists(given.objects.filter(claim=OuterRef(OuterRef("pk")), person=OuterRef("actor"))),
        ~Q(actor=OuterRef("author")),
        Q(actor__lapses_at=None) | Q(actor__lapses_at__gt=reviewer.gone_if_lapsed_by),
        space_id=reviewer.space_id,
        role__in=DECIDING_ROLES,
        removed=False,
        actor__is_active=True,
    )
    return Q(Exists(colleagues))


def shown_with_its_rival() -> Q:
    """Two claims that conflict are one piece of work, listed under the older."""
    mirror = Endorsement.objects.filter(
        rival=OuterRef("pk"), claim_id__lt=OuterRef("pk"), claim__live=True, actor=None, closed_how=""
    )
    return Q(lane=Lane.DISPUTE) & Q(Exists(mirror))


def shown_with_a_duplicate() -> Q:
    """Waiting proposals that say the same are one row, under the oldest, until someone takes one up by itself."""
    older = Claim.objects.filter(
        checked(Q(status=Status.PENDING, protected=OuterRef("protected"))),
        duplicate_group=OuterRef("duplicate_group"),
        id__lt=OuterRef("pk"),
    )
    return Q(duplicate_group__isnull=False, status=Status.PENDING, approvals=0) & Q(Exists(older))


def is_theirs(reviewer: Reviewer, *, grouped: bool = True) -> Q:
    elsewhere = waits_for_others(reviewer) | shown_with_its_rival()
    if grouped:
        elsewhere |= shown_with_a_duplicate()
    return Q(checked(~(in_state(State.DEFERRED, reviewer.now) | elsewhere)))


def to_do(caller: Caller, space: str) -> QuerySet[Claim]:
    return reviewed_by(caller, space).filter(is_theirs(Reviewer.of(caller, space)))


class _Queries:
    """Every page counts these, so they are compiled once."""

    def __init__(self, quorums: tuple[tuple[str, int], ...]) -> None:
        reviewer = Reviewer(
            Slot("id"), Slot("space_id"), Slot("now", datetime), Slot("gone_if_lapsed_by", datetime), quorums
        )
        theirs, lapsed = is_theirs(reviewer), Q(needs_review_at__lte=reviewer.now)

        def prepared(condition: Q, *order: str, most: int = COUNT_CAP + 1) -> Prepared:
            rows = Claim.objects.filter(condition, space_id=reviewer.space_id)
            return Prepared(lambda: rows.order_by(*order).values_list("id")[:most])

        self.queued = prepared(theirs & Q(lane__in=QUEUE_LANES))
        self.urgent = prepared(theirs & Q(lane__in=URGENT_LANES))
        self.in_lane = prepared(theirs & Q(lane=Slot("lane")))
        self.first_in_lane = prepared(theirs & Q(lane=Slot("lane")), *WITHIN_A_LANE, most=SHOWN_TODAY)
        self.disputed = prepared(theirs & DISPUTED)
        self.lapsed = prepared(lapsed)
        self.only_lapsed = prepared(lapsed & Q(lane=None))
        self.first_only_lapsed = prepared(lapsed & Q(lane=None), "needs_review_at", most=SHOWN_TODAY)


_queries = lru_cache(maxsize=256)(_Queries)


class Counts(NamedTuple):
    today: int
    queue: int
    disputes: int
    stale: int


def counts(caller: Caller, space: str) -> Counts:
    reviewer = Reviewer.of(caller, space)
    queries, values = _queries(reviewer.quorums), reviewer._asdict()
    queue = queries.queued.count(**values)
    today = queue + queries.urgent.count(**values) + queries.only_lapsed.count(**values)
    return Counts(today, queue, queries.disputed.count(**values), queries.lapsed.count(**values))


@dataclass(frozen=True)
class Category:
    """`lane` is None for approved claims that are due for another look and wait in no lane."""

    lane: Lane | None
    count: int
    first: list[Claim]


@dataclass(frozen=True)
class Today:
    categories: list[Category]
    waiting_since: datetime | None
    spot_checks: list[Claim]
    is_new: bool


def today(caller: Caller, space: str) -> Today:
    reviewer = Reviewer.of(caller, space)
    queries, values = _queries(reviewer.quorums), reviewer._asdict()
    found: dict[Lane | None, tuple[int, list[Any]]] = {
        lane: (
            queries.in_lane.count(lane=int(lane), **values),
            queries.first_in_lane(lane=int(lane), **values),
        )
        for lane in Lane
    }
    found[None] = (queries.only_lapsed.count(**values), queries.first_only_lapsed(**values))
    claims = listed().in_bulk([row.id for _, first in found.values() for row in first])
    categories = [
        Category(lane, size, [claims[row.id] for row in first])
        for lane, (size, first) in found.items()
        if first
    ]
    provisional = reviewed_by(caller, space).filter(
        checked(in_state(State.PROVISIONAL)), settled_state=State.PROVISIONAL, lane=None
    )
    return Today(
        categories=categories,
        waiting_since=min(
            (c.created_at for category in categories for c in category.first if c.pending), default=None
        ),
        spot_checks=list(provisional.order_by("-id")[:3]),
        is_new=not reviewed_by(caller, space).exists(),
    )
