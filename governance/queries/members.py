"""Which people and agents an admin has power over."""

from django.db.models import QuerySet

from governance.errors import NotFound
from governance.models import Actor, Event, Grant
from governance.rules.access import Caller
from governance.rules.history import Action


def spaces_of(actor: Actor) -> list[int]:
    return list(actor.grants.filter(removed=False).values_list("space_id", flat=True))


def active_admins() -> QuerySet[Grant]:
    return Grant.objects.filter(role="admin", removed=False, actor__is_active=True)


def administered_actor(caller: Caller, name: str) -> Actor:
    """Someone who has, or had, a grant in a space that the caller administers."""
    actors = Actor.objects.filter(name=name).exclude(kind=Actor.Kind.IMPORTER)
    if caller.id is not None:
        actors = actors.filter(grants__space_id__in=caller.space_ids("admin"))
    actor = actors.first()
    if not actor:
        raise NotFound(f"There is no person or agent named {name}.")
    return actor


def administers_wholly(caller: Caller, actor: Actor) -> bool:
    """A token or a password opens all of an actor's spaces, so whoever hands one out must run them all."""
    return caller.id is None or set(spaces_of(actor)) <= set(caller.space_ids("admin"))


def controls(caller: Caller, actor: Actor) -> bool:
    """Suspending or restoring an agent also changes what its word counts for in the spaces that it has left."""
    left = set() if actor.is_person else set(actor.grants.values_list("space_id", flat=True))
    return administers_wholly(caller, actor) and (caller.id is None or left <= set(caller.space_ids("admin")))


def may_stop(caller: Caller, actor: Actor) -> bool:
    """Any of its present admins may stop an agent or its tokens: a hijacked one cannot wait for the others."""
    is_own_agent = not actor.is_person and any(caller.holds("admin", space) for space in spaces_of(actor))
    return is_own_agent or controls(caller, actor)


def last_to(action: Action, actor: Actor) -> int | None:
    """Who last did this to the actor; None for nobody, or the operator."""
    done = Event.objects.filter(subject=actor, action=action).order_by("-id")
    return done.values_list("actor_id", flat=True).first()
