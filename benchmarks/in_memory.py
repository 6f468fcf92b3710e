"""A space held in memory and searched as the product searches, with exact nearest neighbours."""

import argparse
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from benchmarks.sets import Article
from governance.rules.policy import Policy
from retrieval.index.embedding import Embedder, Vectors
from retrieval.retrievers import Retriever
from retrieval.scoring import shortlist
from retrieval.scoring.query import Candidate, Hit, Purpose, Query
from retrieval.terms import search_terms, title_term
from retrieval.text import spelling
from retrieval.text.passages import split
from retrieval.text.question import asked

POLICY = Policy()


class CachingEmbedder(Embedder):
    """Keeps vectors in a file, so that a second run takes seconds."""

    def __init__(self, cache: Path | None) -> None:
        super().__init__()
        self._cache = sqlite3.connect(cache or ":memory:", timeout=60)
        self._cache.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB)")

    def embed(self, texts: Sequence[str]) -> Vectors:
        with self._cache:
            return np.array([self._cached(text) for text in texts])

    def _cached(self, text: str) -> Vectors:
        key = f"{self.identity} {text}"
        if row := self._cache.execute("SELECT vector FROM vectors WHERE key = ?", [key]).fetchone():
            return np.frombuffer(row[0], dtype=np.float32)
        vector: Vectors = super().embed([text])[0]
        self._cache.execute("INSERT OR IGNORE INTO vectors VALUES (?, ?)", [key, vector.tobytes()])
        return vector


def data_and_embedder(description: str) -> tuple[Path, Embedder]:
    """Reads the command line that the matching benchmarks share."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of benchmark data")
    parser.add_argument("--cache", type=Path, help="a file to keep vectors in between runs")
    arguments = parser.parse_args()
    return arguments.data, CachingEmbedder(arguments.cache)


class Indexed:
    """An article with its passages' texts, terms and vectors."""

    def __init__(self, article: Article, embedder: Embedder) -> None:
        passages = split(article.title, article.text)
        self.article = article
        self.texts = [passage.text for passage in passages]
        self.terms = [passage.terms for passage in passages]
        self.vectors = embedder.embed([passage.embedded for passage in passages])


class Space:
    def __init__(self, claims: Sequence[Indexed], embedder: Embedder) -> None:
        self._claims = claims
        self._embedder = embedder
        self._vectors = np.concatenate([claim.vectors for claim in claims])
        self._passages: list[tuple[Indexed, str, list[str]]] = []
        self._terms: dict[Indexed, dict[int, list[str]]] = {}
        self._postings: dict[str, list[Indexed]] = defaultdict(list)
        for claim in claims:
            self._terms[claim] = dict(enumerate(claim.terms, start=len(self._passages)))
            self._passages += [(claim, *passage) for passage in zip(claim.texts, claim.terms, strict=True)]
            for term in set[str]().union(*claim.terms):
                self._postings[term].append(claim)

    def search_respelt(self, text: str) -> tuple[Query, list[Candidate]]:
        """As the resolver searches."""
        query, candidates = self.search(text)
        misspelt = spelling.suspects(text, query.frequencies, self._embedder.familiarity)
        sources = (f"{found.title} {hit.text}" for found in candidates for hit in found.passages)
        respelt = spelling.corrected(text, misspelt, sources)
        return (query, candidates) if respelt == text else self.search(respelt)

    def search(self, text: str) -> tuple[Query, list[Candidate]]:
        weights = search_terms(text)
        frequencies = {term: len(self._postings[term]) for term in [*weights, title_term(asked(text))]}
        query = Query(text, weights, frequencies, len(self._claims), self._embedder.familiarity(text))
        cosines = self._vectors @ self._embedder.embed([text])[0]
        nearest = self._nearest(np.argsort(-cosines).tolist())
        found: dict[Indexed, list[Hit]] = defaultdict(list)
        for row in nearest + self._found_by_words(query, nearest):
            claim, passage, held = self._passages[row]
            found[claim].append(Hit(passage, held, float(cosines[row])))
        return query, [
            Candidate(claim.article.id, claim.article.title, hits) for claim, hits in found.items()
        ]

    def _nearest(self, order: list[int]) -> list[int]:
        nearest = order[: shortlist.NEAREST_PASSAGES]
        claims = {self._passages[row][0] for row in nearest}
        for row in order:
            if len(claims) >= POLICY.k:
                break
            if self._passages[row][0] not in claims:
                claims.add(self._passages[row][0])
                nearest.append(row)
        return nearest

    def _found_by_words(self, query: Query, nearest: list[int]) -> list[int]:
        postings: dict[Indexed, list[str]] = defaultdict(list)
        for term in shortlist.rare_terms(query):
            for claim in self._postings[term]:
                postings[claim].append(term)
        claims = [self._terms[claim] for claim in shortlist.extra_claims(query, postings)]
        return shortlist.extra_passages(query, claims, [self._passages[row][2] for row in nearest])


def answer(retriever: Retriever, searches: Iterable[tuple[Query, list[Candidate]]]) -> str | None:
    """The id of the article that the resolver would serve under the default policy."""
    for query, candidates in searches:
        scores = retriever.score(query, candidates, Purpose.RESOLVER)
        best = shortlist.choice(query, candidates, scores, POLICY.k)[0]
        if scores[best] >= POLICY.min_score:
            return candidates[best].id
    return None
