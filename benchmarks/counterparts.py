"""Which proposals wait for their counterparts, through the real import and POST /claims in auto mode.

python -m benchmarks.counterparts DATA_FOLDER
"""

import json
import sys
import tempfile
from collections import defaultdict
from pathlib import Path, PurePosixPath
from statistics import fmean, median
from typing import Any

from benchmarks.sets import rival_pairs
from benchmarks.speed.stand import Stand
from benchmarks.speed.stopwatch import Stopwatch
from benchmarks.tables import table

# Written and labelled by a language model. The runbooks that they are about are not in this repository.
ON_THE_RUNBOOKS = Path(__file__).with_name("data") / "runbook_proposals.jsonl"
ROWS = {
    "contradicts": ("Contradictions held", "at least 0.90"),
    "repeats": ("Repeats held", "at least 0.90"),
    "right": ("The right article among their counterparts", "at least 0.90"),
    "near": ("New facts on a topic that an article covers, held", "at most 0.55"),
    "far": ("New facts on other topics, held", "at most 0.10"),
}


def report(data: Path, scratch: Path) -> None:
    sets = {
        "bank": (data / "counterparts" / "articles.jsonl", data / "counterparts" / "proposals.jsonl"),
        "runbooks": (data / "runbooks", ON_THE_RUNBOOKS),
        "rivals": _rivals(data, scratch),
    }
    stand = Stand(scratch / "counterparts").set_up()
    for space, (articles, _) in sets.items():
        stand.add_space(space)
        stand.load(articles, space)
    shares, times = [], []
    with stand.serving() as server:
        for space, (_, path) in sets.items():
            watch, proposals = (
                Stopwatch(stand, server),
                [json.loads(line) for line in path.read_bytes().splitlines()],
            )
            watch.call("", f"PATCH /policy?scope={space}", {"mode": "auto", "protected_topics": []}, by="ada")
            shares.append(_shares(watch, space, proposals))
            times.append(_times(watch, space, proposals))
    rows = [[*words, *(each.get(name, "") for each in shares)] for name, words in ROWS.items()]
    table(["Share", "Aim", *sets], rows, decimals=3)
    table(
        ["Median ms, once sentence vectors are kept", *sets],
        zip(("Propose", "Brief", "Ratio"), *times, strict=True),
        decimals=2,
    )


def _rivals(data: Path, scratch: Path) -> tuple[Path, Path]:
    """A space of one-sentence claims, and a counter-claim to each."""
    pairs = rival_pairs(data)
    ids = {claim: str(place) for place, (_, claim) in enumerate(pairs)}
    articles, proposals = scratch / "rivals.jsonl", scratch / "counter-claims.jsonl"
    articles.write_text("\n".join(json.dumps({"id": pk, "text": claim}) for claim, pk in ids.items()))
    rows = [{"statement": a, "relation": "contradicts", "article": ids[b]} for a, b in pairs if a not in ids]
    proposals.write_text("\n".join(map(json.dumps, rows)))
    return articles, proposals


def _shares(watch: Stopwatch, space: str, proposals: list[Any]) -> dict[str, float]:
    outcomes = defaultdict(list)
    for proposal in proposals:
        claim = _propose(watch, "", space, proposal["statement"])
        is_held = any(reason.startswith("lookalike:") for reason in claim["queued_because"])
        if proposal["relation"] == "new":
            outcomes[proposal["kind"]].append(is_held)
        else:
            outcomes[proposal["relation"]].append(is_held)
            keys = [watch.call("", f"GET /claims/{each['id']}")["key"] for each in claim["counterparts"]]
            outcomes["right"].append(proposal["article"] in [PurePosixPath(key).stem for key in keys])
    return {name: fmean(values) for name, values in outcomes.items()}


def _times(watch: Stopwatch, space: str, proposals: list[Any]) -> tuple[float, float, float]:
    for proposal in proposals:
        # Worded afresh, so that its own vectors are not among those kept.
        text = f"Note that {proposal['statement'].replace('. ', '. Also, ')}"
        _propose(watch, "Propose", space, text)
        watch.call("Brief", "POST /briefings", {"scope": space, "task": text})
    propose, brief = median(watch.samples["Propose"]), median(watch.samples["Brief"])
    return propose, brief, propose / brief


def _propose(watch: Stopwatch, name: str, space: str, statement: str) -> Any:
    """It is retired at once, so that each meets the articles alone."""
    claim = watch.call(name, "POST /claims", {"scope": space, "statement": statement})
    watch.call("", f"POST /claims/{claim['id']}/retirement", {"reason": "Measured"})
    return claim


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="kbportal-bench-") as folder:
        report(Path(sys.argv[1]).resolve(), Path(folder))
