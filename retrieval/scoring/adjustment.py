"""Adjusts a request's scores by how far off the scores of the nearest examples were.

It is kernel ridge regression on those few examples, solved for each request, so nothing is ever trained.
Far from all examples, and for an article that no example has met, a score stays as it is.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from retrieval.scoring.calibration import log_odds_of, score_of
from retrieval.scoring.query import Query

Vectors = NDArray[np.float32]

NEAREST_EXAMPLES = 48
# The kernel is exp(SHARPNESS * (cosine - 1)). The ridge keeps one mistaken label from counting for much.
SHARPNESS = 6.0
RIDGE = 0.1
# Log odds for each unit of: chance that an article lacked, chance that it had wrongly, and its being the answer.
MISSED, MISTAKEN, ANSWERED = 9.0, 11.0, 2.6
# What an article loses because examples nearby have another answer.
OUTVOTED = 3.0
# Beyond this the untaught odds say little, and must not be out of an example's reach.
SUREST = 7.0
TAUGHT_SCORE = 0.99
"""For the very question of an example."""


class Label(NamedTuple):
    """Articles are named by their line of revisions."""

    answer: str | None
    chances: Mapping[str, float]
    """The chance that each article had before teaching, if it had any to speak of."""
    scored: Mapping[str, tuple[int, float]]
    """For each article that it was scored against: the id of that revision, and its score."""
    segment: str


Weighted = Sequence[tuple[Label, float]]


def chance_of(score: float) -> float:
    return 1 / (1 + math.exp(-_odds(score)))


def vector_of(query: Query, embedded: Vectors) -> Vectors:
    """What questions are compared by. Hashed words stand in where the model finds all texts alike."""
    if query.trust >= 0.5 or not query.terms:
        return embedded
    vector = np.zeros_like(embedded)
    for term, weight in query.terms.items():
        code = crc32(term.encode())
        vector[1 + (code >> 1) % (len(vector) - 1)] += weight if code & 1 else -weight
    # Rewordings share fewer words than the model's cosines would suggest, so half of the vector is the same for all.
    vector[0] = np.linalg.norm(vector) or 1
    return vector / np.float32(np.linalg.norm(vector))


def nearest(cosines: Vectors) -> list[int]:
    """The places of the examples that count. Give one a cosine of -inf to leave it out."""
    places = np.argpartition(-cosines, min(NEAREST_EXAMPLES, len(cosines) - 1))[:NEAREST_EXAMPLES]
    return list(places[np.isfinite(cosines[places])].tolist())


def weights(examples: Vectors, cosines: Vectors) -> list[float]:
    """How much each of the nearest examples counts, given their vectors and their cosines with the request."""
    kernel = np.exp(SHARPNESS * (examples @ examples.T - 1))
    kernel[np.diag_indices_from(kernel)] += RIDGE
    return list(np.linalg.solve(kernel, np.exp(SHARPNESS * (cosines - 1))).tolist())


def votes(examples: Weighted) -> dict[str, float]:
    """For each article, from about 0 to 1, how much the examples nearby have it as their answer."""
    found: defaultdict[str, float] = defaultdict(float)
    for label, weight in examples:
        if label.answer:
            found[label.answer] += weight
    return found


def adjusted(
    scores: Mapping[str, float], examples: Weighted, still_holds: Callable[[Label, str], bool]
) -> dict[str, float]:
    """`still_holds` says whether an example's word against an article is about the text that it now has."""
    shifts = dict.fromkeys(scores, 0.0)
    voted = votes(examples)
    for label, weight in examples:
        if label.answer in shifts:
            shifts[label.answer] += weight * (MISSED * (1 - label.chances.get(label.answer, 0)) + ANSWERED)
        for line in shifts.keys() & label.chances.keys() - {label.answer}:
            if still_holds(label, line):
                shifts[line] -= weight * MISTAKEN * label.chances[line]
    for line in shifts:
        rival_votes = [vote for other, vote in voted.items() if other != line and other in scores]
        shifts[line] -= OUTVOTED * max([0.0, *rival_votes])
    # 0 and 1 are the verdicts of rules, such as that the article is about another model.
    return {
        line: score_of(_odds(score) + shifts[line]) if 0 < score < 1 and abs(shifts[line]) > 0.01 else score
        for line, score in scores.items()
    }


def _odds(score: float) -> float:
    return max(-SUREST, min(SUREST, log_odds_of(score)))
