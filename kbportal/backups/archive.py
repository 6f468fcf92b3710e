"""The backup file: JSON Lines in gzip, whose checksum shows any damage.

A header names the migrations that the data had. Each later line is some rows of one table, and the last
line counts them all. Rows are lists, in the order of their line's `columns`.
"""

import base64
import gzip
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO

import orjson

from governance.errors import Invalid

FORMAT = "kbportal backup"
MAX_HEADER_BYTES = 1024 * 1024
DAMAGED = "This backup is cut short or damaged, so nothing was restored. Use another copy."


@dataclass(frozen=True)
class Header:
    made_at: datetime
    migrations: list[tuple[str, str]]


@dataclass(frozen=True)
class Chunk:
    model: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]


def write(file: BinaryIO, header: Header, chunks: Iterable[Chunk]) -> int:
    """Returns the number of rows."""
    total = 0
    with gzip.GzipFile("", "wb", compresslevel=1, fileobj=file) as packed:
        packed.write(_line({"format": FORMAT, **vars(header)}))
        for chunk in chunks:
            packed.write(_line(chunk))
            total += len(chunk.rows)
        packed.write(_line({"total": total}))
    return total


def header_of(path: Path) -> Header | None:
    """None if the file is no backup."""
    try:
        with gzip.open(path) as packed:
            given = orjson.loads(packed.readline(MAX_HEADER_BYTES))
    except (gzip.BadGzipFile, zlib.error, EOFError, orjson.JSONDecodeError):
        return None
    if not isinstance(given, dict) or given.get("format") != FORMAT:
        return None
    return Header(
        datetime.fromisoformat(given["made_at"]), [(app, name) for app, name in given["migrations"]]
    )


def check_whole(path: Path) -> None:
    """The checksum comes last, so without this pass damaged rows would reach the database first."""
    try:
        with gzip.open(path) as packed:
            while packed.read(MAX_HEADER_BYTES):
                pass
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise Invalid(DAMAGED) from None


def chunks_of(path: Path) -> Iterator[Chunk]:
    total = 0
    with gzip.open(path) as packed:
        packed.readline()
        for line in packed:
            given = orjson.loads(line) if line.endswith(b"\n") else {}
            if given.get("total") == total:
                return
            if "rows" not in given:
                break
            total += len(given["rows"])
            yield Chunk(**given)
    raise Invalid(DAMAGED)


def _line(value: object) -> bytes:
    return orjson.dumps(value, default=_as_text, option=orjson.OPT_APPEND_NEWLINE)


def _as_text(value: object) -> str:
    """In the form that a field's `to_python` reads."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)
