"""CSV and TSV: a header that names the columns, then one article a row."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from kbportal.importing.items import Item, Problem, Unreadable
from kbportal.importing.lines import MAX_LINE, check_characters
from kbportal.importing.plain_yaml import Pairs
from kbportal.importing.records import names_an_article, read_record

_MAX_LINES_ABOVE_HEADER = 50
_SEPARATORS = "\t;|,"  # a comma comes last, as the likeliest to be part of a column's name
_QUOTED = re.compile(r"\"[^\"]*\"?|'")

# The limit is one for the whole process, and its default is smaller than an article.
csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))


@dataclass(frozen=True)
class _Header:
    line: int
    source: str
    dialect: type[csv.Dialect]


def read_spreadsheet(file: str, lines: Iterator[str], url_prefix: str) -> Iterator[Item]:
    header = _find_header(lines)
    if header is None:
        return
    rows = _rows(header, lines)
    _, names = next(rows)
    while not names[-1].strip():
        names.pop()
    for number, cells in rows:
        is_header_again = cells[: len(names)] == names
        if is_header_again or not any(map(str.strip, cells)):
            continue
        try:
            _check_width(cells, len(names))
            yield read_record(file, number, Pairs(zip(names, cells, strict=False)), url_prefix)
        except Unreadable as error:
            yield Problem(f"{file}:{number}", error.cause, None)


def _find_header(lines: Iterator[str]) -> _Header | None:
    """The first line with the columns that an article needs. None if the file is blank."""
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    is_blank = True
    for number, line in enumerate(islice(lines, _MAX_LINES_ABOVE_HEADER + 1), 1):
        is_blank = is_blank and not line.strip()
        if "\0" in line:
            check_characters(line, number)
        try:
            # The sniffer is not shown quotes. It takes minutes over some, and mistakes apostrophes for them.
            dialect = sniffer.sniff(_QUOTED.sub("x", line[:4096]), _SEPARATORS)
            names = next(csv.reader([line], dialect))
        except csv.Error:
            continue
        if names_an_article(names):
            return _Header(number, line, dialect)
    if is_blank and not any(map(str.strip, lines)):
        return None
    raise Unreadable(
        "No header was found. A row near the top must name the columns “id” and “text”, or “question” "
        "and “answer”, separated by commas, semicolons or tabs."
    )


def _rows(header: _Header, lines: Iterator[str]) -> Iterator[tuple[int, list[str]]]:
    """Each row from the header on, with the line where it starts."""
    reader = csv.reader(chain([header.source], lines), header.dialect, doublequote=True, strict=True)
    number = header.line
    try:
        for cells in reader:
            yield number, cells
            number = header.line + reader.line_num
    except csv.Error as error:
        # Where this row ends is unknown, so reading on could take the rest of its text for articles.
        raise Unreadable(
            f"A cell in this row is too long or wrongly quoted ({error}). A quoted cell ends with a quote, "
            'and a quote inside it is written twice (""). The rest of the file was not read.',
            number,
        ) from None


def _check_width(cells: list[str], width: int) -> None:
    if len(cells) < width or any(map(str.strip, cells[width:])):
        raise Unreadable(
            f"The header has {width} columns and this row has {len(cells)}, so they cannot be matched. "
            "Put quotes around text that holds a separator or a line break, and keep empty cells."
        )
