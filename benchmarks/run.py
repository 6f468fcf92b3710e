"""Measures matching and speed, and prints the tables of docs/measurements.md."""

import argparse
import tempfile
from pathlib import Path

from benchmarks import counterparts, quality
from benchmarks.briefings import choice
from benchmarks.speed import scale, side_by_side

PARTS = {
    "quality": quality.report,
    "briefings": choice.report,
    "counterparts": counterparts.report,
    "peers": side_by_side.report,
    "scale": scale.report,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--only", choices=PARTS, action="append", help="run just this part")
    options = parser.parse_args()
    for name in options.only or PARTS:
        with tempfile.TemporaryDirectory(prefix="kbportal-bench-") as scratch:
            PARTS[name](options.data.resolve(), Path(scratch))


if __name__ == "__main__":
    main()
