"""One drill: load, kills, a wait for the workers to catch up, and the checks."""

import json
import random
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from subprocess import CompletedProcess
from typing import Any

import httpx

from benchmarks.drill import checks
from benchmarks.drill.clients import Client
from benchmarks.drill.ledger import Ledger, Member, Stored, StoredEvent
from deploy.installation import CHECKOUT, Installation

CLIENTS = 16
COPIES = 100
REPLIES_BETWEEN_KILLS = 60
# Longer than the lease that a killed worker leaves on its work.
PATIENCE_SECONDS = 180
STORES = ("postgresql", "redis", "chroma")


@dataclass
class Outcome:
    figures: dict[str, object]
    faults: dict[str, list[str]]


def drill(topology: Installation, kills: int, seed: int) -> Outcome:
    members = [Member(*row) for row in inside(topology.run, f"print_members({CLIENTS})")]
    inside(topology.run, f"add_copies({COPIES})")
    ledger, chance = Ledger(), random.Random(seed)
    with httpx.Client(base_url=topology.url, timeout=60) as http, ThreadPoolExecutor(CLIENTS) as threads:
        clients = {member: Client(member, http, ledger, seed) for member in members}
        running = [threads.submit(client.run) for client in clients.values()]
        try:
            killed = Counter(_keep_killing(topology, ledger, kills, chance))
        finally:
            for client in clients.values():
                client.stopping.set()
        for client_run in running:
            client_run.result()
        waiting = list(ledger.batches)

        def has_caught_up() -> bool:
            waiting[:] = [batch for batch in waiting if not clients[batch[0]].collect(*batch[1:])]
            return not waiting and http.get("/healthz").json() == {"status": "ok", "index_backlog": 0}

        _wait(has_caught_up)
    return _judge(topology, ledger, killed)


def _keep_killing(topology: Installation, ledger: Ledger, kills: int, chance: random.Random) -> Iterator[str]:
    """Victims come in shuffled rounds, so that none is spared. Chroma also loses its files, once."""
    victims: list[str] = []
    chroma = topology.parts.get("chroma")
    files = {"chroma": chroma.log.with_name("chroma")} if chroma else {"web": topology.folder / "chroma"}
    for _ in range(kills):
        _let_clients_work(ledger)
        time.sleep(chance.random())
        if not victims:
            victims = [name for name in topology.parts if name != "postgresql"]
            chance.shuffle(victims)
        part = topology.parts[victims.pop()]
        part.kill()
        if part.name in files:
            shutil.rmtree(files.pop(part.name))
        time.sleep(2 * chance.random())
        part.start()
        part.wait_until_ready()
        yield part.name
    _let_clients_work(ledger)
    # A short drill may not have come to the rarer kinds of work yet.
    _wait(lambda: not any(checks.idleness(ledger)))


def _let_clients_work(ledger: Ledger) -> None:
    before = len(ledger.statuses)
    if not _wait(
        lambda: sum(200 <= status < 300 for status in ledger.statuses[before:]) >= REPLIES_BETWEEN_KILLS
    ):
        raise TimeoutError("The server no longer does what its clients ask.")


def _judge(topology: Installation, ledger: Ledger, killed: Counter[str]) -> Outcome:
    own = {name: part for name, part in topology.parts.items() if name not in STORES}
    died = [
        f"{name} ended by itself" for name, part in topology.parts.items() if part.process.poll() is not None
    ]
    for part in own.values():
        part.stop()
    logs = {name: part.log.read_text() for name, part in own.items()}
    stored = Stored(**inside(topology.run, "print_contents()"))
    stored.events = [StoredEvent(*event) for event in stored.events]
    verified = topology.run("verify", check=False)
    faults = {
        "every acknowledged write is there once": checks.lost_or_doubled(ledger, stored),
        "no decision happened twice": checks.decided_twice(ledger, stored),
        "kbportal verify passes": [verified.stdout + verified.stderr] if verified.returncode else [],
        "a live claim was findable at once, among copies too": checks.unfindable(ledger),
        "the index matches SQL": stored.index_faults,
        "no reply held a claim that its caller may not have": checks.wrongly_served(ledger, stored),
        "no request or process crashed": [*checks.crashes(ledger), *died],
        "no log holds claim text or a token": checks.leaks(logs),
        "every kind of work got through": checks.idleness(ledger),
    }
    figures: dict[str, object] = {
        "kills": dict(killed),
        "requests, by status (0: no reply)": dict(sorted(Counter(ledger.statuses).items())),
        "claims acknowledged": len(ledger.claims),
        "other writes acknowledged": dict(Counter(write.action for write in ledger.writes)),
        "batches acknowledged": len(ledger.batches),
        "claims served and checked": len(ledger.served),
        "new claims looked for": len(ledger.found_at_once),
        "passages compared": stored.passages,
        "rebuilds of the index": sum(log.count("Chroma has lost") for log in logs.values()),
    }
    return Outcome(figures, {check: list(found) for check, found in faults.items()})


def inside(run: Callable[..., CompletedProcess[str]], call: str) -> Any:
    """Calls a function of `stores` in the installation whose commands `run` runs."""
    code = (
        f"import sys; sys.path.append({str(CHECKOUT)!r}); from benchmarks.drill import stores; stores.{call}"
    )
    return json.loads(run("shell", "--no-imports", "--command", code).stdout)


def _wait(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.2)
    return True
