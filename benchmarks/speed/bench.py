"""What the parts of the speed benchmark start from: texts, and filled installations that can be kept."""

import json
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.speed.corpus import QUERIES, WRITES, Workload, draw, write_articles
from benchmarks.speed.stand import Stand

SIZE = 10_000
SIZES = (1_000, 100_000)
FEWEST = 50


@dataclass(frozen=True)
class Filled:
    stand: Stand
    articles: Path
    import_seconds: float


@dataclass(frozen=True)
class Bench:
    data: Path
    # Emptied after each part.
    scratch: Path
    # Outlasts the parts, which work on copies of what it holds.
    kept: Path
    shrink: int = 1

    def shrunk(self, size: int) -> int:
        return max(size // self.shrink, FEWEST)

    def workload(self, size: int) -> Workload:
        whole, writes = draw(self.data, self.shrunk(size)), self.shrunk(WRITES)
        queries, earlier = whole.queries[: self.shrunk(QUERIES)], whole.earlier_writes[:writes]
        return replace(whole, queries=queries, writes=whole.writes[:writes], earlier_writes=earlier)

    def prepare(self, size: int, *, approved: bool) -> Path:
        folder = self.kept / f"{'approved' if approved else 'waiting'}-{self.shrunk(size)}"
        if not (folder / "made.json").exists():
            shutil.rmtree(folder, ignore_errors=True)
            stand = Stand(folder / "data").set_up()
            # A fifth of a waiting import is overdue, so that the stale list has something to show.
            articles = write_articles(
                folder / "stored.jsonl", self.workload(size).stored, overdue=not approved
            )
            made = {"tokens": stand.tokens, "seconds": stand.load(articles, approve=approved)}
            (folder / "made.json").write_text(json.dumps(made))
        return folder

    def filled(self, size: int = SIZE, *, approved: bool = True) -> Filled:
        return self.copy_of(self.prepare(size, approved=approved), size)

    def copy_of(self, kept: Path, size: int) -> Filled:
        made = json.loads((kept / "made.json").read_text())
        folder = shutil.copytree(kept, self.scratch / f"{kept.name}-of-{size}")
        stand = Stand(folder / "data")
        stand.tokens = made["tokens"]
        stand.token("bot")  # Any command migrates, which must not be timed.
        return Filled(stand, folder / "stored.jsonl", made["seconds"])
