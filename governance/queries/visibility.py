"""The one definition of who may see a claim, and of who is served it.

Each function returns a filter. Its arguments may be `Slot`s, so that a prepared query holds the same filter.
"""

from collections.abc import Iterable
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from governance.db.prepared import Prepared, Slot, Slots, checked
from governance.models import Actor, Claim, Tag
from governance.rules.access import Caller, Membership
from governance.rules.content import BEYOND_SPACE, PRIVATE, WHOLE_SCOPE
from governance.rules.states import LIVE_REACHES, Reach, Status

SHARED = Q(live=True, approved=True, audience__in=BEYOND_SPACE)


def in_audience(actor_id: Any, actor_name: Any) -> Q:
    """For a member of the claim's space."""
    named = Tag.objects.filter(claim=OuterRef("pk"), kind=Tag.Kind.SHARED_WITH, value=actor_name)
    return Q(audience__in=WHOLE_SCOPE) | Q(author_id=actor_id) | Q(Exists(named), audience="selected")


def vouched_for() -> Q:
    """A suspended agent's word alone is no longer passed on."""
    suspended = Actor.objects.filter(pk=OuterRef("author_id"), kind=Actor.Kind.AGENT, is_active=False)
    return Q(approved=True) | Q(~Exists(suspended))


def readable_by_member(actor_id: Any, actor_name: Any) -> Q:
    accepted = Q(status=Status.ACCEPTED) & in_audience(actor_id, actor_name) & vouched_for()
    return Q(author_id=actor_id) | accepted


def readable_in(membership: Membership, caller: Caller) -> Q:
    """What the caller may read of one space. Reviewers inspect everything."""
    here = Q(space_id=membership.space_id)
    return here if membership.at_least("reviewer") else here & readable_by_member(caller.id, caller.name)


def readable_anywhere(reviewed_spaces: Any, member_spaces: Any, actor_id: Any, actor_name: Any) -> Q:
    as_member = Q(space_id__in=member_spaces) & readable_by_member(actor_id, actor_name)
    return Q(space_id__in=reviewed_spaces) | as_member | SHARED


def readable(caller: Caller) -> Q:
    return readable_anywhere(caller.space_ids("reviewer"), caller.space_ids(), caller.id, caller.name)


class Readable:
    """`readable`, compiled once, over the claims with these values in a unique column."""

    def __init__(self, column: str, kind: type) -> None:
        def build() -> QuerySet[Any, Any]:
            visible = readable_anywhere(Slots("reviewed"), Slots("member"), Slot("actor"), Slot("name", str))
            among = {f"{column}__in": Slots("among", kind)}
            return Claim.objects.filter(checked(visible), **among).values_list("id", "digest", "live")

        self._rows = Prepared(build)

    def __call__(self, caller: Caller, among: Iterable[object]) -> list[Any]:
        reviewed, member = caller.space_ids("reviewer"), caller.space_ids()
        return self._rows(among=among, reviewed=reviewed, member=member, actor=caller.id, name=caller.name)


readable_by_id = Readable("id", int)
readable_by_digest = Readable("digest", str)


def in_scope(space_id: Any, segment: Any) -> Q:
    return Q(space_id=space_id, segment__in=["", segment])


def quotable(space_id: Any, segment: Any) -> Q:
    """What the resolver chooses from; the same for every member."""
    return in_scope(space_id, segment) & Q(reach=Reach.CUSTOMERS)


# Approved for agents, and nothing but a decision keeps it from customers.
INTERNAL = Q(reach=Reach.SCOPE, sensitivity="normal")


def briefable(
    space_id: Any, segment: Any, actor_id: Any, actor_name: Any, session: Any, *, guarded: bool
) -> Q:
    """What a briefing chooses from. A `guarded` segment is in review mode, whatever its space's mode."""
    served = (
        in_scope(space_id, segment)
        & Q(reach__in=LIVE_REACHES)
        & in_audience(actor_id, actor_name)
        & (~Q(audience="session") | Q(session=session))
        & vouched_for()
    )
    if guarded:
        served &= Q(approved=True) | Q(segment=segment) | Q(audience__in=PRIVATE)
    return served
