"""Moves the etags of the claims that a change bears on."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from governance.db.prepared import Prepared, Slot, Slots, checked
from governance.db.writing import set_column
from governance.models import Claim, Endorsement, Link
from governance.rules.states import Status


class Moved(NamedTuple):
    """A claim's `last_change`, before and after."""

    digest: str
    before: int | None
    after: int


_OPEN_UNTIL_NOW = checked(Q(closed_how="") | Q(closed_at=Slot("now", datetime)))


@Prepared
def _rivals() -> QuerySet[Any, Any]:
    named = Endorsement.objects.filter(_OPEN_UNTIL_NOW, claim_id__in=Slots("ids"))
    return named.values_list("claim_id", "rival_id")


@Prepared
def _opposed() -> QuerySet[Any, Any]:
    naming = Endorsement.objects.filter(_OPEN_UNTIL_NOW, rival_id__in=Slots("ids"))
    return naming.values_list("rival_id", "claim_id")


@Prepared
def _linked() -> QuerySet[Any, Any]:
    conflicting = Q(kind=Link.Kind.CONFLICTS_WITH, source__status=Status.PENDING)
    undermined = Q(kind=Link.Kind.DEPENDS_ON, target__fell_at__gte=Slot("now", datetime))
    links = Link.objects.filter(checked(conflicting | undermined), target_id__in=Slots("ids"))
    return links.values_list("target_id", "source_id")


@Prepared
def _waiting_revisions() -> QuerySet[Any, Any]:
    waiting = Claim.objects.filter(checked(Q(status=Status.PENDING)), line__in=Slots("lines", str))
    return waiting.values_list("line", "id")


@Prepared
def _last_changes() -> QuerySet[Any, Any]:
    return Claim.objects.filter(id__in=Slots("ids")).values_list("id", "digest", "last_change")


def with_those_affected(changed: Mapping[Claim, int], now: datetime) -> dict[int, int]:
    """Event numbers by claim id, for these claims, their rivals, their waiting revisions and their dependants."""
    own = {claim.id: number for claim, number in changed.items()}
    if not own:
        return {}
    by_line = {claim.line: number for claim, number in changed.items()}
    others = {pk: by_line[line] for line, pk in _waiting_revisions(lines=by_line)}
    for query in (_rivals, _opposed, _linked):
        others |= {other: own[pk] for pk, other in query(ids=own, now=now) if other}
    return others | own


def move(numbers: Mapping[int, int]) -> list[Moved]:
    if not numbers:
        return []
    moved = [Moved(row.digest, row.last_change, numbers[row.id]) for row in _last_changes(ids=numbers)]
    set_column(Claim, "last_change", numbers)
    return moved
