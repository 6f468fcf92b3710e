"""JSON Lines: one article an object, one object a line."""

from collections.abc import Iterator

import orjson

from kbportal.importing.items import Item, Problem, Unreadable
from kbportal.importing.lines import check_characters
from kbportal.importing.plain_yaml import Pairs
from kbportal.importing.records import read_record


def read_jsonl(file: str, lines: Iterator[str], url_prefix: str) -> Iterator[Item]:
    for number, line in enumerate(lines, 1):
        line = line.removeprefix("\ufeff")  # files joined end to end keep their byte order marks
        if line.strip():
            try:
                yield read_record(file, number, Pairs(_object_on(line).items()), url_prefix)
            except Unreadable as error:
                yield Problem(f"{file}:{number}", error.cause, None)


def _object_on(line: str) -> dict[str, object]:
    try:
        record = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        check_characters(line)
        raise Unreadable(
            f"Not valid JSON at column {error.colno}: {error.msg}. Each line must be one whole object."
        ) from None
    if not isinstance(record, dict):
        raise Unreadable('Each line must be one JSON object, like {"id": "…", "title": "…", "text": "…"}.')
    return record
