"""The index checks itself: Chroma against the vectors in SQL, and those against the claims. It repairs what differs."""

import logging
import time
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from django.db.models import Count, Exists, OuterRef, Q, Sum

from governance.actions import jobs
from governance.db.snapshots import snapshot
from governance.db.writing import writing
from governance.errors import Unavailable
from governance.models import Claim
from governance.rules.states import LIVE_REACHES
from retrieval.index import chroma, state, storing, vectors
from retrieval.index.chroma import Collection, Near
from retrieval.index.neighbours import SAME_COSINE, TAIL, is_trapped
from retrieval.models import ChromaCollection, IndexState, Passage, PendingClaim, Posting, TermCount, Vector

log = logging.getLogger(__name__)

QUICK_CHECK_JOB, FULL_CHECK_JOB = "check_index", "check_whole_index"
START_UP_SECONDS = 1.5
PROBES = 10
# A graph search now and then misses a vector in a sound index too.
MOST_PROBES_MISSED = 3
SEARCH_WIDTH = 16


def is_unbuilt() -> bool:
    return IndexState.objects.filter(model_identity="").exists()


def require_indexed() -> None:
    """Fails if some search would. Chroma is not needed for that: what it lacks or gets wrong is searched exactly."""
    if is_unbuilt() or PendingClaim.objects.filter(reach__in=LIVE_REACHES).exists():
        raise Unavailable(state.REBUILDING)


def start_rebuild_if_unbuilt() -> None:
    if is_unbuilt():
        state.rebuild(only_if_unbuilt=True)


def at_start_up() -> None:
    """Files are damaged while nothing runs, and show it when they are opened. Workers finish a long check."""
    deadline = time.monotonic() + START_UP_SECONDS
    if any(time.monotonic() > deadline for _ in full_check()):
        with writing():
            jobs.queue(FULL_CHECK_JOB)


def quick_check() -> Iterator[None]:
    """Finds a collection that is lost, rolled back or unreadable."""
    start_rebuild_if_unbuilt()
    yield from _check_chroma(whole=False)
    storing.erase()


def full_check() -> Iterator[None]:
    start_rebuild_if_unbuilt()
    yield from _check_chroma(whole=True)
    if not _sql_is_sound():
        log.warning("The index's tables differ from the claims, so it is being rebuilt.")
        state.rebuild()


def _check_chroma(*, whole: bool) -> Iterator[None]:
    with snapshot():
        index, collections = state.usable(), list(ChromaCollection.objects.all())
    if not index:
        return
    for progress in collections:
        collection, after = Collection(index.generation, progress.space_id), 0
        while after < progress.filled_to:
            ids, stored = vectors.read_after(progress.space_id, after)
            ids = [pk for pk in ids if pk <= progress.filled_to][: None if whole else PROBES]
            # Twice, as a Chroma server may have been restarting.
            if ids and not any(_holds(collection, progress.size, ids, stored[: len(ids)]) for _ in range(2)):
                log.warning("Chroma has lost or damaged vectors, so it is being filled afresh.")
                state.replace_collections(index.generation)
                storing.erase()
                return
            after = ids[-1] if whole and ids else progress.filled_to
            yield


def _holds(collection: Collection, size: int, ids: list[int], stored: np.ndarray) -> bool:
    with suppress(Unavailable):
        held = collection.read(ids)
        if collection.count() < size or len(held) < len(ids):
            return False
        probes = stored[:: max(1, len(ids) // PROBES)]
        missed = sum(map(_is_missed, probes, collection.nearest(probes, SEARCH_WIDTH)))
        is_findable = missed <= MOST_PROBES_MISSED * len(probes) // PROBES
        return is_findable and np.allclose([held[pk] for pk in ids], stored, atol=SAME_COSINE)
    chroma.heartbeat()  # An outage is no damage.
    return False


def _is_missed(probe: np.ndarray, hits: list[Near]) -> bool:
    """A trapped search is no damage: requests notice it too, and a fresh graph would do the same."""
    if hits and hits[0].cosine >= 1 - SAME_COSINE:
        return False
    return not is_trapped(probe, vectors.read(hit.vector for hit in hits[-TAIL:])[1])


def _sql_is_sound() -> bool:
    with snapshot():
        passages = Passage.objects.filter(claim=OuterRef("pk"), reach=OuterRef("reach"))
        pending = PendingClaim.objects.filter(claim=OuterRef("pk"))
        has_vector = Exists(Vector.objects.filter(id=OuterRef("vector_id")))
        has_shared_vector = Q(shared_vector_id=None) | Exists(
            Vector.objects.filter(id=OuterRef("shared_vector_id"))
        )
        indexed = Passage.objects.exclude(reach=None).aggregate(n=Count("claim", distinct=True))["n"]
        return not (
            Claim.objects.filter(~Exists(passages), ~Exists(pending), redacted=False).exists()
            or Passage.objects.exclude(Q(has_vector) & has_shared_vector).exclude(reach=None).exists()
            # Each claim is counted once more than it has postings.
            or TermCount.objects.aggregate(n=Sum("claims", default=0))["n"]
            != Posting.objects.count() + indexed
        )
