"""How much ordinary text screening refuses or marks, and what it costs.

Usage: python -m benchmarks.screening DATA_FOLDER [--show]
Exits with 1 if any text is refused, or if 2% of a set is marked.
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.sets import resolver_sets, sentences
from governance.rules.screening import find_marks, find_secret

MAX_MARKED_SHARE = 0.02


def text_sets(data: Path) -> Iterator[tuple[str, list[str]]]:
    yield "runbooks", [path.read_text("utf-8") for path in sorted((data / "runbooks").rglob("*.md"))]
    for labelled in resolver_sets(data):
        yield labelled.name, [f"{article.title}\n{article.text}" for article in labelled.articles]
    yield "sentences", sentences(data)


def seconds_to_screen(texts: list[str]) -> float:
    started = time.process_time()
    for text in texts:
        find_secret(text)
        find_marks(text)
    return time.process_time() - started


def report_set(name: str, texts: list[str], *, show: bool) -> bool:
    refused = [(number, kind) for number, text in enumerate(texts, 1) if (kind := find_secret(text))]
    marked = [(text, marks) for text in texts if (marks := find_marks(text))]
    share = len(marked) / len(texts)
    each = seconds_to_screen(texts) / len(texts) * 1e6
    print(f"| {name} | {len(texts):,} | {len(refused)} | {len(marked)} ({share:.2%}) | {each:,.0f} |")
    if show:
        for number, kind in refused:
            print(f"    item {number} refused: {kind}")
        for text, (mark, *_) in marked:
            print(f"    {mark.kind}: {text[mark.start : mark.end][:100]!r}")
    return not refused and share < MAX_MARKED_SHARE


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--show", action="store_true", help="list what was refused or marked")
    options = parser.parse_args()
    print("| Set | Items | Refused | Marked | µs an item |\n| --- | --- | --- | --- | --- |")
    passed = [report_set(name, texts, show=options.show) for name, texts in text_sets(options.data)]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    raise SystemExit(main())
