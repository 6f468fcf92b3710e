"""Retrievers say how relevant each candidate is to a query. They decide nothing else."""

from collections.abc import Sequence
from functools import cache
from typing import Protocol

from django.conf import settings
from django.utils.module_loading import import_string

from governance.errors import Unavailable
from retrieval.scoring.calibration import FITTED, Weights, scores
from retrieval.scoring.query import USUAL_PASSAGE_TERMS, Candidate, Hit, Purpose, Query, coverage

__all__ = [
    "BRIEFING_FLOOR",
    "Candidate",
    "Cosine",
    "Hit",
    "Hybrid",
    "Purpose",
    "Query",
    "Retriever",
    "best_passage",
]

BRIEFING_FLOOR = 0.23
"""A briefing leaves out the claims that score below this, whichever retriever scored them."""


class Retriever(Protocol):
    def score(self, query: Query, candidates: Sequence[Candidate], purpose: Purpose) -> Sequence[float]:
        """One score from 0 to 1 for each candidate, in their order, never scaled to the best of them.

        For a briefing, a candidate's score must not depend on the other candidates.
        """


class Cosine:
    """The cosine of a claim's nearest passage."""

    def score(self, query: Query, candidates: Sequence[Candidate], purpose: Purpose) -> Sequence[float]:
        return [min(1.0, max(0.0, candidate.cosine)) for candidate in candidates]


class Hybrid:
    """Weighs meaning and exact words together. For the resolver, a score of 0.35 means even odds."""

    def __init__(self, weights: Weights = FITTED) -> None:
        self._weights = weights

    def score(self, query: Query, candidates: Sequence[Candidate], purpose: Purpose) -> Sequence[float]:
        if purpose == Purpose.RESOLVER:
            return scores(query, candidates, self._weights)
        return [max(_relevance(query, hit) for hit in candidate.passages) for candidate in candidates]


def retriever() -> Retriever:
    """The one that the settings name, made once a process."""
    return _retriever(settings.RETRIEVER)


@cache
def _retriever(path: str) -> Retriever:
    try:
        made: Retriever = import_string(path)()
    except ImportError as error:
        raise Unavailable(f"KB_RETRIEVER must be the dotted path of a class: {error}") from error
    return made


def best_passage(query: Query, candidate: Candidate) -> Hit:
    """The passage to show as a claim's excerpt."""
    return max(candidate.passages, key=lambda hit: _relevance(query, hit))


def _relevance(query: Query, hit: Hit) -> float:
    """The cosine as far as it can be believed, raised towards 1 by the query's words that are present.

    It reads nothing but the query and the passage, so no other claim can lower it.
    """
    # A long passage, one of an article's many, more often comes near a task by accident than a line does.
    accident = 0.09 * min(1.0, len(hit.terms) / USUAL_PASSAGE_TERMS)
    meaning = query.trust**2 * min(1.0, max(0.0, hit.cosine - accident))
    return meaning + (1 - meaning) * (0.8 - 0.5 * query.trust) * coverage(query.plain_shares, hit.terms)
