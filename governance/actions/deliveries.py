"""The record of what webhooks have to send, and have sent. It changes no knowledge, so it makes no events."""

from collections.abc import Iterable
from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone

from governance.actions import jobs
from governance.db.writing import writing
from governance.models import Delivery, Space, Webhook, WebhookSecret
from governance.queries.webhooks import new_events, news_for
from governance.rules.mail import next_request_mail
from governance.rules.webhooks import RETRY_PAUSES, Result

JOB = "webhooks"
# Later events stay in the history until there is room, so a receiver that is down costs no storage.
MAX_PENDING = 100
KEPT = 200


def queue_deliveries(changed: Iterable[Space]) -> None:
    if any(space.has_webhooks for space in changed):
        jobs.queue(JOB)


def gather(webhook: Webhook) -> None:
    """Makes deliveries of what has happened since the last time."""
    is_channel = webhook.format == Webhook.Format.SLACK
    room = (1 if is_channel else MAX_PENDING) - webhook.deliveries.exclude(due_at=None).count()
    if room <= 0 or (webhook.quiet_until and webhook.quiet_until > timezone.now()):
        return
    with writing():
        now = timezone.now()
        if not (current := Webhook.objects.select_related("space").filter(id=webhook.id).first()):
            return
        if is_channel:
            _gather_news(current, now)
        else:
            _gather_events(current, now, room)
        current.gathered_at = now
        current.save(update_fields=["cursor", "gathered_at", "quiet_until"])
        ended = current.deliveries.filter(due_at=None)
        ended.filter(id__lte=ended.order_by("-id").values("id")[KEPT : KEPT + 1]).delete()


def _gather_events(webhook: Webhook, now: datetime, room: int) -> None:
    found = list(new_events(webhook).order_by("number").values_list("id", "number")[:room])
    Delivery.objects.bulk_create(
        Delivery(webhook=webhook, event_id=pk, created_at=now, due_at=now) for pk, _ in found
    )
    webhook.cursor = found[-1][1] if len(found) == room else webhook.space.head_number


def _gather_news(webhook: Webhook, now: datetime) -> None:
    if news := news_for(webhook):
        webhook.deliveries.create(news=news, created_at=now, due_at=now)
        today = webhook.deliveries.filter(created_at__date=now.date()).values_list("news", flat=True)
        webhook.quiet_until = next_request_mail(now, sum(map(bool, today)))
    webhook.cursor = webhook.space.head_number


def drop(delivery: Delivery) -> None:
    with writing():
        Delivery.objects.filter(id=delivery.id).delete()


def record_attempt(delivery: Delivery, key: str, result: Result) -> None:
    """`key` is the secret that it was sent under."""
    with writing():
        now = timezone.now()
        # If its address was replaced meanwhile, what the old one answered no longer matters.
        webhook = Webhook.objects.filter(id=delivery.webhook_id, secret__key=key)
        if not webhook.exists():
            return
        is_over = result.is_delivered or delivery.attempts >= len(RETRY_PAUSES)
        Delivery.objects.filter(id=delivery.id).update(
            attempts=delivery.attempts + 1,
            delivered=result.is_delivered,
            result=result.text,
            due_at=None if is_over else now + RETRY_PAUSES[delivery.attempts],
        )
        if result.is_delivered:
            webhook.update(delivered_at=now)
        elif result.is_gone:
            stop(webhook, Webhook.Stopped.GONE)
        elif is_over:
            stop(webhook.exclude(delivered_at__gt=delivery.created_at), Webhook.Stopped.FAILING)
        if result.pause:
            webhook.update(paused_until=now + result.pause)


def stop(webhooks: QuerySet[Webhook], why: Webhook.Stopped) -> None:
    """Only an admin who gives the address again can start one that has stopped."""
    if ids := list(webhooks.filter(stopped="").values_list("id", flat=True)):
        Webhook.objects.filter(id__in=ids).update(stopped=why)
        WebhookSecret.objects.filter(webhook_id__in=ids).delete()
