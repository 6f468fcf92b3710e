import secrets
from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Annotated

from django.contrib.auth.hashers import make_password
from pydantic import Field

from governance.actions import access_log, credentials
from governance.actions.change import changing
from governance.db.writing import update_rows, writing
from governance.errors import Forbidden, Invalid, NotFound
from governance.models import AccessEntry, Actor, Token
from governance.queries.callers import as_of_now
from governance.queries.members import administered_actor, administers_wholly, may_stop, spaces_of
from governance.rules.access import GROUPS, OPERATOR, Caller
from governance.rules.fields import FilledText, Input
from governance.rules.history import Action, text_digest

# Lets screening, and other people's secret scanners, recognise one.
PREFIX = "kbp_"


class Label(Input):
    name: Annotated[FilledText, Field(max_length=100)]


def issue_token(
    actor_name: str,
    label: str,
    expires_at: datetime | None = None,
    *,
    by: Caller,
    only: Collection[str] = (),
    space: str | None = None,
) -> str:
    """Returns the secret, which is not stored. `only` limits it to those groups of calls, and `space` to that one."""
    if not set(only) <= set(GROUPS):
        raise Invalid.about("only", f"Choose among {', '.join(GROUPS)}")
    Label.parse({"name": label}).refuse_secrets()
    secret = PREFIX + secrets.token_urlsafe(32)
    with changing(by) as change:
        by = as_of_now(by)
        actor = _holder(by, actor_name)
        if by.id not in (None, actor.id) and actor.is_person:
            raise Forbidden("People make their own tokens, since a token can approve in their name.")
        if by.id != actor.id and not administers_wholly(by, actor):
            raise Forbidden(f"{actor.name} also works in a space that you do not administer.")
        if not spaces_of(actor):
            raise Invalid(f"{actor.name} belongs to no space. Add them to one first.")
        if actor.is_person and not actor.is_active:
            raise Invalid(f"{actor.name} is deactivated. Restore them first.")
        held = actor.grants.filter(removed=False, space__name=space).first() if space is not None else None
        if space is not None and not held:
            raise Invalid.about("space", f"Name a space that {actor.name} belongs to")
        token = Token.objects.create(
            actor=actor,
            name=label,
            digest=text_digest(secret),
            created_at=change.now,
            expires_at=expires_at,
            only=",".join(group for group in GROUPS if group in only),
            space_id=held.space_id if held else None,
        )
        access_log.record_token(AccessEntry.Kind.TOKEN_ISSUED, token, spaces_of(actor), by)
        for space_id in [held.space_id] if held else spaces_of(actor):
            change.record(Action.TOKEN_ISSUED, space_id, subject=actor, token=token.id, only=token.only)
    return secret


def revoke_token(actor_name: str, token_id: int, *, by: Caller) -> None:
    with changing(by) as change:
        actor = _holder(by, actor_name)
        if by.id != actor.id and not may_stop(by, actor):
            raise Forbidden(f"{actor.name} also works in a space that you do not administer.")
        if not (found := actor.tokens.filter(id=token_id, revoked_at=None)):
            raise NotFound("There is no such token, or it has been revoked already.")
        credentials.revoke(change, found, spaces_of(actor))


def revoke_every_token() -> int:
    """For the operator. Returns how many there were."""
    with changing(OPERATOR) as change:
        found = list(Token.objects.filter(revoked_at=None).select_related("actor"))
        for token in found:
            credentials.revoke(change, [token], spaces_of(token.actor))
    return len(found)


def end_every_credential() -> None:
    """After a restore, which cannot know which of them had ended. A role is of no use without one."""
    with writing():
        revoke_every_token()
        Actor.objects.update(password=make_password(None))


def record_uses(times: Mapping[int, datetime]) -> None:
    """By token id."""
    with writing():
        update_rows([Token(id=pk, last_used_at=at) for pk, at in times.items()], ("last_used_at",))


def _holder(by: Caller, name: str) -> Actor:
    return Actor.objects.get(name=name) if by.is_person and name == by.name else administered_actor(by, name)
