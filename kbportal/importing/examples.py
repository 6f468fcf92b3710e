"""Examples for the resolver from a CSV or JSON Lines file, such as an export of past tickets."""

from collections.abc import Iterable, Iterator
from itertools import tee
from typing import IO, NamedTuple

from governance.errors import Invalid, Refusal
from governance.rules.access import Caller
from governance.rules.fields import Scope
from kbportal.importing.items import Unreadable
from kbportal.importing.jsonl import read_jsonl
from kbportal.importing.lines import check_characters, read_lines
from kbportal.importing.plain_yaml import Pairs
from kbportal.importing.records import Record
from kbportal.importing.spreadsheet import read_spreadsheet
from kbportal.importing.values import plain_name
from retrieval.teaching import examples, naming
from retrieval.teaching.examples import MAX_A_CALL, MAX_EXAMPLES, Pair, Teaching

QUESTION_NAMES = ("question", "body", "message", "text")
ARTICLE_NAMES = ("article", "articleid", "answers", "answer")
COLUMNS = "“question” and “article” (empty where nothing should answer)"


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
            except Unreadable as error:
                skipped.append((line, error.cause))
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


def _records(lines: Iterator[str]) -> Iterator[Record]:
    lines, ahead = tee(lines)
    if not (first := next(filter(None, map(str.strip, ahead)), "")):
        raise Unreadable(f"The file is empty. It needs the columns {COLUMNS}.")
    return read_jsonl(lines) if first.startswith("{") else read_spreadsheet(lines, _has_columns, COLUMNS)


def _has_columns(names: Iterable[object]) -> bool:
    plain = set(map(plain_name, names))
    return not plain.isdisjoint(QUESTION_NAMES) and not plain.isdisjoint(ARTICLE_NAMES)


def _pair(record: Pairs | Unreadable, space_id: int) -> Pair:
    if isinstance(record, Unreadable):
        raise record
    values = {plain_name(name): value for name, value in record}
    if not _has_columns(values):
        raise Unreadable(f"It needs {COLUMNS}.")
    asked, answered = ([values[n] for n in names if n in values] for names in (QUESTION_NAMES, ARTICLE_NAMES))
    check_characters(f"{asked[0]}{answered[0]}")
    article = next(iter(answered[0]), None) if isinstance(answered[0], list) else answered[0]
    article = str(article).strip() or None if type(article) in (str, int) else article
    pair = Pair.parse({"question": asked[0], "article": article})
    pair.refuse_secrets()
    if not examples.storable(pair.question, space_id):
        raise Invalid(examples.NO_TEXT)
    return pair
