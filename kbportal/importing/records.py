"""Named values, from any format, to an item."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from typing import cast
from urllib.parse import quote

from django.utils.text import slugify

from governance.rules.fields import MAX_STATEMENT_BYTES
from governance.rules.unicode_forms import normalised
from kbportal.importing.fields import known_values, read_fields, read_foreign_fields, read_value
from kbportal.importing.items import Item, Problem, Row, Skipped, Unreadable
from kbportal.importing.page_status import Publication, is_everyone, publication_of, restricts
from kbportal.importing.plain_yaml import Pairs
from kbportal.importing.values import Named, as_text, as_trimmed, as_yes_or_no, named, plain_name, word

# In order of preference.
_TEXTS = ("text", "answer", "answers", "body", "content")
_QUESTIONS = ("question", "questions")
_ABOUT_READERS = ("audience", "scope", "sensitivity", "shared_with", "session")
_NO_ID = "There is no “id”, or no title to make one from. Each article needs one, to be known again at the next import."
ARTICLE_COLUMNS = "“id” and “text”, or “question” and “answer”"

# A row of a table or a line of JSON: its line's number, and its values or why they cannot be read.
Record = tuple[int, Pairs | Unreadable]


def names_an_article(names: Iterable[object]) -> bool:
    plain = set(map(plain_name, names))
    return not plain.isdisjoint(_TEXTS) and not plain.isdisjoint(("id", "title", *_QUESTIONS))


def read_records(file: str, records: Iterable[Record], url_prefix: str) -> Iterator[Item]:
    for line, pairs in records:
        try:
            if isinstance(pairs, Unreadable):
                raise pairs
            yield _read_record(file, line, pairs, url_prefix)
        except Unreadable as error:
            yield Problem(f"{file}:{line}", error.cause, None)


def _read_record(file: str, line: int, pairs: Pairs, url_prefix: str) -> Item:
    values, given = named(pairs), known_values(pairs)
    names = {plain_name(name) for name, _ in pairs}
    # A blank `text` beside a filled `body` is still a row with no text.
    if (text := next((name for name in _TEXTS if name in names), "")) in values:
        given["text"] = values[text]
    if "id" not in names and (title := word(given.get("title")) or question_in(values)):
        given["id"] = _id_from(title)
    item = build_item(file, line, given, values, publication_of(values), is_foreign=text != "text")
    if url_prefix and isinstance(item, Row):
        own = word(values.get("htmlurl") or values.get("url") or values.get("slug"))
        is_whole = re.match("https?://", own)
        item = replace(item, url=own if is_whole else joined(url_prefix, own or item.key))
    return item


def question_in(values: Named) -> str:
    return next((word(values[name]) for name in _QUESTIONS if name in values), "")


def joined(url_prefix: str, path: str) -> str:
    glue = "" if url_prefix.endswith(("/", "#", "=", ":")) else "/"
    return url_prefix + glue + quote(path.lstrip("/"), safe="/+,@%", errors="replace")


def build_item(
    file: str, line: int, given: dict[str, object], values: Named, state: Publication, *, is_foreign: bool
) -> Item:
    """`given` holds the values that have our names, and is used up. `values` holds them all."""
    place, key = f"{file}:{line}", None
    try:
        if "id" in given:
            key = read_value("id", as_trimmed, given.pop("id"))
        if state.why_not:
            return Skipped(place, state.why_not, (key,) if key else ())
        read_value("draft", as_yes_or_no, given.pop("draft", False))
        if key is None:
            raise Unreadable(_NO_ID)
        fields, unused = read_foreign_fields(given) if is_foreign else (read_fields(given), [])
        question = read_value("question", as_text, question_in(values))
        text = cast(str, fields.pop("text", ""))
        if not text:
            raise Unreadable("There is no “text”.")
        if len(text.encode()) > MAX_STATEMENT_BYTES:
            raise Unreadable("The text is over the limit of 512 KiB. Split the article.")
    except Unreadable as error:
        return Problem(place, error.cause, key)
    limiting = [name for name in unused if name in _ABOUT_READERS and not is_everyone(given[name])]
    title, last_reviewed = fields.pop("title", ""), fields.pop("last_reviewed", None)
    return Row(
        *(place, file, key, cast(str, title), text, cast(datetime | None, last_reviewed), fields),
        question=question,
        modified_at=state.modified_at,
        expires_at=state.expires_at,
        is_foreign=is_foreign,
        doubts=state.doubts | {name: restricts(name) for name in limiting},
        notes=(*map(not_used, unused), *state.notes),
    )


def not_used(name: str) -> str:
    return f"“{name}” was not used: it means something else here."


def _id_from(title: str) -> str:
    """The same wherever the row moves. The hash tells apart titles that differ only in signs, like C and C++."""
    folded = " ".join(normalised("NFD", title).casefold().split())
    digest = hashlib.sha256(folded.encode(errors="replace")).hexdigest()[:8]
    return f"{slugify(folded[:80], allow_unicode=True)}-{digest}".lstrip("-")
