"""Work on a whole space: rebuilding its index, and searching and approving a large import."""

import re
import shutil
import time
from urllib.parse import urlencode

from benchmarks.speed import pages, scale, served
from benchmarks.speed.bench import SIZES, Bench
from benchmarks.speed.stopwatch import Stopwatch, running
from benchmarks.tables import table


def rebuild(bench: Bench) -> None:
    filled = bench.filled()
    stand = filled.stand
    with stand.serving():
        stand.wait_until_idle()
    shutil.rmtree(stand.folder / "chroma")
    start = time.perf_counter()
    with stand.serving():
        stand.wait_for_index()
        taken = {"Starting a server that has lost Chroma, until it is refilled": time.perf_counter() - start}
    assert any((stand.folder / "chroma").iterdir())
    taken |= {"reindex": stand.seconds("reindex"), "import": filled.import_seconds}
    rows = [[name, seconds, filled.import_seconds / seconds] for name, seconds in taken.items()]
    table(["Rebuilding", "Seconds", "Times as fast as importing"], rows)


def queue(bench: Bench) -> None:
    """A page that finds something draws more, so the first three words find the same at both SIZES."""
    everything = " ".join(bench.workload(SIZES[-1]).stored).lower()
    titles = " ".join(text[:100] for text in bench.workload(SIZES[0]).stored).lower()
    rare = next(word for word in re.findall(r" ([a-z]{7,}) ", titles) if everything.count(word) == 1)
    words = {"in one claim": rare, "in none": "zebroid", "in none, not ASCII": "жираф", "volcano": "volcano"}

    def search(watch: Stopwatch, _: object) -> None:
        for name, word in words.items():
            watch.open_page(f"A word: {name}", f"queue?{urlencode({'q': word})}")

    stands = [bench.filled(size, approved=False).stand for size in SIZES]
    with running(stands) as watches:
        scale.compare("The queue's search", watches, search, range(33))
        scale.compare("Every claim waiting", watches, lambda watch, _: pages.look(watch), range(scale.ROUNDS))


def approve(bench: Bench) -> None:
    filled = bench.filled(SIZES[-1], approved=False)
    rows = [
        ["import, s", filled.import_seconds],
        ["import --approve-as, s", filled.stand.load(filled.articles)],
    ]
    with filled.stand.serving() as server:
        served.requests_a_second(filled.stand, server, bench.workload(SIZES[0]).queries)
        filled.stand.wait_until_idle()
        rows.append(
            [
                f"Peak memory after {served.CLIENTS} clients and the daily jobs, MiB",
                server.peak_mebibytes(),
            ]
        )
    table([f"A waiting import of {bench.shrunk(SIZES[-1]):,}", ""], rows)
