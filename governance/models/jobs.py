from django.db import models


class Job(models.Model):
    """Says that there is background work of one kind in one space. What it is stands in that kind's own tables."""

    kind = models.CharField(max_length=32)
    # 0 for work that belongs to no space.
    space_id = models.BigIntegerField()
    # Work has arrived since a worker last took it.
    queued = models.BooleanField(default=True)
    # Who holds its lease.
    worker = models.CharField(max_length=32, default="")
    failures = models.IntegerField(default=0)
    # A lease, the pause after a failure, or the time to its next periodic run.
    waits_until = models.DateTimeField(null=True)
    # When that wait was set, which shows if the clock has been put back since.
    waits_since = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "space_id"], name="one_job_a_kind_and_space")]
