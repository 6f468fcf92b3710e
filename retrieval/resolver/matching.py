"""From one text to the articles that might answer it, with their scores before any teaching."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from governance.rules.states import Reach
from retrieval.index.chroma import Near
from retrieval.index.embedding import Vectors
from retrieval.scoring.adjustment import vector_of
from retrieval.scoring.query import Purpose
from retrieval.scoring.shortlist import NEAREST_PASSAGES, choice
from retrieval.search.pools import Found, Pool
from retrieval.search.search import Scored, Search


@dataclass(frozen=True)
class Match:
    search: Search
    neighbours: list[Near]
    found: list[Found]

    @property
    def vector(self) -> Vectors:
        return vector_of(self.search.query, self.search.vector)

    def scored(self) -> list[Scored]:
        return self.search.score(self.found, Purpose.RESOLVER)

    def including(self, lines: Collection[str], pool: Pool) -> "Match":
        """With these articles as candidates too, if the pool has them."""
        if not (missing := set(lines) - {hit.row.line for hit in self.found}):
            return self
        rows = pool.filter.openings_of_lines(lines=missing, **pool.values)
        cosines = dict(pool.index.cosines(self.search.vector, [row.vector for row in rows])) if rows else {}
        return replace(self, found=self.found + [Found(row, cosines[row.vector]) for row in rows])


def match(text: str, pool: Pool, k: int) -> Match:
    search = Search(text, pool.values["space"], pool.values["segment"], [Reach.CUSTOMERS])
    first = _shortlist(search, pool, k)
    respelt = search.respelt(first.found)
    return _shortlist(respelt, pool, k) if respelt else first


def best(search: Search, hits: Sequence[Scored], k: int) -> list[Scored]:
    """The `k` nearest, best first."""
    places = choice(search.query, [hit.candidate for hit in hits], [hit.score for hit in hits], k)
    return [hits[place] for place in places]


def _shortlist(search: Search, pool: Pool, k: int) -> Match:
    neighbours = pool.neighbours(search.vector, max(NEAREST_PASSAGES, k))
    nearest = pool.nearest(search.vector, NEAREST_PASSAGES, first=neighbours)
    # `k` counts articles, and a few long ones may hold all of those passages.
    if len(nearest) == NEAREST_PASSAGES and len({hit.row.id for hit in nearest}) < k:
        nearest += pool.nearest(search.vector, k, per_claim=1, first=neighbours)
    return Match(search, neighbours, nearest + search.by_rare_words(pool, nearest))
