"""What an admin does with a space's webhooks."""

import re
import secrets
from base64 import b64encode
from collections.abc import Sequence

from django.conf import settings
from django.utils import timezone

from governance.actions import jobs
from governance.actions.change import Change, changing
from governance.actions.deliveries import JOB
from governance.db.writing import writing
from governance.errors import Conflict, Invalid
from governance.models import Webhook, WebhookSecret
from governance.queries.callers import as_of_now
from governance.queries.webhooks import get_webhook, webhooks_in
from governance.rules.access import Caller
from governance.rules.addresses import why_not_save
from governance.rules.history import Action
from governance.rules.screening import find_secret

MAX_IN_A_SPACE = 5


def add_webhook(
    space: str, name: str, url: str, format: str, actions: Sequence[str], *, by: Caller
) -> Webhook:
    """It starts with what happens next."""
    if "://" in name or find_secret(name):
        raise Invalid.about("name", "Leave addresses and secrets out of the name, which backups hold")
    # As a payload's `type` spells them, too.
    actions = [re.sub(r"^(claim|episode|space)\.", "", action) for action in actions]
    if not set(actions) <= set(Action):
        raise Invalid.about("actions", f"Choose among {', '.join(sorted(Action))}")
    if actions and format == Webhook.Format.SLACK:
        raise Invalid.about(
            "actions", "Leave this empty for a channel, which is told what waits for reviewers"
        )
    with changing(by) as change:
        if webhooks_in(as_of_now(by), space).count() >= MAX_IN_A_SPACE:
            raise Conflict(f"A space can have {MAX_IN_A_SPACE} webhooks. Delete one first.")
        row = change.spaces.get(by.membership(space).space_id)
        webhook = Webhook(space=row, name=name, format=format, actions=sorted(set(actions)))
        # Past the event that records this.
        webhook.cursor, webhook.gathered_at = row.head_number + 1, change.now
        _set_address(change, webhook, url)
    return webhook


def set_address(space: str, pk: int, url: str, *, by: Caller) -> Webhook:
    """Gives it a new secret, makes it the caller's, and lets it go on from where it was."""
    with changing(by) as change:
        webhook = get_webhook(as_of_now(by), space, pk)
        _set_address(change, webhook, url)
        webhook.deliveries.exclude(due_at=None).update(due_at=change.now)
        jobs.queue(JOB)
    return webhook


def _set_address(change: Change, webhook: Webhook, url: str) -> None:
    if why := why_not_save(url, settings.WEBHOOK_NETWORKS):
        raise Invalid.about("url", why)
    webhook.creator, webhook.stopped, webhook.paused_until = change.named_actor, "", None
    webhook.save()
    key = "whsec_" + b64encode(secrets.token_bytes(32)).decode()
    WebhookSecret(webhook=webhook, url=url, key=key).save()
    change.record(Action.WEBHOOK_SET, webhook.space_id, webhook=webhook.id)


def delete_webhook(space: str, pk: int, *, by: Caller) -> None:
    with changing(by) as change:
        webhook = get_webhook(by, space, pk)
        change.record(Action.WEBHOOK_DELETED, webhook.space_id, webhook=webhook.id)
        webhook.delete()


def send_test(space: str, pk: int, *, by: Caller) -> None:
    with writing():
        webhook, now = _resume(by, space, pk), timezone.now()
        waiting = webhook.deliveries.filter(event=None, news={}).exclude(due_at=None)
        if not waiting.update(due_at=now):
            webhook.deliveries.create(created_at=now, due_at=now)


def retry_failed(space: str, pk: int, *, by: Caller) -> None:
    """Those that were given up get one more attempt."""
    with writing():
        _resume(by, space, pk).deliveries.filter(delivered=False).update(due_at=timezone.now())


def _resume(by: Caller, space: str, pk: int) -> Webhook:
    webhook = get_webhook(by, space, pk)
    if not hasattr(webhook, "secret"):
        raise Conflict("This webhook has stopped. Enter its address again first.")
    webhook.paused_until = None
    webhook.save(update_fields=["paused_until"])
    jobs.queue(JOB)
    return webhook
