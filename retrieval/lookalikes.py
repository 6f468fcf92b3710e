"""Finds the claims that a text resembles, and proposes with that knowledge."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Q, QuerySet

from governance.actions import proposals
from governance.actions.proposals import Proposed
from governance.errors import Unavailable
from governance.models import Claim, IndexDebt
from governance.queries.prepared import Prepared, Slot, Slots
from governance.rules.access import Caller
from governance.rules.content import Proposal
from governance.rules.fields import Scope
from retrieval import engines, generations, indexing
from retrieval.embedding import Vectors
from retrieval.models import PASSAGES_A_CLAIM, Passage
from retrieval.passages import split
from retrieval.pools import FIRST_WIDTH, Filter, Pool
from retrieval.resemblance import LEAST_COSINE, look_alike
from retrieval.vectors import Collection, Missing

NEAREST = 8
JUDGED = Filter(lambda: Q(space_id=Slot("space"), judged=True))


@Prepared
def _texts() -> QuerySet[Any, Any]:
    return Passage.objects.filter(id__in=Slots("ids")).values_list("id", "text")


@Prepared
def _judged_but_unindexed() -> QuerySet[Any, Any]:
    debts = IndexDebt.objects.filter(space_id=Slot("space"), judged=True, needs_vectors=True)
    return debts.values_list("claim_id")[: indexing.INLINE_CLAIMS + 1]


def propose(proposal: Proposal, *, by: Caller) -> Proposed:
    """The whole of a proposal: screened, checked for look-alikes, stored and, if short, findable."""
    space_id = by.membership(Scope.parse(proposal.scope).space, "contributor").space_id
    known: dict[str, Vectors] = {}
    try:
        unindexed = [pk for (pk,) in _judged_but_unindexed(space=space_id)]
        is_complete = not unindexed or indexing.pay_quickly(unindexed)
        found = resembling(space_id, proposal.title or proposal.subject, proposal.statement, known)
    except Unavailable:
        return proposals.propose(proposal, by=by, lookalikes=None)
    proposed = proposals.propose(proposal, by=by, lookalikes=found if is_complete else None)
    indexing.catch_up([proposed.claim], known)
    return proposed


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
    vectors = engines.embedder().embed([passage.embedded for passage in passages])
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
