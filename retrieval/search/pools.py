"""Finds the nearest passages among the claims that one request may have.

Chroma is asked without a filter, which is many times faster, and SQL then checks each hit. The search widens only
when too few pass, so a claim that the caller may not have never crowds out one that it may.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from math import inf
from operator import attrgetter
from typing import Any, NamedTuple

from django.db.models import F, Q, QuerySet
from django.db.models.functions import Left

from governance.db.prepared import Prepared, Slots, checked
from governance.models import Claim
from retrieval.index import generations
from retrieval.index.chroma import MAX_BATCH, Collection, Missing, Near
from retrieval.index.embedding import Vectors
from retrieval.models import PASSAGES_A_CLAIM
from retrieval.text.passages import TITLE_CHARACTERS

FIRST_WIDTH = 64
WIDTHS = (512, 4096)
# Up to this many vectors are quicker to fetch and compare than to search for.
FEW = 4000
RANKING_COLUMNS = ("approved", "confidence", "last_confirmed", "horizon_days", "contradictions")


class Filter:
    """One of `visibility`'s filters, compiled into the queries that a search needs."""

    def __init__(self, condition: Callable[[], Q]) -> None:
        self.condition = condition
        self.passages = Prepared(lambda: self._rows(passages__id__in=Slots("ids")))
        self.passages_of_claims = Prepared(lambda: self._rows(id__in=Slots("ids"), passages__isnull=False))
        self.every_passage = Prepared(self._listed)
        self.few_passages = Prepared(lambda: self._listed()[: FEW + 1])

    def _rows(self, **among: Any) -> QuerySet[Any, Any]:
        rows = Claim.objects.filter(checked(self.condition()), **among).annotate(
            passage=F("passages__id"),
            text=F("passages__text"),
            terms=F("passages__terms"),
            heading=Left("title", TITLE_CHARACTERS),
        )
        return rows.values_list("passage", "text", "terms", "id", "digest", "heading", *RANKING_COLUMNS)

    def _listed(self) -> QuerySet[Any, Any]:
        return Claim.objects.filter(self.condition(), passages__shelf__isnull=False).values_list(
            "passages__id"
        )


class Found(NamedTuple):
    """A passage that passed the check: a row of `Filter.passages`, and its cosine."""

    row: Any
    cosine: float


@dataclass(frozen=True)
class Pool:
    filter: Filter
    values: Mapping[str, Any]
    collection: Collection
    # Passages farther than this are of no interest.
    least_cosine: float = -inf

    def neighbours(self, vector: Vectors, count: int) -> list[Near]:
        """The first, unchecked look at the collection, which several pools in it can share."""
        return self._ask(vector, max(FIRST_WIDTH, 2 * count))

    def nearest(
        self, vector: Vectors, count: int, per_claim: int = PASSAGES_A_CLAIM, first: list[Near] | None = None
    ) -> list[Found]:
        hits = self.neighbours(vector, count) if first is None else first
        found = self.checked(hits, count, per_claim)
        if len(found) == count or self._is_all(hits, FIRST_WIDTH):
            return found
        # With a fair share of the collection in the pool, one wider look costs less than listing it.
        if len(found) * WIDTHS[0] >= 2 * count * len(hits):
            found = self.checked(self._ask(vector, WIDTHS[0]), count, per_claim)
        return found if len(found) == count else self.nearest_of_few(vector, count, per_claim)

    def nearest_of_few(self, vector: Vectors, count: int, per_claim: int = PASSAGES_A_CLAIM) -> list[Found]:
        """For a pool that is likely a small part of its collection, or empty."""
        few = [passage for (passage,) in self.filter.few_passages(**self.values)]
        if len(few) <= FEW:
            return self.checked(self.cosines(vector, few), count, per_claim)
        for width in WIDTHS:
            found = self.checked(hits := self._ask(vector, width), count, per_claim)
            if len(found) == count or self._is_all(hits, width):
                return found
        every = [passage for (passage,) in self.filter.every_passage(**self.values)]
        parts = (every[start : start + MAX_BATCH] for start in range(0, len(every), MAX_BATCH))
        hits = [hit for part in parts for hit in self._ask(vector, WIDTHS[0], part)]
        return self.checked(sorted(hits, key=attrgetter("cosine"), reverse=True), count, per_claim)

    def cosines(self, vector: Vectors, passages: Sequence[int]) -> Iterator[Near]:
        """Nearest first."""
        try:
            ids, vectors = self.collection.vectors_of(passages)
        except Missing:
            generations.confirm_unused(self.collection)
            return
        if ids:
            cosines = vectors @ vector
            yield from (Near(ids[row], float(cosines[row])) for row in (-cosines).argsort().tolist())

    def checked(self, hits: Iterable[Near], count: int, per_claim: int = PASSAGES_A_CLAIM) -> list[Found]:
        """The first `count` hits that SQL lets through, asking about no more of them than it must."""
        waiting = _at_most(per_claim, takewhile(lambda hit: hit.cosine >= self.least_cosine, hits))
        found: list[Found] = []
        step = count
        while len(found) < count and (batch := list(islice(waiting, step))):
            rows = self.filter.passages(ids=[hit.passage for hit in batch], **self.values)
            passed = {row.passage: row for row in rows}
            found += [Found(passed[hit.passage], hit.cosine) for hit in batch if hit.passage in passed]
            step *= 4
        return found[:count]

    def _is_all(self, hits: Sequence[Near], width: int) -> bool:
        return len(hits) < width or hits[-1].cosine < self.least_cosine

    def _ask(self, vector: Vectors, width: int, among: Sequence[int] | None = None) -> list[Near]:
        try:
            return self.collection.nearest(vector.reshape(1, -1), width, among)[0]
        except Missing:
            generations.confirm_unused(self.collection)
            return []


def _at_most(per_claim: int, hits: Iterable[Near]) -> Iterator[Near]:
    seen: Counter[int] = Counter()
    for hit in hits:
        seen[claim := hit.passage // PASSAGES_A_CLAIM] += 1
        if seen[claim] <= per_claim:
            yield hit
