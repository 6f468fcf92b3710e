"""What a retriever is handed: the query, and the claims that might match it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from retrieval.terms import title_term
from retrieval.text.question import asked

USUAL_PASSAGE_TERMS = 45


class Purpose(StrEnum):
    BRIEFING = "briefing"
    RESOLVER = "resolver"


@dataclass(frozen=True)
class Query:
    text: str
    terms: Mapping[str, float]
    """From `terms.search_terms`: each distinct term, with how much it says judging by its form alone."""
    frequencies: Mapping[str, int]
    """How many of the claims that the caller may be served hold each term. A missing term is in none."""
    claims: int
    """How many claims the caller may be served."""
    familiarity: float
    """From `Embedder.familiarity`: how much of the text is in words that the model knows."""

    @cached_property
    def shares(self) -> dict[str, float]:
        """Each term's share of the query, more for the terms that few claims hold. They sum to 1."""
        # The imagined extra claims keep a word that is in both of two claims from counting for nothing.
        total = max([self.claims, *self.frequencies.values()]) + 10
        weights = {}
        for term, weight in self.terms.items():
            holders = self.frequencies.get(term, 0)
            # A code that no claim holds is as likely to be an order number.
            weights[term] = (weight if holders else min(weight, 1.0)) * math.log(total / (holders + 1))
        return _normalised(weights)

    @cached_property
    def plain_shares(self) -> dict[str, float]:
        """Each term's share of the query, whatever else the space holds. They sum to 1."""
        return _normalised(self.terms)

    @cached_property
    def as_title(self) -> str:
        return title_term(asked(self.text))

    def is_title_of(self, candidate: "Candidate") -> bool:
        return bool(self.frequencies.get(self.as_title)) and title_term(candidate.title) == self.as_title

    @cached_property
    def trust(self) -> float:
        """How far cosines with this query can be believed, from 0 to 1."""
        return min(1.0, max(0.0, (self.familiarity - 0.2) / 0.4))

    @cached_property
    def codes(self) -> set[str]:
        """Its terms that are like ERR_4012, and that some claim holds."""
        return {term for term, weight in self.terms.items() if weight > 1 and self.frequencies.get(term)}

    @cached_property
    def trust_to_choose(self) -> float:
        """The trust, less the share of its codes: to the model, all codes are alike."""
        return self.trust * max(0.0, 1 - coverage(self.shares, self.codes))


@dataclass(frozen=True, slots=True)
class Hit:
    """One passage of a claim."""

    text: str
    terms: Sequence[str]
    """`terms(passage.embedded)`, repeats included."""
    cosine: float


@dataclass(frozen=True, slots=True)
class Candidate:
    """One claim, with those of its passages that the search found: at least one."""

    id: str
    title: str
    passages: Sequence[Hit]

    @property
    def cosine(self) -> float:
        return max(passage.cosine for passage in self.passages)

    @property
    def vocabulary(self) -> set[str]:
        return set[str]().union(*[hit.terms for hit in self.passages])


def coverage(shares: Mapping[str, float], held: Iterable[str]) -> float:
    """How much of a query, from 0 to 1, these terms cover."""
    return math.fsum([shares[term] for term in shares.keys() & held])


def word_match(shares: Mapping[str, float], held: Sequence[str]) -> float:
    """BM25, scaled so that a passage of usual length with each of the query's terms once scores 1."""
    damping = 0.25 + 0.25 * len(held) / USUAL_PASSAGE_TERMS
    counts = ((term, held.count(term)) for term in shares.keys() & held)
    return math.fsum([shares[term] * 1.5 * count / (count + damping) for term, count in counts])


def best_word_match(query: Query, candidate: Candidate) -> float:
    return max([word_match(query.shares, hit.terms) for hit in candidate.passages])


def nearness(query: Query, candidate: Candidate) -> float:
    """The cosine or, as far as the model cannot read the query, the words that stand in for it."""
    trust = query.trust_to_choose
    words = best_word_match(query, candidate) if trust < 1 else 0.0
    return trust * candidate.cosine + (1 - trust) * min(1.0, words)


def _normalised(weights: Mapping[str, float]) -> dict[str, float]:
    total = sum(weights.values())
    return {term: weight / total for term, weight in weights.items()}
