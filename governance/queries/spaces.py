"""A space's policy, members and segments."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from governance.db.prepared import Prepared, Slot
from governance.errors import NotFound
from governance.models import Actor, Claim, Grant, PolicyVersion, Segment, Space, WebhookSecret
from governance.queries.episodes import readable_episodes
from governance.queries.visibility import readable_in
from governance.rules.access import DECIDING_ROLES, Caller, Membership, Role
from governance.rules.policy import Policy, PolicyBook
from governance.rules.sso import IN_QUORUM_FOR


@lru_cache(maxsize=1024)
def _policy_book(space_id: int, stamp: str) -> PolicyBook:
    versions = list(PolicyVersion.objects.filter(space_id=space_id).order_by("number"))
    return PolicyBook(versions[-1].number if versions else 0, {v.segment: v.values for v in versions})


def policy_book(membership: Membership) -> PolicyBook:
    return _policy_book(membership.space_id, membership.policy_stamp)


def space_id_for(caller: Caller, name: str, role: Role) -> int:
    """The operator may act in any space; everyone else needs the role there."""
    if caller.id is not None:
        return caller.membership(name, role).space_id
    space = Space.objects.filter(name=name).first()
    if not space:
        raise NotFound(f"There is no space {name}. Create it with: kbportal space add {name}")
    return space.id


def segments_known_to(caller: Caller, membership: Membership) -> list[str]:
    """A segment's name is itself a secret while all that was written in it is."""
    segments = Segment.objects.filter(space_id=membership.space_id)
    if not membership.at_least("reviewer"):
        here = Q(segment=OuterRef("name"))
        segments = segments.filter(
            Exists(Claim.objects.filter(readable_in(membership, caller), here))
            | Exists(readable_episodes(caller).filter(here, space_id=membership.space_id))
            | Q(name__in=list(policy_book(membership).values))
        )
    return list(segments.order_by("name").values_list("name", flat=True))


@dataclass(frozen=True)
class Roster:
    weights: dict[int, float]
    reviewers: frozenset[int]


SPACE_COLUMNS = ("id", "name", "policy_stamp", "head_number", "head_seal")


@Prepared
def _space() -> QuerySet[Any, Any]:
    sending = Exists(WebhookSecret.objects.filter(webhook__space=OuterRef("pk")))
    return (
        Space.objects.filter(id=Slot("id")).annotate(sending=sending).values_list(*SPACE_COLUMNS, "sending")
    )


@Prepared
def _grants() -> QuerySet[Any, Any]:
    columns = ("actor_id", "role", "weight", "removed", "actor__kind", "actor__is_active", "actor__lapses_at")
    return Grant.objects.filter(space_id=Slot("id")).values_list(*columns)


class Spaces:
    """Reads each space's row and roster once, for the length of one transaction or request."""

    def __init__(self) -> None:
        self._rows: dict[int, Space] = {}
        self._rosters: dict[int, Roster] = {}

    def get(self, space_id: int) -> Space:
        if space_id not in self._rows:
            *columns, sending = _space(id=space_id)[0]
            self._rows[space_id] = Space.from_db("default", SPACE_COLUMNS, columns)
            self._rows[space_id].has_webhooks = sending
        return self._rows[space_id]

    def book(self, space_id: int) -> PolicyBook:
        return _policy_book(space_id, self.get(space_id).policy_stamp)

    def governing(self, claim: Claim) -> Policy:
        return self.book(claim.space_id).governing(*claim.segments)

    def roster(self, space_id: int) -> Roster:
        if space_id not in self._rosters:
            grants = _grants(id=space_id)
            # A deactivated person's verdicts stand; a suspended agent's do not.
            counted = [g for g in grants if g.actor__is_active or g.actor__kind == Actor.Kind.PERSON]
            now = timezone.now()
            gone = {
                g.actor_id for g in grants if g.actor__lapses_at and g.actor__lapses_at + IN_QUORUM_FOR <= now
            }
            present = [g for g in grants if g.actor__is_active and not g.removed and g.actor_id not in gone]
            self._rosters[space_id] = Roster(
                weights={g.actor_id: g.weight for g in counted},
                reviewers=frozenset(g.actor_id for g in present if g.role in DECIDING_ROLES),
            )
        return self._rosters[space_id]
