"""From a text to scored claims: what the briefing and the resolver have in common."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from governance.errors import Unavailable
from governance.rules.states import Reach
from retrieval import retrievers
from retrieval.index import embedding, postings
from retrieval.index.embedding import Vectors
from retrieval.scoring import shortlist
from retrieval.scoring.query import Candidate, Hit, Purpose, Query
from retrieval.search.pools import Found, PassageRow, Pool, RankingRow
from retrieval.terms import search_terms, title_term
from retrieval.text import spelling
from retrieval.text.question import asked


class Scored(NamedTuple):
    """A claim that passed the check."""

    row: RankingRow
    candidate: Candidate
    score: float


class Search:
    """One text, embedded once, with the rarity of its words among the claims of these reaches."""

    def __init__(
        self,
        text: str,
        space_id: int,
        segment: str,
        reaches: Sequence[Reach],
        vector: Vectors | None = None,
    ) -> None:
        embedder = embedding.embedder()
        self.space_id, self.segment = space_id, segment
        self.vector: Vectors = embedder.embed([text])[0] if vector is None else vector
        self._reaches = reaches
        self.among = postings.Among(space_id, segment, reaches)
        terms = search_terms(text)
        as_title = title_term(asked(text))
        frequencies, claims = postings.frequencies(self.among, [*terms, as_title])
        self.query = Query(text, terms, frequencies, claims, embedder.familiarity(text))

    def widened(self, reaches: Sequence[Reach]) -> "Search":
        return Search(self.query.text, self.space_id, self.segment, reaches, self.vector)

    def respelt(self, found: Sequence[Found]) -> "Search | None":
        """The same search with its typos corrected to words of these passages, if it has any."""
        text, familiarity = self.query.text, embedding.embedder().familiarity
        if misspelt := spelling.suspects(text, self.query.frequencies, familiarity):
            # A word that only internal claims use is no typo either.
            internal, _ = postings.frequencies(self.among._replace(reaches=[Reach.SCOPE]), self.query.terms)
            misspelt = [word for word in misspelt if spelling.suspects(word, internal, familiarity)]
        better = spelling.corrected(text, misspelt, (f"{row.heading} {row.text}" for row, _ in found))
        return Search(better, self.space_id, self.segment, self._reaches) if better != text else None

    def by_rare_words(self, pool: Pool, nearest: Sequence[Found]) -> list[Found]:
        """Passages that the model may place far away, such as the only one with an error code."""
        if not (rare := shortlist.rare_terms(self.query)):
            return []
        claim_ids = shortlist.extra_claims(self.query, postings.holders(self.among, rare))
        if not claim_ids:
            return []
        rows: dict[int, PassageRow] = {
            row.passage: row for row in pool.filter.passages_of_claims(ids=claim_ids, **pool.values)
        }
        claims: defaultdict[int, dict[int, list[str]]] = defaultdict(dict)
        for row in rows.values():
            claims[row.id][row.passage] = row.terms.split()
        extra = shortlist.extra_passages(
            self.query, claims.values(), (hit.row.terms.split() for hit in nearest)
        )
        cosines = dict(pool.index.cosines(self.vector, [rows[pk].vector for pk in extra]))
        return [Found(rows[pk], cosines[rows[pk].vector]) for pk in extra]

    def score(self, found: Iterable[Found], purpose: Purpose) -> list[Scored]:
        """One entry a claim, in the order in which they were found."""
        rows: dict[int, PassageRow] = {}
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
