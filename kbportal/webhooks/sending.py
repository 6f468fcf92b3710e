"""The job that sends what is due. Receivers are waited for side by side, so a slow one delays only itself."""

from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import NamedTuple

import orjson
from django.db.models import F
from django.utils import timezone

from governance.actions import deliveries
from governance.models import Delivery, Webhook
from governance.queries.webhooks import next_due, with_work
from governance.rules.webhooks import Result
from kbportal.webhooks import client
from kbportal.webhooks.payloads import payload

MAX_AT_ONCE = 64
STEP_SECONDS = 0.25


class Attempt(NamedTuple):
    delivery: Delivery
    key: str
    result: Future[Result]


def send_webhooks() -> Iterator[None]:
    """Each webhook has one request under way at most. The pool's threads never use the database."""
    pool = ThreadPoolExecutor(MAX_AT_ONCE, "webhook")
    under_way: dict[int, Attempt] = {}
    try:
        while True:
            idle = with_work(timezone.now()).exclude(id__in=list(under_way))
            for webhook in idle.order_by(F("delivered_at").asc(nulls_first=True)):
                if len(under_way) < MAX_AT_ONCE and (attempt := _start(webhook, pool)):
                    under_way[webhook.id] = attempt
            if not under_way:
                return
            ended, _ = wait([each.result for each in under_way.values()], STEP_SECONDS, FIRST_COMPLETED)
            for pk in [pk for pk, each in under_way.items() if each.result in ended]:
                delivery, key, result = under_way.pop(pk)
                deliveries.record_attempt(delivery, key, result.result())
            yield
    finally:
        pool.shutdown(wait=False)


def _start(webhook: Webhook, pool: ThreadPoolExecutor) -> Attempt | None:
    if not (delivery := next_due(webhook, timezone.now())):
        deliveries.gather(webhook)
        if not (delivery := next_due(webhook, timezone.now())):
            return None
    if not (message := payload(webhook, delivery)):
        deliveries.drop(delivery)
        return None
    secret, body = webhook.secret, orjson.dumps(message, option=orjson.OPT_UTC_Z)
    return Attempt(
        delivery, secret.key, pool.submit(client.post, secret.url, secret.key, f"msg_{delivery.uid}", body)
    )
