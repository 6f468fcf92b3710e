"""Examples for the resolver from a CSV or JSON Lines file, such as an export of past tickets."""

import csv
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import IO, NamedTuple

import orjson

from governance.errors import Invalid, Refusal
from governance.rules.access import Caller
from governance.rules.fields import Scope
from kbportal.importing.items import Unreadable
from kbportal.importing.lines import check_characters, read_lines
from retrieval.teaching import examples, naming
from retrieval.teaching.examples import MAX_A_CALL, MAX_EXAMPLES, Pair, Teaching

QUESTION_NAMES = ("question", "body", "message", "text")
ARTICLE_NAMES = ("article", "article_id", "answers", "answer")
NO_COLUMNS = "It needs a “question” and an “article”, which is empty where nothing should answer."


class Loaded(NamedTuple):
    taught: int
    # Each has a line's number, and why it was left out.
    skipped: list[tuple[int, str]]


def load(stream: IO[bytes], scope: Scope, *, by: Caller) -> Loaded:
    """Teaches every row that can be read. A file that cannot be read to its end, or would not fit, teaches nothing."""
    space_id = by.membership(scope.space, "reviewer").space_id
    pairs, skipped = dict[int, Pair](), list[tuple[int, str]]()
    try:
        for line, record in _records(read_lines(stream)):
            if len(pairs) + len(skipped) >= MAX_EXAMPLES:
                raise Unreadable(f"A file may have at most {MAX_EXAMPLES:,} rows.", line)
            try:
                pairs[line] = _pair(record, space_id)
            except Refusal as refusal:
                skipped.append((line, refusal.detail))
    except Unreadable as error:
        raise Invalid(f"Line {error.line}: {error.cause} Nothing was taught.") from None
    known = naming.claims_named(by, scope, (pair.article for pair in pairs.values() if pair.article))
    skipped += [
        (line, naming.UNKNOWN) for line, pair in pairs.items() if pair.article and pair.article not in known
    ]
    good = [pair for pair in pairs.values() if not pair.article or pair.article in known]
    examples.require_room(space_id, scope.segment, [pair.question for pair in good])
    taught = set[int]()
    for start in range(0, len(good), MAX_A_CALL):
        teaching = Teaching(scope=str(scope), examples=good[start : start + MAX_A_CALL])
        taught.update(example.id for example in examples.teach(teaching, by=by))
    return Loaded(len(taught), sorted(skipped))


def _records(lines: Iterator[str]) -> Iterator[tuple[int, Mapping[str, object] | str]]:
    """Each row with its line's number. A row that cannot be read comes as the reason."""
    start, first = next(((n, line) for n, line in enumerate(lines, 1) if line.strip()), (1, ""))
    check_characters(first, start)
    if first.lstrip().startswith("{"):
        yield from ((n, _object(line)) for n, line in enumerate(chain([first], lines), start) if line.strip())
        return
    reader = csv.reader(chain([first], lines), delimiter=max(",;\t", key=first.count), strict=True)
    line = start
    try:
        names = [_column(name) for name in next(reader, [])]
        if set(names).isdisjoint(QUESTION_NAMES) or set(names).isdisjoint(ARTICLE_NAMES):
            raise Unreadable(f"The first row must name the columns. {NO_COLUMNS}", start)
        line = start + reader.line_num
        for cells in reader:
            if any(map(str.strip, cells)):
                fits = len(cells) >= len(names) and not any(map(str.strip, cells[len(names) :]))
                uneven = f"The header has {len(names)} columns and this row has {len(cells)}."
                yield line, dict(zip(names, cells, strict=False)) if fits else uneven
            line = start + reader.line_num
    except csv.Error as error:
        raise Unreadable(f"A cell is too long or wrongly quoted ({error}).", line) from None


def _column(name: str) -> str:
    return "_".join(name.casefold().split())


def _object(line: str) -> Mapping[str, object] | str:
    try:
        record = orjson.loads(line.removeprefix("\ufeff"))
    except orjson.JSONDecodeError:
        record = None
    if not isinstance(record, dict):
        return "Each line must be one JSON object, in UTF-8."
    return {_column(name): value for name, value in record.items()}


def _pair(record: Mapping[str, object] | str, space_id: int) -> Pair:
    if isinstance(record, str):
        raise Invalid(record)
    asked, answered = ([record[n] for n in names if n in record] for names in (QUESTION_NAMES, ARTICLE_NAMES))
    if not (asked and answered):
        raise Invalid(NO_COLUMNS)
    try:
        check_characters(f"{asked[0]}{answered[0]}")
    except Unreadable as error:
        raise Invalid(error.cause) from None
    article = next(iter(answered[0]), None) if isinstance(answered[0], list) else answered[0]
    article = str(article).strip() or None if type(article) in (str, int) else article
    pair = Pair.parse({"question": asked[0], "article": article})
    pair.refuse_secrets()
    if not examples.storable(pair.question, space_id):
        raise Invalid(examples.NO_TEXT)
    return pair
