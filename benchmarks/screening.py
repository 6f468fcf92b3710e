"""How much ordinary text screening refuses or marks, and what it costs.

Usage: python -m benchmarks.screening DATA_FOLDER [--show]
Exits with 1 if any text is refused, or if 2% of a set is marked.
"""

import argparse
import gzip
import json
import time
from collections.abc import Iterator
from pathlib import Path

from governance.rules.screening import find_marks, find_secret

MAX_MARKED_SHARE = 0.02
LONGEST_TEXT = 512 * 1024

# Each is repeated to fill a text. They begin a pattern again and again without finishing it.
AWKWARD_PIECES = [
    "a", " ", "\n", "0", "1 ", "+1", "a@", "a.", "a@a.", "@", "://", "://a:", "://a:pass@b ",
    "eyJ", ".eyJ", "-eyJ.", "sk-", "sk-proj-", "ghp_", "kbp_x_", "glpat-", "glagent-x", "xoxb-1-", "AKIA",
    "pypi-AgEIcHlwaS5vcmc", "hvs.a_", "BEGIN PRIVATE KEY", "BEGIN PRIVATE KEY-----\nA: ",
    "password", "password=", "token: word ", "token=a.a.a_", "Bearer ", "4111 ", "4111111111111112,",
    "DE00 ", "passport 1", "User:", "User: a\n", "User: a\n" + "\n" * 20, "[10:00] a: ",
    "2027-01-02 10:00:00", "2027-01-02 10:00:00\n\n", "  at a:1", "  at " + "a:1" * 100 + "x\n",
    "\u200b", "\u05d0\u200f", "\u05d0" + "a\u200e" * 19, "\u0645\u200c", "\U0001f468\u200d", "a\u00ad",
]  # fmt: skip


def text_sets(data: Path) -> Iterator[tuple[str, list[str]]]:
    yield "runbooks", [path.read_text("utf-8") for path in sorted((data / "runbooks").rglob("*.md"))]
    for path in sorted(data.glob("resolver/*/articles.jsonl")):
        articles = map(json.loads, path.read_bytes().splitlines())
        yield path.parent.name, [f"{article['title']}\n{article['text']}" for article in articles]
    with gzip.open(data / "sentences.txt.gz", "rt", encoding="utf-8") as sentences:
        yield "sentences", [line.rstrip("\n") for line in sentences]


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


def report_awkward_texts() -> None:
    def seconds(piece: str, length: int) -> float:
        return seconds_to_screen([piece * (length // len(piece.encode()))])

    print(f"\nThe slowest of {len(AWKWARD_PIECES)} awkward texts\n")
    print("| Repeated piece | ms at 128 KiB | ms at 512 KiB |\n| --- | --- | --- |")
    timings = sorted(((seconds(piece, LONGEST_TEXT), piece) for piece in AWKWARD_PIECES), reverse=True)
    for whole, piece in timings[:5]:
        print(f"| `{piece[:24]!a}` | {seconds(piece, LONGEST_TEXT // 4) * 1e3:.0f} | {whole * 1e3:.0f} |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--show", action="store_true", help="list what was refused or marked")
    options = parser.parse_args()
    print("| Set | Items | Refused | Marked | µs an item |\n| --- | --- | --- | --- | --- |")
    passed = [report_set(name, texts, show=options.show) for name, texts in text_sets(options.data)]
    report_awkward_texts()
    return 0 if all(passed) else 1


if __name__ == "__main__":
    raise SystemExit(main())
