from urllib.parse import urlsplit

from django.db import models
from django.db.models import Q

from governance.models.spaces import new_stamp


class Webhook(models.Model):
    class Format(models.TextChoices):
        STANDARD = "standard", "Signed events, for a program"
        SLACK = "slack", "Slack messages, for a channel"

    class Stopped(models.TextChoices):
        ACCESS_ENDED = (
            "access_ended",
            "The admin who set it up lost that role, or their password was replaced.",
        )
        GONE = "gone", "The receiver answered 410 Gone."
        FAILING = "failing", "Nothing could be delivered for three days."

    space = models.ForeignKey("Space", models.PROTECT, related_name="+")
    # The admin who last gave its address. It sends only what they may read.
    creator = models.ForeignKey("Actor", models.PROTECT, related_name="webhooks")
    name = models.CharField(max_length=60)
    format = models.CharField(max_length=8, choices=Format)
    # The actions that the standard format sends; empty for all.
    actions = models.JSONField(default=list)
    stopped = models.CharField(max_length=16, choices=Stopped, default="")
    # Deliveries have been made for the events up to this number, and for what was withheld up to this time.
    cursor = models.BigIntegerField()
    gathered_at = models.DateTimeField()
    # Spaces a channel's messages out.
    quiet_until = models.DateTimeField(null=True)
    # After the receiver was unreachable or overloaded.
    paused_until = models.DateTimeField(null=True)
    delivered_at = models.DateTimeField(null=True)


class WebhookSecret(models.Model):
    """Kept apart so that backups leave it out. Whoever knows a Slack address can post to its channel."""

    webhook = models.OneToOneField(Webhook, models.CASCADE, primary_key=True, related_name="secret")
    url = models.TextField()
    key = models.CharField(max_length=64)

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""


class Delivery(models.Model):
    """One message. It holds no text, and is written as it is sent. With no event and no news, it is a test."""

    webhook = models.ForeignKey(Webhook, models.CASCADE, db_index=False, related_name="deliveries")
    uid = models.CharField(max_length=32, default=new_stamp)
    event = models.ForeignKey("Event", models.PROTECT, null=True, db_index=False, related_name="+")
    # For a channel: the ids of claims, by kind of news.
    news = models.JSONField(default=dict)
    created_at = models.DateTimeField()
    # None once it is delivered or given up.
    due_at = models.DateTimeField(null=True)
    attempts = models.IntegerField(default=0)
    delivered = models.BooleanField(default=False)
    result = models.CharField(max_length=200, default="")

    class Meta:
        indexes = [
            models.Index(fields=["webhook", "id"], name="delivery_webhook"),
            models.Index(
                fields=["webhook", "due_at"], condition=Q(due_at__isnull=False), name="delivery_due"
            ),
        ]
