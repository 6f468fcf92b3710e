"""Articles as files that the readers turn back into the same articles."""

import hashlib
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any

import orjson
import yaml

_PLAIN_PATH = re.compile(r"(?:(?!node_modules/)[a-z0-9][a-z0-9_-]{0,60}/){0,6}[a-z0-9][a-z0-9_-]{0,100}\.md")
_WINDOWS_DEVICE = re.compile(r"(?:^|/)(?:con|prn|aux|nul|com\d|lpt\d)[./]")


def json_line(
    key: str, title: str, text: str, last_reviewed: datetime | None, fields: Mapping[str, object]
) -> bytes:
    record = {**_described(key, title, last_reviewed, fields), "text": text}
    return orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)


def markdown_file(
    key: str, title: str, text: str, last_reviewed: datetime | None, fields: Mapping[str, object]
) -> bytes:
    # Passing through JSON leaves plain types and no shared objects, for which YAML would write aliases.
    described = orjson.loads(orjson.dumps(_described(key, title, last_reviewed, fields)))
    front_matter = yaml.dump(
        described, Dumper=yaml.CSafeDumper, allow_unicode=True, sort_keys=False, width=-1
    )
    return f"---\n{front_matter}---\n{text}".encode()


def zipped(files: Iterable[tuple[str, bytes]]) -> Iterator[bytes]:
    """A zip, piece by piece. On a stream that cannot seek, zipfile never goes back to what it has written."""
    written: list[bytes] = []

    class Pipe(io.RawIOBase):
        def write(self, data: Any) -> int:
            written.append(bytes(data))
            return len(data)

    with zipfile.ZipFile(Pipe(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files:
            archive.writestr(path, content)
            yield from written
            written.clear()
    yield from written


def file_name(key: str) -> str:
    """A relative path that stays inside its folder, and that no other key has, even where case is ignored.

    A key that is already such a path keeps it. The id in the front matter is what counts on import.
    """
    if _PLAIN_PATH.fullmatch(key) and not _WINDOWS_DEVICE.search(key):
        return key
    words = "-".join(re.findall(r"\w+", key.lower().removesuffix(".md")))[:50].lstrip("_-") or "article"
    # No plain path has a "+", so the two kinds of name cannot meet.
    return f"{words}+{hashlib.sha256(key.encode()).hexdigest()[:16]}.md"


def _described(
    key: str, title: str, last_reviewed: datetime | None, fields: Mapping[str, object]
) -> dict[str, object]:
    described = {"id": key, "title": title, "last_reviewed": last_reviewed, **fields}
    return {name: value for name, value in described.items() if value not in (None, "", [], {})}
