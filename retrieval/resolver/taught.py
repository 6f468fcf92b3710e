"""Applies a space's examples to one request. They change candidates and scores, and nothing else."""

from collections.abc import Sequence
from functools import lru_cache

from governance.models import Claim
from retrieval.resolver.example_sets import ExampleSet
from retrieval.resolver.matching import Match, best
from retrieval.scoring import adjustment
from retrieval.scoring.adjustment import TAUGHT_SCORE, Label
from retrieval.search.pools import Pool
from retrieval.search.search import Scored
from retrieval.terms import terms

# An article with this much of the vote of the examples nearby is a candidate, however far its text is.
LEAST_VOTE = 0.2
# A revision with this many new terms is a rewrite. Fewer are a corrected typo, unless the request has one.
REWRITE_TERMS = 3


def by_own_example(found: Match, example: Label, pool: Pool, k: int) -> list[Scored]:
    """Its answer comes first. Of the others, only those written since may still win."""
    answer = example.answer
    hits = found.including([answer] if answer else [], pool).scored()
    taught = [hit._replace(score=max(hit.score, TAUGHT_SCORE)) for hit in hits if hit.row.line == answer]
    later = [
        hit
        for hit in best(found.search, hits, k)
        if hit.row.line != answer and not _has_met(example, hit, found)
    ]
    return _by_score(taught + later, k)


def by_examples_nearby(found: Match, examples: ExampleSet, pool: Pool, k: int) -> list[Scored]:
    near = examples.near(found.vector, found.search.segment)
    weighted = examples.weighted(near)
    favoured = [line for line, vote in adjustment.votes(weighted).items() if vote >= LEAST_VOTE]
    hits = {hit.row.line: hit for hit in found.including(favoured, pool).scored()}
    # An example that asks to turn something on says nothing about a request to turn it off.
    if ruled_out := {line for line, hit in hits.items() if hit.score == 0}:
        near = {at: cosine for at, cosine in near.items() if examples.examples[at].answer not in ruled_out}
        weighted = examples.weighted(near)

    def still_holds(label: Label, line: str) -> bool:
        return label.scored[line][0] == hits[line].row.id or _has_met(label, hits[line], found)

    scores = adjustment.adjusted({line: hit.score for line, hit in hits.items()}, weighted, still_holds)
    chosen = {hit.row.line for hit in best(found.search, list(hits.values()), k)}.union(favoured)
    return _by_score([hit._replace(score=scores[line]) for line, hit in hits.items() if line in chosen], k)


def _by_score(hits: Sequence[Scored], k: int) -> list[Scored]:
    return sorted(hits, key=lambda hit: -hit.score)[:k]


def _has_met(example: Label, hit: Scored, found: Match) -> bool:
    """Whether the example was scored against this article much as it now reads."""
    if not (scored := example.scored.get(hit.row.line)):
        return False
    added = _added_terms(scored[0], hit.row.digest) if scored[0] != hit.row.id else frozenset()
    return added is not None and added.isdisjoint(found.search.query.terms)


@lru_cache(maxsize=4096)
def _added_terms(earlier_id: int, later_digest: str) -> frozenset[str] | None:
    """None for a rewrite."""
    earlier, later = (
        set(terms(" ".join(claims.values_list("title", "statement").get())))
        for claims in (Claim.objects.filter(id=earlier_id), Claim.objects.filter(digest=later_digest))
    )
    return frozenset(later - earlier) if len(later - earlier) < REWRITE_TERMS else None
