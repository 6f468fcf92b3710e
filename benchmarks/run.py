"""Measures matching and speed, and prints the tables of docs/measurements.md."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks import counterparts, quality, teaching
from benchmarks.briefings import choice
from benchmarks.speed import in_use, scale, side_by_side, upkeep
from benchmarks.speed.bench import SIZE, SIZES, Bench
from deploy import services

MATCHING = {
    "quality": quality.report,
    "teaching": teaching.report,
    "briefings": choice.report,
    "counterparts": counterparts.report,
}
SPEED: dict[str, Callable[[Bench], None]] = {
    "peers": side_by_side.peers,
    "http": side_by_side.over_http,
    "postgresql": side_by_side.on_postgresql,
    "rebuild": upkeep.rebuild,
    "queue": upkeep.queue,
    "scale": scale.report,
    "bulk": scale.bulk,
    "commands": scale.every_command,
}


def prepare(bench: Bench) -> None:
    bench.prepare(SIZE, approved=True)
    for size in SIZES:
        in_use.prepare(bench, size)


# Run only when named: the parts above include them.
SHORT_CUTS: dict[str, Callable[[Bench], None]] = {
    "prepare": prepare,
    "in-process": side_by_side.in_process,
    "mem0": lambda bench: side_by_side.peers(bench, ["Mem0"]),
    "approve": upkeep.approve,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument(
        "--only", choices=[*MATCHING, *SPEED, *SHORT_CUTS], action="append", help="run just this part"
    )
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="keep filled installations here, and reuse them"
    )
    parser.add_argument(
        "--shrink", type=int, default=1, metavar="N", help="divide the speed parts' sizes, to try them"
    )
    options = parser.parse_args()
    services.unwind_on_signals()
    with tempfile.TemporaryDirectory(prefix="kbportal-bench-") as folder:
        data, kept = options.data.resolve(), (options.keep or Path(folder)).resolve()
        for name in options.only or [*MATCHING, *SPEED]:
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                if name in MATCHING:
                    MATCHING[name](data, Path(scratch))
                else:
                    (SPEED | SHORT_CUTS)[name](Bench(data, Path(scratch), kept, options.shrink))


if __name__ == "__main__":
    main()
