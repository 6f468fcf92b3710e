"""A path or an upload to a stream of items. Bad input yields a `Problem`; it never raises."""

import io
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO

from kbportal.importing import archives, markdown
from kbportal.importing.items import Item, Problem, Skipped, Unreadable
from kbportal.importing.jsonl import read_jsonl
from kbportal.importing.lines import read_lines
from kbportal.importing.records import ARTICLE_COLUMNS, Record, names_an_article, read_records
from kbportal.importing.sites.finding import Sites
from kbportal.importing.spreadsheet import read_spreadsheet
from kbportal.importing.trees import DiskTree, MemoryTree, Tree, name_on_disk, open_file, storable_name

_TABLES: dict[str, Callable[[Iterator[str]], Iterator[Record]]] = {
    **dict.fromkeys([".jsonl", ".ndjson"], read_jsonl),
    **dict.fromkeys(
        [".csv", ".tsv"], lambda lines: read_spreadsheet(lines, names_an_article, ARTICLE_COLUMNS)
    ),
}
SUFFIXES = (*markdown.SUFFIXES, *_TABLES)


@dataclass(frozen=True)
class Items:
    """Read afresh each time, so that an import can look over all of a source without holding it in memory."""

    read: Callable[[], Iterator[Item]]

    def __iter__(self) -> Iterator[Item]:
        return self.read()


def read_path(path: Path, url_prefix: str = "") -> Iterable[Item]:
    """A file in any of the formats, or every Markdown file under a folder, in order of name."""
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where access is denied)
        return read_tree(DiskTree(path), url_prefix)
    return Items(partial(_read_file, name_on_disk(path.name), partial(open_file, path), None, url_prefix))


def read_upload(name: str, content: bytes, url_prefix: str = "") -> Iterable[Item]:
    # Some browsers send the whole path, with either kind of slash.
    file = storable_name(PureWindowsPath(name).name)
    return Items(partial(_read_file, file, partial(io.BytesIO, content), None, url_prefix))


def read_tree(tree: Tree, url_prefix: str = "") -> Iterable[Item]:
    return Items(partial(_read_tree, tree, Sites(tree), url_prefix))


def _read_tree(tree: Tree, sites: Sites, url_prefix: str) -> Iterator[Item]:
    for entry in tree.entries:
        if not isinstance(entry, str):
            yield entry
        elif _suffix(entry) in markdown.SUFFIXES:
            yield from _read_file(entry, partial(tree.open, tree.base / entry), sites, url_prefix)
        elif _suffix(entry) in _TABLES:
            yield Skipped(f"{entry}:1", "Only Markdown is read from a folder. Import this by itself.")
        else:
            yield Skipped(f"{entry}:1", "It is not Markdown.")


def _read_file(
    file: str, opener: Callable[[], IO[bytes]], sites: Sites | None, url_prefix: str
) -> Iterator[Item]:
    item = None
    try:
        with opener() as stream:
            for item in _read_lines(file, read_lines(stream), sites, url_prefix):
                yield item
    except Unreadable as error:
        yield Problem(f"{file}:{error.line}", error.cause, None)
    except OSError as error:
        yield Problem(f"{file}:1", f"The file cannot be read: {error.strerror}.", None)
    else:
        if item is None:
            yield Skipped(f"{file}:1", "It is empty.")


def _read_lines(file: str, lines: Iterator[str], sites: Sites | None, url_prefix: str) -> Iterable[Item]:
    if _suffix(file) in markdown.SUFFIXES:
        site = (sites or Sites(MemoryTree({}))).of(file)
        return [markdown.read_markdown(file, lines, site, url_prefix)]
    if reader := _TABLES.get(_suffix(file)):
        return read_records(file, reader(lines), url_prefix)
    if file.lower().endswith(archives.SUFFIXES):
        raise Unreadable("This is an archive. Unpack it, and import its folder.")
    raise Unreadable("This kind of file is not read. Save it as Markdown, JSON Lines, CSV or TSV.")


def _suffix(file: str) -> str:
    return PurePosixPath(file).suffix.lower()
