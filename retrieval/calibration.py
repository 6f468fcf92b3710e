"""Estimates the chance that each candidate is the right answer to a request.

Each candidate's evidence is a weighted sum of how near it is in meaning and how well its words match. Its
chance then follows from its evidence and that of its rivals. `benchmarks/fit.py` fits both sets of weights.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from operator import mul

from retrieval.query import Candidate, Query, word_match
from retrieval.terms import overlap

# Above 1, so that many weak rivals together weigh more than the best of them alone.
SOFTNESS = 1.5
# Candidates with this share of their terms in common say the same thing, and are no rivals.
ALIKE = 0.5
MOST_COMPARED = 8


@dataclass(frozen=True)
class Weights:
    evidence: tuple[float, ...]
    """One for each of `evidence_features`."""
    chance: tuple[float, ...]
    """One for each of `chance_features`."""


FITTED = Weights(evidence=(-6.61, -1.16, 8.35, 1.3, 7.24, -4.25, 1.68), chance=(1.36, 0.45, 1.01, -1.2))


def chances(query: Query, candidates: Sequence[Candidate], weights: Weights) -> list[float]:
    evidence = [_dot(weights.evidence, row) for row in evidence_features(query, candidates)]
    rows = chance_features(query, candidates, evidence)
    return [0.5 + 0.5 * math.tanh(_dot(weights.chance, row) / 2) for row in rows]


def evidence_features(query: Query, candidates: Sequence[Candidate]) -> list[tuple[float, ...]]:
    trust, length = query.trust, sum(query.terms.values())
    rows: list[tuple[float, ...]] = []
    for candidate in candidates:
        cosine = candidate.cosine
        words = max([word_match(query.shares, hit.terms) for hit in candidate.passages])
        # Half of a long query's words are harder to match by accident than half of a short one's.
        matched = math.log1p(words * length)
        rows.append((1.0, trust, trust * cosine, (1 - trust) * cosine, words, trust * words, matched))
    return rows


def chance_features(
    query: Query, candidates: Sequence[Candidate], evidence: Sequence[float]
) -> list[tuple[float, ...]]:
    if not candidates:
        return []
    odds = [math.exp(value / SOFTNESS) for value in evidence]
    leaders = _leader_and_its_likes(candidates, evidence)
    total = sum(odds)
    against_leaders = sum(odd for place, odd in enumerate(odds) if place not in leaders)
    rivals = [against_leaders if place in leaders else total - odd for place, odd in enumerate(odds)]
    return [
        (1.0, query.trust, value, SOFTNESS * math.log1p(against))
        for value, against in zip(evidence, rivals, strict=True)
    ]


def _leader_and_its_likes(candidates: Sequence[Candidate], evidence: Sequence[float]) -> set[int]:
    first, *others = sorted(range(len(candidates)), key=evidence.__getitem__, reverse=True)[:MOST_COMPARED]
    leading = _vocabulary(candidates[first])
    return {first} | {place for place in others if overlap(leading, _vocabulary(candidates[place])) >= ALIKE}


def _vocabulary(candidate: Candidate) -> set[str]:
    return {term for hit in candidate.passages for term in hit.terms}


def _dot(weights: Sequence[float], features: Sequence[float]) -> float:
    total: float = sum(map(mul, weights, features))
    return total
