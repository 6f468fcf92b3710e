"""A policy's past, what a new one would change, and what it protects now."""

from datetime import timedelta
from itertools import islice
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from governance.db.prepared import checked
from governance.models import Claim, PolicyVersion, Tag
from governance.queries import workload
from governance.queries.claims import PROVISIONAL, Page, page_of
from governance.queries.policy_effects import effects
from governance.queries.spaces import policy_book
from governance.rules.access import Caller, Membership
from governance.rules.content import PRIVATE
from governance.rules.fields import Scope
from governance.rules.policy import PolicyBook, PolicyPatch
from governance.rules.states import Lane, Reach, State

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
    """The counts are capped."""

    book: PolicyBook
    sent_to_review: int
    examples: list[Claim]
    falling_due: int
    # Space-wide provisional claims that the segment's briefings would lose.
    shut_out: int


def forecast(caller: Caller, scope: Scope, patch: PolicyPatch) -> Forecast:
    membership = caller.membership(scope.space, "admin")
    patch.refuse_secrets()
    old = policy_book(membership)
    new = old.patched(scope.segment, patch)
    chunks = effects(membership.space_id, old, new, scope.segment, PROVISIONAL)
    going = (effect.claim for chunk in chunks for effect in chunk if effect.held_because)
    held = list(islice(going, workload.COUNT_CAP + 1))
    due = _falling_due(membership, new, scope.segment) if "staleness_days" in patch.model_fields_set else 0
    return Forecast(new, len(held), held[:EXAMPLES], due, _shut_out(membership, old, new, scope.segment))


def _shut_out(membership: Membership, old: PolicyBook, new: PolicyBook, segment: str) -> int:
    if old.shuts_out_provisional(segment) or not new.shuts_out_provisional(segment):
        return 0
    space_wide = Claim.objects.filter(space_id=membership.space_id, segment="")
    unapproved = space_wide.filter(PROVISIONAL, reach__in=[Reach.SOME, Reach.SCOPE_PROVISIONALLY])
    return workload.capped_count(unapproved.exclude(audience__in=PRIVATE))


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


class Protected(NamedTuple):
    """Both counts are capped. `first` holds the longest waiting, then the newest live."""

    waiting: int
    live: int
    first: list[Claim]
    # Whether a segment's topic also holds claims that are not in the segment.
    space_wide: bool


def protected_by(caller: Caller, space: str, topic: str, segment: str, shown: int = 3) -> Protected:
    """Of a topic that a segment adds, that segment's claims and the space-wide ones, which it is served too."""
    claims, most = workload.reviewed_by(caller, space), workload.COUNT_CAP + 1
    tags = Tag.objects.filter(
        kind=Tag.Kind.PROTECTED, value=topic, space_id=caller.membership(space).space_id
    )
    if segment:
        tags = tags.filter(checked(Q(claim__segment__in=["", segment])))
    tagged = Q(Exists(tags.filter(claim=OuterRef("pk")))) & ~Q(settled_state=State.DEFERRED)
    # In the lane's order: in that of ids, SQLite would read every claim.
    queued = claims.filter(checked(tagged), lane=Lane.PROTECTED).order_by(*workload.WITHIN_A_LANE)
    waiting = sorted(queued.values_list("id", flat=True)[:most])
    served = tags.filter(checked(Q(claim__live=True))).order_by("-claim_id")
    live = list(served.values_list("claim_id", flat=True)[:most])
    ids = [*waiting[:shown], *live[:shown]]
    first = sorted(claims.filter(id__in=ids), key=lambda claim: ids.index(claim.id))
    return Protected(
        len(waiting), len(live), first, bool(segment) and tags.filter(checked(Q(claim__segment=""))).exists()
    )
