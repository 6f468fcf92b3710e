"""Spaces, the people and agents in them, and their grants."""

from typing import Annotated, Literal

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.db.models import Q
from pydantic import Field

from governance.actions import credentials
from governance.actions.change import Change, changing
from governance.actions.derived import resettle, resettle_now_or_later
from governance.errors import Conflict, Forbidden, Invalid
from governance.models import Actor, Approval, ArtifactChange, Endorsement, Grant, Space, Tag
from governance.queries.callers import as_of_now
from governance.queries.members import (
    active_admins,
    administered_actor,
    controls,
    last_to,
    may_stop,
    spaces_of,
)
from governance.queries.spaces import space_id_for
from governance.rules.access import DECIDING_ROLES, Caller, Role
from governance.rules.fields import Input, Name
from governance.rules.history import Action
from governance.rules.sso import is_mapped

MAX_WEIGHT = 100


class NewSpace(Input):
    name: Name


class Member(Input):
    name: Name
    kind: Literal["person", "agent"]
    space: Name
    role: Role
    # Left out, each keeps its value in an existing grant.
    weight: Annotated[float, Field(ge=0, le=MAX_WEIGHT)] | None = None
    reads_episodes: bool | None = None


def add_space(name: str, *, by: Caller) -> Space:
    """An admin who adds a space becomes its admin."""
    NewSpace.parse({"name": name})
    if by.id and not by.space_ids("admin"):
        raise Forbidden("Only an admin may create a space.")
    with changing(by) as change:
        if Space.objects.filter(name__iexact=name).exists():
            raise Conflict.about("name", f"There is a space named {name} already")
        space = Space.objects.create(name=name, created_at=change.now)
        change.record(Action.SPACE_CREATED, space.id)
        if by.id:
            Grant.objects.create(actor_id=by.id, space=space, role="admin")
            change.record(Action.GRANTED, space.id, subject=change.actor, role="admin", weight=1)
    return space


def grant(member: Member, *, by: Caller) -> Actor:
    """Creates the person or agent if it is new, and gives it this role in the space."""
    member.refuse_secrets()
    if member.kind == "agent" and member.role in DECIDING_ROLES:
        raise Invalid.about("role", "Only people can be reviewers or admins")
    with changing(by) as change:
        space_id = space_id_for(as_of_now(by), member.space, "admin")
        actor = _find_or_create(change, member, space_id)
        if actor.sso_subject and by.via != "sso":
            _grant_by_hand(change, actor, member)
        held, is_new = Grant.objects.get_or_create(
            actor=actor, space_id=space_id, defaults={"role": member.role}
        )
        if member.role != "admin":
            _keep_an_admin(by, actor, [space_id])
        old_weight, keeps_role = held.weight, not (is_new or held.removed) and held.role == member.role
        held.reads_episodes &= not held.removed
        held.role, held.removed = member.role, False
        held.weight = held.weight if member.weight is None else member.weight
        held.reads_episodes = held.reads_episodes if member.reads_episodes is None else member.reads_episodes
        held.save()
        credentials.after_role_changed(actor)
        change.record(
            Action.GRANTED,
            space_id,
            subject=actor,
            role=held.role,
            weight=held.weight,
            reads_episodes=held.reads_episodes,
            kept_role=keeps_role or None,
            old_weight=old_weight if held.weight != old_weight else None,
        )
        if held.weight != old_weight:
            _reweigh(change, actor)
            approved = Q(id__in=Approval.objects.filter(person=actor).values("claim_id"))
            resettle_now_or_later(space_id, approved, change.spaces, change.now)
    return actor


def _grant_by_hand(change: Change, linked: Actor, member: Member) -> None:
    held = dict(linked.grants.filter(removed=False).values_list("space__name", "role"))
    if not held:
        # Whoever is given this name now may be someone else.
        credentials.unlink(change, linked)
    elif is_mapped(member.space, settings.SSO_ROLES) and held.get(member.space) != member.role:
        raise Conflict.about(
            "role", f"Groups at the provider decide the role of {linked.name} in {member.space}. Change those"
        )


def _find_or_create(change: Change, member: Member, space_id: int) -> Actor:
    actor = Actor.objects.filter(name__iexact=member.name).first()
    if not actor:
        return Actor.objects.create(name=member.name, kind=member.kind, password=make_password(None))
    # Otherwise an admin could adopt another team's agent, and then suspend it.
    is_stranger = not actor.grants.filter(space_id=space_id, removed=False).exists()
    is_anothers_agent = is_stranger and not actor.is_person and not controls(change.by, actor)
    if is_anothers_agent or (actor.kind, actor.name) != (member.kind, member.name):
        raise Conflict.about("name", f"The name {actor.name} is taken; choose another")
    return actor


def remove_grant(name: str, space: str, *, by: Caller) -> None:
    space_id = space_id_for(by, space, "admin")
    with changing(by) as change:
        actor = administered_actor(by, name)
        _keep_an_admin(by, actor, [space_id])
        if actor.grants.filter(space_id=space_id, removed=False).update(removed=True):
            change.record(Action.GRANT_REMOVED, space_id, subject=actor)
            credentials.after_membership_ended(change, actor.grants.get(space_id=space_id))


def set_active(name: str, active: bool, *, by: Caller) -> Actor:
    """Suspends an agent or deactivates a person, or undoes that."""
    with changing(by) as change:
        actor = administered_actor(by, name)
        if not may_stop(by, actor):
            raise Forbidden(
                f"{name} also works in a space that you do not administer. Remove the grant instead."
            )
        if actor.is_active == active:
            return actor
        if active and not controls(by, actor) and last_to(Action.SUSPENDED, actor) != by.id:
            raise Forbidden(f"Someone else suspended {name}, which also works in a space that is not yours.")
        if actor.is_person and not active:
            _keep_an_admin(by, actor, spaces_of(actor))
            credentials.after_person_deactivated(change, actor)
        actor.is_active = active
        actor.save(update_fields=["is_active"])
        action = Action.RESTORED if active else Action.DEACTIVATED if actor.is_person else Action.SUSPENDED
        # An agent's word also counts, or stops counting, in the spaces that it has left.
        concerned = spaces_of(actor) if actor.is_person else []
        for space_id in concerned or actor.grants.values_list("space_id", flat=True):
            change.record(action, space_id, subject=actor)
        if not actor.is_person:
            _reweigh(change, actor)
    return actor


def _keep_an_admin(by: Caller, leaving: Actor, space_ids: list[int]) -> None:
    """The operator is exempt, having the means to add another."""
    for held in active_admins().filter(actor=leaving, space_id__in=space_ids if by.id else []):
        if not active_admins().filter(space_id=held.space_id).exclude(actor=leaving).exists():
            raise Conflict(f"{leaving.name} is the only admin of {held.space.name}. Add another admin first.")


def _reweigh(change: Change, actor: Actor) -> None:
    reported = ArtifactChange.objects.filter(reporter=actor)
    referring = Tag.objects.filter(
        space_id__in=reported.values("space_id"), kind=Tag.Kind.REF, value__in=reported.values("source")
    )
    endorsed = Endorsement.objects.filter(actor=actor, closed_how="")
    influenced = Q(id__in=endorsed.values("claim_id")) | Q(id__in=referring.values("claim_id"))
    resettle(influenced, change.spaces, change.now)
