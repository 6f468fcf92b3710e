"""The texts that every contender stores and is asked, drawn with a fixed seed."""

import json
import random
from dataclasses import asdict, dataclass
from pathlib import Path

from benchmarks import sets

SEED = 2027
QUERIES = 1000
WRITES = 1000


@dataclass(frozen=True)
class Workload:
    stored: list[str]
    # Half are a run of words from a stored text; half are people's questions, which mostly match nothing.
    queries: list[str]
    writes: list[str]
    earlier_writes: list[str]
    others: list[str]
    # Enough for the longest statement.
    unstored: list[str]

    def save(self, path: Path) -> Path:
        path.write_text(json.dumps(asdict(self)))
        return path

    @classmethod
    def read(cls, path: Path) -> "Workload":
        return cls(**json.loads(path.read_text()))


def draw(data: Path, size: int) -> Workload:
    """Smaller workloads store the first texts of larger ones, and all are asked the same."""
    chance = random.Random(SEED)
    texts = sets.sentences(data)
    chance.shuffle(texts)
    english = [each for each in sets.resolver_sets(data) if not each.name.endswith("-ru")]
    questions = sorted({request.body for each in english for request in each.requests})
    queries = chance.sample(questions, QUERIES // 2)
    for text in texts[: QUERIES // 2]:
        words = text.split()
        start = chance.randrange(max(1, len(words) - 8))
        queries.append(" ".join(words[start : start + chance.randint(6, 12)]))
    chance.shuffle(queries)
    others, writes, earlier = texts[-3 * WRITES : -2 * WRITES], texts[-2 * WRITES : -WRITES], texts[-WRITES:]
    return Workload(texts[:size], queries, writes, earlier, others, texts[-9 * WRITES : -3 * WRITES])


def write_articles(path: Path, texts: list[str], prefix: str = "s", *, overdue: bool = False) -> Path:
    rows = [{"id": f"{prefix}{n}", "text": text} for n, text in enumerate(texts)]
    for row in rows[::5] if overdue else ():
        row["last_reviewed"] = "2020-01-15"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path
