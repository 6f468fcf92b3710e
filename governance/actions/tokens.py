import secrets
from datetime import datetime
from typing import Annotated

from pydantic import Field

from governance.actions import credentials
from governance.actions.change import changing
from governance.errors import Forbidden, Invalid, NotFound
from governance.models import Actor, Token
from governance.queries.callers import as_of_now
from governance.queries.members import administered_actor, administers_wholly, may_stop, spaces_of
from governance.rules.access import Caller
from governance.rules.fields import FilledText, Input
from governance.rules.history import Action, text_digest

# Lets screening, and other people's secret scanners, recognise one.
PREFIX = "kbp_"


class Label(Input):
    name: Annotated[FilledText, Field(max_length=100)]


def issue_token(actor_name: str, label: str, expires_at: datetime | None = None, *, by: Caller) -> str:
    """Returns the secret, which is not stored."""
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
        token = Token.objects.create(
            actor=actor, name=label, digest=text_digest(secret), created_at=change.now, expires_at=expires_at
        )
        for space_id in spaces_of(actor):
            change.record(Action.TOKEN_ISSUED, space_id, subject=actor, token=token.id)
    return secret


def revoke_token(actor_name: str, token_id: int, *, by: Caller) -> None:
    with changing(by) as change:
        actor = _holder(by, actor_name)
        if by.id != actor.id and not may_stop(by, actor):
            raise Forbidden(f"{actor.name} also works in a space that you do not administer.")
        if not (found := actor.tokens.filter(id=token_id, revoked_at=None)):
            raise NotFound("There is no such token, or it has been revoked already.")
        credentials.revoke(change, found, spaces_of(actor))


def _holder(by: Caller, name: str) -> Actor:
    return Actor.objects.get(name=name) if by.is_person and name == by.name else administered_actor(by, name)
