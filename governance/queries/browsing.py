"""Browsing and filtering all that a person may see of a space, newest first."""

from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Q, QuerySet

from governance.db.filtering import IndexedFilter, combined
from governance.db.prepared import checked
from governance.models import Claim, Grant
from governance.queries.claims import MAX_CHOICES, PAGE_SIZE, Page, brief_claims, page_in_state
from governance.queries.filters import in_segment, indexed, on_topic, written_by
from governance.queries.servings import unused
from governance.queries.spaces import segments_known_to
from governance.queries.visibility import INTERNAL, readable_in
from governance.queries.workload import listed
from governance.rules.access import Caller
from governance.rules.states import LIVE_REACHES, Reach, State

LIVE = "live"
UNUSED = "unused"
PUBLICATION = {"for_customers": Q(reach=Reach.CUSTOMERS), "internal": INTERNAL}
RECENT = 300


@dataclass(frozen=True)
class Filters:
    """Blank means any. `state` is a state, "live", one of `PUBLICATION` or, for reviewers, "unused"."""

    state: str = ""
    scope: str = ""
    topic: str = ""
    author: str = ""


def _visible(caller: Caller, space: str) -> QuerySet[Claim]:
    membership = caller.membership(space)
    return Claim.objects.filter(checked(readable_in(membership, caller)))


def find(
    caller: Caller, space: str, filters: Filters, words: IndexedFilter | None, after: int | None
) -> Page[Claim]:
    """The search index supplies `words`."""
    space_id = caller.membership(space).space_id
    here, indexed_filters = Q(space_id=space_id), [words] if words else []
    if filters.scope:
        here &= in_segment(filters.scope)
    if filters.author:
        here &= written_by(filters.author)
    if filters.topic:
        indexed_filters.append(on_topic(space_id, filters.topic))
    if filters.state in (LIVE, UNUSED):
        indexed_filters.append(indexed(space_id, Q(reach__in=LIVE_REACHES)))
    if filters.state in PUBLICATION:
        indexed_filters.append(indexed(space_id, PUBLICATION[filters.state]))
    if filters.state == UNUSED:
        caller.membership(space, "reviewer")
        here &= Q(checked(unused()))
    rows = _visible(caller, space).filter(combined(here, indexed_filters))
    state = State(filters.state) if filters.state in list(State) else None
    return page_in_state(rows, space_id, state, after, PAGE_SIZE, shown_as=listed(), newest_first=True)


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
