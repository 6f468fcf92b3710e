"""A policy's past, what a new one would change, and what it protects now."""

from datetime import timedelta
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from governance.models import Claim, PolicyVersion, Tag
from governance.queries import workload
from governance.queries.claims import Page, page_of
from governance.queries.policy_effects import effects
from governance.queries.prepared import checked
from governance.queries.spaces import policy_book
from governance.rules.access import Caller, Membership
from governance.rules.fields import Scope
from governance.rules.policy import PolicyBook, PolicyPatch
from governance.rules.states import Lane, State
from governance.rules.topics import ProtectedTopic

VERSIONS_A_PAGE = 20
EXAMPLES = 5


def book_at(membership: Membership, number: int) -> PolicyBook:
    """The policy as it stood after that version."""
    if number >= policy_book(membership).version:
        return policy_book(membership)
    versions = PolicyVersion.objects.filter(space_id=membership.space_id, number__lte=number)
    return PolicyBook(number, dict(versions.order_by("number").values_list("segment", "values")))


def versions(caller: Caller, space: str, after: int | None) -> Page[PolicyVersion]:
    """Newest first. Each has the values set before it: `earlier` by its scope, `of_space` by the space."""
    rows = PolicyVersion.objects.filter(space_id=caller.membership(space, "reviewer").space_id)
    before = rows.filter(number__lt=OuterRef("number")).order_by("-number").values("values")
    rows = rows.select_related("author").annotate(
        earlier=before.filter(segment=OuterRef("segment"))[:1], of_space=before.filter(segment="")[:1]
    )
    return page_of(rows, after, VERSIONS_A_PAGE, newest_first=True)


class Forecast(NamedTuple):
    book: PolicyBook
    sent_to_review: int
    examples: list[Claim]
    # Capped.
    falling_due: int


def forecast(caller: Caller, scope: Scope, patch: PolicyPatch) -> Forecast:
    membership = caller.membership(scope.space, "admin")
    patch.refuse_secrets()
    new = policy_book(membership).patched(scope.segment, patch)
    held, examples = 0, list[Claim]()
    if patch.model_fields_set & {"mode", "low_stakes", "protected_topics"}:
        for chunk in effects(membership.space_id, new):
            claims = [effect.claim for effect in chunk if effect.held_because]
            held, examples = held + len(claims), [*examples, *claims][:EXAMPLES]
    due = _falling_due(membership, new, scope.segment) if "staleness_days" in patch.model_fields_set else 0
    return Forecast(new, held, examples, due)


def _falling_due(membership: Membership, book: PolicyBook, segment: str) -> int:
    """Approved claims that age by the policy, and are in date now but would not be."""
    now = timezone.now()
    apart = [name for name in book.values if book.source(name, "staleness_days") == "segment"]
    return workload.capped_count(
        Claim.objects.filter(
            Q(segment=segment) if segment else ~Q(segment__in=apart),
            space_id=membership.space_id,
            freshness_mode="unknown",
            needs_review_at__gt=now,
            last_reviewed__lte=now - timedelta(days=book.of(segment).staleness_days),
        )
    )


def topics_set_in(book: PolicyBook, segment: str) -> list[ProtectedTopic]:
    """The space's list, or what a segment adds to it."""
    if not segment:
        return list(book.of("").protected_topics)
    return [ProtectedTopic(**topic) for topic in book.values.get(segment, {}).get("protected_topics", [])]


class Protected(NamedTuple):
    """Both counts are capped."""

    waiting: int
    first_waiting: list[Claim]
    live: int
    first_live: list[Claim]


def protected_by(caller: Caller, space: str, topic: str, shown: int = 3) -> Protected:
    claims = workload.reviewed_by(caller, space)
    tags = Tag.objects.filter(kind=Tag.Kind.PROTECTED, value=topic)
    tagged = Q(Exists(tags.filter(claim=OuterRef("pk")))) & ~Q(settled_state=State.DEFERRED)
    waiting = claims.filter(checked(tagged), lane=Lane.PROTECTED)
    live = tags.filter(checked(Q(claim__live=True)), space_id=caller.membership(space).space_id)
    newest = list(live.order_by("-claim_id").values_list("claim_id", flat=True)[: workload.COUNT_CAP + 1])
    return Protected(
        workload.capped_count(waiting),
        list(waiting.order_by("id")[:shown]),
        len(newest),
        list(claims.filter(id__in=newest[:shown] or [0]).order_by("-id")),
    )
