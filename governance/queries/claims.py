"""Finding claims, always through `visibility`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.db.models import Model, Q, QuerySet
from django.utils import timezone

from governance.db.prefixes import full_id
from governance.db.prepared import checked
from governance.errors import NotFound
from governance.models import Claim
from governance.models.claims import LONG_TEXT
from governance.queries.visibility import readable, readable_by_digest, readable_in
from governance.rules.access import Caller
from governance.rules.fields import Scope
from governance.rules.states import State, Status

DIGEST_LENGTH = 64
PAGE_SIZE = 50
# How many values a filter offers.
MAX_CHOICES = 200
CHUNK_SIZE = 500
PROVISIONAL = Q(live=True, approved=False)
OPEN = Q(live=True) | Q(status=Status.PENDING)
Row = TypeVar("Row", bound=Model)


@dataclass(frozen=True)
class Page(Generic[Row]):
    items: list[Row]
    next: int | None


def page_of(rows: QuerySet[Row], after: int | None, limit: int, *, newest_first: bool = False) -> Page[Row]:
    """Pages by id, so the last page of a long list is as quick as the first."""
    if after is not None:
        rows = rows.filter(pk__lt=after) if newest_first else rows.filter(pk__gt=after)
    found = list(rows.order_by("-pk" if newest_first else "pk")[: limit + 1])
    return Page(found[:limit], found[limit - 1].pk if len(found) > limit else None)


def in_chunks(rows: QuerySet[Row], condition: Q) -> Iterator[list[Row]]:
    """The rows that match now, a few at a time; safe while they are being changed."""
    return chunks_of(rows, set(rows.filter(condition).values_list("pk", flat=True)))


def chunks_of(rows: QuerySet[Row], wanted: set[int]) -> Iterator[list[Row]]:
    ids = sorted(wanted)
    for start in range(0, len(ids), CHUNK_SIZE):
        yield list(rows.filter(pk__in=ids[start : start + CHUNK_SIZE]).order_by("pk"))


def whole_claims() -> QuerySet[Claim]:
    """Every claim, unchecked, with what its properties read."""
    rows = Claim.objects.select_related("space", "author", "predecessor")
    return rows.defer(*(f"predecessor__{name}" for name in LONG_TEXT))


def brief_claims() -> QuerySet[Claim]:
    """As `whole_claims`, less the long text; lists show the headline."""
    return whole_claims().defer(*LONG_TEXT)


def no_such_claim() -> NotFound:
    return NotFound("There is no claim with this id that you may see.")


def with_digests(caller: Caller, digests: Iterable[str]) -> QuerySet[Claim]:
    rows = readable_by_digest(caller, [digest for digest in digests if digest.isascii() and digest.isalnum()])
    return whole_claims().filter(id__in=[row.id for row in rows])


def full_claim_id(caller: Caller, given: str) -> str:
    if len(given) == DIGEST_LENGTH:
        return given
    return full_id(Claim.objects.filter(checked(readable(caller))), "digest", given)


def get_claim(caller: Caller, digest: str) -> Claim:
    for claim in with_digests(caller, [full_claim_id(caller, digest)]):
        return claim
    if (holder := caller.without_space_limit) and with_digests(holder, [full_claim_id(holder, digest)]):
        raise caller.outside_its_space()
    raise no_such_claim()


def in_state(state: State, now: Any = None) -> Q:
    """`rules.states.current_state` as a filter."""
    turned = Q(next_state_at__lte=now or timezone.now())
    return (Q(settled_state=state) & ~turned) | (Q(next_state=state) & turned)


def page_in_state(
    rows: QuerySet[Claim],
    space_id: int,
    state: State | None,
    after: int | None,
    limit: int,
    *,
    shown_as: QuerySet[Claim],
    newest_first: bool = False,
) -> Page[Claim]:
    ranges = [rows]
    if state:
        # Two ranges of an index each; one condition with OR would read every claim.
        turned = Claim.objects.filter(space_id=space_id, next_state_at__lte=timezone.now()).values("id")
        rows = rows.filter(checked(in_state(state)))
        ranges = [rows.filter(settled_state=state), rows.filter(id__in=turned)]
    ids = [
        row.id
        for part in ranges
        for row in page_of(part.only("id"), after, limit + 1, newest_first=newest_first).items
    ]
    return page_of(shown_as.filter(id__in=ids), None, limit, newest_first=newest_first)


def browse(caller: Caller, scope: Scope) -> Q:
    """Browsing a space covers all its segments; a segment comes with the space-wide claims."""
    visible = readable_in(caller.membership(scope.space), caller)
    return visible & Q(segment__in=["", scope.segment]) if scope.segment else visible


def list_claims(
    caller: Caller, scope: Scope, state: State | None = None, after: int | None = None, limit: int = PAGE_SIZE
) -> Page[Claim]:
    rows, space_id = Claim.objects.filter(browse(caller, scope)), caller.membership(scope.space).space_id
    return page_in_state(rows, space_id, state, after, limit, shown_as=whole_claims())
