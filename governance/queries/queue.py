"""The review queue and the list of disputes: in order of harm, then oldest first."""

from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import OuterRef, Q, QuerySet

from governance.db.filtering import IndexedFilter, combined
from governance.db.prepared import checked
from governance.models import Actor, Claim, Grant, Segment, Tag
from governance.queries import workload
from governance.queries.claims import MAX_CHOICES, PAGE_SIZE, in_state
from governance.queries.filters import in_headline, in_segment, indexed, on_topic, tagged, written_by
from governance.rules.access import Caller
from governance.rules.states import Lane, State


class Position(NamedTuple):
    lane: int
    harm: int
    id: int

    @classmethod
    def of(cls, claim: Claim) -> "Position":
        return cls(claim.lane or 0, claim.harm, claim.id)


@dataclass(frozen=True)
class Filters:
    """Blank means any. `show` is blank for the caller's own work, or "asked", "others" or "deferred"."""

    show: str = ""
    scope: str = ""
    topic: str = ""
    agent: str = ""
    reason: str = ""
    q: str = ""


def matching(caller: Caller, space: str, filters: Filters) -> QuerySet[Claim]:
    reviewer = workload.Reviewer.of(caller, space)
    space_id, indexed_filters = reviewer.space_id, []
    if filters.show == "deferred":
        indexed_filters.append(indexed(space_id, Q(settled_state=State.DEFERRED)))
        shown = Q(checked(in_state(State.DEFERRED)))
    elif filters.show == "others":
        indexed_filters.append(_involving(reviewer))
        shown = Q()
    else:
        # The oldest of a group may be one that these filters leave out.
        shown = workload.is_theirs(
            reviewer, grouped=not (filters.agent or filters.topic or filters.q or filters.reason)
        )
    if filters.show == "asked":
        indexed_filters.append(tagged(space_id, [Tag.Kind.REVIEWER], Q(value=caller.name)))
    if filters.scope:
        indexed_filters.append(indexed(space_id, in_segment(filters.scope)))
    if filters.topic:
        indexed_filters.append(on_topic(space_id, filters.topic))
    if filters.agent:
        indexed_filters.append(indexed(space_id, written_by(filters.agent)))
    if filters.reason:
        indexed_filters.append(tagged(space_id, [Tag.Kind.CAUSE], Q(value=filters.reason)))
    waiting = Q(space_id=space_id, lane__in=workload.QUEUE_LANES)
    if filters.q:
        # Not by the search index: a bulk decision must cover just what was listed, and indexing changes that.
        indexed_filters.append(indexed(space_id, waiting & in_headline(filters.q)))
    return workload.listed().filter(combined(waiting, indexed_filters), shown)


def _involving(reviewer: workload.Reviewer) -> IndexedFilter:
    here = Claim.objects.filter(space_id=reviewer.space_id).values_list("id")
    perhaps_approved = here.filter(
        checked(Q(approvals__gt=0) | Q(lane=Lane.PUBLICATION)),
        lane__in=[Lane.PROTECTED, Lane.SECOND_APPROVAL, Lane.PUBLICATION],
    )
    ids = here.filter(author_id=reviewer.id).union(perhaps_approved, all=True)
    return IndexedFilter(workload.waits_for_others(reviewer), ids)


def disputes(caller: Caller, space: str) -> QuerySet[Claim]:
    return workload.to_do(caller, space).filter(workload.DISPUTED)


def following(rows: QuerySet[Claim], after: Position | None, limit: int = PAGE_SIZE) -> list[Claim]:
    ordered = rows.order_by(*workload.MOST_HARMFUL_FIRST)
    if after is None:
        return list(ordered[:limit])
    # Three ranges of the index. One condition with OR would read it from the start.
    found: list[Claim] = []
    for part in (
        Q(lane=after.lane, harm=after.harm, id__gt=after.id),
        Q(lane=after.lane, harm__lt=after.harm),
        Q(lane__gt=after.lane),
    ):
        found += ordered.filter(part)[: limit - len(found)]
    return found


def newest_id() -> int:
    """A bulk decision stops here, so that it never covers what arrived after the reviewer looked."""
    return Claim.objects.order_by("-id").values_list("id", flat=True).first() or 0


def digests_up_to(rows: QuerySet[Claim], newest: int) -> list[str]:
    return list(
        rows.filter(id__lte=newest).order_by(*workload.MOST_HARMFUL_FIRST).values_list("digest", flat=True)
    )


class Choices(NamedTuple):
    segments: list[str]
    topics: list[str]
    proposers: list[str]


def choices(caller: Caller, space: str) -> Choices:
    """What the filters offer. Topics are those of the front of the queue."""
    space_id = caller.membership(space, "reviewer").space_id
    waiting = Claim.objects.filter(space_id=space_id, lane__in=workload.QUEUE_LANES).order_by(
        *workload.MOST_HARMFUL_FIRST
    )
    tags = Tag.objects.filter(
        claim_id__in=waiting.values("id")[: workload.COUNT_CAP], kind__in=[Tag.Kind.TOPIC, Tag.Kind.PROTECTED]
    )
    segments = Segment.objects.filter(space_id=space_id).order_by("name")
    members = Grant.objects.filter(space_id=space_id).values("actor_id")
    # Ordered, so that each is one step in an index. For EXISTS, PostgreSQL would read every claim.
    authors = Claim.objects.filter(space_id=space_id, author_id__gte=OuterRef("pk")).order_by("author_id")
    proposers = Actor.objects.filter(
        Q(id=authors.values("author_id")[:1]),
        Q(id__in=members) | Q(kind=Actor.Kind.IMPORTER),
    )
    return Choices(
        list(segments.values_list("name", flat=True)[:MAX_CHOICES]),
        list(tags.order_by("value").values_list("value", flat=True).distinct()[:MAX_CHOICES]),
        list(proposers.order_by("name").values_list("name", flat=True)[:MAX_CHOICES]),
    )
