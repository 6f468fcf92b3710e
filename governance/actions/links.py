"""One-time links: each expires, works once, and is stored only as a digest."""

import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.utils import timezone

from governance.actions import credentials
from governance.actions.change import changing
from governance.actions.members import Member, add_space, grant
from governance.db.writing import writing
from governance.errors import Forbidden, Invalid, NotFound, Unauthenticated
from governance.models import Actor, OneTimeLink, Space
from governance.queries.callers import as_of_now, usable_link
from governance.queries.members import administered_actor, administers_wholly, spaces_of
from governance.rules.access import Caller
from governance.rules.history import Action, text_digest

Purpose = OneTimeLink.Purpose
LIFETIME = timedelta(days=3)
MAX_PASSWORD_LENGTH = 1024
# What the operator's log-in link gives a linked person, whose provider may be down.
ACCESS_WITHOUT_PROVIDER = timedelta(hours=12)


def first_admin_link() -> str:
    return _issue(Purpose.FIRST_ADMIN, None)


def link_for(name: str, purpose: Purpose = Purpose.PASSWORD, *, by: Caller) -> str:
    """Returns the secret of a link that sets the person's password, or logs them in."""
    with changing(by) as change:
        by = as_of_now(by)
        person = administered_actor(by, name)
        if not person.is_person or not person.is_active or not spaces_of(person):
            raise Invalid(f"{name} is not an active person in any space, so cannot log in.")
        if not administers_wholly(by, person) or (by.id and purpose != Purpose.PASSWORD):
            raise Forbidden(f"{name} also works in a space that you do not administer.")
        if purpose == Purpose.PASSWORD and person.sso_issuer:
            raise Invalid(f"{name} logs in with single sign-on, and has no password.")
        for space_id in spaces_of(person):
            change.record(Action.LINK_ISSUED, space_id, subject=person)
        return _issue(purpose, person, by.id)


def create_first_admin(secret: str, name: str, password: str, space: str) -> Actor:
    """While passwords are off, the admin is left to link single sign-on from this first log-in."""
    member = Member.parse({"name": name, "kind": "person", "space": space, "role": "admin"})
    hashed = _hashed(password, Actor(name=name)) if settings.PASSWORDS else None
    installation = Caller(None, "the operator", "web")
    with writing():
        _consume(secret, Purpose.FIRST_ADMIN)
        if not Space.objects.filter(name=space).exists():
            add_space(space, by=installation)
        person = grant(member, by=installation)
        return _store_password(person, hashed) if hashed else person


def set_password(secret: str, password: str) -> Actor:
    hashed = _hashed(password, usable_link(secret).person)
    with writing():
        person = _consume(secret, Purpose.PASSWORD)
        assert person is not None
        return _store_password(person, hashed)


def change_password(person: Actor, current: str, password: str) -> Actor:
    if not person.check_password(current):
        raise Invalid.about("current", "This is not your current password")
    hashed = _hashed(password, person)
    with writing():
        # Hashing is slow enough for a reset or a removal to come between the check and the change.
        if Actor.objects.get(pk=person.pk).get_session_auth_hash() != person.get_session_auth_hash():
            raise Unauthenticated("Your log-in has ended.")
        return _store_password(person, hashed)


def use_log_in_link(secret: str) -> Actor:
    with writing():
        person = _consume(secret, Purpose.LOG_IN)
        assert person is not None
        if person.lapses_at:
            credentials.extend_access(person, max(person.lapses_at, timezone.now() + ACCESS_WITHOUT_PROVIDER))
        return person


def _issue(purpose: Purpose, person: Actor | None, issuer_id: int | None = None) -> str:
    secret = secrets.token_urlsafe(32)
    with writing():
        OneTimeLink.objects.filter(purpose=purpose, person=person).delete()
        OneTimeLink.objects.create(
            digest=text_digest(secret),
            purpose=purpose,
            person=person,
            issuer_id=issuer_id,
            expires_at=timezone.now() + LIFETIME,
        )
    return secret


def _consume(secret: str, purpose: Purpose) -> Actor | None:
    link = usable_link(secret)
    if link.purpose != purpose:
        raise NotFound("This link is for something else.")
    link.delete()
    return link.person


def _hashed(password: str, person: Actor | None) -> str:
    """Hashing is slow on purpose, so it is done before the transaction."""
    if person and not person.may_use_password:
        raise Forbidden("Log in with single sign-on: passwords are not used here.")
    if len(password) > MAX_PASSWORD_LENGTH:
        raise Invalid.about("password", f"Use at most {MAX_PASSWORD_LENGTH} characters")
    try:
        validate_password(password, person)
    except ValidationError as error:
        raise Invalid(" ".join(error.messages), {"password": error.messages}) from None
    return make_password(password)


def _store_password(person: Actor, hashed: str) -> Actor:
    with changing(Caller(person.id, person.name, "web", is_person=True)) as change:
        had_one = person.has_usable_password()
        person.password = hashed
        person.save(update_fields=["password"])
        for space_id in spaces_of(person):
            change.record(Action.PASSWORD_SET, space_id, subject=person)
        if had_one:
            credentials.after_password_replaced(change, person)
        else:
            OneTimeLink.objects.filter(person=person).delete()
    return person
