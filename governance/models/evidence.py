from django.db import models

from governance.models.spaces import new_stamp
from governance.rules.confidence import Position
from governance.rules.content import digest_of
from governance.rules.fields import Scope


class Episode(models.Model):
    # The id that callers see.
    uid = models.CharField(max_length=32, unique=True, default=new_stamp)
    space = models.ForeignKey("Space", models.PROTECT, related_name="+")
    segment = models.CharField(max_length=128, default="")
    observer = models.ForeignKey("Actor", models.PROTECT, related_name="+")
    kind = models.CharField(max_length=12)
    at = models.DateTimeField()
    redacted = models.BooleanField(default=False)
    refs = models.JSONField(default=list)
    content = models.TextField()

    @property
    def scope(self) -> str:
        return str(Scope(self.space.name, self.segment))

    @property
    def digest(self) -> str:
        return digest_of([self.segment, self.kind, self.content, self.refs])


class Endorsement(models.Model):
    """An actor's position on a claim, open until `closed_how` says what ended it."""

    class Closing(models.TextChoices):
        CHANGED_POSITION = "changed_position"
        RIVAL_ENDED = "rival_ended"
        UPHELD = "upheld"
        CORRECTED = "corrected"
        REVOKED = "revoked"

    claim = models.ForeignKey("Claim", models.PROTECT, related_name="endorsements")
    # None for the objection recorded when a claim that names a conflict is accepted.
    actor = models.ForeignKey("Actor", models.PROTECT, null=True, related_name="+")
    is_objection = models.BooleanField()
    rival = models.ForeignKey("Claim", models.PROTECT, null=True, related_name="+")
    # The closed proposal that a ruling made it from.
    proposal = models.ForeignKey("Claim", models.PROTECT, null=True, db_index=False, related_name="+")
    at = models.DateTimeField()
    # A reviewer upheld the claim against this agent before: shown, but not counted.
    overruled = models.BooleanField(default=False)
    closed_how = models.CharField(max_length=16, default="")
    closed_at = models.DateTimeField(null=True)
    refs = models.JSONField(default=list)
    episodes = models.JSONField(default=list)
    method = models.TextField(default="")
    basis = models.TextField(default="")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["claim", "actor"], condition=models.Q(closed_how=""), name="one_position_an_actor"
            )
        ]

    @property
    def position(self) -> Position:
        return Position(self.actor_id, self.is_objection, self.at, self.overruled)


class ArtifactChange(models.Model):
    """The latest change that one actor has reported for one URI."""

    space = models.ForeignKey("Space", models.PROTECT, db_index=False, related_name="+")
    reporter = models.ForeignKey("Actor", models.PROTECT, related_name="+")
    # Of the URI as it was spelt, which is how events name it.
    uri_digest = models.CharField(max_length=64)
    # Of its normal form, which is how claims are matched with it.
    source = models.CharField(max_length=64, default="")
    # By a reviewer. It counts again when it is reported again.
    dismissed = models.BooleanField(default=False)
    changed_at = models.DateTimeField()
    uri = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["space", "uri_digest", "reporter"], name="one_change_a_reporter")
        ]
        indexes = [models.Index(fields=["space", "source"], name="change_source")]


class ReportedVersion(models.Model):
    """When an actor first reported one version of a source."""

    space = models.ForeignKey("Space", models.PROTECT, db_index=False, related_name="+")
    reporter = models.ForeignKey("Actor", models.PROTECT, db_index=False, related_name="+")
    # Of the source and the version together.
    digest = models.CharField(max_length=64)
    at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["space", "digest", "reporter"], name="one_version_a_reporter")
        ]
