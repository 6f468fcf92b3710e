"""The vectors in SQL: one for each space and text that the model can tell apart."""

from collections import OrderedDict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from django.db.models import QuerySet

from governance.db.prepared import Prepared, Slot, Slots
from governance.db.writing import insert_values
from retrieval.index import embedding
from retrieval.index.embedding import Vectors
from retrieval.models import Passage, Vector

# Half the size of the model's own numbers. It changes a cosine by about 0.0001.
STORED_AS = "<f2"
MOST_AWAITING_A_WRITE = 10_000
CHUNK = 1000

# Made before a transaction, by their keys.
_made: OrderedDict[str, bytes] = OrderedDict()


@Prepared
def _by_key() -> QuerySet[Any, Any]:
    return Vector.objects.filter(space_id=Slot("space"), key__in=Slots("keys", str)).values_list("key", "id")


@Prepared
def _by_id() -> QuerySet[Any, Any]:
    return Vector.objects.filter(id__in=Slots("ids")).values_list("id", "data")


@Prepared
def _range() -> QuerySet[Any, Any]:
    rows = Vector.objects.filter(space_id=Slot("space"), id__gt=Slot("after")).order_by("id")
    return rows.values_list("id", "data")[:CHUNK]


def embed(space_id: int, texts: Sequence[str]) -> Vectors:
    """For texts that are about to be stored. Only those that the space does not hold yet are embedded."""
    keys = embedding.embedder().keys(texts)
    stored = dict(_by_key(space=space_id, keys=keys))
    data = dict(_by_id(ids=stored.values())) if stored else {}
    found = {key: data[pk] for key, pk in stored.items() if pk in data}
    found |= _data({key: text for key, text in zip(keys, texts, strict=True) if key not in found})
    return matrix([found[key] for key in keys])


def store(space_id: int, texts: Sequence[str]) -> list[int]:
    """In a transaction: the id of each text's vector. It embeds whatever `embed` has not."""
    keys = embedding.embedder().keys(texts)
    ids = dict(_by_key(space=space_id, keys=keys))
    if new := _data({key: text for key, text in zip(keys, texts, strict=True) if key not in ids}):
        insert_values(Vector, ("space_id", "key", "data"), [(space_id, *row) for row in new.items()])
        ids.update(_by_key(space=space_id, keys=new))
    return [ids[key] for key in keys]


def delete_unused(ids: Iterable[int | None]) -> bool:
    """Says whether there were any."""
    unused = set(filter(None, ids))
    for column in ("vector_id", "shared_vector_id") if unused else ():
        unused -= set(Passage.objects.filter(**{f"{column}__in": unused}).values_list(column, flat=True))
    return bool(unused and Vector.objects.filter(id__in=unused).delete())


def read(ids: Iterable[int]) -> tuple[list[int], Vectors]:
    """Those that exist."""
    return _unpacked(_by_id(ids=ids))


def read_after(space_id: int, after: int) -> tuple[list[int], Vectors]:
    """The next CHUNK of a space's vectors, in the order in which they were stored."""
    return _unpacked(_range(space=space_id, after=after))


def _data(texts: Mapping[str, str]) -> dict[str, bytes]:
    data = {key: made for key in texts if (made := _made.get(key))}
    missing = [key for key in texts if key not in data]
    vectors = embedding.embedder().embed([texts[key] for key in missing]).astype(STORED_AS)
    for key, vector in zip(missing, vectors, strict=True):
        data[key] = _made[key] = vector.tobytes()
    with suppress(KeyError):  # Another thread may be doing the same.
        while len(_made) > MOST_AWAITING_A_WRITE:
            _made.popitem(last=False)
    return data


def _unpacked(rows: Sequence[tuple[int, bytes]]) -> tuple[list[int], Vectors]:
    return [pk for pk, _ in rows], matrix([data for _, data in rows])


def matrix(rows: Sequence[bytes]) -> Vectors:
    numbers = np.frombuffer(b"".join(rows), STORED_AS).astype(np.float32)
    return numbers.reshape(-1, embedding.embedder().dimensions)
