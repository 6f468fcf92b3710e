"""Measurements over HTTP, against `kbportal serve`."""

import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, takewhile
from pathlib import Path

from benchmarks.speed.stand import SPACE, Server, Stand
from benchmarks.speed.stopwatch import Stopwatch
from benchmarks.speed.timing import Samples

CLIENTS = 16


def reads(stand: Stand, server: Server, queries: Iterable[str]) -> Samples:
    watch = Stopwatch(stand, server)
    for query in queries:
        watch.call("briefing", "POST /briefings", {"scope": SPACE, "task": query})
        watch.call("resolve", f"POST /resolve?scope={SPACE}", {"body": query})
    return watch.samples


def requests_a_second(stand: Stand, server: Server, queries: list[str]) -> float:
    """Briefings and resolves in equal parts. The clients share the machine with the server."""
    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(lambda first: reads(stand, server, queries[first::CLIENTS]), range(CLIENTS)))
    return 2 * len(queries) / (time.perf_counter() - start)


def reads_during_import(stand: Stand, server: Server, queries: list[str], articles: Path) -> Samples:
    stand.add_space("arriving")
    with ThreadPoolExecutor(1) as importer:
        loading = importer.submit(stand.load, articles, "arriving")
        samples = reads(stand, server, takewhile(lambda _: not loading.done(), cycle(queries)))
        loading.result()
    return samples
