"""The product, the floor and the peers at 10,000 claims, in one run."""

import json
import subprocess
import sys
import venv
from pathlib import Path

from benchmarks.speed import served
from benchmarks.speed.competitors import PEERS
from benchmarks.speed.corpus import draw, write_articles
from benchmarks.speed.stand import Stand
from benchmarks.speed.timing import Samples, median, percentile
from benchmarks.tables import table
from deploy.installation import CHECKOUT

SIZE = 10_000
PEERS_ENVIRONMENT = CHECKOUT / ".venv-peers"


def report(data: Path, scratch: Path) -> None:
    workload = draw(data, SIZE)
    saved = workload.save(scratch / "workload.json")
    stand = Stand(scratch / "ours").set_up()
    import_rate = SIZE / stand.load(write_articles(scratch / "stored.jsonl", workload.stored))
    embedding_rate = stand.inside("embedding_rate", saved)
    ours = stand.inside("reads", saved)
    twin = stand.copy(scratch / "twin")
    with stand.serving() as server:
        over_http = twin.inside("reads_over_http", saved, server.port)
        throughput = served.requests_a_second(stand, server, workload.queries)
        arriving = write_articles(scratch / "arriving.jsonl", draw(data, 2 * SIZE).stored[SIZE:])
        busy = served.reads_during_import(stand, server, workload.queries, arriving)
    proposals = stand.inside("writes", saved)["propose"]
    peers = {name: _peer(name, scratch, saved) for name in PEERS}

    mem0, chroma = peers["Mem0"], peers["Chroma"]
    # Each with the floor that was measured in turns with it.
    reads = {
        **{call.capitalize(): (times, ours["floor"]) for call, times in ours.items()},
        **{f"{call.capitalize()}, HTTP run": (t, over_http["floor"]) for call, t in over_http.items()},
        **{
            f"{call.capitalize()}, HTTP, during an import": (t, over_http["floor"])
            for call, t in busy.items()
        },
        **{name: (samples["search"], ours["floor"]) for name, samples in peers.items()},
    }
    table(
        [
            "Read",
            "Median, ms",
            "p99, ms",
            "Times the floor",
            "Times its p99",
            "Times as fast as Mem0",
            "As Chroma",
        ],
        [
            [
                name,
                *(median(times), percentile(times, 0.99)),
                *(median(times) / median(floor), percentile(times, 0.99) / percentile(floor, 0.99)),
                *(median(mem0["search"]) / median(times), median(chroma["search"]) / median(times)),
            ]
            for name, (times, floor) in reads.items()
        ],
        decimals=2,
    )
    writes = {"Propose": proposals, **{name: each["add"] for name, each in peers.items() if "add" in each}}
    table(
        ["Write", "Median, ms", "Mean, ms", "Times as fast as Mem0"],
        [[name, median(t), sum(t) / len(t), median(mem0["add"]) / median(t)] for name, t in writes.items()],
    )
    print(
        f"Import until findable: {import_rate:.0f} claims a second, {import_rate / embedding_rate:.0%} of the"
    )
    print(
        f"bare embedding rate ({embedding_rate:.0f}). {served.CLIENTS} clients: {throughput:.0f} requests a second.\n"
    )


def _peer(name: str, scratch: Path, workload: Path) -> Samples:
    python = PEERS_ENVIRONMENT / "bin" / "python"
    if not python.exists():
        venv.create(PEERS_ENVIRONMENT, with_pip=True)
    requirements = Path(__file__).with_name("peer-requirements.txt")
    subprocess.run([python, "-m", "pip", "install", "-q", "-r", requirements], check=True, stdout=sys.stderr)
    command: list[str | Path] = [python, "-m", "benchmarks.speed.competitors", name, scratch / name, workload]
    printed = subprocess.run(command, cwd=CHECKOUT, check=True, stdout=subprocess.PIPE).stdout
    samples: Samples = json.loads(printed.splitlines()[-1])
    return samples
