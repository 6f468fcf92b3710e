"""The other claims that a claim points to, as far as one caller may know of them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from governance.db.prepared import Prepared, Slots, checked
from governance.models import Actor, Endorsement, Grant, Link
from governance.queries.visibility import readable_by_id
from governance.rules.access import Caller
from governance.rules.counterparts import CLOSE
from governance.rules.fields import SHORT_ID_LENGTH

RIVAL = "rival"
SUPERSEDES = "supersedes"
SUPERSEDED_BY = "superseded_by"

# Digests by claim, then by relation: one of the above or a `Link.Kind`.
Linked = defaultdict[int, defaultdict[str, list[str]]]


@Prepared
def _links() -> QuerySet[Any, Any]:
    close = checked(Q(score=None) | Q(score__gte=CLOSE))
    return Link.objects.filter(close, source_id__in=Slots("ids")).values_list(
        "source_id", "kind", "target_id"
    )


def _counted() -> QuerySet[Endorsement]:
    has_weight = Grant.objects.filter(
        Q(actor__is_active=True) | Q(actor__kind=Actor.Kind.PERSON),
        actor=OuterRef("actor"),
        space=OuterRef("claim__space"),
        weight__gt=0,
    )
    still_open = Endorsement.objects.filter(
        Q(actor=None) | Exists(has_weight), closed_how="", overruled=False
    )
    return still_open.filter(claim_id__in=Slots("ids"))


@Prepared
def _rivals() -> QuerySet[Any, Any]:
    return _counted().filter(rival__isnull=False).values_list("claim_id", "rival_id")


@Prepared
def _objections() -> QuerySet[Any, Any]:
    return (
        _counted().filter(is_objection=True).order_by("id").values_list("claim_id", "actor__name", "rival_id")
    )


def _pointers(claims: Sequence[Any]) -> list[tuple[int, str, int]]:
    pointers = _links(ids=[claim.id for claim in claims])
    if disputed := [claim.id for claim in claims if claim.contradictions]:
        pointers += [(origin, RIVAL, rival) for origin, rival in _rivals(ids=disputed)]
    for claim in claims:
        succession = {SUPERSEDES: claim.predecessor_id, SUPERSEDED_BY: claim.superseded_by_id}
        pointers += [(claim.id, relation, other) for relation, other in succession.items() if other]
    return pointers


def linked_claims(caller: Caller, claims: Sequence[Any], *, live_only: bool = False) -> Linked:
    """Outside its own space a claim has none."""
    spaces = caller.space_ids()
    pointers = _pointers([claim for claim in claims if claim.space_id in spaces])
    found: Linked = defaultdict(lambda: defaultdict(list))
    if not pointers:
        return found
    rows = readable_by_id(caller, {other for _, _, other in pointers})
    digests = {row.id: row.digest for row in rows if row.live or not live_only}
    for origin, relation, other in dict.fromkeys(pointers):
        if other in digests:
            found[origin][relation].append(digests[other])
    return found


def objectors_of(caller: Caller, claims: Sequence[Any]) -> dict[int, list[str]]:
    """Who disputes each claim, and then the live rivals that they name. Outside its own space, nobody."""
    spaces = caller.space_ids()
    ids = [claim.id for claim in claims if claim.contradictions and claim.space_id in spaces]
    objections = _objections(ids=ids) if ids else []
    rivals = {rival for _, _, rival in objections if rival}
    live = {row.id: row.digest for row in readable_by_id(caller, rivals) if row.live} if rivals else {}
    pairs = [(claim, name) for claim, name, _ in objections if name]
    pairs += [
        (claim, f"claim {live[rival][:SHORT_ID_LENGTH]}") for claim, _, rival in objections if rival in live
    ]
    found = defaultdict(list)
    for claim, objector in dict.fromkeys(pairs):
        found[claim].append(objector)
    return found
