"""The vectors of a passage's sentences. They are made when it is first compared, and kept in its row."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from django.db.models import QuerySet

from governance.db.prepared import Prepared, Slots
from governance.db.writing import writing
from retrieval.index import vectors
from retrieval.index.embedding import Vectors
from retrieval.models import PASSAGES_A_CLAIM, Passage
from retrieval.scoring.resemblance import in_context
from retrieval.text.sentences import sentences


class Made(NamedTuple):
    # Of the passage as it was then.
    vector_id: int
    sentences: Vectors


@Prepared
def _kept() -> QuerySet[Any, Any]:
    return Passage.objects.filter(id__in=Slots("ids")).values_list("id", "sentence_vectors")


@Prepared
def _sources() -> QuerySet[Any, Any]:
    return Passage.objects.filter(id__in=Slots("ids")).values_list("id", "text", "vector_id")


def read(passage_ids: Collection[int]) -> dict[int, Vectors]:
    """Those that have been kept."""
    rows = _kept(ids=passage_ids) if passage_ids else []
    return {pk: vectors.matrix([data]) for pk, data in rows if data}


def make(space_id: int, passage_ids: Collection[int]) -> dict[int, Made]:
    openings = {pk: pk - pk % PASSAGES_A_CLAIM for pk in passage_ids}
    rows = {row.id: row for row in _sources(ids={*passage_ids, *openings.values()})} if passage_ids else {}
    made = {}
    for pk in rows.keys() & passage_ids:
        # A title's own passage shows the opening's text, and is compared as the opening is.
        row = rows[openings[pk]] if rows[openings[pk]].text == rows[pk].text else rows[pk]
        _, context = vectors.read([row.vector_id])
        texts = [sentence.embedded for sentence in sentences(row.text)]
        matrix = in_context(vectors.embed(space_id, texts), context) if len(texts) > 1 else context
        made[pk] = Made(rows[pk].vector_id, matrix)
    return made


def keep(made: Mapping[int, Made]) -> None:
    """Nothing is written for a passage that was redacted meanwhile, or indexed anew with a title or a model."""
    if made:
        with writing():
            for pk, (vector_id, matrix) in made.items():
                Passage.objects.filter(id=pk, vector_id=vector_id).update(
                    sentence_vectors=matrix.astype(vectors.STORED_AS).tobytes()
                )
