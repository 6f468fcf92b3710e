"""Which passages are worth scoring: the nearest ones, and those that hold the query's rare words."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from retrieval.scoring.query import Candidate, Query, coverage, nearness

Key = TypeVar("Key")

NEAREST_PASSAGES = 16
"""How many passages to take from the vector index, of claims that the caller may be served."""

MOST_RARE_TERMS = 12


@dataclass(frozen=True)
class _Effort:
    most_holders: int
    """A term is rare if no more claims than this hold it."""
    least_coverage: float
    """How much of the query a claim's rare terms must cover."""
    most_claims: int


_WITH_MEANING = _Effort(most_holders=5, least_coverage=0.2, most_claims=3)
# Where the model cannot read the query, its nearest passages are nearly random and words do all the finding.
_WORDS_ALONE = _Effort(most_holders=100, least_coverage=0.0, most_claims=12)


def rare_terms(query: Query) -> list[str]:
    """Step 1: the terms whose postings to read. Often there are none, and the nearest passages are all."""
    effort = _effort(query)
    rare = [term for term in query.terms if 0 < query.frequencies.get(term, 0) <= effort.most_holders]
    rare = sorted(rare, key=query.shares.__getitem__, reverse=True)[:MOST_RARE_TERMS]
    title = [query.as_title] if query.frequencies.get(query.as_title) else []
    return title or (rare if coverage(query.shares, rare) >= effort.least_coverage else [])


def extra_claims(query: Query, postings: Mapping[Key, Iterable[str]]) -> list[Key]:
    """Step 2: given the rare terms that each claim holds, the few claims whose passages to read."""
    effort = _effort(query)
    shares = query.shares | {query.as_title: 1.0}
    held = {claim: coverage(shares, terms) for claim, terms in postings.items()}
    enough = [claim for claim in held if held[claim] >= effort.least_coverage]
    return sorted(enough, key=held.__getitem__, reverse=True)[: effort.most_claims]


def extra_passages(
    query: Query, claims: Iterable[Mapping[Key, Sequence[str]]], nearest: Iterable[Sequence[str]]
) -> list[Key]:
    """Step 3: the passages whose vectors to fetch, and to score beside the nearest ones.

    `claims` has, for each claim of step 2, the terms of each of its passages. `nearest` has the terms of
    each of the nearest passages, none of which is returned.
    """
    known = list(nearest)
    # A passage that is farther in meaning than all of those can only win on words.
    rivals = known if _effort(query) is _WITH_MEANING else []
    to_match = max((coverage(query.shares, terms) for terms in rivals), default=0.0)
    extra, shares = [], query.shares | {query.as_title: 1.0}
    for passages in claims:
        covered = {key: coverage(shares, terms) for key, terms in passages.items()}
        best = max(covered, key=covered.__getitem__)
        if covered[best] >= to_match and passages[best] not in known:
            extra.append(best)
    return extra


def choice(query: Query, candidates: Sequence[Candidate], scores: Sequence[float], k: int) -> list[int]:
    """The places of the `k` nearest candidates, best score first: what the resolver chooses from.

    One that was ruled out, and so scores 0, takes no place from another.
    The others were scored too, as rivals. Without them a small `k` would raise every score.
    """

    def distance(place: int) -> tuple[bool, bool, float]:
        candidate = candidates[place]
        lacks_codes = all(query.codes.isdisjoint(hit.terms) for hit in candidate.passages)
        return scores[place] == 0, lacks_codes, -nearness(query, candidate)

    nearest = sorted(range(len(candidates)), key=distance)[:k]
    return sorted(nearest, key=lambda place: -scores[place])


def _effort(query: Query) -> _Effort:
    return _WITH_MEANING if query.trust >= 0.75 else _WORDS_ALONE
