"""Every page, call, tool and command at 1,000, 10,000 and 100,000 claims.

The installations run side by side and take turns, so that a slow moment of the machine hits them all alike.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypeVar

from benchmarks.speed import calls, commands, pages, served
from benchmarks.speed.bench import SIZES, Bench
from benchmarks.speed.corpus import Workload, write_articles
from benchmarks.speed.stand import SPACE, Stand
from benchmarks.speed.stopwatch import Stopwatch
from benchmarks.speed.timing import median, percentile
from benchmarks.tables import table

T = TypeVar("T")
HEADS = [f"{size:,}" for size in SIZES]
SMALL_SPACE = 20
ROUNDS = 11
# Reindexing more takes as long as importing it, and shows nothing new.
MOST_TO_REINDEX = 10_000


def report(bench: Bench) -> None:
    workload, scratch = bench.workload(max(SIZES)), bench.scratch
    filled = [bench.filled(size, approved=False) for size in SIZES]
    stands, files = [each.stand for each in filled], [each.articles for each in filled]
    imports = [{"import, all": each.import_seconds} for each in filled]
    with running(stands) as watches:
        # First, or the daily check would run in the background of everything else.
        compare("History", watches, lambda watch, _: pages.check_history(watch), range(1))
        compare("Pages, every claim waiting", watches, lambda watch, _: pages.look(watch), range(ROUNDS))
    for stand, file, taken in zip(stands, files, imports, strict=True):
        taken["import --approve-as, all waiting"] = stand.load(file)
    with running(stands) as watches:
        for watch in watches:
            _put_to_use(watch, workload)
        compare("Pages, all approved", watches, lambda watch, _: pages.look(watch), range(ROUNDS))
        compare("Reads", watches, calls.reads, workload.queries)
        _small_space(watches[-1], workload, scratch)
        compare("Writes", watches, calls.propose, workload.writes)
        _load(watches, workload)
        interfaces(watches, workload)
    for size, stand, file, taken in zip(SIZES, stands, files, imports, strict=True):
        taken |= commands.seconds(stand, file, workload.others, reindex=size <= MOST_TO_REINDEX)
    table(["Command, seconds", *HEADS], [[n, *(taken.get(n, "") for taken in imports)] for n in imports[0]])


def interfaces(watches: Sequence[Stopwatch], workload: Workload) -> None:
    texts = iter(workload.others)

    def rounds(count: int, size: int) -> list[list[str]]:
        return [[next(texts) for _ in range(size)] for _ in range(count)]

    compare("API", watches, calls.api, rounds(ROUNDS, 3))
    compare("Batches", watches, calls.batch, [workload.queries[start::5] for start in range(5)])
    compare("MCP", watches, calls.mcp, rounds(ROUNDS, 2))
    compare("Forms", watches, pages.post_forms, rounds(ROUNDS, 9))
    compare("Uploads", watches, pages.upload, rounds(3, 20))
    compare("Downloads", watches, lambda watch, _: pages.download(watch), range(1))
    compare("The whole space", watches, calls.whole_space, rounds(1, 1))


@contextmanager
def running(stands: Sequence[Stand]) -> Iterator[list[Stopwatch]]:
    with ExitStack() as servers:
        watches = [
            Stopwatch(stand, servers.enter_context(stand.serving(KB_METRICS_TOKEN=calls.METRICS_TOKEN)))
            for stand in stands
        ]
        for watch in watches:
            watch.log_in()
        yield watches


def compare(
    title: str,
    watches: Sequence[Stopwatch],
    script: Callable[[Stopwatch, T], object],
    rounds: Iterable[T],
    sizes: Sequence[int] = SIZES,
) -> None:
    for watch in watches:
        watch.samples.clear()
    for argument in rounds:
        for watch in watches:
            script(watch, argument)
    rows = []
    for name, times in watches[-1].samples.items():
        *smaller, largest = medians = [median(watch.samples[name]) for watch in watches]
        rows.append([name, *medians, percentile(times, 0.99), *(f"{largest / m:.2f}" for m in smaller)])
    heads = [f"{size:,}" for size in sizes]
    table([f"{title}: median, ms", *heads, "Its p99", *(f"To {head}" for head in heads[:-1])], rows)


def _put_to_use(watch: Stopwatch, workload: Workload) -> None:
    """A space in use holds disputes and proposals among its approved claims, and reads must get past them."""
    calls.prepare(watch)
    for claim in watch.call("", f"GET /claims?scope={SPACE}&limit=20")["items"]:
        watch.call("", f"POST /claims/{claim['id']}/endorsements", {"verdict": "contradict", "basis": "No"})
    for text in workload.earlier_writes:
        calls.propose(watch, text)


def _small_space(large: Stopwatch, workload: Workload, scratch: Path) -> None:
    articles = write_articles(scratch / "small.jsonl", workload.stored[:SMALL_SPACE])
    lonely = Stand(scratch / "alone").set_up()
    for stand in (lonely, large.stand):
        stand.add_space("small")
        stand.load(articles, "small")
    with running([lonely]) as (alone,):
        replies = [[calls.reads(each, text, "small") for each in (alone, large)] for text in workload.queries]
    rows = []
    for place, name in enumerate(("Briefing in small", "Resolve in small")):
        pairs = [(one[place], other[place]) for one, other in replies]
        answered, same = sum(bool(one) for one, _ in pairs), sum(one == other for one, other in pairs)
        rows.append([name, median(alone.samples[name]), median(large.samples[name]), answered, same])
    table(["Median, ms", "Alone", f"Beside {HEADS[-1]}", "Not empty", "The same reply"], rows)


def _load(watches: Sequence[Stopwatch], workload: Workload) -> None:
    rates = [served.requests_a_second(watch.stand, watch.server, workload.queries) for watch in watches]
    rows: list[list[object]] = [
        ["Seconds until its first briefing", *(watch.server.seconds_to_ready for watch in watches)],
        [f"Requests a second from {served.CLIENTS} clients", *rates],
        ["Peak memory, MiB", *(watch.server.peak_mebibytes() for watch in watches)],
    ]
    table(["The server", *HEADS], rows)
