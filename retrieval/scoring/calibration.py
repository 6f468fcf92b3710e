"""Estimates the chance that each candidate is the right answer to a request.

A candidate's evidence is a weighted sum of how near it is in meaning and how well its words match. Its
chance follows from its evidence and that of its rivals. `benchmarks/fit.py` fits both sets of weights.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from operator import mul

from retrieval.scoring.query import Candidate, Query, best_word_match, nearness
from retrieval.terms import overlap

# Only the strongest candidates count as rivals, so that a wider search lowers no score.
CONTENDERS = 8
# Above 1, so that several weak rivals together weigh more than the best of them alone.
SOFTNESS = 1.5
# Candidates with this share of their terms in common say the same thing, and are no rivals.
ALIKE = 0.5

# A paraphrase shares no word with its answer. It reaches the default `min_score` at this cosine, which
# rises with the number of claims, if it is also nearer than any rival by this share of the way to 1.
PARAPHRASE_COSINE = 0.33
PARAPHRASE_COSINE_GROWTH = 0.02
PARAPHRASE_LEAD = 0.14
_ODDS_AT_THE_LINE = math.log(0.35 / 0.65)
_ODDS_PER_COSINE = 8


@dataclass(frozen=True)
class Weights:
    evidence: tuple[float, ...]
    """One for each of `evidence_features`."""
    chance: tuple[float, ...]
    """One for each of `Contest.features`."""


FITTED = Weights(evidence=(-7.86, 0.68, 7.37, 2.54, 8.63, -5.53, 1.58), chance=(1.55, 0.22, 1.08, -1.34))


def chances(query: Query, candidates: Sequence[Candidate], weights: Weights) -> list[float]:
    if not candidates:
        return []
    evidence = [_dot(weights.evidence, row) for row in evidence_features(query, candidates)]
    contest = Contest(query, candidates, evidence)
    odds = [_dot(weights.chance, contest.features(place)) for place in range(len(candidates))]
    odds[contest.leader] = max(odds[contest.leader], contest.odds_as_paraphrase())
    return [0.5 + 0.5 * math.tanh(value / 2) for value in odds]


def evidence_features(query: Query, candidates: Sequence[Candidate]) -> list[tuple[float, ...]]:
    trust, length = query.trust_to_choose, sum(query.terms.values())
    rows: list[tuple[float, ...]] = []
    for candidate in candidates:
        cosine = candidate.cosine
        words = best_word_match(query, candidate)
        # Half of a long query's words are harder to match by accident than half of a short one's.
        matched = math.log1p(words * length)
        rows.append((1.0, trust, trust * cosine, (1 - trust) * cosine, words, trust * words, matched))
    return rows


class Contest:
    """The candidates by their evidence: the leader, those that say the same as it does, and its rivals."""

    def __init__(self, query: Query, candidates: Sequence[Candidate], evidence: Sequence[float]) -> None:
        self._query, self._candidates, self._evidence = query, candidates, evidence
        ranked = sorted(range(len(candidates)), key=evidence.__getitem__, reverse=True)[:CONTENDERS]
        self.leader = ranked[0]
        leading = _vocabulary(candidates[self.leader])
        self._allies = {self.leader} | {
            place for place in ranked[1:] if overlap(leading, _vocabulary(candidates[place])) >= ALIKE
        }
        self._strength = {place: math.exp(evidence[place] / SOFTNESS) for place in ranked}
        self._total = sum(self._strength.values())
        self._opposition = sum(self._strength[place] for place in ranked if place not in self._allies)

    def features(self, place: int) -> tuple[float, ...]:
        rivals = self._opposition if place in self._allies else self._total - self._strength.get(place, 0.0)
        return (1.0, self._query.trust_to_choose, self._evidence[place], SOFTNESS * math.log1p(rivals))

    def odds_as_paraphrase(self) -> float:
        """The leader's log odds on meaning alone.

        Most requests in the labelled sets share words with their answers, so the fitted weights would
        refuse "Can I get my money back?" to a space that holds nothing but a refund policy.
        """
        rival = max(
            [self._nearness(place) for place in self._strength if place not in self._allies], default=0.0
        )
        line = max(
            PARAPHRASE_COSINE + PARAPHRASE_COSINE_GROWTH * math.log(max(1, self._query.claims)),
            rival + PARAPHRASE_LEAD * (1 - rival),
        )
        return _ODDS_AT_THE_LINE + _ODDS_PER_COSINE * (self._nearness(self.leader) - line)

    def _nearness(self, place: int) -> float:
        return nearness(self._query, self._candidates[place])


def _vocabulary(candidate: Candidate) -> set[str]:
    return set[str]().union(*[hit.terms for hit in candidate.passages])


def _dot(weights: Sequence[float], features: Sequence[float]) -> float:
    total: float = sum(map(mul, weights, features))
    return total
