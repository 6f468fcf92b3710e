import secrets

from django.db import models
from django.db.models.functions import Lower


def new_stamp() -> str:
    return secrets.token_hex(16)


class Space(models.Model):
    name = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField()
    # Changes with every policy version and every example taught, so a process knows that its copies still hold.
    policy_stamp = models.CharField(max_length=32, default=new_stamp)
    # The end of the event chain, kept apart from it so that a cut-off tail shows.
    head_number = models.BigIntegerField(default=0)
    head_seal = models.CharField(max_length=64, default="")
    # A job is to recompute its open claims, from the one after this id on.
    recompute_after = models.BigIntegerField(null=True)

    # Read along with the row by `Spaces`, so that it costs a write no query.
    has_webhooks: bool

    class Meta:
        constraints = [models.UniqueConstraint(Lower("name"), name="space_name_in_any_case")]


class Segment(models.Model):
    space = models.ForeignKey(Space, models.PROTECT, db_index=False, related_name="segments")
    name = models.CharField(max_length=128)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space", "name"], name="segment_once")]


class PolicyVersion(models.Model):
    """All that one scope sets, after one save. Numbers run through the space and its segments."""

    space = models.ForeignKey(Space, models.PROTECT, db_index=False)
    segment = models.CharField(max_length=128, default="")
    number = models.IntegerField()
    values = models.JSONField()
    author = models.ForeignKey("Actor", models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space", "number"], name="policy_number_once")]


def renew_stamp(space_id: int) -> None:
    """Makes every process read the space's policy and examples again."""
    Space.objects.filter(id=space_id).update(policy_stamp=new_stamp())
