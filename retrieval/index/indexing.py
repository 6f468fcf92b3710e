"""Pays the indexing that SQL says is owed. Every step can be repeated, so a crash anywhere loses nothing."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any

import numpy as np
from django.db import DatabaseError
from django.db.models import QuerySet
from django.db.models.functions import Length
from django.utils import timezone

from governance.db.erasing import rewrite_database
from governance.db.prepared import Prepared, Slots
from governance.db.writing import delete_values, writing
from governance.errors import Unavailable
from governance.models import Claim, IndexDebt
from governance.rules.content import BEYOND_SPACE
from retrieval.index import embedding, generations
from retrieval.index.chroma import Collection, Missing
from retrieval.index.embedding import Vectors
from retrieval.index.storing import Piece, blank, pieces_of, shelve
from retrieval.models import Passage

log = logging.getLogger(__name__)

# A request indexes this much text itself; more is left to the workers.
INLINE_CHARACTERS = 8 * 1024
INLINE_CLAIMS = 20
BATCH_CLAIMS = 200
BATCH_CHARACTERS = 100_000
LEASE = timedelta(seconds=45)


@Prepared
def _debts() -> QuerySet[Any, Any]:
    debts = IndexDebt.objects.filter(claim_id__in=Slots("ids")).annotate(size=Length("claim__statement"))
    columns = ("claim_id", "space_id", "segment", "reach", "needs_vectors", "size")
    return debts.values_list(*columns, "claim__audience", "claim__redacted")


@Prepared
def _texts() -> QuerySet[Any, Any]:
    return Claim.objects.filter(id__in=Slots("ids")).values_list(
        "id", "title", "subject", "statement", "topics"
    )


def backlog() -> int:
    return IndexDebt.objects.count()


def catch_up(claims: Iterable[Claim], known: Mapping[str, Vectors] | None = None) -> None:
    """Call after an action has committed. It never fails: what it leaves undone stays owed.

    `known` has vectors that the caller has computed already, by the text they stand for.
    """
    claims = list(claims)
    ids = [claim.id for claim in claims]
    # Accepting a revision also changes how far its predecessor reaches.
    ids += [claim.predecessor_id for claim in claims if claim.predecessor_id]
    try:
        if pay_quickly(ids, known):
            return
    except (Unavailable, DatabaseError) as error:
        log.info("Indexing is left to the workers: %s", type(error).__name__)


def pay_quickly(ids: Sequence[int], known: Mapping[str, Vectors] | None = None) -> bool:
    """Pays as many of these claims' debts as a request has time for, and says whether that was all."""
    debts = _debts(ids=ids[:INLINE_CLAIMS])
    affordable = _within(INLINE_CHARACTERS, debts)
    _pay(affordable, known or {})
    return len(affordable) == len(debts) and len(ids) <= INLINE_CLAIMS


def index_batch() -> int:
    """Pays the debts of one batch, those served most widely first, and returns their number."""
    free = IndexDebt.objects.exclude(leased_until__gt=timezone.now()).order_by("-reach", "claim_id")
    if not free.exists():
        return 0
    with writing():
        debts = _debts(ids=free.values_list("claim_id", flat=True)[:BATCH_CLAIMS])
        # Purges go by themselves, so that one which finds no room on the disk holds up nothing else.
        purges = [debt for debt in debts if debt.claim__redacted]
        debts = purges or _within(BATCH_CHARACTERS, debts) or debts[:1]
        leased = IndexDebt.objects.filter(claim_id__in=[debt.claim_id for debt in debts])
        leased.update(leased_until=timezone.now() + LEASE)
    try:
        _pay(debts, {})
    except Unavailable:
        with writing():
            leased.update(leased_until=None)
        raise
    return len(debts)


def index_all() -> None:
    while index_batch():
        pass


def release_leases() -> None:
    """For the one process that indexes an embedded Chroma: any lease it finds at its start is a dead one's."""
    with writing():
        IndexDebt.objects.exclude(leased_until=None).update(leased_until=None)


def _within(characters: int, debts: Sequence[Any]) -> list[Any]:
    chosen = []
    for debt in debts:
        cost = debt.size if debt.needs_vectors else 0
        if cost <= characters:
            characters -= cost
            chosen.append(debt)
    return chosen


def _pay(debts: Sequence[Any], known: Mapping[str, Vectors]) -> None:
    _purge([debt for debt in debts if debt.claim__redacted])
    debts = [debt for debt in debts if not debt.claim__redacted]
    if not debts:
        return
    generation = generations.current()
    unembedded = [debt for debt in debts if debt.needs_vectors]
    pieces = {row.id: pieces_of(row) for row in _texts(ids=[debt.claim_id for debt in unembedded])}
    _put_vectors(generation, unembedded, pieces, known)
    with writing():
        if not generations.is_current(generation):
            return
        # Read again: the claims may have moved on, or been indexed by someone else, while this embedded.
        latest = _debts(ids=[debt.claim_id for debt in debts])
        payable = [
            d for d in latest if not d.claim__redacted and (d.claim_id in pieces or not d.needs_vectors)
        ]
        shelve(payable, pieces)
        delete_values(IndexDebt, ("claim_id",), [(debt.claim_id,) for debt in payable])
    if overtaken := pieces.keys() - {debt.claim_id for debt in payable}:
        redacted = set(Claim.objects.filter(id__in=overtaken, redacted=True).values_list("id", flat=True))
        for debt in (debt for debt in unembedded if debt.claim_id in redacted):
            _delete_vectors(generation, debt, [piece.id for piece in pieces[debt.claim_id]])


def _collections(generation: str, debt: Any) -> list[Collection]:
    holders = (debt.space_id, None) if debt.claim__audience in BEYOND_SPACE else (debt.space_id,)
    return [Collection(generation, holder) for holder in holders]


def _put_vectors(
    generation: str, debts: Sequence[Any], pieces: Mapping[int, list[Piece]], known: Mapping[str, Vectors]
) -> None:
    texts = list({piece.embedded for claim in pieces.values() for piece in claim} - known.keys())
    vector_of = {**known, **dict(zip(texts, embedding.embedder().embed(texts), strict=True))}
    by_collection: defaultdict[Collection, list[Piece]] = defaultdict(list)
    for debt in debts:
        for collection in _collections(generation, debt):
            by_collection[collection] += pieces[debt.claim_id]
    for collection, held in by_collection.items():
        ids, vectors = [piece.id for piece in held], np.stack([vector_of[piece.embedded] for piece in held])
        try:
            collection.put(ids, vectors)
        except Missing:
            generations.confirm_unused(collection)
            collection.create()
            collection.put(ids, vectors)


def _purge(debts: Sequence[Any]) -> None:
    """A redacted claim's text leaves SQL first, so that this much happens even while Chroma is down."""
    if not debts:
        return
    claim_ids = [debt.claim_id for debt in debts]
    passages = Passage.objects.filter(claim_id__in=claim_ids)
    with writing():
        had_text = passages.exclude(shelf=None).exists()
        for claim_id in claim_ids:
            blank(claim_id)
    try:
        for debt in debts:
            if ids := list(passages.filter(claim_id=debt.claim_id).values_list("id", flat=True)):
                _delete_vectors(generations.current(), debt, ids)
    except Unavailable:
        if had_text:  # Too costly for each of an outage's retries.
            rewrite_database()
        raise
    rewrite_database()
    with writing():
        passages.delete()
        IndexDebt.objects.filter(claim_id__in=claim_ids).delete()


def _delete_vectors(generation: str, debt: Any, ids: Sequence[int]) -> None:
    for collection in _collections(generation, debt):
        with suppress(Missing):
            collection.delete(ids)
