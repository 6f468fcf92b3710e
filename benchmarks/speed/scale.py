"""The same calls and pages at 1,000, 10,000 and 100,000 claims."""

import json
from dataclasses import replace
from pathlib import Path

from benchmarks.speed import served
from benchmarks.speed.stand import Connection, Stand
from benchmarks.speed.timing import Samples, median
from benchmarks.speed.workload import Workload, draw, write_articles
from benchmarks.tables import table

SIZES = (1_000, 10_000, 100_000)
SMALL_SPACE = 20


def report(data: Path, scratch: Path) -> None:
    measured = [_measure(draw(data, size), scratch / str(size)) for size in SIZES]
    rows = []
    for name in measured[0]:
        small, middle, large = (median(each[name]) for each in measured)
        rows.append([name, small, middle, large, large / small, large / middle])
    table(["Median, ms", *(f"{size:,}" for size in SIZES), "100,000 to 1,000", "100,000 to 10,000"], rows)


def _measure(workload: Workload, scratch: Path) -> Samples:
    scratch.mkdir()
    stand, saved = Stand(scratch / "data"), workload.save(scratch / "workload.json")
    articles = _with_some_overdue(write_articles(scratch / "stored.jsonl", workload.stored))
    stand.load(articles, approve=False)
    samples = {f"Page {name}, all waiting": times for name, times in stand.inside("pages").items()}
    stand.load(articles)
    stand.inside("dispute")
    samples |= {f"Page {name}, all approved": times for name, times in stand.inside("pages").items()}

    # A space in use holds proposals among its approved claims, and reads must get past them.
    stand.inside("writes", replace(workload, writes=workload.earlier_writes).save(scratch / "earlier.json"))
    samples |= stand.inside("reads", saved)

    stand.add_space("small")
    stand.load(write_articles(scratch / "small.jsonl", workload.stored[:SMALL_SPACE]), "small")
    fewer = replace(workload, queries=workload.queries[:300]).save(scratch / "fewer.json")
    samples |= {f"{name}, small space beside": t for name, t in stand.inside("reads", fewer, "small").items()}
    with stand.serving() as server:
        rate = served.requests_a_second(stand, server, workload.queries[:400])
        connection = Connection(server.port, stand.tokens["bot"])
        answered = sum(
            bool(connection.post("/resolve?scope=small", {"body": text})) for text in workload.queries
        )
        print(
            f"{len(workload.stored):,} claims: ready in {server.seconds_to_ready:.1f} s, "
            f"{rate:.0f} requests a second, peak {server.peak_mebibytes():.0f} MiB; "
            f"the small space answers {answered} of the queries.",
            flush=True,
        )
    samples |= stand.inside("writes", saved)
    return samples


def _with_some_overdue(path: Path) -> Path:
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    for row in rows[::5]:
        row["last_reviewed"] = "2020-01-15"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path
