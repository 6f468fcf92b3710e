"""Finds the claims that a text resembles."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Q, QuerySet

from governance.db.prepared import Prepared, Slot, Slots
from governance.errors import Unavailable
from governance.models import Claim
from retrieval.index import embedding, generations, indexing
from retrieval.index.chroma import Collection, Missing
from retrieval.index.embedding import Vectors
from retrieval.models import PASSAGES_A_CLAIM, Passage
from retrieval.scoring.resemblance import LEAST_COSINE, look_alike
from retrieval.search.pools import FIRST_WIDTH, Filter, Pool
from retrieval.text.passages import split

NEAREST = 8
JUDGED = Filter(lambda: Q(space_id=Slot("space"), judged=True))


@Prepared
def _texts() -> QuerySet[Any, Any]:
    return Passage.objects.filter(id__in=Slots("ids")).values_list("id", "text")


def of_import(claim: Claim) -> list[int]:
    """Imports skip the check, so it is made when a reviewer opens one. The ids are not checked for access."""
    opening = [claim.id * PASSAGES_A_CLAIM]
    try:
        collection = Collection(generations.current(), claim.space_id)
        found, vectors = collection.vectors_of(opening)
        texts = [text for _, text in _texts(ids=found)]
        return _resembling(collection, texts, vectors) if texts else []
    except (Unavailable, Missing):
        return []  # Reviewing goes on without Chroma.


def resembling(space_id: int, heading: str, statement: str, known: dict[str, Vectors]) -> list[int]:
    """Claims in any state that resemble the text's opening, closest first. Its vectors are left in `known`."""
    passages = split(heading, statement[: indexing.INLINE_CHARACTERS])
    collection = Collection(generations.current(), space_id)
    vectors = embedding.embedder().embed([passage.embedded for passage in passages])
    known.update(zip((passage.embedded for passage in passages), vectors, strict=True))
    try:
        return _resembling(collection, [passage.text for passage in passages], vectors)
    except Missing:
        generations.confirm_unused(collection)
        return []


def _resembling(collection: Collection, passages: Sequence[str], vectors: Vectors) -> list[int]:
    judged = Pool(JUDGED, {"space": collection.space_id}, collection, LEAST_COSINE)
    alike: list[tuple[float, int]] = []
    for passage, vector, hits in zip(
        passages, vectors, collection.nearest(vectors, FIRST_WIDTH), strict=True
    ):
        close = [near for near in hits if near.cosine >= LEAST_COSINE]
        texts = dict(_texts(ids=[near.passage for near in close[:NEAREST]])) if close else {}
        pairs = [(near.passage, texts[near.passage], near.cosine) for near in close if near.passage in texts]
        # A flood of similar claims must not hide the one that people judged.
        behind = judged.nearest(vector, 2 * NEAREST, first=hits) if len(close) > NEAREST else []
        pairs += [(row.passage, row.text, cosine) for row, cosine in behind if row.passage not in texts]
        alike += _alike(passage, pairs)
    return list(dict.fromkeys(claim_id for _, claim_id in sorted(alike, reverse=True)))


def _alike(text: str, pairs: Sequence[tuple[int, str, float]]) -> list[tuple[float, int]]:
    return [
        (cosine, passage // PASSAGES_A_CLAIM)
        for passage, other, cosine in pairs
        if look_alike(text, other, cosine)
    ]
