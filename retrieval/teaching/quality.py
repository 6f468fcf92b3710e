"""Estimates how often the resolver is right and wrong, by scoring each example without itself."""

from collections.abc import Sequence
from typing import NamedTuple

from governance.models import Claim
from governance.rules.access import Caller
from governance.rules.states import Reach
from retrieval.resolver import example_sets
from retrieval.resolver.example_sets import ExampleSet
from retrieval.resolver.taught import LEAST_VOTE
from retrieval.scoring import adjustment

MOST_SCORED = 1000
FLOORS = [step / 20 for step in range(1, 20)]


class Outcome(NamedTuple):
    """Of the best article for one example."""

    score: float
    is_right: bool
    is_answerable: bool


class Point(NamedTuple):
    floor: float
    # Of the examples that have an article, and of all.
    right: float
    wrong: float


class Estimate(NamedTuple):
    taught: list[Outcome]
    untaught: list[Outcome]


def estimate(caller: Caller, space: str) -> Estimate:
    """From the newest examples, and the scores that articles had when each was taught."""
    membership = caller.membership(space, "reviewer")
    held = example_sets.of(membership)
    lines = {line for each in held.examples for line in (*each.scored, each.answer) if line}
    live = set(
        Claim.objects.filter(line__in=lines, live=True, reach=Reach.CUSTOMERS).values_list("line", flat=True)
    )
    places = [at for at, each in enumerate(held.examples) if not each.answer or each.answer in live]
    found = Estimate([], [])
    for place in places[-MOST_SCORED:]:
        example = held.examples[place]
        scores = {line: score for line, (_, score) in example.scored.items() if line in live}
        found.untaught.append(_outcome(scores, example.answer))
        found.taught.append(_outcome(_without_itself(held, place, scores, live), example.answer))
    return found


def _without_itself(
    held: ExampleSet, place: int, scores: dict[str, float], live: set[str]
) -> dict[str, float]:
    weighted = held.weighted(held.near(held.vectors[place], held.examples[place].segment, without=place))
    votes = adjustment.votes(weighted)
    favoured = {line: 1e-5 for line in votes.keys() & live if votes[line] >= LEAST_VOTE}
    return adjustment.adjusted(favoured | scores, weighted, lambda label, line: True)


def _outcome(scores: dict[str, float], answer: str | None) -> Outcome:
    best = max(scores, key=scores.__getitem__, default=None)
    return Outcome(scores[best] if best else -1, best == answer, answer is not None)


def at(outcomes: Sequence[Outcome], floor: float) -> Point:
    served = [outcome.is_right for outcome in outcomes if outcome.score >= floor]
    answerable = sum(outcome.is_answerable for outcome in outcomes)
    return Point(floor, sum(served) / (answerable or 1), (len(served) - sum(served)) / (len(outcomes) or 1))
