"""Reports how many rival claims are found as look-alikes, and how many unrelated pairs are flagged.

python -m benchmarks.lookalikes DATA_FOLDER [--cache FILE]
"""

import random
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from benchmarks.in_memory import data_and_embedder
from benchmarks.sets import resolver_sets, rival_pairs, sentences
from retrieval.index.embedding import Embedder
from retrieval.scoring.resemblance import look_alike

SAMPLE = 3000


def flagged(pairs: Sequence[tuple[str, str]], embedder: Embedder) -> float:
    firsts, seconds = (embedder.embed(texts) for texts in zip(*pairs, strict=True))
    cosines = (firsts * seconds).sum(axis=1).tolist()
    return sum(look_alike(*pair, cosine) for pair, cosine in zip(pairs, cosines, strict=True)) / len(pairs)


def neighbours_in_a_shuffle(texts: Sequence[str]) -> list[tuple[str, str]]:
    shuffled = random.Random(0).sample(texts, len(texts))
    return list(pairwise(shuffled))


def nearest_neighbours(texts: Sequence[str], embedder: Embedder) -> list[tuple[str, str]]:
    vectors = embedder.embed(texts)
    cosines = vectors @ vectors.T
    np.fill_diagonal(cosines, -1)
    return [(text, texts[nearest]) for text, nearest in zip(texts, cosines.argmax(axis=1), strict=True)]


def main() -> None:
    data, embedder = data_and_embedder("Report the shares of pairs that are flagged as look-alikes.")
    rivals = rival_pairs(data)
    lines = random.Random(0).sample(sentences(data), SAMPLE)
    groups = {
        "a claim and its counter-claim": rivals,
        "two of those claims, at random": neighbours_in_a_shuffle(sorted({first for first, _ in rivals})),
        "two sentences, at random": neighbours_in_a_shuffle(lines),
        f"a sentence and the nearest of {SAMPLE} (some are alike)": nearest_neighbours(lines, embedder),
    }
    for labelled in resolver_sets(data):
        requests = sorted({request.body for request in labelled.requests})
        groups[f"two requests of {labelled.name}, at random"] = neighbours_in_a_shuffle(requests)
    print(f"{'':56} pairs  flagged")
    for name, pairs in groups.items():
        print(f"{name:56} {len(pairs):5}  {flagged(pairs, embedder):.3f}")


if __name__ == "__main__":
    main()
