"""Writes the SQL half of the index: passages and their postings. The caller holds the transaction."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from django.db.models import QuerySet

from governance.db.prepared import Prepared, Slots
from governance.db.writing import insert_values
from governance.rules.content import BEYOND_SPACE
from retrieval.index import postings
from retrieval.models import PASSAGES_A_CLAIM, Passage
from retrieval.terms import terms
from retrieval.text.passages import split


class Piece(NamedTuple):
    id: int
    text: str
    embedded: str
    terms: str


@Prepared
def _indexed() -> QuerySet[Any, Any]:
    return Passage.objects.filter(claim_id__in=Slots("ids")).values_list(
        "id", "claim_id", "space_id", "shelf", "terms"
    )


def pieces_of(row: Any) -> list[Piece]:
    topics = terms(" ".join(row.topics))
    return [
        Piece(
            row.id * PASSAGES_A_CLAIM + n,
            p.text,
            p.embedded,
            " ".join(terms(p.embedded) + topics),
        )
        for n, p in enumerate(split(row.title or row.subject, row.statement))
    ]


def shelve(debts: Sequence[Any], pieces: Mapping[int, list[Piece]]) -> None:
    """Writes new claims' passages, and moves the postings of those whose reach has changed."""
    shelves = {debt.claim_id: postings.shelf(debt.space_id, debt.segment, debt.reach) for debt in debts}
    moved = [
        e
        for e in _entries([d.claim_id for d in debts if not d.needs_vectors])
        if e.shelf != shelves[e.claim_id]
    ]
    added = [entry._replace(shelf=shelves[entry.claim_id]) for entry in moved]
    for shelf in {entry.shelf for entry in added}:
        Passage.objects.filter(claim_id__in=[e.claim_id for e in added if e.shelf == shelf]).update(
            shelf=shelf
        )
    rows = []
    for debt in (debt for debt in debts if debt.needs_vectors):
        claim_id, own = debt.claim_id, pieces[debt.claim_id]
        place = (claim_id, debt.space_id, shelves[claim_id])
        rows += [
            (piece.id, *place, debt.claim__audience in BEYOND_SPACE, piece.terms, piece.text) for piece in own
        ]
        added.append(postings.Entry(*place, {term for piece in own for term in piece.terms.split()}))
    insert_values(Passage, ("id", "claim_id", "space_id", "shelf", "shared", "terms", "text"), rows)
    postings.update(moved, added)


def blank(claim_id: int) -> None:
    """Keeps the rows, whose ids say which vectors are still to be deleted."""
    postings.update(_entries([claim_id]), [])
    Passage.objects.filter(claim_id=claim_id).update(shelf=None, terms="", text="")


def _entries(claim_ids: Sequence[int]) -> list[postings.Entry]:
    held = defaultdict(set)
    for row in _indexed(ids=claim_ids) if claim_ids else ():
        if row.shelf is not None:
            held[row.claim_id, row.space_id, row.shelf].update(row.terms.split())
    return [postings.Entry(*place, words) for place, words in held.items()]
