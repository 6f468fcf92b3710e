"""An approved import that has been used since, as the benchmark of scale needs it."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from benchmarks.speed import answers, calls
from benchmarks.speed.bench import Bench, Filled
from benchmarks.speed.corpus import Workload
from benchmarks.speed.stand import SPACE, Stand
from benchmarks.speed.stopwatch import Stopwatch, running

PROPOSALS = 200
EXAMPLES = 500
# The worst case for the list of unused claims, which has to look past all the others.
SERVE_ALL_BUT_THE_OLDEST = """
    INSERT OR IGNORE INTO governance_serving (claim_id, actor_id, day, count)
    SELECT claim.id, actor.id, date('now'), 1 FROM governance_claim claim, governance_actor actor
    WHERE claim.id > 50 AND actor.name = 'bot'
"""


def filled(bench: Bench, size: int) -> Filled:
    return bench.copy_of(prepare(bench, size), size)


def prepare(bench: Bench, size: int) -> Path:
    """From the waiting import, which saves embedding it again."""
    folder = bench.kept / f"in-use-{bench.shrunk(size)}"
    if not (folder / "made.json").exists():
        shutil.rmtree(folder, ignore_errors=True)
        waiting = bench.filled(size, approved=False)
        waiting.stand.load(waiting.articles)
        use(waiting.stand, bench.workload(size))
        made = {"tokens": waiting.stand.tokens, "seconds": waiting.import_seconds}
        (waiting.articles.parent / "made.json").unlink()
        shutil.move(waiting.articles.parent, folder)
        (folder / "made.json").write_text(json.dumps(made))
    return folder


def use(stand: Stand, workload: Workload) -> None:
    """Leaves disputes and proposals among the approved claims, kept questions, examples and counts of use."""
    with running([stand]) as (watch,):
        _work(watch, workload)
        stand.wait_until_idle()
    with closing(sqlite3.connect(stand.folder / "kbportal.sqlite3")) as database, database:
        database.execute(SERVE_ALL_BUT_THE_OLDEST)


def _work(watch: Stopwatch, workload: Workload) -> None:
    calls.prepare(watch)
    for claim in watch.call("", f"GET /claims?scope={SPACE}&limit=20")["items"]:
        watch.call("", f"POST /claims/{claim['id']}/endorsements", {"verdict": "contradict", "basis": "No"})
    for text in workload.earlier_writes[:PROPOSALS]:
        calls.propose(watch, text)
    for query in workload.queries:
        watch.call("", f"POST /resolve?scope={SPACE}", {"body": query})
    teaching = {"scope": SPACE, "examples": answers.examples_of(workload.stored[:EXAMPLES])}
    watch.call("", "POST /examples", teaching, "ada")
