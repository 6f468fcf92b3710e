"""A space's webhooks, and what each has yet to send."""

from datetime import datetime

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from governance.errors import NotFound
from governance.models import Claim, Delivery, Event, Grant, Webhook
from governance.queries.workload import COUNT_CAP
from governance.rules.access import Caller
from governance.rules.history import Action
from governance.rules.states import Lane, State, Status

# What a channel is told of, for as long as it is so.
NEWS = {
    "withheld": Q(lane=Lane.WITHHELD),
    "disputed": Q(settled_state=State.DISPUTED),
    "proposed": Q(status=Status.PENDING),
}
CAUSES = {
    "disputed": (Action.CONTRADICTED, Action.CONFLICT_OPENED),
    "proposed": (Action.PROPOSED, Action.CORRECTED, Action.REQUEUED, Action.RETURNED),
}


def webhooks_in(caller: Caller, space: str) -> QuerySet[Webhook]:
    rows = Webhook.objects.filter(space_id=caller.membership(space, "admin").space_id)
    return rows.select_related("creator", "secret").order_by("id")


def get_webhook(caller: Caller, space: str, pk: int) -> Webhook:
    if not (found := webhooks_in(caller, space).filter(id=pk).first()):
        raise NotFound("There is no such webhook. It may have been deleted.")
    return found


def spaces_with_webhooks() -> list[str]:
    return sorted(set(Webhook.objects.values_list("space__name", flat=True)))


def with_work(now: datetime) -> QuerySet[Webhook]:
    """Those that may send now, and have something due or something new to look through."""
    admin = Grant.objects.filter(
        actor=OuterRef("creator"), space=OuterRef("space"), role="admin", removed=False
    )
    due = Delivery.objects.filter(webhook=OuterRef("pk"), due_at__lte=now)
    withheld = Claim.objects.filter(
        NEWS["withheld"], space=OuterRef("space"), withheld_at__gt=OuterRef("gathered_at")
    )
    is_behind = Q(cursor__lt=F("space__head_number")) | Q(Exists(withheld), format=Webhook.Format.SLACK)
    return (
        Webhook.objects.filter(Exists(admin), stopped="", secret__isnull=False, creator__is_active=True)
        .exclude(creator__lapses_at__lte=now)
        .exclude(paused_until__gt=now)
        .filter(Q(Exists(due)) | (is_behind & ~Q(quiet_until__gt=now)))
        .select_related("space", "secret")
    )


def next_due(webhook: Webhook, now: datetime) -> Delivery | None:
    return webhook.deliveries.filter(due_at__lte=now).order_by("due_at", "id").first()


def new_events(webhook: Webhook) -> QuerySet[Event]:
    rows = Event.objects.filter(space_id=webhook.space_id, number__gt=webhook.cursor)
    return rows.filter(action__in=webhook.actions) if webhook.actions else rows


def news_for(webhook: Webhook) -> dict[str, list[int]]:
    new = {"withheld": Q(space_id=webhook.space_id, withheld_at__gt=webhook.gathered_at)}
    for kind, actions in CAUSES.items():
        new[kind] = Q(id__in=new_events(webhook).filter(action__in=actions).values("claim_id"))
    found = {
        kind: list(Claim.objects.filter(NEWS[kind], new[kind]).values_list("id", flat=True)[: COUNT_CAP + 1])
        for kind in NEWS
    }
    return {kind: ids for kind, ids in found.items() if ids}


def still_news(delivery: Delivery, kind: str) -> QuerySet[Claim]:
    claims = Claim.objects.filter(NEWS[kind], id__in=delivery.news.get(kind, []), redacted=False)
    return claims.order_by("-harm", "id")
