"""A space's examples, held in memory until its stamp changes."""

import threading
from base64 import b64decode, b64encode
from collections import OrderedDict
from collections.abc import Sequence

import numpy as np

from governance.db.prepared import Ids
from governance.models import Claim
from governance.rules.access import Membership
from retrieval.index import embedding
from retrieval.index.embedding import Vectors
from retrieval.models import Example
from retrieval.scoring import adjustment
from retrieval.scoring.adjustment import Label
from retrieval.text.masking import question_key

# Over all spaces. Each takes about 3 KB.
MOST_IN_MEMORY = 30_000
LEAST_SCORE = 0.01


class ExampleSet:
    """Oldest first."""

    def __init__(self, space_id: int) -> None:
        columns = ("segment", "key", "claim__line", "scores", "vector", "model")
        rows = list(
            Example.objects.filter(space_id=space_id).order_by("id").values_list(*columns, named=True)
        )
        ids = list({pk for row in rows for pk, _ in row.scores})
        lines = dict(Claim.objects.filter(id__in=Ids(ids)).values_list("id", "line")) if ids else {}
        self.examples: list[Label] = []
        for row in rows:
            scored = {lines[pk]: (pk, score) for pk, score in row.scores}
            chances = {
                line: adjustment.chance_of(score)
                for line, (_, score) in scored.items()
                if score > LEAST_SCORE
            }
            self.examples.append(Label(row.claim__line, chances, scored, row.segment))
        self._places = {(row.segment, row.key): place for place, row in enumerate(rows)}
        self._segments = np.array([row.segment for row in rows], dtype=object)
        self._has_segments = any(row.segment for row in rows)
        self.vectors = unpack([(row.vector, row.model) for row in rows])

    def exact(self, question: str, segment: str) -> Label | None:
        """The example of this very question. A segment's own comes before its space's."""
        key = question_key(question)
        place = self._places.get((segment, key), self._places.get(("", key)))
        return None if place is None else self.examples[place]

    def near(self, vector: Vectors, segment: str, without: int | None = None) -> dict[int, float]:
        """The places of the examples that count for a request, each with its cosine."""
        cosines = self.vectors @ vector
        if self._has_segments:
            cosines[(self._segments != "") & (self._segments != segment)] = -np.inf
        if without is not None:
            cosines[without] = -np.inf
        places = adjustment.nearest(cosines)
        return dict(zip(places, cosines[places].tolist(), strict=True))

    def weighted(self, near: dict[int, float]) -> list[tuple[Label, float]]:
        if not near:
            return []
        weights = adjustment.weights(
            self.vectors[list(near)], np.array(list(near.values()), dtype=np.float32)
        )
        return [(self.examples[place], weight) for place, weight in zip(near, weights, strict=True)]


_guard, _loading = threading.Lock(), threading.Lock()
_sets: OrderedDict[int, tuple[str, ExampleSet]] = OrderedDict()


def of(membership: Membership) -> ExampleSet:
    if held := _held(membership):
        return held
    # One at a time, or every request that arrives just after a change would load them all too.
    with _loading:
        return _held(membership) or _load(membership)


def _held(membership: Membership) -> ExampleSet | None:
    with _guard:
        if (held := _sets.get(membership.space_id)) and held[0] == membership.policy_stamp:
            _sets.move_to_end(membership.space_id)
            return held[1]
    return None


def _load(membership: Membership) -> ExampleSet:
    loaded = ExampleSet(membership.space_id)
    with _guard:
        _sets[membership.space_id] = (membership.policy_stamp, loaded)
        _sets.move_to_end(membership.space_id)
        while sum(len(each.examples) + 1 for _, each in _sets.values()) > MOST_IN_MEMORY and len(_sets) > 1:
            _sets.popitem(last=False)
    return loaded


def pack(vector: Vectors) -> str:
    """As text, which a backup can hold."""
    return b64encode(vector.astype("<f2").tobytes()).decode()


def unpack(packed: Sequence[tuple[str, str]]) -> Vectors:
    """Takes each vector with its model's identity. That of another model comes back as zeros, near to nothing."""
    embedder = embedding.embedder()
    vectors = np.zeros((len(packed), embedder.dimensions), dtype=np.float32)
    for row, (text, model) in enumerate(packed):
        if model == embedder.identity:
            vectors[row] = np.frombuffer(b64decode(text), dtype="<f2")
    return vectors
