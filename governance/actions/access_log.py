"""Writes the log of log-ins and of changes to credentials, and keeps it bounded."""

from collections.abc import Iterable, Iterator
from datetime import timedelta

from django.contrib.sessions.models import Session
from django.utils import timezone

from governance.db.deleting import delete_in_steps
from governance.db.writing import writing
from governance.models import AccessEntry, Actor, Token
from governance.queries.members import spaces_of
from governance.rules.access import Caller

Kind = AccessEntry.Kind
KEPT_FOR = timedelta(days=90)
# For each member and kind, so that a flood of one sort of entry cannot push out any other.
MAX_ENTRIES = 1000


def record(kind: Kind, actor: Actor | None, detail: str, address: str = "") -> None:
    with writing():
        _add(kind, actor, spaces_of(actor) if actor else [], detail, address)


def record_token(kind: Kind, token: Token, space_ids: Iterable[int], by: Caller) -> None:
    """A token that is limited to one space is no concern of the others."""
    concerned = [token.space_id] if token.space_id else list(space_ids)
    _add(kind, token.actor, concerned, f"“{token.name}”, by {by.name}")


def _add(kind: Kind, actor: Actor | None, space_ids: list[int], detail: str, address: str = "") -> None:
    now = timezone.now()
    concerned: list[int | None] = [*space_ids]
    for space_id in concerned or [None]:
        same = {"space_id": space_id, "actor": actor, "kind": kind}
        AccessEntry.objects.create(at=now, detail=detail[:300], address=address[:64], **same)
        surplus = AccessEntry.objects.filter(**same).order_by("-id").values("id")[MAX_ENTRIES:]
        AccessEntry.objects.filter(id__in=surplus).delete()


def forget_old() -> Iterator[None]:
    """Expired sessions go too: each start of a sign-on stores one."""
    now = timezone.now()
    yield from delete_in_steps(AccessEntry.objects.filter(at__lt=now - KEPT_FOR))
    yield from delete_in_steps(Session.objects.filter(expire_date__lt=now))
