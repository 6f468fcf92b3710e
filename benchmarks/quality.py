"""How often the resolver is right and wrong, through the real import and POST /resolve with default policy."""

import json
from pathlib import Path
from statistics import fmean

from benchmarks.sets import LabelledSet, resolver_sets
from benchmarks.speed.stand import Stand
from benchmarks.speed.stopwatch import Stopwatch
from benchmarks.tables import table

RETRIEVERS = ("Hybrid", "Cosine")
# It stays out of the mean, so that the mean can be compared with earlier ones.
NEWEST = "banking77"


def report(data: Path, scratch: Path) -> None:
    stand, sets = Stand(scratch / "quality").set_up(), resolver_sets(data)
    for each in sets:
        stand.add_space(each.name)
        stand.load(data / "resolver" / each.name / "articles.jsonl", each.name)
    figures: dict[str, list[float]] = {each.name: [] for each in sets}
    for retriever in RETRIEVERS:
        with stand.serving(KB_RETRIEVER=f"retrieval.retrievers.{retriever}") as server:
            for each in sets:
                figures[each.name] += right_and_wrong(Stopwatch(stand, server), each)
    older = [row for name, row in figures.items() if name != NEWEST]
    figures[f"mean without {NEWEST}"] = [fmean(column) for column in zip(*older, strict=True)]
    heads = [f"{retriever} {measure}" for retriever in RETRIEVERS for measure in ("right", "wrong")]
    table(["Set", *heads], [[name, *row] for name, row in figures.items()], decimals=3)


def right_and_wrong(client: Stopwatch, labelled: LabelledSet) -> list[float]:
    right = wrong = 0
    for request in labelled.requests:
        answer = client.call(
            "", f"POST /resolve?scope={labelled.name}", {"label": request.label, "body": request.body}
        )
        if answer:
            is_right = json.loads(answer.splitlines()[1].removeprefix(b"article_id: ")) in request.answers
            right, wrong = right + is_right, wrong + (not is_right)
    return [
        right / sum(bool(request.answers) for request in labelled.requests),
        wrong / len(labelled.requests),
    ]
