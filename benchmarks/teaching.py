"""How much examples help, through the real API: taught from a set's traffic, and scored on its queries."""

import random
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean, median

from benchmarks.quality import right_and_wrong
from benchmarks.sets import LabelledSet, Request, resolver_sets
from benchmarks.speed.stand import Stand
from benchmarks.speed.stopwatch import Stopwatch
from benchmarks.tables import table
from retrieval.text.masking import question_key
from retrieval.text.question import searches

AT_A_TIME, CHOSEN, FEW = 25, 200, 50
MISTAKEN_SHARE = 0.05
UNTAUGHT = "untaught"
# Longer than the resolver holds questions before it stores them.
SECONDS_TO_STORE = 5


def report(data: Path, scratch: Path) -> None:
    stand = Stand(scratch / "teaching").set_up()
    sets = [each for each in resolver_sets(data) if each.traffic]
    largest = max(sets, key=lambda each: len(each.traffic))
    for space, each in [*((each.name, each) for each in sets), (UNTAUGHT, largest)]:
        stand.add_space(space)
        stand.load(data / "resolver" / each.name / "articles.jsonl", space)
    with stand.serving() as server:
        client = Stopwatch(stand, server)
        figures = [dict(_stages(client, each)) for each in sets]
        for request in largest.requests:
            for space in (UNTAUGHT, largest.name):
                client.call(space, f"POST /resolve?scope={space}", {"body": request.body})
    names = [*(each.name for each in sets), "mean"]
    rows = []
    for stage in figures[0]:
        pairs = [each[stage] for each in figures]
        rows.append(
            [stage, *(value for pair in pairs for value in pair), *map(fmean, zip(*pairs, strict=True))]
        )
    table(["Examples", *(f"{name} {measure}" for name in names for measure in ("right", "wrong"))], rows, 3)
    without, taught = (median(client.samples[space]) for space in (UNTAUGHT, largest.name))
    heads = ["Resolve with no examples, ms", f"With {len(largest.traffic):,}", "Ratio"]
    table(heads, [[without, taught, taught / without]], decimals=2)


def _stages(client: Stopwatch, labelled: LabelledSet) -> Iterator[tuple[str, list[float]]]:
    yield "None", right_and_wrong(client, labelled)
    chosen = _teach_those_offered(client, labelled)
    with_all_chosen = right_and_wrong(client, labelled)
    for example_id in chosen[FEW:]:
        client.call("", f"DELETE /examples/{example_id}", by="ada")
    yield f"{FEW} that the product chose", right_and_wrong(client, labelled)
    yield f"{CHOSEN} that the product chose", with_all_chosen
    truth = [(request.body, _label(request)) for request in labelled.traffic]
    _teach(client, labelled, truth)
    yield "All of the traffic", right_and_wrong(client, labelled)
    chance, labels = random.Random(0), [None, *(article.id for article in labelled.articles)]
    mistaken = chance.sample(truth, round(MISTAKEN_SHARE * len(truth)))
    _teach(
        client,
        labelled,
        [(body, chance.choice([x for x in labels if x != label])) for body, label in mistaken],
    )
    yield f"All, with {MISTAKEN_SHARE:.0%} mistaken", right_and_wrong(client, labelled)


def _teach_those_offered(client: Stopwatch, labelled: LabelledSet) -> list[str]:
    """Questions are kept only meanwhile, so that no query that is scored can be offered."""
    scope, ids = labelled.name, list[str]()
    client.call("", f"PATCH /policy?scope={scope}", {"keep_questions_days": 1}, by="ada")
    for request in labelled.traffic:
        client.call("", f"POST /resolve?scope={scope}", {"body": request.body})
    time.sleep(SECONDS_TO_STORE)
    labels = {question_key(text): _label(each) for each in labelled.traffic for text in searches(each.body)}
    while len(ids) < CHOSEN:
        offered = client.call("", f"GET /questions?scope={scope}&limit={AT_A_TIME}", by="ada")["items"]
        ids += _teach(
            client, labelled, [(x["question"], labels[question_key(x["question"])]) for x in offered]
        )
    client.call("", f"PATCH /policy?scope={scope}", {"keep_questions_days": 0}, by="ada")
    return ids


def _label(request: Request) -> str | None:
    return min(request.answers, default=None)


def _teach(client: Stopwatch, labelled: LabelledSet, pairs: Sequence[tuple[str, str | None]]) -> list[str]:
    ids = []
    for start in range(0, len(pairs), 1000):
        examples = [{"question": body, "article": label} for body, label in pairs[start : start + 1000]]
        taught = client.call("", "POST /examples", {"scope": labelled.name, "examples": examples}, by="ada")
        ids += [example["id"] for example in taught["items"]]
    return ids
