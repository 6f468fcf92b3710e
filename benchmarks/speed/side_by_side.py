"""The product beside the floor and beside the peers, at 10,000 claims."""

import json
import subprocess
import sys
import venv
from collections.abc import Iterable, Mapping
from pathlib import Path

import psycopg

from benchmarks.speed import served
from benchmarks.speed.bench import SIZE, Bench
from benchmarks.speed.competitors import PEERS
from benchmarks.speed.corpus import write_articles
from benchmarks.speed.stand import Stand
from benchmarks.speed.timing import Samples, median, percentile
from benchmarks.tables import table
from deploy import services
from deploy.installation import CHECKOUT

PEERS_ENVIRONMENT = CHECKOUT / ".venv-peers"


def over_http(bench: Bench) -> None:
    filled, workload = bench.filled(), bench.workload(SIZE)
    stand, size, saved = filled.stand, len(workload.stored), _saved(bench)
    import_rate, embedding_rate = size / filled.import_seconds, stand.inside("embedding_rate", saved)
    twin = stand.copy(bench.scratch / "twin")
    with stand.serving() as server:
        stand.wait_until_idle()
        usual = twin.inside("reads_over_http", saved, server.port)
        throughput = served.requests_a_second(stand, server, workload.queries)
        arriving = write_articles(bench.scratch / "arriving.jsonl", bench.workload(2 * SIZE).stored[-size:])
        busy = served.reads_during_import(stand, server, workload.queries, arriving)
    _beside("Over HTTP", usual, {"the floor": usual["floor"]})
    rows = []
    for name, times in busy.items():
        p99, usual_p99 = percentile(times, 0.99), percentile(usual[name], 0.99)
        rows.append([name.capitalize(), median(times), p99, p99 / usual_p99])
    table(["During an import", "Median, ms", "p99, ms", "Times its usual p99"], rows, decimals=2)
    print(f"Import until findable: {import_rate:.0f} claims a second; bare embedding: {embedding_rate:.0f}.")
    print(f"{served.CLIENTS} clients: {throughput:.0f} requests a second.\n")


def in_process(bench: Bench) -> None:
    _in_process("In process", bench.filled().stand, bench)


def on_postgresql(bench: Bench) -> None:
    with services.scratch_folder() as folder, services.postgresql(folder) as server:
        server.wait_until_ready()
        stand = Stand(bench.scratch / "data", KB_DATABASE_URL=server.url).set_up()
        stand.load(write_articles(bench.scratch / "stored.jsonl", bench.workload(SIZE).stored))
        with psycopg.connect(server.url, autocommit=True) as database:
            database.execute("VACUUM ANALYZE")  # As it would by itself, in the middle of the timing.
        _in_process("In process, on PostgreSQL", stand, bench)


def peers(bench: Bench, names: Iterable[str] = PEERS) -> None:
    # Theirs first: loading is slow, and ours should be timed close to theirs.
    theirs = {name: _peer(name, bench) for name in names}
    ours = _in_process("In process", bench.filled().stand, bench)
    for title, calls, same in (("Read", ("briefing", "resolve"), "search"), ("Write", ("propose",), "add")):
        others = {name: samples[same] for name, samples in theirs.items() if same in samples}
        table(
            [title, "Median, ms", "p99, ms", *(f"Times as fast as {name}" for name in others)],
            [
                [
                    name,
                    median(t),
                    percentile(t, 0.99),
                    *(median(other) / median(t) for other in others.values()),
                ]
                for name, t in ({call.capitalize(): ours[call] for call in calls} | others).items()
            ],
        )


def _in_process(title: str, stand: Stand, bench: Bench) -> Samples:
    ours: Samples = stand.inside("reads_and_writes", _saved(bench))
    _beside(title, ours, {"the floor": ours["floor"], "a briefing": ours["briefing"]})
    return ours


def _beside(title: str, samples: Samples, bases: Mapping[str, list[float]]) -> None:
    rows = [
        [name.capitalize(), median(t), percentile(t, 0.99), *(median(t) / median(b) for b in bases.values())]
        for name, t in samples.items()
    ]
    table([title, "Median, ms", "p99, ms", *(f"Times {name}" for name in bases)], rows, decimals=2)


def _saved(bench: Bench) -> Path:
    return bench.workload(SIZE).save(bench.scratch / "workload.json")


def _peer(name: str, bench: Bench) -> Samples:
    python = PEERS_ENVIRONMENT / "bin" / "python"
    if not python.exists():
        venv.create(PEERS_ENVIRONMENT, with_pip=True)
    requirements = Path(__file__).with_name("peer-requirements.txt")
    subprocess.run([python, "-m", "pip", "install", "-q", "-r", requirements], check=True, stdout=sys.stderr)
    kept = bench.kept / f"{name}-{bench.shrunk(SIZE)}"
    command = [python, "-m", "benchmarks.speed.competitors", name, bench.scratch / name, kept, _saved(bench)]
    samples: Samples = json.loads(
        subprocess.check_output(list(map(str, command)), cwd=CHECKOUT).splitlines()[-1]
    )
    return samples
