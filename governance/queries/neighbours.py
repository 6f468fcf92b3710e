"""The other claims that a claim points to, as far as one caller may know of them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import CharField, Exists, F, OuterRef, Q, QuerySet, Value

from governance.models import Actor, Claim, Endorsement, Grant, Link
from governance.queries.prepared import Prepared, Slot, Slots, checked
from governance.queries.visibility import readable_anywhere
from governance.rules.access import Caller

RIVAL = "rival"
SUPERSEDES = "supersedes"
SUPERSEDED_BY = "superseded_by"

# Digests by claim, then by relation: one of the above or a `Link.Kind`.
Neighbours = defaultdict[int, defaultdict[str, list[str]]]


@Prepared
def _pointers() -> QuerySet[Any, Any]:
    def pointing(rows: QuerySet[Any], source: str, relation: Any, target: str) -> QuerySet[Any, Any]:
        found = rows.filter(**{f"{source}__in": Slots("ids"), f"{target}__isnull": False})
        named: QuerySet[Any] = found.annotate(origin=F(source), relation=relation, other=F(target))
        return named.values_list("origin", "relation", "other")

    def word(text: str) -> Value:
        return Value(text, CharField())

    heard = Grant.objects.filter(
        Q(actor__is_active=True) | Q(actor__kind=Actor.Kind.PERSON),
        actor=OuterRef("actor"),
        space=OuterRef("claim__space"),
        weight__gt=0,
    )
    standing = Endorsement.objects.filter(Q(actor=None) | Exists(heard), closed_how="", overruled=False)
    return pointing(Link.objects.all(), "source_id", F("kind"), "target_id").union(
        pointing(standing, "claim_id", word(RIVAL), "rival_id"),
        pointing(Claim.objects.all(), "id", word(SUPERSEDES), "predecessor_id"),
        pointing(Claim.objects.all(), "id", word(SUPERSEDED_BY), "superseded_by_id"),
        all=True,
    )


@Prepared
def _readable() -> QuerySet[Any, Any]:
    visible = readable_anywhere(Slots("reviewed"), Slots("member"), Slot("actor"), Slot("name", str))
    return Claim.objects.filter(checked(visible), id__in=Slots("ids")).values_list("id", "digest", "live")


def neighbours_of(caller: Caller, claims: Sequence[Any], *, live_only: bool = False) -> Neighbours:
    """Outside its own space a claim has none."""
    spaces = caller.space_ids()
    pointers = _pointers(ids=[claim.id for claim in claims if claim.space_id in spaces])
    found: Neighbours = defaultdict(lambda: defaultdict(list))
    if not pointers:
        return found
    rows = _readable(
        ids={pointer.other for pointer in pointers},
        reviewed=caller.space_ids("reviewer"),
        member=spaces,
        actor=caller.id,
        name=caller.name,
    )
    digests = {row.id: row.digest for row in rows if row.live or not live_only}
    for origin, relation, other in dict.fromkeys(pointers):
        if other in digests:
            found[origin][relation].append(digests[other])
    return found
