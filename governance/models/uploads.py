from django.db import models

from governance.rules.fields import Scope


class Upload(models.Model):
    """An import sent from a browser or over the API: pending until `finished_at` is set."""

    space = models.ForeignKey("Space", models.PROTECT, related_name="+")
    segment = models.CharField(max_length=128, default="")
    uploader = models.ForeignKey("Actor", models.PROTECT, db_index=False, related_name="+")
    name = models.TextField()
    source = models.TextField(default="")
    approve = models.BooleanField()
    include_flagged = models.BooleanField()
    sync = models.BooleanField()
    adopt = models.BooleanField(default=False)
    internal = models.BooleanField(default=False)
    dry_run = models.BooleanField()
    created_at = models.DateTimeField()
    # Only the worker that began the latest attempt may write.
    attempts = models.IntegerField(default=0)
    total = models.IntegerField(null=True)
    # How many lines have had each result so far.
    counts = models.JSONField(default=dict)
    failure = models.TextField(default="")
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["id"], condition=models.Q(finished_at=None), name="upload_pending")]

    @property
    def scope(self) -> Scope:
        return Scope(self.space.name, self.segment)

    @property
    def done(self) -> int:
        return sum(count for result, count in self.counts.items() if result != "note")


class UploadFile(models.Model):
    """What was read from the files, less whatever held a credential. It is deleted when its import ends."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="files")
    content = models.BinaryField()


class UploadLine(models.Model):
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="lines")
    result = models.CharField(max_length=24)
    place = models.TextField()
    remark = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["upload", "result", "id"], name="upload_line_result")]
