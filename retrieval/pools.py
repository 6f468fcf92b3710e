"""Finds the nearest passages among the claims that one request may have.

Chroma is asked without a filter, which is many times faster, and SQL then checks each hit. The search widens only
when too few pass, so a claim that the caller may not have never crowds out one that it may.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple

from django.db.models import F, Q, QuerySet
from django.db.models.functions import Left

from governance.models import Claim
from governance.queries.prepared import Prepared, Slots, checked
from retrieval import generations
from retrieval.embedding import Vectors
from retrieval.models import PASSAGES_A_CLAIM
from retrieval.passages import TITLE_CHARACTERS
from retrieval.vectors import MAX_BATCH, Collection, Missing, Near

WIDTHS = (64, 512, 4096)
# Up to this many vectors are quicker to fetch and compare than to search for.
FEW = 256
STANDING = ("approved", "confidence", "last_confirmed", "horizon_days", "contradictions")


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
        return rows.values_list("passage", "text", "terms", "id", "digest", "heading", *STANDING)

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

    def nearest(self, vector: Vectors, count: int, per_claim: int = PASSAGES_A_CLAIM) -> list[Found]:
        return self._search(vector, count, per_claim, WIDTHS[0])

    def nearest_of_few(self, vector: Vectors, count: int, per_claim: int = PASSAGES_A_CLAIM) -> list[Found]:
        """For a pool that is likely a small part of its collection, or empty."""
        return self._search(vector, count, per_claim, 0)

    def cosines(self, vector: Vectors, passages: Sequence[int]) -> list[Near]:
        if not passages:
            return []
        try:
            ids, vectors = self.collection.vectors_of(passages)
        except Missing:
            generations.confirm_unused(self.collection)
            return []
        near = map(Near, ids, (vectors @ vector).tolist()) if ids else ()
        return sorted(near, key=attrgetter("cosine"), reverse=True)

    def _search(self, vector: Vectors, count: int, per_claim: int, first_width: int) -> list[Found]:
        def within(width: int) -> list[Found] | None:
            hits = self._ask(vector, max(width, 2 * count))
            found = self._checked(hits, count, per_claim)
            return found if len(found) == count or len(hits) < max(width, 2 * count) else None

        if first_width and (found := within(first_width)) is not None:
            return found
        few = [passage for (passage,) in self.filter.few_passages(**self.values)]
        if len(few) <= FEW:
            return self._checked(self.cosines(vector, few), count, per_claim)
        for width in (width for width in WIDTHS if width > first_width):
            if (found := within(width)) is not None:
                return found
        every = [passage for (passage,) in self.filter.every_passage(**self.values)]
        parts = (every[start : start + MAX_BATCH] for start in range(0, len(every), MAX_BATCH))
        hits = [hit for part in parts for hit in self._ask(vector, WIDTHS[1], part)]
        return self._checked(sorted(hits, key=attrgetter("cosine"), reverse=True), count, per_claim)

    def _ask(self, vector: Vectors, width: int, among: Sequence[int] | None = None) -> list[Near]:
        try:
            return self.collection.nearest(vector.reshape(1, -1), width, among)[0]
        except Missing:
            generations.confirm_unused(self.collection)
            return []

    def _checked(self, hits: Iterable[Near], count: int, per_claim: int) -> list[Found]:
        """The first `count` hits that SQL lets through, asking about no more of them than it must."""
        seen: Counter[int] = Counter()
        waiting = []
        for hit in hits:
            seen[claim := hit.passage // PASSAGES_A_CLAIM] += 1
            if seen[claim] <= per_claim:
                waiting.append(hit)
        found: list[Found] = []
        step = count
        while waiting and len(found) < count:
            batch, waiting, step = waiting[:step], waiting[step:], step * 4
            rows = {
                row.passage: row
                for row in self.filter.passages(ids=[h.passage for h in batch], **self.values)
            }
            found += [Found(rows[hit.passage], hit.cosine) for hit in batch if hit.passage in rows]
        return found[:count]
