"""Which passages are worth scoring: the nearest ones, and those that hold the query's rare words."""

from collections.abc import Collection, Iterable, Mapping
from operator import itemgetter
from typing import TypeVar

from retrieval.query import Query, coverage

Key = TypeVar("Key")

NEAREST_PASSAGES = 16
"""How many passages to take from the vector index, of claims that the caller may be served."""
RARE = (5, 50)
EXTRA = (3, 8)
LEAST = 0.25


def rare_terms(query: Query) -> list[str]:
    """Step 1: the terms whose postings to read. Often there are none, and the nearest passages are all."""
    most = RARE[query.trust < 1]
    rare = [term for term in query.terms if 0 < query.frequencies.get(term, 0) <= most]
    rare = sorted(rare, key=query.shares.__getitem__, reverse=True)[:12]
    return rare if coverage(query.shares, rare) >= LEAST * query.trust else []


def extra_claims(query: Query, postings: Mapping[Key, Collection[str]]) -> list[Key]:
    """Step 2: given the rare terms that each claim holds, the few claims whose passages to read."""
    held = {claim: coverage(query.shares, terms) for claim, terms in postings.items()}
    enough = [claim for claim in held if held[claim] >= LEAST * query.trust]
    return sorted(enough, key=held.__getitem__, reverse=True)[: EXTRA[query.trust < 1]]


def extra_passages(
    query: Query, claims: Iterable[Mapping[Key, Collection[str]]], nearest: Iterable[Collection[str]]
) -> list[Key]:
    """Step 3: the passages whose vectors to fetch, and to score beside the nearest ones.

    `claims` has, for each claim of step 2, the terms of each of its passages. `nearest` has the terms of each
    of the nearest passages. None of those is ever returned.
    """
    # A passage that is farther in meaning can only win on words.
    to_beat = max((coverage(query.shares, terms) for terms in nearest), default=0.0)
    best = [
        max(((coverage(query.shares, held), key) for key, held in passages.items()), key=itemgetter(0))
        for passages in claims
    ]
    return [key for covered, key in best if covered > to_beat]
