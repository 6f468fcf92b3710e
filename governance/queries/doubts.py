"""Why claims are in doubt: the changes reported to their sources, and who reported them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from governance.db.prepared import checked
from governance.models import Actor, ArtifactChange, Claim, Tag
from governance.queries.spaces import Spaces
from governance.queries.workload import COUNT_CAP
from governance.rules.states import Reach
from governance.rules.uris import sources_under

# One article at a time is the ordinary work of the stale list.
MANY_ARTICLES = 2


def resting_on(space_id: int, sources: Any) -> Q:
    referring = Tag.objects.filter(space_id=space_id, kind=Tag.Kind.REF, value__in=sources)
    return Q(id__in=referring.values("claim_id"))


def counted_changes(space_id: int, spaces: Spaces) -> QuerySet[ArtifactChange]:
    counted = [actor for actor, weight in spaces.roster(space_id).weights.items() if weight > 0]
    return ArtifactChange.objects.filter(
        checked(Q(reporter_id__in=counted, dismissed=False)), space_id=space_id
    )


def latest_changes(space_id: int, spaces: Spaces, sources: Collection[str]) -> dict[str, ArtifactChange]:
    changes = counted_changes(space_id, spaces).filter(source__in=sources).select_related("reporter")
    return {change.source: change for change in changes.order_by("changed_at")}


def changed_sources(claims: Sequence[Claim], spaces: Spaces) -> defaultdict[int, list[ArtifactChange]]:
    """For claims of one space, the last change to each source since a person, or else anyone, confirmed them."""
    found: defaultdict[int, list[ArtifactChange]] = defaultdict(list)
    sources = {claim: sources_under(claim.refs) for claim in claims if claim.doubting_change_id}
    if not sources:
        return found
    wanted = {source for each in sources.values() for source in each}
    latest = latest_changes(claims[0].space_id, spaces, wanted)
    for claim, each in sources.items():
        since = claim.last_reviewed or claim.last_confirmed
        found[claim.id] = [latest[s] for s in each if s in latest and latest[s].changed_at > since]
    return found


class Withholder(NamedTuple):
    reporter: Actor
    # Capped.
    articles: int


def withholders(space_id: int) -> list[Withholder]:
    """Those whose change reports keep many articles from customers, the most first."""
    doubted = Claim.objects.filter(
        checked(Q(reach=Reach.CUSTOMERS)), space_id=space_id, doubting_change__isnull=False
    )
    counts = Counter(doubted.values_list("doubting_change__reporter_id", flat=True)[: 2 * COUNT_CAP])
    many = {pk: count for pk, count in counts.most_common() if count >= MANY_ARTICLES}
    reporters = Actor.objects.in_bulk(many)
    return [Withholder(reporters[pk], count) for pk, count in many.items()]
