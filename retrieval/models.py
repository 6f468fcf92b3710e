"""The SQL half of the index, which can be rebuilt at any time, and the resolver's own records."""

from django.db import models
from django.db.models.functions import Coalesce

from governance.models import Actor, Claim, Space
from governance.models.spaces import new_stamp

PASSAGES_A_CLAIM = 10_000


class IndexState(models.Model):
    """The one row that says which model built the index, and which of Chroma's collections are it."""

    model_identity = models.CharField(max_length=200)
    generation = models.CharField(max_length=32, default=new_stamp)
    # Earlier generations whose collections are still to be dropped.
    outdated = models.JSONField(default=list)
    # From the start of a rebuild until the audit finds nothing left to embed.
    is_rebuilding = models.BooleanField(default=False)


class Passage(models.Model):
    # The claim's id times PASSAGES_A_CLAIM, plus its place in the claim. Its vector has the same id.
    id = models.BigIntegerField(primary_key=True)
    claim = models.ForeignKey(Claim, models.PROTECT, related_name="passages")
    space = models.ForeignKey(Space, models.PROTECT, db_index=False, related_name="+")
    # Where its claim's postings stand; see `lexicon`. Null once they are purged.
    shelf = models.BigIntegerField(null=True)
    shared = models.BooleanField()
    terms = models.TextField()
    text = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["space", "shared", "shelf"], name="passage_census")]


class Posting(models.Model):
    pk = models.CompositePrimaryKey("term", "shelf", "claim_id")
    term = models.BigIntegerField()
    shelf = models.BigIntegerField()
    claim_id = models.BigIntegerField()


class TermCount(models.Model):
    pk = models.CompositePrimaryKey("term", "shelf")
    term = models.BigIntegerField()
    shelf = models.BigIntegerField()
    claims = models.IntegerField()


class Tally(models.Model):
    """How often requests with one label had one outcome on one day. Their messages are not kept."""

    space = models.ForeignKey(Space, models.PROTECT, db_index=False, related_name="+")
    day = models.DateField()
    label = models.CharField(max_length=100)
    # "served", or why the resolver abstained.
    outcome = models.CharField(max_length=12)
    claim = models.ForeignKey(Claim, models.PROTECT, null=True, db_index=False, related_name="+")
    count = models.BigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                "space", "day", "label", "outcome", Coalesce("claim", 0), name="tally_once"
            )
        ]


class Resolution(models.Model):
    """A batch of routed requests."""

    uid = models.CharField(max_length=32, unique=True, default=new_stamp)
    space = models.ForeignKey(Space, models.PROTECT, db_index=False, related_name="+")
    segment = models.CharField(max_length=128)
    requester = models.ForeignKey(Actor, models.PROTECT, related_name="+")
    created_at = models.DateTimeField()
    done = models.BooleanField(default=False)


class ResolutionItem(models.Model):
    resolution = models.ForeignKey(Resolution, models.CASCADE, related_name="items")
    label = models.CharField(max_length=100)
    # What is searched for; erased once answered.
    searches = models.JSONField(null=True)
    claim = models.ForeignKey(Claim, models.PROTECT, null=True, db_index=False, related_name="+")
    score = models.FloatField(null=True)
