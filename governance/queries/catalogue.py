"""Browsing and filtering all that a person may see of a space, newest first."""

from dataclasses import dataclass
from typing import NamedTuple

from django.db import connection
from django.db.models import Q, QuerySet
from django.utils import timezone

from governance.models import Actor, Claim, Grant, Tag
from governance.queries.claims import MAX_CHOICES, PAGE_SIZE, Page, brief_claims, in_state, page_of
from governance.queries.prepared import checked
from governance.queries.spaces import segments_known_to
from governance.queries.visibility import readable_in
from governance.rules.access import Caller
from governance.rules.states import State

LIVE = "live"
RECENT = 300


@dataclass(frozen=True)
class Filters:
    """Blank means any. `state` is a state, or "live" for all that are served."""

    state: str = ""
    scope: str = ""
    topic: str = ""
    author: str = ""


def _visible(caller: Caller, space: str) -> QuerySet[Claim]:
    membership = caller.membership(space)
    return Claim.objects.filter(checked(readable_in(membership, caller)))


def find(caller: Caller, space: str, filters: Filters, words: Q | None, after: int | None) -> Page[Claim]:
    """`words` is a further filter by id, which the search index supplies."""
    space_id = caller.membership(space).space_id
    by_id = [words] if words else []
    if filters.topic:
        by_id.append(Q(id__in=_tagged(space_id, filters.topic).values("claim_id")))
    here = Q(space_id=space_id)
    if filters.scope:
        here &= Q(segment=filters.scope.partition("/")[2])
    if filters.author:
        here &= Q(author_id=Actor.objects.filter(name=filters.author).values("id")[:1])
    rows = _visible(caller, space).filter(*by_id, checked(here) if by_id else here).only("id")

    ranges = [rows.filter(live=True) if filters.state == LIVE else rows]
    if filters.state in list(State):
        state = State(filters.state)
        # Two ranges of an index each; one condition with OR would sort every claim in the state.
        turned = Claim.objects.filter(space_id=space_id, turns_at__lte=timezone.now()).values("id")
        rows = rows.filter(checked(in_state(state)))
        ranges = [rows] if by_id else [rows.filter(settled_state=state), rows.filter(id__in=turned)]
    ids = [
        claim.id for part in ranges for claim in page_of(part, after, PAGE_SIZE + 1, newest_first=True).items
    ]
    return page_of(brief_claims().filter(id__in=ids), None, PAGE_SIZE, newest_first=True)


def _tagged(space_id: int, topic: str) -> QuerySet[Tag]:
    named = Q(value=topic) | Q(value__startswith=f"{topic}/")
    if connection.vendor == "sqlite":
        # It compares bytes, and "0" follows "/", so this range lets the index find the children.
        named &= Q(value__gte=topic, value__lt=f"{topic}0")
    return Tag.objects.filter(named, space_id=space_id, kind__in=[Tag.Kind.TOPIC, Tag.Kind.PROTECTED])


class Choices(NamedTuple):
    segments: list[str]
    topics: list[str]
    authors: list[str]


def choices(caller: Caller, space: str) -> Choices:
    """What the filters offer. It comes from claims that the caller may see, so it gives nothing away."""
    membership = caller.membership(space)
    newest = _visible(caller, space).filter(space_id=membership.space_id).order_by("-id")
    recent = list(newest.values_list("author__name", "topics")[:RECENT])
    authors = {author for author, _ in recent}
    if membership.at_least("reviewer"):
        members = Grant.objects.filter(space_id=membership.space_id).exclude(role="reader")
        authors.update(members.values_list("actor__name", flat=True)[:MAX_CHOICES])
    return Choices(
        segments_known_to(caller, membership)[:MAX_CHOICES],
        sorted({topic for _, topics in recent for topic in topics})[:MAX_CHOICES],
        sorted(authors),
    )


def by_id(caller: Caller, space: str, ids: list[int]) -> dict[int, Claim]:
    visible = checked(readable_in(caller.membership(space), caller))
    return {claim.id: claim for claim in brief_claims().filter(visible, id__in=ids)}
