"""Fits the resolver's weights, and scores each set with weights that were fitted without it.

python -m benchmarks.fit DATA_FOLDER [--cache FILE]
"""

import math
import random
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from benchmarks.in_memory import Indexed, answer, data_and_embedder
from benchmarks.sets import Article, resolver_sets, sentences
from benchmarks.trials import Trial, trials
from retrieval.retrievers import Cosine, Hybrid, Retriever
from retrieval.scoring.calibration import FITTED, Contest, Weights, evidence_features

Array = NDArray[np.float64]
Outcome = tuple[Trial, str | None]

CROWD = 3000
RIDGE = 0.05


def fit(training: Sequence[Trial]) -> Weights:
    importance = _importance(training)
    searches = [trial.searches[-1] for trial in training]
    features = [np.array(evidence_features(*search)) for search in searches]
    right = [[found.id in trial.answers for found in trial.searches[-1][1]] for trial in training]
    evidence_weights = _fit_choice(features, right, importance)

    # Only the leader is ever served, so it is the leader's chance that has to be calibrated.
    leaders, leader_is_right, counted = [], [], []
    for search, rows, marks in zip(searches, features, right, strict=True):
        contest = Contest(*search, (rows @ evidence_weights).tolist())
        leaders.append(np.array([contest.features(contest.leader)]))
        leader_is_right.append([marks[contest.leader]])
        counted.append(contest.has_leader)
    chance_weights = _fit_choice(leaders, leader_is_right, importance * counted)
    return Weights(tuple(evidence_weights.round(2).tolist()), tuple(chance_weights.round(2).tolist()))


def _importance(training: Sequence[Trial]) -> Array:
    """Whole sets count most, and a set with few requests is not drowned out by the others."""
    sizes = Counter((trial.set_name, trial.shape) for trial in training)
    shapes = [3.0 if trial.shape == "whole" else 0.4 if "only" in trial.shape else 1.0 for trial in training]
    balance = [math.sqrt(400 / sizes[trial.set_name, trial.shape]) for trial in training]
    return np.array([shape * share for shape, share in zip(shapes, balance, strict=True)])


def _fit_choice(features: Sequence[Array], right: Sequence[Sequence[bool]], importance: Array) -> Array:
    """Multinomial logistic regression by Newton's method. Each case picks one of its rows, or none."""
    rows = np.concatenate(features)
    case = np.repeat(np.arange(len(features)), [len(options) for options in features])
    starts = np.flatnonzero(np.diff(case, prepend=-1))
    marked = np.concatenate(right)
    weights = np.zeros(rows.shape[1])
    for _ in range(20):
        odds = np.exp(rows @ weights)
        predicted = odds / (1 + np.add.reduceat(odds, starts))[case]
        wanted = odds * marked / (np.add.reduceat(odds * marked, starts)[case] + 1e-300)
        gradient = rows.T @ (importance[case] * (wanted - predicted)) - RIDGE * weights
        means = np.add.reduceat(rows * predicted[:, None], starts)
        curvature = (rows.T * importance[case] * predicted) @ rows - (means.T * importance) @ means
        step = np.linalg.solve(curvature + RIDGE * np.eye(len(weights)), gradient)
        weights += step / max(1.0, np.abs(step).max() / 2)
    return weights


def outcomes(retriever: Retriever, tried: Iterable[Trial]) -> list[Outcome]:
    return [(trial, answer(retriever, trial.searches)) for trial in tried]


def right_and_wrong(results: Sequence[Outcome]) -> tuple[float, float]:
    """Right answers as a share of answerable requests, and wrong ones as a share of all."""
    right = sum(served in trial.answers for trial, served in results)
    wrong = sum(served is not None for _, served in results) - right
    return right / sum(bool(trial.answers) for trial, _ in results), wrong / len(results)


def report(title: str, results: Sequence[Outcome]) -> None:
    groups: dict[str, dict[str, list[Outcome]]] = {}
    for trial, served in results:
        groups.setdefault(trial.shape, {}).setdefault(trial.set_name, []).append((trial, served))
    print(f"\n{title:44} right  wrong")
    for shape, sets in groups.items():
        figures = {name: right_and_wrong(group) for name, group in sets.items()}
        rows = figures if shape == "whole" else {}
        for name, (right, wrong) in [*rows.items(), (f"mean, {shape}", np.mean([*figures.values()], axis=0))]:
            print(f"  {name:42} {right:.3f}  {wrong:.3f}")


def main() -> None:
    data, embedder = data_and_embedder("Fit the resolver's weights, and score each set left out.")
    lines = random.Random(0).sample(sentences(data), CROWD)
    crowd = [Indexed(Article(f"line {number}", "", line), embedder) for number, line in enumerate(lines)]
    sets = resolver_sets(data)
    tried = [trial for labelled in sets for trial in trials(labelled, crowd, embedder)]

    left_out: list[Outcome] = []
    for labelled in sets:
        # Translations of one source, such as xquad-en and xquad-ru, are left out together.
        source = labelled.name.partition("-")[0]
        weights = fit([trial for trial in tried if trial.set_name.partition("-")[0] != source])
        left_out += outcomes(Hybrid(weights), (trial for trial in tried if trial.set_name == labelled.name))
    report("Hybrid, each set left out of its fit", left_out)
    report("Hybrid, shipped weights", outcomes(Hybrid(), tried))
    report("Cosine", outcomes(Cosine(), tried))
    weights = fit(tried)
    print(f"\nFitted on all sets: {weights}\nShipped:            {FITTED}")


if __name__ == "__main__":
    main()
