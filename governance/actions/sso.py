"""Signing on through the provider: whose account it is, and which roles their groups give."""

from collections.abc import Iterator
from itertools import count

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.db.models import Q
from django.utils import timezone

from governance.actions import access_log, credentials, members
from governance.actions.change import changing
from governance.db.writing import writing
from governance.errors import Conflict, Forbidden, Invalid, NotFound, Unauthenticated
from governance.models import AccessEntry, Actor, OneTimeLink, Space
from governance.queries.callers import LINK_ENDED, usable_links
from governance.queries.members import active_admins, administered_actor, spaces_of
from governance.rules.access import OPERATOR, Caller, Role
from governance.rules.sso import Identity, is_mapped, role_in

PROVIDER = Caller(None, "single sign-on", "sso")


def person_with(identity: Identity) -> Actor | None:
    return Actor.objects.filter(sso_issuer=identity.issuer, sso_subject=identity.subject).first()


def sign_on(identity: Identity) -> Actor:
    with writing():
        person = person_with(identity) or _create(identity)
        if not person.is_active:
            raise Forbidden(f"{person.name} is deactivated. Ask an admin.")
        has_role = _apply(identity, person)
    # Raised after the commit, so that the roles stay lost.
    if not has_role:
        raise Forbidden(_why_no_role(identity))
    return person


def link_own_account(identity: Identity, person_id: int, session_hash: str) -> Actor:
    """`session_hash` is that of the log-in that asked, which may have ended while they were at the provider."""
    with writing():
        person = Actor.objects.get(pk=person_id)
        if person.get_session_auth_hash() != session_hash or person.has_lapsed:
            raise Unauthenticated("Your log-in has ended.")
        return _link(identity, person)


def link_invited(identity: Identity, link_id: int) -> Actor:
    """Uses up a link that would otherwise set a password."""
    with writing():
        link = usable_links().filter(pk=link_id, purpose=OneTimeLink.Purpose.PASSWORD).first()
        if not link or not link.person:
            raise NotFound(LINK_ENDED)
        if link.person.has_usable_password():
            with changing(PROVIDER) as change:
                credentials.after_password_replaced(change, link.person)
        return _link(identity, link.person)


def unlink(name: str) -> None:
    """For the operator."""
    with changing(OPERATOR) as change:
        person = administered_actor(OPERATOR, name)
        if not person.sso_subject:
            raise Invalid(f"{name} is not linked to single sign-on.")
        credentials.unlink(change, person)


def _link(identity: Identity, person: Actor) -> Actor:
    if other := person_with(identity):
        raise Conflict(f"That identity at the provider already belongs to {other.name}.")
    if person.sso_issuer == identity.issuer:
        raise Conflict(f"{person.name} is already linked to another identity at the provider.")
    person.sso_issuer, person.sso_subject = identity.issuer, identity.subject
    person.save(update_fields=["sso_issuer", "sso_subject"])
    credentials.after_identity_linked(person)
    administered = list(person.grants.filter(role="admin", removed=False).select_related("space"))
    if not _apply(identity, person):
        raise Forbidden(f"Nothing was linked. {_why_no_role(identity)}")
    for held in administered:
        if not active_admins().filter(space=held.space).exists():
            raise Conflict(
                f"Nothing was linked: you are the only admin of {held.space.name}, and your groups would end that."
            )
    access_log.record(AccessEntry.Kind.LINKED, person, identity.issuer)
    return person


def _create(identity: Identity) -> Actor:
    if not any(role for _, role in _roles(identity)):
        raise Forbidden(f"{_why_no_role(identity)} If you have an account already, log in to it and link it.")
    name = identity.account_name
    # A second account would let one person approve twice, or approve their own claim.
    alike = Q(name__iexact=name) | Q(name__iexact=identity.name)
    if identity.email:
        alike |= Q(email__iexact=identity.email)
    unlinked = Actor.objects.filter(kind=Actor.Kind.PERSON, grants__removed=False)
    if unlinked.exclude(sso_issuer=identity.issuer).filter(alike).exists():
        raise Conflict(
            "An account here has your name or address. If it is yours, log in to it and link it under "
            "Your account. Otherwise, or if you cannot log in, ask an admin for an invitation link."
        )
    names = (f"{name}-{number}" if number > 1 else name for number in count(1))
    return Actor.objects.create(
        name=next(free for free in names if not Actor.objects.filter(name__iexact=free).exists()),
        kind=Actor.Kind.PERSON,
        password=make_password(None),
        email=identity.email,
        sso_issuer=identity.issuer,
        sso_subject=identity.subject,
    )


def _why_no_role(identity: Identity) -> str:
    """It names the likely mistakes in the settings, as nothing else shows them."""
    cause = ""
    if missing := [entry.space for entry in settings.SSO_ROLES if entry.group in identity.groups]:
        cause = f": there is no space {missing[0]}"
    elif settings.SSO_ROLES and not identity.groups:
        cause = ": the provider listed none"
    return f"None of your groups gives you a role here{cause}. Ask an admin."


def _roles(identity: Identity) -> Iterator[tuple[str, Role | None]]:
    """For each space that the mapping names."""
    for space in Space.objects.order_by("id").values_list("name", flat=True):
        if is_mapped(space, settings.SSO_ROLES):
            yield space, role_in(space, identity.groups, settings.SSO_ROLES)


def _apply(identity: Identity, person: Actor) -> bool:
    """Returns whether the person is left with any role."""
    held = dict(person.grants.filter(removed=False).values_list("space__name", "role"))
    changed = {space: role for space, role in _roles(identity) if role != held.get(space)}
    # Additions come first, or a move between spaces would end everything, as leaving the last one does.
    for space, role in changed.items():
        if role:
            members.grant(
                members.Member(name=person.name, kind="person", space=space, role=role), by=PROVIDER
            )
    if lost := [space for space, role in changed.items() if not role]:
        if held.keys() == set(lost) and len(changed) == len(lost):
            access_log.record(
                AccessEntry.Kind.FAILED, person, "Single sign-on: their groups give no role now"
            )
        for space in lost:
            members.remove_grant(person.name, space, by=PROVIDER)
    person.refresh_from_db()
    if not spaces_of(person):
        return False
    credentials.extend_access(person, timezone.now() + settings.SSO_LAPSES_AFTER)
    return True
