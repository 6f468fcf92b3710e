from django.db import models


class Serving(models.Model):
    """How often a claim was in one actor's briefings and answers on one day. No task or message is kept."""

    claim = models.ForeignKey("Claim", models.PROTECT, db_index=False, related_name="+")
    actor = models.ForeignKey("Actor", models.PROTECT, db_index=False, related_name="+")
    day = models.DateField(db_index=True)
    count = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["claim", "day", "actor"], name="one_serving_a_day")]


class Recall(models.Model):
    """An event that an actor's briefings carry, because it ended a claim that the actor had been served."""

    actor = models.ForeignKey("Actor", models.PROTECT, db_index=False, related_name="+")
    event = models.ForeignKey("Event", models.PROTECT, db_index=False, related_name="+")
    # Brought forward by the first briefing that carries it.
    until = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["actor", "event"], name="one_recall_an_event")]
