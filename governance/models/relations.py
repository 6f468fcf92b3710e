"""The rows that hang on a claim."""

from django.db import models

from governance.models.claims import Claim


class Tag(models.Model):
    """A claim's lists again, as rows that an index can find."""

    class Kind(models.TextChoices):
        TOPIC = "topic"
        PROTECTED = "protected"
        CAUSE = "cause"
        # The URI's digest, as a URI can be too long for an index.
        REF = "ref"
        SHARED_WITH = "shared_with"
        REVIEWER = "reviewer"

    claim = models.ForeignKey(Claim, models.PROTECT, related_name="tags")
    space = models.ForeignKey("Space", models.PROTECT, db_index=False, related_name="+")
    kind = models.CharField(max_length=12)
    value = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["space", "kind", "value", "claim"], name="tag_lookup")]


class Link(models.Model):
    class Kind(models.TextChoices):
        RELATED = "related"
        CONFLICTS_WITH = "conflicts_with"
        DEPENDS_ON = "depends_on"
        # To a counterpart, and back from a close one.
        LOOKALIKE = "lookalike"

    source = models.ForeignKey(Claim, models.PROTECT, related_name="links")
    target = models.ForeignKey(Claim, models.PROTECT, related_name="backlinks")
    kind = models.CharField(max_length=16)
    # For a counterpart: the sentences that match, and how well. Redacting either claim deletes the link.
    score = models.FloatField(null=True)
    rewords = models.BooleanField(default=False, db_default=False)
    source_sentence = models.TextField(default="", db_default="")
    target_sentence = models.TextField(default="", db_default="")


class PublicationVote(models.Model):
    """A reviewer's agreement to quote a claim to customers, kept while that is short of its quorum."""

    claim = models.ForeignKey(Claim, models.PROTECT, db_index=False, related_name="+")
    person = models.ForeignKey("Actor", models.PROTECT, db_index=False, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["claim", "person"], name="one_vote_a_person")]


class Approval(models.Model):
    claim = models.ForeignKey(Claim, models.PROTECT, db_index=False, related_name="approval_records")
    person = models.ForeignKey("Actor", models.PROTECT, related_name="+")
    at = models.DateTimeField()
    in_import = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["claim", "person"], name="one_approval_a_person")]
