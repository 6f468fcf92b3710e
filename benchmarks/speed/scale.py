"""Every page, call, tool and command at 1,000 and at 100,000 claims.

The installations run side by side and take turns, so that a slow moment of the machine hits them both alike.
"""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from benchmarks.speed import answers, calls, commands, in_use, pages, served, webhooks
from benchmarks.speed.bench import SIZES, Bench
from benchmarks.speed.corpus import Workload, write_articles
from benchmarks.speed.stand import Stand
from benchmarks.speed.stopwatch import Stopwatch, running
from benchmarks.speed.timing import median
from benchmarks.tables import table

T = TypeVar("T")
HEADS = [f"{size:,}" for size in SIZES]
SMALL_SPACE = 20
ROUNDS = 7
READS = 200


def report(bench: Bench) -> None:
    workload = bench.workload(max(SIZES))
    texts, queries = iter(workload.others), workload.queries[:READS]

    def rounds(count: int, size: int) -> list[list[str]]:
        return [[next(texts) for _ in range(size)] for _ in range(count)]

    with running([in_use.filled(bench, size).stand for size in SIZES]) as watches:
        compare("Pages", watches, lambda watch, _: pages.look(watch), range(ROUNDS))
        compare("Reads", watches, calls.reads, queries)
        compare("Writes", watches, calls.propose, workload.writes[:READS])
        compare("API", watches, calls.api, rounds(ROUNDS, 3))
        compare("Verdicts", watches, calls.verdicts, rounds(ROUNDS, 3))
        compare("Teaching by API", watches, answers.api, rounds(ROUNDS, 2))
        compare("Batches", watches, calls.batch, [queries[start::3] for start in range(3)])
        compare("Publishing", watches, calls.publish, rounds(3, 1))
        compare("MCP", watches, calls.mcp, rounds(ROUNDS, 2))
        compare("Forms", watches, pages.post_forms, rounds(ROUNDS, 9))
        compare("Counterparts", watches, pages.counterparts, rounds(ROUNDS, 3))
        compare("Teaching by form", watches, answers.forms, rounds(ROUNDS, 4))
        compare("Tokens", watches, lambda watch, _: pages.tokens(watch), range(ROUNDS))
        compare("Webhooks", watches, webhooks.life, rounds(3, 2))
        compare("Uploads", watches, pages.upload, rounds(3, 20))
        _load(watches, queries)
        _small_space(watches[-1], workload, bench.scratch)


def bulk(bench: Bench) -> None:
    """The requests that take seconds, once each: they read a whole space, or the longest statement."""
    workload = bench.workload(max(SIZES))
    with running([in_use.filled(bench, size).stand for size in SIZES]) as watches:
        compare("The longest statement", watches, calls.longest, [workload.unstored[:: bench.shrink]])
        compare("History", watches, lambda watch, _: pages.check_history(watch), range(1))
        compare("Downloads", watches, lambda watch, _: pages.download(watch), range(1))
        compare("The whole space", watches, calls.whole_space, [workload.others])


def every_command(bench: Bench) -> None:
    texts = bench.workload(min(SIZES)).others
    filled = [in_use.filled(bench, size) for size in SIZES]
    small, large = (commands.seconds(each.stand, each.articles, texts) for each in filled)
    table(["Command, seconds", *HEADS], [[name, small[name], large[name]] for name in small])


def compare(
    title: str, watches: Sequence[Stopwatch], script: Callable[[Stopwatch, T], object], rounds: Iterable[T]
) -> None:
    for watch in watches:
        watch.samples.clear()
    for argument in rounds:
        for watch in watches:
            script(watch, argument)
    rows = []
    for name, times in watches[-1].samples.items():
        small, large = (median(watch.samples[name]) for watch in watches)
        rows.append([name, small, large, max(times), f"{large / small:.2f}"])
    table([f"{title}: median, ms", *HEADS, "Its slowest", "Ratio"], rows)


def _small_space(large: Stopwatch, workload: Workload, scratch: Path) -> None:
    articles = write_articles(scratch / "small.jsonl", workload.stored[:SMALL_SPACE])
    lonely = Stand(scratch / "alone").set_up()
    for stand in (lonely, large.stand):
        stand.add_space("small")
        stand.load(articles, "small")
    queries = workload.queries[:READS]
    with running([lonely]) as (alone,):
        replies = [[calls.reads(each, text, "small") for each in (alone, large)] for text in queries]
    rows = []
    for place, name in enumerate(("Briefing in small", "Resolve in small")):
        pairs = [(one[place], other[place]) for one, other in replies]
        answered, same = sum(bool(one) for one, _ in pairs), sum(one == other for one, other in pairs)
        rows.append([name, median(alone.samples[name]), median(large.samples[name]), answered, same])
    table(["Median, ms", "Alone", f"Beside {HEADS[-1]}", "Not empty", "The same reply"], rows)


def _load(watches: Sequence[Stopwatch], queries: list[str]) -> None:
    rates = [served.requests_a_second(watch.stand, watch.server, queries) for watch in watches]
    rows: list[list[object]] = [
        ["Seconds until its first briefing", *(watch.server.seconds_to_ready for watch in watches)],
        [f"Requests a second from {served.CLIENTS} clients", *rates],
        ["Peak memory, MiB", *(watch.server.peak_mebibytes() for watch in watches)],
    ]
    table(["The server", *HEADS], rows)
