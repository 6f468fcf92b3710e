"""CSV and TSV: a header that names the columns, then one record a row."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from kbportal.importing.items import Unreadable
from kbportal.importing.lines import MAX_LINE, check_characters
from kbportal.importing.plain_yaml import Pairs
from kbportal.importing.records import Record

_MAX_LINES_ABOVE_HEADER = 50
_SEPARATORS = "\t;|,"  # a comma comes last, as the likeliest to be part of a column's name
_QUOTED = re.compile(r"\"[^\"]*\"?|'")
_UNEVEN = (
    "The header has {header} columns and this row has {row}, so they cannot be matched. "
    "Put quotes around text that holds a separator or a line break, and keep empty cells."
)

IsHeader = Callable[[list[str]], bool]

# The limit is one for the whole process, and its default is smaller than an article.
csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))


@dataclass(frozen=True)
class _Header:
    line: int
    source: str
    dialect: type[csv.Dialect]


def read_spreadsheet(lines: Iterator[str], is_header: IsHeader, columns: str) -> Iterator[Record]:
    """`columns` says in words what `is_header` looks for."""
    header = _find_header(lines, is_header, columns)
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
        if len(cells) < len(names) or any(map(str.strip, cells[len(names) :])):
            yield number, Unreadable(_UNEVEN.format(header=len(names), row=len(cells)))
        else:
            yield number, Pairs(zip(names, cells, strict=False))


def _find_header(lines: Iterator[str], is_header: IsHeader, columns: str) -> _Header | None:
    """The first line with the columns that are needed. None if the file is blank."""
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
        if is_header(names):
            return _Header(number, line, dialect)
    if is_blank and not any(map(str.strip, lines)):
        return None
    raise Unreadable(
        f"No header was found. A row near the top must name the columns {columns}, "
        "separated by commas, semicolons or tabs."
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
