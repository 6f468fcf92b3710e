from collections.abc import Iterable

from django.db.models import Q, QuerySet

from governance.db.prefixes import full_id
from governance.errors import NotFound
from governance.models import Episode
from governance.queries.claims import PAGE_SIZE, Page, page_of
from governance.rules.access import Caller
from governance.rules.fields import Scope


def readable_episodes(caller: Caller) -> QuerySet[Episode]:
    grants = caller.memberships.values()
    open_spaces = [grant.space_id for grant in grants if grant.reads_episodes or grant.at_least("reviewer")]
    own = Q(observer_id=caller.id, space_id__in=caller.space_ids())
    return Episode.objects.filter(Q(space_id__in=open_spaces) | own).select_related("space", "observer")


def get_episode(caller: Caller, uid: str) -> Episode:
    rows = readable_episodes(caller)
    episode = rows.filter(uid=full_id(rows, "uid", uid)).first() if uid.isalnum() else None
    if not episode and (holder := caller.without_space_limit) and get_episode(holder, uid):
        raise caller.outside_its_space()
    if not episode:
        raise NotFound("There is no episode with this id that you may read.")
    return episode


def list_episodes(
    caller: Caller, scope: Scope, after: int | None = None, limit: int = PAGE_SIZE
) -> Page[Episode]:
    rows = readable_episodes(caller).filter(space_id=caller.membership(scope.space).space_id)
    return page_of(rows.filter(segment__in=["", scope.segment]) if scope.segment else rows, after, limit)


def readable_among(caller: Caller, uids: Iterable[str]) -> set[str]:
    uids = list(uids)
    return (
        set(readable_episodes(caller).filter(uid__in=uids).values_list("uid", flat=True)) if uids else set()
    )
