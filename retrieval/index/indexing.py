"""The index's background work: claims that a rebuild has yet to reach, and copying vectors to Chroma."""

from collections.abc import Iterator

from django.conf import settings
from django.db.models import F, Func, OuterRef, Subquery
from django.db.models.functions import Coalesce, Length

from governance.actions import erasures, jobs
from governance.db.writing import writing
from governance.errors import Unavailable
from governance.models import Claim, Job
from retrieval.index import state, storing, vectors
from retrieval.index.checks import QUICK_CHECK_JOB, is_unbuilt
from retrieval.index.chroma import Collection
from retrieval.models import ChromaCollection, IndexState, PendingClaim, Vector

STEP_CLAIMS = 200
STEP_CHARACTERS = 50_000
# An open collection costs four file handles. Past the first few, only a space too large to search exactly gets one.
COLLECTIONS_FOR_ANY_SPACE = 32
MOST_COLLECTIONS = 128
# It is judged by its first chunk, so this can be no more than that.
LARGE_SPACE = vectors.CHUNK


def backlog() -> int:
    """Claims still to be indexed, vectors that Chroma is about to get, and erasures."""
    filled_to = ChromaCollection.objects.filter(space_id=OuterRef("space_id")).values("filled_to")
    unsent = Vector.objects.filter(space_id=OuterRef("space_id"), id__gt=OuterRef("filled_to"))
    queued = Job.objects.filter(kind=state.JOB).annotate(filled_to=Coalesce(Subquery(filled_to), 0))
    return (
        is_unbuilt()
        + PendingClaim.objects.count()
        + sum(queued.values_list(Subquery(unsent.values_list(Func("id", function="COUNT"))), flat=True))
        + erasures.pending()
    )


def index_space(space_id: int) -> Iterator[None]:
    while _index_pending(space_id) or _fill_chroma(space_id):
        yield


def index_all() -> None:
    """Does all that is queued in this thread, for a process with no workers."""
    while space_ids := _queued_spaces():
        for space_id in space_ids:
            with jobs.doing_now(state.JOB, space_id):
                list(index_space(space_id))


def _queued_spaces() -> list[int]:
    return list(Job.objects.filter(kind=state.JOB).values_list("space_id", flat=True))


def _index_pending(space_id: int) -> bool:
    """Those served most widely go first, so that reads can start before the rest are done."""
    pending = PendingClaim.objects.filter(space_id=space_id).order_by("-reach", "claim_id")
    ids, room = [], STEP_CHARACTERS
    for pk, size in pending.values_list("claim_id", Length("claim__statement"))[:STEP_CLAIMS]:
        if room > 0:
            ids.append(pk)
            room -= size
    if not ids:
        return False
    state.usable()
    claims = Claim.objects.filter(id__in=pending.filter(claim_id__in=ids).values("claim_id"))
    storing.prepare(space_id, claims.all())
    with writing():
        # Read again, as they may have been redacted or approved meanwhile.
        storing.replace(list(claims.all()))
    return True


def _fill_chroma(space_id: int) -> bool:
    if not (index := state.usable()):
        return False
    progress = ChromaCollection.objects.filter(space_id=space_id)
    filled_to = progress.values_list("filled_to", flat=True).first() or 0
    ids, held = vectors.read_after(space_id, filled_to)
    if not ids or not (filled_to or _gets_a_collection(len(ids))):
        return False
    collection = Collection(index.generation, space_id)
    try:
        if not filled_to:
            collection.create()
        collection.put(ids, held)
    except Unavailable:
        with writing():
            _drop_if_replaced(index.generation)
            jobs.queue(QUICK_CHECK_JOB)
            if not settings.CHROMA_URL and not ChromaCollection.objects.exists():
                # With nothing in it to compare, the check could not tell that its files are damaged.
                state.replace_collections(index.generation)
        raise
    with writing():
        if not _drop_if_replaced(index.generation):
            ChromaCollection.objects.get_or_create(space_id=space_id)
            progress.filter(filled_to=filled_to).update(filled_to=ids[-1], size=F("size") + len(ids))
    return True


def _drop_if_replaced(generation: str) -> bool:
    """A redaction may have dropped this generation a moment before the batch brought it back."""
    index = IndexState.objects.get()
    if index.generation != generation:
        IndexState.objects.update(outdated=[*index.outdated, generation])
        jobs.queue(erasures.INDEX_JOB)
    return index.generation != generation


def _gets_a_collection(size: int) -> bool:
    most = MOST_COLLECTIONS if size >= LARGE_SPACE else COLLECTIONS_FOR_ANY_SPACE
    return ChromaCollection.objects.count() < most
