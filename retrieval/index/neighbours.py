"""Finds the nearest of a space's vectors: through Chroma, and exactly among those that Chroma does not have yet.

Vector ids rise in the order of their commits and Chroma is filled in that order, so one id divides the two parts.
"""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from contextlib import nullcontext
from operator import itemgetter
from typing import Any, NamedTuple, Protocol

import numpy as np
from django.db import connection
from django.db.models import Exists, QuerySet
from numpy.typing import NDArray

from governance.db.prepared import Prepared, Slot
from governance.errors import Unavailable
from retrieval.index import state, vectors
from retrieval.index.chroma import Collection, Near
from retrieval.index.embedding import Vectors
from retrieval.models import SHARED, ChromaCollection, IndexState, PendingClaim, Vector

MOST_IN_MEMORY = 50_000
SAME_COSINE = 0.002
TAIL = 4
# Among varied texts, fewer than one search in a hundred has a gap this wide.
TRAPPED_GAP = 0.15
# In a larger space a trapped search first widens, which spares reading all its vectors into memory.
LARGE = 20_000
WIDTHS = (512, 4096)


class _Progress(state.State, Protocol):
    filled_to: int | None
    size: int | None
    newest: int | None
    has_pending: bool


class _Loaded(NamedTuple):
    """Every vector of a space with an id above `after`, up to `through`."""

    after: int
    through: int
    ids: NDArray[np.int64]
    vectors: Vectors


# By generation, space and whether it is the whole space, with the one that was used last at the end.
_loaded: OrderedDict[tuple[str, int, bool], _Loaded] = OrderedDict()
_loading = threading.Lock()
# Requests that need the same vectors at once would each read their own copy.
_reading_many = threading.Lock()


@Prepared
def _progress() -> QuerySet[Any, Any]:
    collection = ChromaCollection.objects.filter(space_id=Slot("space"))
    return IndexState.objects.annotate(
        filled_to=collection.values("filled_to"),
        size=collection.values("size"),
        newest=Vector.objects.filter(space_id=Slot("space")).order_by("-id").values("id")[:1],
        has_pending=Exists(PendingClaim.objects.filter(space_id=Slot("space"))),
    ).values_list("model_identity", "generation", "filled_to", "size", "newest", "has_pending")


class Neighbours:
    """For one request. Make it inside a `snapshot`, so that it has the vectors of every claim that SQL shows."""

    def __init__(self, space_id: int) -> None:
        self.space_id = space_id
        progress: _Progress | None = next(iter(_progress(space=space_id)), None)
        if progress:
            state.check_model(progress)
        self.may_lack_claims = not progress or progress.has_pending or space_id == SHARED
        self._collection = Collection(progress.generation if progress else "", space_id)
        self._filled_to = (progress and progress.filled_to) or 0
        self._size = (progress and progress.size) or 0
        self._is_large = self._size > LARGE
        self._newest = (progress and progress.newest) or 0

    def nearest(self, vector: Vectors, count: int) -> list[Near]:
        """Nearest first. There are fewer than `count` only if that is all."""
        hits = self._from_chroma(vector, count) if self._filled_to else []
        after = self._filled_to if hits else 0
        if self._newest <= after:
            return hits
        with _reading_many if self._is_large and not after else nullcontext():
            loaded = self._load(after)
        start = np.searchsorted(loaded.ids, after, "right")
        # Chroma may be ahead of what SQL said of it.
        cosines = dict(hits) | dict(
            _ranked(loaded.ids[start:], _cosines(loaded.vectors[start:], vector), count)
        )
        return list(map(Near._make, sorted(cosines.items(), key=itemgetter(1), reverse=True)[:count]))

    def cosines(self, vector: Vectors, ids: Sequence[int]) -> list[Near]:
        """Of these vectors, nearest first."""
        parts = [vectors.read(ids[at : at + vectors.CHUNK]) for at in range(0, len(ids), vectors.CHUNK)]
        found = np.array([pk for part, _ in parts for pk in part])
        return (
            _ranked(found, np.concatenate([_cosines(part, vector) for _, part in parts]), len(ids))
            if ids
            else []
        )

    def _from_chroma(self, vector: Vectors, count: int) -> list[Near]:
        """Nothing if the search must be exact. After damage or an outage, so must the request's others."""
        is_costly = self._is_large and self._key(after=0) not in _loaded
        wider = [width for width in WIDTHS if width > count] if is_costly else []
        try:
            for width in (count, *wider):
                hits, tail = self._checked_hits(vector, width)
                if len(hits) >= self._size or not is_trapped(vector, tail):
                    return hits[:count]
        except Unavailable:
            self._filled_to = 0
        return []

    def _checked_hits(self, vector: Vectors, count: int) -> tuple[list[Near], Vectors]:
        """With the vectors of the last few. Damaged files give too few hits, or wrong cosines."""
        [hits] = self._collection.nearest(vector.reshape(1, -1), count)
        said = dict(hits[-TAIL:])
        ids, tail = vectors.read(said)
        errors = [abs(cosine - said[pk]) for pk, cosine in zip(ids, (tail @ vector).tolist(), strict=True)]
        if (
            len(hits) < min(count, self._size)
            or len(ids) < len(said)
            or not all(e < SAME_COSINE for e in errors)
        ):
            raise Unavailable("Chroma disagrees with the vectors in SQL.")
        return hits, tail

    def _key(self, after: int) -> tuple[str, int, bool]:
        return self._collection.generation, self.space_id, not after

    def _load(self, after: int) -> _Loaded:
        key = self._key(after)
        loaded = _loaded.get(key)
        if not loaded or not loaded.after <= after < loaded.through:
            loaded = _Loaded(after, after, np.empty(0, np.int64), np.empty(0, np.float32))
        if loaded.through < self._newest:
            loaded = self._extended(loaded, after)
        # What a transaction has stored may yet be rolled back, and its ids given out again.
        if not connection.in_atomic_block:
            _keep(key, loaded)
        return loaded

    def _extended(self, loaded: _Loaded, after: int) -> _Loaded:
        start = np.searchsorted(loaded.ids, after, "right")
        ids, parts = [loaded.ids[start:]], [loaded.vectors[start:]] if len(loaded.ids) else []
        through = loaded.through
        while through < self._newest:
            more, part = vectors.read_after(self.space_id, through)
            ids.append(np.array(more, np.int64))
            parts.append(part)
            through = more[-1] if more else self._newest
        return _Loaded(after, through, np.concatenate(ids), np.concatenate(parts))


def is_trapped(vector: Vectors, tail: Vectors) -> bool:
    """Whether a search's last hits are far more like each other than like what was asked.

    Texts from one template link only to each other in Chroma's graph, so a search that enters them may never leave.
    """
    total, size = tail.sum(axis=0), len(tail)
    return size > 1 and bool(
        (total @ total - size) / (size * (size - 1)) - total @ vector / size > TRAPPED_GAP
    )


def _cosines(rows: Vectors, vector: Vectors) -> Vectors:
    """With `@`, a row's last digits would depend on how many others there are, which tells of hidden claims."""
    cosines: Vectors = np.einsum("ij,j->i", rows, vector)
    return cosines


def _ranked(ids: NDArray[np.int64], cosines: Vectors, count: int) -> list[Near]:
    best = np.argpartition(-cosines, count)[:count] if len(ids) > count else np.arange(len(ids))
    best = best[np.lexsort((ids[best], -cosines[best]))]
    return list(map(Near, ids[best].tolist(), cosines[best].tolist()))


def _keep(key: tuple[str, int, bool], loaded: _Loaded) -> None:
    with _loading:
        is_new = _loaded.pop(key, None) is not loaded
        if is_new:
            room = MOST_IN_MEMORY - len(loaded.ids) - sum(len(other.ids) for other in _loaded.values())
            while _loaded and room < 0:
                room += len(_loaded.popitem(last=False)[1].ids)
        _loaded[key] = loaded
