"""JSON Lines: one object a line."""

from collections.abc import Iterator

import orjson

from kbportal.importing.items import Unreadable
from kbportal.importing.lines import check_characters
from kbportal.importing.plain_yaml import Pairs
from kbportal.importing.records import Record


def read_jsonl(lines: Iterator[str]) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        line = line.removeprefix("\ufeff")  # files joined end to end keep their byte order marks
        if line.strip():
            try:
                yield number, Pairs(_object_on(line).items())
            except Unreadable as error:
                yield number, error


def _object_on(line: str) -> dict[str, object]:
    try:
        record = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        check_characters(line)
        raise Unreadable(
            f"Not valid JSON at column {error.colno}: {error.msg}. Each line must be one whole object."
        ) from None
    if not isinstance(record, dict):
        raise Unreadable('Each line must be one JSON object, like {"name": "value"}.')
    return record
