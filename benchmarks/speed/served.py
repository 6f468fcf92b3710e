"""Measurements over HTTP, against `kbportal serve`."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, takewhile
from pathlib import Path

from benchmarks.speed.stand import SPACE, Connection, Server, Stand
from benchmarks.speed.timing import Samples, in_turns

CLIENTS = 16


def reads(stand: Stand, server: Server, queries: Iterable[str]) -> Samples:
    connection = Connection(server.port, stand.tokens["bot"])
    calls: dict[str, Callable[[str], object]] = {
        "briefing": lambda text: connection.post("/briefings", {"scope": SPACE, "task": text}),
        "resolve": lambda text: connection.post(f"/resolve?scope={SPACE}", {"body": text}),
    }
    return in_turns(calls, queries)


def requests_a_second(stand: Stand, server: Server, queries: list[str]) -> float:
    """Briefings and resolves in equal parts. The clients share the machine with the server."""
    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as clients:
        list(
            clients.map(
                lambda n: reads(stand, server, queries[n :: CLIENTS // 4]), [n % 4 for n in range(CLIENTS)]
            )
        )
    return 2 * 4 * len(queries) / (time.perf_counter() - start)


def reads_during_import(stand: Stand, server: Server, queries: list[str], articles: Path) -> Samples:
    stand.add_space("arriving")
    with ThreadPoolExecutor(1) as importer:
        loading = importer.submit(stand.load, articles, "arriving")
        samples = reads(stand, server, takewhile(lambda _: not loading.done(), cycle(queries)))
        loading.result()
    return samples
