"""The SQL half of the index, which can be rebuilt at any time, and the resolver's own records."""

from django.db import models
from django.db.models.functions import Coalesce

from governance.models import Actor, Claim, Space
from governance.models.spaces import new_stamp

PASSAGES_A_CLAIM = 10_000
# In place of a space's id, for a second copy of the vectors of claims that are shared beyond their space.
SHARED = -1


class IndexState(models.Model):
    """The one row that says which model built the index, and which of Chroma's collections are it."""

    # Blank after an upgrade or a restore, until the rebuild starts.
    model_identity = models.CharField(max_length=200)
    generation = models.CharField(max_length=32, default=new_stamp)
    # Earlier generations whose collections are still to be dropped.
    outdated = models.JSONField(default=list)


class Vector(models.Model):
    space_id = models.BigIntegerField()
    # From `Embedder.keys`.
    key = models.CharField(max_length=32)
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space_id", "key"], name="vector_once")]
        indexes = [models.Index(fields=["space_id", "id"], name="vector_order")]


class ChromaCollection(models.Model):
    """Chroma has a space's vectors up to the one with the id `filled_to`, which makes `size` of them."""

    space_id = models.BigIntegerField(primary_key=True)
    filled_to = models.BigIntegerField(default=0)
    size = models.BigIntegerField(default=0)


class Passage(models.Model):
    # The claim's id times PASSAGES_A_CLAIM, plus its place in the claim.
    id = models.BigIntegerField(primary_key=True)
    claim = models.ForeignKey(Claim, models.PROTECT, related_name="passages")
    vector_id = models.BigIntegerField(db_index=True)
    shared_vector_id = models.BigIntegerField(null=True)
    # Under which its terms are counted. Null while a rebuild has yet to count them again.
    reach = models.SmallIntegerField(null=True)
    terms = models.TextField()
    text = models.TextField()
    # Null until it is compared with a proposal, and always for a passage of one sentence.
    sentence_vectors = models.BinaryField(null=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["shared_vector_id"],
                condition=models.Q(shared_vector_id__isnull=False),
                name="passage_shared",
            )
        ]


class PendingClaim(models.Model):
    """Not indexed: a rebuild has yet to reach it, or it was stored while the model was unavailable."""

    claim = models.OneToOneField(Claim, models.PROTECT, primary_key=True, related_name="+")
    space_id = models.BigIntegerField()
    reach = models.SmallIntegerField()

    class Meta:
        indexes = [models.Index(fields=["space_id", "-reach", "claim"], name="pending_order")]


class Posting(models.Model):
    pk = models.CompositePrimaryKey("term", "scope", "claim_id")
    term = models.BigIntegerField()
    scope = models.BigIntegerField()
    claim_id = models.BigIntegerField()


class TermCount(models.Model):
    pk = models.CompositePrimaryKey("term", "scope", "reach")
    term = models.BigIntegerField()
    scope = models.BigIntegerField()
    reach = models.SmallIntegerField()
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


class Question(models.Model):
    """What the resolver was asked, masked, with its latest outcome. Policy or feedback keeps it for a time."""

    space = models.ForeignKey(Space, models.PROTECT, db_index=False, related_name="+")
    segment = models.CharField(max_length=128)
    # From `question_key`.
    key = models.CharField(max_length=32)
    # 0 for one that was only reported.
    count = models.BigIntegerField()
    asked_at = models.DateTimeField()
    # As in `Tally`.
    outcome = models.CharField(max_length=12)
    claim = models.ForeignKey(Claim, models.PROTECT, null=True, db_index=False, related_name="+")
    score = models.FloatField()
    # The identity of the embedding model that made `vector`.
    model = models.CharField(max_length=200)
    text = models.TextField()
    vector = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space", "key", "segment"], name="question_once")]


class Feedback(models.Model):
    question = models.ForeignKey(Question, models.CASCADE, related_name="feedback")
    reporter = models.ForeignKey(Actor, models.PROTECT, related_name="+")
    # What the reporter was served.
    claim = models.ForeignKey(Claim, models.PROTECT, null=True, db_index=False, related_name="+")
    verdict = models.CharField(max_length=5)
    at = models.DateTimeField()
    note = models.TextField()


class Example(models.Model):
    """A masked question, with the article that answers it or with none."""

    space = models.ForeignKey(Space, models.PROTECT, db_index=False, related_name="+")
    segment = models.CharField(max_length=128)
    key = models.CharField(max_length=32)
    # It stands for its whole line of revisions.
    claim = models.ForeignKey(Claim, models.PROTECT, null=True, db_index=False, related_name="+")
    author = models.ForeignKey(Actor, models.PROTECT, null=True, db_index=False, related_name="+")
    taught_at = models.DateTimeField()
    model = models.CharField(max_length=200, db_index=True)
    text = models.TextField()
    # Pairs of a claim's id and its untaught score, as they were when it was taught.
    scores = models.JSONField()
    vector = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space", "key", "segment"], name="example_once")]


class PendingErasure(models.Model):
    """Its one row says that questions were deleted since the database's files were last rewritten."""

    stamp = models.CharField(max_length=32)
