"""Finds the nearest passages among the claims that one request may have.

Chroma is asked without a filter, which is many times faster, and SQL then checks each hit. The search widens only
when too few pass, so a claim that the caller may not have never crowds out one that it may.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice, takewhile
from math import inf
from typing import Any, NamedTuple, Protocol

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Left

from governance.db.prepared import Prepared, Slot, Slots, checked
from governance.errors import Unavailable
from governance.models import Claim
from retrieval.index.chroma import Near
from retrieval.index.embedding import Vectors
from retrieval.index.neighbours import WIDTHS, Neighbours
from retrieval.index.state import REBUILDING
from retrieval.models import PASSAGES_A_CLAIM, PendingClaim
from retrieval.terms import TITLE_CHARACTERS

FIRST_WIDTH = 48
# Up to this many vectors are quicker to fetch and compare than to search for.
FEW = 2000
MOST_HITS_A_QUERY = 128
MOST_ROWS_A_QUERY = 256
# Of the claims that hold one and the same passage, this many are found, so that copies never hide other claims.
COPIES = 3
EVERY_COPY = 500
RANKING_COLUMNS = ("line", "approved", "confidence", "last_confirmed", "horizon_days", "contradictions")


class RankingRow(Protocol):
    id: int
    digest: str
    line: str
    approved: bool
    confidence: float
    last_confirmed: datetime
    horizon_days: int | None
    contradictions: int


class PassageRow(RankingRow, Protocol):
    passage: int
    vector: int
    text: str
    terms: str
    heading: str


class Filter:
    """One of `visibility`'s filters, compiled into the queries that a search needs."""

    def __init__(self, condition: Callable[[], Q], *, shared: bool = False, copies: int = COPIES) -> None:
        self.condition, self.copies = condition, copies
        self._vector = vector = "passages__shared_vector_id" if shared else "passages__vector_id"
        self.passages = Prepared(lambda: self._rows(**{f"{vector}__in": Slots("ids")})[:MOST_ROWS_A_QUERY])
        self.best_copies = Prepared(
            lambda: self._rows(**{vector: Slot("vector")}).order_by("-contradictions", "-approved", "id")[
                :copies
            ]
        )
        self.passages_of_claims = Prepared(lambda: self._rows(id__in=Slots("ids"), passages__isnull=False))
        self.openings_of_lines = Prepared(
            lambda: self._rows(line__in=Slots("lines", str), passages__id=F("id") * PASSAGES_A_CLAIM)
        )
        self.every_vector = Prepared(self._listed)
        self.few_vectors = Prepared(lambda: self._listed()[: FEW + 1])
        self.pending = Prepared(lambda: self._pending(Q() if shared else Q(space_id=Slot("space"))))

    def _rows(self, **among: Any) -> QuerySet[Any, Any]:
        rows = Claim.objects.filter(checked(self.condition()), **among).annotate(
            passage=F("passages__id"),
            vector=F(self._vector),
            text=F("passages__text"),
            terms=F("passages__terms"),
            heading=Left("title", TITLE_CHARACTERS),
        )
        return rows.values_list(
            "passage", "vector", "text", "terms", "id", "digest", "heading", *RANKING_COLUMNS
        )

    def _listed(self) -> QuerySet[Any, Any]:
        return Claim.objects.filter(self.condition(), **{f"{self._vector}__isnull": False}).values_list(
            self._vector
        )

    def _pending(self, where: Q) -> QuerySet[Any, Any]:
        claim = Claim.objects.filter(checked(self.condition()), id=OuterRef("claim_id"))
        return PendingClaim.objects.filter(where, Exists(claim)).values_list("claim_id")[:1]


class Found(NamedTuple):
    """A passage that passed the check."""

    row: PassageRow
    cosine: float


@dataclass(frozen=True)
class Pool:
    filter: Filter
    values: Mapping[str, Any]
    index: Neighbours
    # Passages farther than this are of no interest.
    least_cosine: float = -inf

    def require_indexed(self) -> None:
        """The best of half an index may be the wrong article, or the runner-up to a disputed one."""
        if self.index.may_lack_claims and self.filter.pending(**self.values):
            raise Unavailable(REBUILDING)

    def neighbours(self, vector: Vectors, count: int) -> list[Near]:
        """The first, unchecked look at the space, which several pools in it can share."""
        return self.index.nearest(vector, max(FIRST_WIDTH, 2 * count))

    def nearest(
        self, vector: Vectors, count: int, per_claim: int = PASSAGES_A_CLAIM, first: list[Near] | None = None
    ) -> list[Found]:
        hits = self.neighbours(vector, count) if first is None else first
        found = self.checked(hits, count, per_claim)
        if len(found) == count or self._is_all(hits, FIRST_WIDTH):
            return found
        # With a fair share of the space in the pool, one wider look costs less than listing it.
        if len(found) * WIDTHS[0] >= 2 * count * len(hits):
            found = self.checked(hits := self.index.nearest(vector, WIDTHS[0]), count, per_claim)
            if len(found) == count or self._is_all(hits, WIDTHS[0]):
                return found
        return self.nearest_of_few(vector, count, per_claim)

    def nearest_of_few(self, vector: Vectors, count: int, per_claim: int = PASSAGES_A_CLAIM) -> list[Found]:
        """For a pool that is likely a small part of its space, or empty."""
        listed = self.filter.few_vectors(**self.values)
        if len(listed) > FEW:
            for width in WIDTHS:
                found = self.checked(hits := self.index.nearest(vector, width), count, per_claim)
                if len(found) == count or self._is_all(hits, width):
                    return found
            listed = self.filter.every_vector(**self.values)
        return self.checked(self.index.cosines(vector, list({pk for (pk,) in listed})), count, per_claim)

    def checked(self, hits: Iterable[Near], count: int, per_claim: int = PASSAGES_A_CLAIM) -> list[Found]:
        """The first `count` passages that SQL lets through, asking about no more of the hits than it must."""
        waiting = takewhile(lambda hit: hit.cosine >= self.least_cosine, hits)
        found: list[Found] = []
        of_claim: Counter[int] = Counter()
        holders: defaultdict[str, set[int]] = defaultdict(set)
        step = count
        while len(found) < count and (batch := list(islice(waiting, min(step, MOST_HITS_A_QUERY)))):
            passed = self._passages([hit.vector for hit in batch])
            for hit in batch:
                for row in passed[hit.vector].values():
                    copies = holders[row.text]
                    if of_claim[row.id] < per_claim and (
                        row.id in copies or len(copies) < self.filter.copies
                    ):
                        of_claim[row.id] += 1
                        copies.add(row.id)
                        found.append(Found(row, hit.cosine))
            step *= 4
        return found[:count]

    def _passages(self, vectors: Sequence[int]) -> Mapping[int, dict[int, PassageRow]]:
        """By vector and claim. Among copies a disputed claim comes first, then an approved one."""
        rows: list[PassageRow] = self.filter.passages(ids=vectors, **self.values)
        if len(rows) == MOST_ROWS_A_QUERY:
            rows = [row for pk in vectors for row in self.filter.best_copies(vector=pk, **self.values)]
        passed: defaultdict[int, dict[int, PassageRow]] = defaultdict(dict)
        for row in sorted(rows, key=lambda row: (-row.contradictions, not row.approved, row.passage)):
            passed[row.vector].setdefault(row.id, row)
        return passed

    def _is_all(self, hits: Sequence[Near], width: int) -> bool:
        return len(hits) < width or hits[-1].cosine < self.least_cosine
