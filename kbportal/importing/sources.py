"""A path or an upload to a stream of items. Bad input yields a `Problem`; it never raises."""

import io
import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePath, PureWindowsPath
from typing import IO

from kbportal.importing.items import Item, Problem, Row, Skipped, Unreadable
from kbportal.importing.jsonl import read_jsonl
from kbportal.importing.lines import read_lines
from kbportal.importing.markdown import read_markdown
from kbportal.importing.spreadsheet import read_spreadsheet

_READERS: dict[str, Callable[[str, Iterator[str]], Iterator[Item]]] = {
    ".md": read_markdown,
    ".markdown": read_markdown,
    ".jsonl": read_jsonl,
    ".ndjson": read_jsonl,
    ".csv": read_spreadsheet,
    ".tsv": read_spreadsheet,
}
SUFFIXES = tuple(_READERS)


def read_path(path: Path) -> Iterator[Item]:
    """A file in any of the formats, or every Markdown file under a folder, in order of name."""
    is_folder = os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises where access is denied)
    return _once_each(_read_folder(path) if is_folder else _read_file(path, _on_disk(path.name)))


def read_upload(name: str, content: bytes) -> Iterator[Item]:
    # Some browsers send the whole path, with either kind of slash.
    return _once_each(_read_stream(_shown(PureWindowsPath(name).name), io.BytesIO(content)))


def read_uploads(files: Iterable[tuple[str, bytes]]) -> Iterator[Item]:
    """Several files as one source."""
    return _once_each(item for name, content in files for item in read_upload(name, content))


def _once_each(items: Iterator[Item]) -> Iterator[Item]:
    first_places: dict[str, str] = {}
    for item in items:
        if isinstance(item, Row) and item.key in first_places:
            cause = f"Its id is already used at {first_places[item.key]}. Give each article its own."
            item = Problem(item.place, cause, item.key)
        elif not isinstance(item, Skipped) and item.key is not None:
            first_places.setdefault(item.key, item.place)
        yield item


def _read_folder(folder: Path) -> Iterator[Item]:
    root = Path(os.path.realpath(folder))
    unlisted: list[OSError] = []
    for parent, folders, files in os.walk(root, onerror=unlisted.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in [*sorted(name for name in files if not name.startswith(".")), *folders]:
            path = Path(parent, name)
            file, reader = _on_disk(path.relative_to(root).as_posix()), _READERS.get(path.suffix.lower())
            if name in folders and not os.path.islink(path):  # noqa: PTH114 (as for is_dir)
                continue
            if name in folders:
                yield Skipped(f"{file}:1", "It is a link to a folder, which is not followed.")
            elif reader is None:
                continue
            elif not Path(os.path.realpath(path)).is_relative_to(root):
                yield Skipped(f"{file}:1", "It is a link that leads out of the folder.")
            elif reader is not read_markdown:
                yield Skipped(f"{file}:1", "Only Markdown is read from a folder. Import this by itself.")
            else:
                yield from _read_file(path, file)
    for error in unlisted:
        place = f"{_on_disk(Path(error.filename).relative_to(root).as_posix())}:1"
        yield Problem(place, f"The folder cannot be read: {error.strerror}.", None)


def _read_file(path: Path, file: str) -> Iterator[Item]:
    try:
        if path.exists() and not path.is_file():  # opening a pipe would wait for ever
            yield Problem(f"{file}:1", "This is not an ordinary file.", None)
            return
        with path.open("rb") as stream:
            yield from _read_stream(file, stream)
    except OSError as error:
        yield Problem(f"{file}:1", f"The file cannot be read: {error.strerror}.", None)


def _read_stream(file: str, stream: IO[bytes]) -> Iterator[Item]:
    reader = _READERS.get(PurePath(file).suffix.lower())
    if reader is None:
        cause = f"This kind of file is not read. Save it as one of {', '.join(SUFFIXES)}."
        yield Problem(f"{file}:1", cause, None)
        return
    item = None
    try:
        for item in reader(file, read_lines(stream)):
            yield item
    except Unreadable as error:
        yield Problem(f"{file}:{error.line}", error.cause, None)
    else:
        if item is None:
            yield Skipped(f"{file}:1", "It is empty.")


def _on_disk(name: str) -> str:
    """Names are read as UTF-8 whatever the locale, so that a scheduled import finds the same ids."""
    return _shown(os.fsencode(name).decode(errors="backslashreplace"))


def _shown(name: str) -> str:
    """A file's name in a form that can be stored, and that is the same on macOS, which decomposes accents."""
    return unicodedata.normalize("NFC", name).encode(errors="backslashreplace").decode().replace("\0", r"\0")
