"""The jobs that run in one process with the product. Each prints its result as JSON."""

import json
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from benchmarks.speed.corpus import Workload
from benchmarks.speed.stand import SPACE, Connection
from benchmarks.speed.timing import Samples, interleaved
from benchmarks.speed.wsgi import InProcess

BLOCK = 100


class Jobs:
    def __init__(self, admin_token: str, agent_token: str) -> None:
        self._app, self._token = InProcess(), agent_token
        self._admin = {"HTTP_AUTHORIZATION": f"Bearer {admin_token}"}
        self._agent = {"HTTP_AUTHORIZATION": f"Bearer {agent_token}"}
        # Models can be imported only now that Django has started.
        self._models = import_module("governance.models")
        self._embedder = import_module("retrieval.index.embedding").embedder()

    def reads_and_writes(self, workload: str) -> Samples:
        work = Workload.read(Path(workload))
        reads = interleaved({"floor": self._floor(), **_reads(self._post)}, work.queries)
        policy = {"mode": "auto", "max_pending_per_agent": 10_000}
        self._app.request("PATCH", f"/api/v1/policy?scope={SPACE}", self._admin, policy)
        calls = {"propose": lambda text: self._post("/claims", {"scope": SPACE, "statement": text})}
        return reads | interleaved(calls, work.writes)

    def reads_over_http(self, workload: str, port: str) -> Samples:
        """Against a server on a copy of this installation, with the floor measured here."""
        connection, queries = Connection(int(port)), Workload.read(Path(workload)).queries
        remote = _reads(lambda path, body: connection.call("POST", f"/api/v1{path}", self._token, body))
        sides = ({"floor": self._floor()}, remote)
        samples: Samples = defaultdict(list)
        # In long blocks, or each process would push the other's model out of the processor's cache.
        for start in range(0, len(queries), BLOCK):
            for calls in sides:
                for name, times in interleaved(calls, queries[start : start + BLOCK]).items():
                    samples[name] += times
        return samples

    def embedding_rate(self, workload: str) -> float:
        texts = Workload.read(Path(workload)).stored[:3000]
        start = time.perf_counter()
        self._embedder.embed(texts)
        return len(texts) / (time.perf_counter() - start)

    def _floor(self) -> Callable[[str], object]:
        generation = import_module("retrieval.index.state").usable().generation
        space_id = self._models.Space.objects.get(name=SPACE).id
        chroma = import_module("retrieval.index.chroma").Collection(generation, space_id)._open()
        return lambda text: chroma.query(self._embedder.embed([text]), n_results=12, include=["distances"])

    def _post(self, path: str, body: object) -> None:
        self._app.request("POST", f"/api/v1{path}", self._agent, body)


def _reads(post: Callable[[str, object], object]) -> dict[str, Callable[[str], object]]:
    return {
        "briefing": lambda text: post("/briefings", {"scope": SPACE, "task": text}),
        "resolve": lambda text: post(f"/resolve?scope={SPACE}", {"body": text}),
    }


def main(job: str, admin_token: str, agent_token: str, *args: str) -> None:
    result: Any = getattr(Jobs(admin_token, agent_token), job)(*args)
    print(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
