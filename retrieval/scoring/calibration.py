"""Estimates the chance that each candidate is the right answer to a request, and makes a score of it.

A candidate's evidence is a weighted sum of how near it is in meaning and how well its words match. Its
chance follows from its evidence and that of its rivals. `benchmarks/fit.py` fits both sets of weights.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import mul

from retrieval.scoring import lookalike_titles
from retrieval.scoring.identifiers import identifiers, is_about_another
from retrieval.scoring.query import Candidate, Query, best_word_match, nearness
from retrieval.scoring.shortlist import NEAREST_PASSAGES
from retrieval.terms import overlap, terms

EVEN_SCORE = 0.35
"""The score of an article that is as likely right as wrong. It is the default `min_score`."""

# Only the strongest candidates count as rivals, so that a wider search lowers no score.
CONTENDERS = 8
# Above 1, so that several weak rivals together weigh more than the best of them alone.
SOFTNESS = 1.5
# Candidates with this share of their terms in common say the same thing, and are no rivals.
ALIKE = 0.5

# A paraphrase shares no word with its answer. It has even odds at this cosine, which rises with the number
# of claims, if it is also nearer than any rival by this share of the way to 1.
PARAPHRASE_COSINE = 0.33
PARAPHRASE_COSINE_GROWTH = 0.02
PARAPHRASE_LEAD = 0.23
_ODDS_PER_COSINE = 8
# The most for an article when the request does not say whether it means that one or its opposite.
_UNDECIDED_ODDS = -0.7
# The least for the one article that holds a code which the request quotes.
_ODDS_BY_CODE = 0.5
_LEFT_OVER = 3.0
_RULED_OUT = -30.0


@dataclass(frozen=True)
class Weights:
    evidence: tuple[float, ...]
    """One for each of `evidence_features`."""
    chance: tuple[float, ...]
    """One for each of `Contest.features`."""


FITTED = Weights(
    evidence=(-7.3, 1.08, -12.63, 0.2, -1.44, 14.43, 1.53, 0.4, 6.33, -6.47, 2.29, 2.06),
    chance=(1.17, -0.17, 0.91, -1.05),
)


def score_of(log_odds: float) -> float:
    return 0.5 + 0.5 * math.tanh((log_odds + math.log(EVEN_SCORE / (1 - EVEN_SCORE))) / 2)


def log_odds_of(score: float) -> float:
    score = min(max(score, 1e-9), 1 - 1e-9)
    return math.log(score / (1 - score) * (1 - EVEN_SCORE) / EVEN_SCORE)


def scores(query: Query, candidates: Sequence[Candidate], weights: Weights) -> list[float]:
    if not candidates:
        return []
    evidence = [_dot(weights.evidence, row) for row in evidence_features(query, candidates)]
    if titled := [place for place, candidate in enumerate(candidates) if query.is_title_of(candidate)]:
        named = max(titled, key=evidence.__getitem__)
        return [float(place == named) for place in range(len(candidates))]
    contest = Contest(query, candidates, evidence)
    odds = [_dot(weights.chance, contest.features(place)) for place in range(len(candidates))]
    if contest.has_leader:
        odds[contest.leader] = max(odds[contest.leader], contest.odds_as_paraphrase())
        if contest.leader_alone_has_code:
            odds[contest.leader] = max(odds[contest.leader], _ODDS_BY_CODE)
    if contest.is_undecided:
        odds = [min(value, _UNDECIDED_ODDS + (value - max(odds)) / 4) for value in odds]
    return [round(score_of(value), 9) for value in odds]


def evidence_features(query: Query, candidates: Sequence[Candidate]) -> list[tuple[float, ...]]:
    trust, length = query.trust_to_choose, sum(query.terms.values())
    phrases = set(pairwise(terms(query.text)))
    # Where many passages are near a request, being near it says less.
    cosines = sorted((hit.cosine for candidate in candidates for hit in candidate.passages), reverse=True)
    crowding = trust * cosines[:NEAREST_PASSAGES][-1] * min(1.0, (len(cosines) - 1) / (NEAREST_PASSAGES - 1))
    setting = (1.0, trust, crowding, trust * math.log(max(1, query.claims)), trust * math.log1p(length))
    rows: list[tuple[float, ...]] = []
    for candidate in candidates:
        nearest = max(candidate.passages, key=lambda hit: hit.cosine)
        # The more a passage says, the farther it is from any one question about it.
        meaning = (
            trust * nearest.cosine,
            (1 - trust) * nearest.cosine,
            trust * math.log1p(len(nearest.terms)),
        )
        words = best_word_match(query, candidate)
        held = set().union(*[phrases.intersection(pairwise(hit.terms)) for hit in candidate.passages])
        # Half of a long query's words are harder to match by accident than half of a short one's.
        wording = (words, trust * words, math.log1p(words * length), len(held) / (len(phrases) + 1))
        rows.append((*setting, *meaning, *wording))
    return rows


class Contest:
    """The candidates by their evidence: the leader, those that say the same as it does, and its rivals."""

    def __init__(self, query: Query, candidates: Sequence[Candidate], evidence: Sequence[float]) -> None:
        self._query, self._candidates, self._evidence = query, candidates, list(evidence)
        if wanted := identifiers(query.text):
            for place, candidate in enumerate(candidates):
                text = "\n".join(hit.text for hit in candidate.passages)
                if is_about_another(wanted, candidate.title or lookalike_titles.opening(candidate), text):
                    self._evidence[place] = _RULED_OUT
        ranked = self._ranked()
        self._others = [place for place, value in enumerate(self._evidence) if value == _RULED_OUT]
        verdict = lookalike_titles.judge(query, [(candidates[p], self._evidence[p]) for p in ranked])
        if ranked:
            # The one that the request means gets the evidence that its look-alike drew.
            self._evidence[ranked[verdict.winner]] = self._evidence[ranked[0]]
        for loser in verdict.losers:
            self._evidence[ranked[loser]] = _RULED_OUT
        self.has_leader, self.leader = bool(ranked), ranked[verdict.winner] if ranked else 0
        held_codes = query.codes & candidates[self.leader].vocabulary
        self.leader_alone_has_code = any(query.frequencies[code] == 1 for code in held_codes)
        # Far behind the article on another model, the leader is only what was left over.
        is_left_over = not held_codes and max(evidence) - self._evidence[self.leader] > _LEFT_OVER
        self.is_undecided = verdict.is_undecided or is_left_over
        self._nearest = max(map(self._nearness, [self.leader, *ranked[:1]]))
        ranked = self._ranked()
        leading = candidates[self.leader].vocabulary
        self._allies = {self.leader} | {
            place for place in ranked if overlap(leading, candidates[place].vocabulary) >= ALIKE
        }
        self._strength = {place: math.exp(self._evidence[place] / SOFTNESS) for place in ranked}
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
        rivals = [place for place in self._strength if place not in self._allies] + self._others
        rival = max(map(self._nearness, rivals), default=0.0)
        line = max(
            PARAPHRASE_COSINE + PARAPHRASE_COSINE_GROWTH * math.log(max(1, self._query.claims)),
            rival + PARAPHRASE_LEAD * (1 - rival),
        )
        return _ODDS_PER_COSINE * (self._nearest - line)

    def _ranked(self) -> list[int]:
        running = [place for place, evidence in enumerate(self._evidence) if evidence > _RULED_OUT]
        return sorted(running, key=self._evidence.__getitem__, reverse=True)[:CONTENDERS]

    def _nearness(self, place: int) -> float:
        return nearness(self._query, self._candidates[place])


def _dot(weights: Sequence[float], features: Sequence[float]) -> float:
    total: float = sum(map(mul, weights, features))
    return total
