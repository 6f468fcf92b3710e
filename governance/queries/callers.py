"""Who a token or a log-in stands for. Nothing is cached, so a lost grant or token bites at once."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from governance.db.prepared import Prepared, Slot
from governance.errors import NotFound, Unauthenticated
from governance.models import Actor, OneTimeLink, Recall
from governance.rules.access import Bearer, Caller, Membership, Via, token_reaches
from governance.rules.history import text_digest

LINK_ENDED = "This link has expired or was used already. Ask an admin for a new one."
COLUMNS = (
    *("id", "name", "kind", "is_active", "grants__removed", "grants__space_id", "grants__space__name"),
    *("grants__role", "grants__weight", "grants__reads_episodes", "grants__space__policy_stamp"),
    *("has_recalls", "lapses_at"),
)


def _actors() -> QuerySet[Any]:
    return Actor.objects.annotate(has_recalls=Exists(Recall.objects.filter(actor=OuterRef("pk"))))


@Prepared
def _by_token() -> QuerySet[Any, Any]:
    holder = _actors().filter(tokens__digest=Slot("digest", str), tokens__revoked_at=None)
    return holder.values_list(
        *COLUMNS,
        "grants__tokens_after",
        "tokens__id",
        "tokens__space_id",
        "tokens__expires_at",
        "tokens__only",
        "tokens__last_used_at",
    )


@Prepared
def _by_name() -> QuerySet[Any, Any]:
    return _actors().filter(name=Slot("name", str)).values_list(*COLUMNS)


def caller_with_token(secret: str, via: Via) -> Caller:
    rows = _by_token(digest=text_digest(secret)) if secret.isascii() else []
    if not rows:
        raise Unauthenticated(
            "Send a valid token as Authorization: Bearer TOKEN. This one is unknown or revoked."
        )
    first = rows[0]
    if first.tokens__expires_at and first.tokens__expires_at <= timezone.now():
        raise Unauthenticated("This token has expired. Ask an admin for a new one.")
    held = [row for row in rows if row.grants__space_id]

    def reached(limited_to: int | None) -> list[Any]:
        return [
            row
            for row in held
            if token_reaches(first.tokens__id, limited_to, row.grants__space_id, row.grants__tokens_after)
        ]

    holder = _caller(first, reached(None), via) if first.tokens__space_id else None
    only = first.tokens__only.split(",") if first.tokens__only else []
    token = Bearer(first.tokens__id, first.tokens__last_used_at, only, holder)
    return _caller(first, reached(first.tokens__space_id), via, token)


def caller_named(name: str, via: Via) -> Caller:
    rows = _by_name(name=name)
    if not rows:
        raise NotFound(f"There is no person or agent named {name}")
    return _caller(rows[0], rows, via)


def as_of_now(caller: Caller) -> Caller:
    """Called under the write lock, so that no credential is made with a role that ended a moment before."""
    if not caller.id:
        return caller
    held = caller_named(caller.name, caller.via).memberships
    return replace(caller, memberships={space: held[space] for space in caller.memberships if space in held})


def _caller(actor: Any, rows: Sequence[Any], via: Via, token: Bearer | None = None) -> Caller:
    is_person = actor.kind == Actor.Kind.PERSON
    if not actor.is_active:
        raise Unauthenticated(f"{actor.name} is {'deactivated' if is_person else 'suspended'}. Ask an admin.")
    if actor.lapses_at and actor.lapses_at <= timezone.now():
        raise Unauthenticated(
            f"The access of {actor.name} has lapsed. It resumes when they log in with single sign-on."
        )
    memberships = [Membership(*row[5:11]) for row in rows if row.grants__space_id and not row.grants__removed]
    by_space = {found.space: found for found in sorted(memberships, key=lambda found: found.space)}
    return Caller(actor.id, actor.name, via, is_person, by_space, token, actor.has_recalls)


def usable_links() -> QuerySet[OneTimeLink]:
    now = timezone.now()
    links = OneTimeLink.objects.filter(expires_at__gt=now).select_related("person")
    return links.exclude(person__is_active=False).exclude(issuer__lapses_at__lte=now)


def usable_link(secret: str) -> OneTimeLink:
    link = usable_links().filter(digest=text_digest(secret)).first()
    if not link or (link.purpose == OneTimeLink.Purpose.FIRST_ADMIN and anyone_exists()):
        raise NotFound(LINK_ENDED)
    return link


def anyone_exists() -> bool:
    return Actor.objects.filter(kind=Actor.Kind.PERSON).exists()


def spelling_of(name: str) -> str:
    """Names are unique in any letter case, so one may be typed in any."""
    return Actor.objects.filter(name__iexact=name).values_list("name", flat=True).first() or name
