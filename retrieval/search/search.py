"""From a text to scored claims: what the briefing and the resolver have in common."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from governance.db.prepared import Prepared, Slot, checked
from governance.errors import Unavailable
from governance.models import Claim, IndexDebt
from governance.rules.states import LIVE_REACHES, Reach
from retrieval import retrievers
from retrieval.index import embedding, indexing, postings
from retrieval.index.embedding import Vectors
from retrieval.scoring import shortlist
from retrieval.scoring.query import Candidate, Hit, Purpose, Query
from retrieval.search.pools import Filter, Found, Pool
from retrieval.terms import search_terms


class Scored(NamedTuple):
    """A claim that passed the check. `row` has its id, digest and `pools.RANKING_COLUMNS`."""

    row: Any
    candidate: Candidate
    score: float


class Search:
    """One text, embedded once, with the rarity of its words among the claims of these reaches."""

    def __init__(
        self, text: str, space_id: int, segment: str, reaches: Sequence[Reach], vector: Vectors | None = None
    ) -> None:
        embedder = embedding.embedder()
        self.space_id, self.segment = space_id, segment
        self.vector: Vectors = embedder.embed([text])[0] if vector is None else vector
        self.shelves = postings.shelves(space_id, segment, reaches)
        terms = search_terms(text)
        frequencies, claims = postings.frequencies(space_id, self.shelves, terms)
        self.query = Query(text, terms, frequencies, claims, embedder.familiarity(text))

    def widened(self, reaches: Sequence[Reach]) -> "Search":
        return Search(self.query.text, self.space_id, self.segment, reaches, self.vector)

    def by_rare_words(self, pool: Pool, nearest: Sequence[Found]) -> list[Found]:
        """Passages that the model may place far away, such as the only one with an error code."""
        if not (rare := shortlist.rare_terms(self.query)):
            return []
        claim_ids = shortlist.extra_claims(self.query, postings.holders(self.space_id, self.shelves, rare))
        if not claim_ids:
            return []
        rows = {row.passage: row for row in pool.filter.passages_of_claims(ids=claim_ids, **pool.values)}
        claims: defaultdict[int, dict[int, list[str]]] = defaultdict(dict)
        for row in rows.values():
            claims[row.id][row.passage] = row.terms.split()
        extra = shortlist.extra_passages(
            self.query, claims.values(), (hit.row.terms.split() for hit in nearest)
        )
        return [Found(rows[near.passage], near.cosine) for near in pool.cosines(self.vector, extra)]

    def score(self, found: Iterable[Found], purpose: Purpose) -> list[Scored]:
        """One entry a claim, in the order in which they were found."""
        rows: dict[int, Any] = {}
        hits: defaultdict[int, dict[int, Hit]] = defaultdict(dict)
        for row, cosine in found:
            rows[row.id] = row
            hits[row.id][row.passage] = Hit(row.text, row.terms.split(), cosine)
        candidates = [Candidate(row.digest, row.heading, list(hits[pk].values())) for pk, row in rows.items()]
        scores = (
            list(map(float, retrievers.retriever().score(self.query, candidates, purpose))) if rows else []
        )
        if len(scores) != len(candidates) or not all(0 <= score <= 1 for score in scores):
            raise Unavailable("The retriever in KB_RETRIEVER must give each candidate one score from 0 to 1.")
        return list(map(Scored, rows.values(), candidates, scores))


@cache
def _owed(servable: Filter, anywhere: bool) -> Prepared:
    def build() -> QuerySet[Any, Any]:
        debts = IndexDebt.objects.filter(reach__in=LIVE_REACHES)
        if not anywhere:
            debts = debts.filter(space_id=Slot("space"), segment__in=["", Slot("segment", str)])
        claim = Claim.objects.filter(checked(servable.condition()), id=OuterRef("claim_id"))
        return debts.filter(Exists(claim)).values_list("claim_id")[: indexing.INLINE_CLAIMS + 1]

    return Prepared(build)


def index_was_behind(servable: Filter, values: Mapping[str, Any], *, anywhere: bool = False) -> bool:
    """If claims were waiting, indexes them so that the caller can look again, or fails."""
    ids = [pk for (pk,) in _owed(servable, anywhere)(**values)]
    if ids and not indexing.pay_quickly(ids):
        raise Unavailable(
            "Claims in this scope are still being indexed, and the answer may be among them. "
            "Try again once index_backlog in /healthz reaches 0."
        )
    return bool(ids)
