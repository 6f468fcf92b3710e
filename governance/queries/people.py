"""The people and agents of a space, and their tokens."""

from django.db.models import Count, OuterRef, Q, QuerySet
from django.utils import timezone

from governance.errors import NotFound
from governance.models import Actor, Claim, Event, Grant, Token
from governance.queries.claims import PAGE_SIZE, Page, page_of
from governance.rules.access import Caller
from governance.rules.states import Status

MAX_AGENTS_OFFERED = 200


def _grants(caller: Caller, space: str) -> QuerySet[Grant]:
    space_id = caller.membership(space, "reviewer").space_id
    return Grant.objects.filter(space_id=space_id).select_related("actor")


def usable_tokens() -> QuerySet[Token]:
    return Token.objects.filter(revoked_at=None).exclude(expires_at__lte=timezone.now())


def able_to_log_in() -> list[str]:
    """In the whole installation, for its operator."""
    people = Actor.objects.filter(kind=Actor.Kind.PERSON, is_active=True).order_by("name")
    return [person.name for person in people if person.has_usable_password() or person.sso_subject]


def members(caller: Caller, space: str, kind: str, after: int | None) -> Page[Grant]:
    """Each has `last_active`, the time of its latest event here, and `token_count`."""
    acted = Event.objects.filter(space=OuterRef("space"), actor=OuterRef("actor")).order_by("-number")
    tokens = usable_tokens().filter(actor=OuterRef("actor")).values("actor").annotate(size=Count("id"))
    rows = _grants(caller, space).filter(actor__kind=kind, removed=False)
    rows = rows.annotate(last_active=acted.values("at")[:1], token_count=tokens.values("size"))
    return page_of(rows, after, PAGE_SIZE)


def member(caller: Caller, space: str, name: str) -> Grant:
    found = _grants(caller, space).filter(actor__name=name, removed=False).first()
    if not found:
        raise NotFound(f"Nobody of this name belongs to {space}.")
    return found


def active_agents(caller: Caller, space: str) -> list[str]:
    rows = _grants(caller, space).filter(actor__kind=Actor.Kind.AGENT, actor__is_active=True, removed=False)
    return list(rows.order_by("actor__name").values_list("actor__name", flat=True)[:MAX_AGENTS_OFFERED])


def tokens_of(caller: Caller, actor: Actor, after: int | None) -> Page[Token]:
    """Those not revoked, for their holder and its admins."""
    rows = actor.tokens.filter(revoked_at=None).select_related("space")
    if actor.id != caller.id:
        rows = rows.filter(
            actor__in=Grant.objects.filter(space__in=caller.space_ids("admin")).values("actor")
        ).filter(Q(space=None) | Q(space__in=caller.space_ids("admin")))
    return page_of(rows, after, PAGE_SIZE, newest_first=True)


def unapproved_by(caller: Caller, space: str, name: str, newest: int) -> list[str]:
    """The waiting and provisional claims of one member, up to the claim with the id `newest`."""
    held = member(caller, space, name)
    own = Claim.objects.filter(space=held.space_id, author=held.actor_id, approved=False, id__lte=newest)
    return list(own.filter(Q(status=Status.PENDING) | Q(live=True)).values_list("digest", flat=True))
