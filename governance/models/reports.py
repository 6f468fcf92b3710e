"""What workers work out ahead of time, so that no page has to read a whole space."""

from django.db import models

from governance.models.jobs import Job


class DailyFigures(models.Model):
    """A space as it stood when it was last counted on one day."""

    space = models.ForeignKey("Space", models.PROTECT, db_index=False, related_name="+")
    day = models.DateField()
    counted_at = models.DateTimeField()
    # The space's newest event then; with no newer one there is little to count again.
    head_number = models.BigIntegerField()
    # Of the proposals that were waiting; None if there were none.
    longest_wait = models.DurationField(null=True)
    median_wait = models.DurationField(null=True)
    by_state = models.JSONField()
    # By the author's id: how many of its claims were approved, rejected, waiting and provisional.
    by_author = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space", "day"], name="figures_once_a_day")]


class HistoryCheck(models.Model):
    """The last verification of a space's history."""

    JOB = "check_history"

    space = models.OneToOneField("Space", models.PROTECT, primary_key=True, related_name="+")
    checked_at = models.DateTimeField(null=True)
    events = models.BigIntegerField(default=0)
    faults = models.JSONField(default=list)

    @property
    def wanted(self) -> bool:
        return not self.checked_at or Job.objects.filter(kind=self.JOB, space_id=self.space_id).exists()
