"""Named values, from any format, to a `Row`."""

import re
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import lru_cache
from typing import TypeVar, cast

from governance.rules.fields import MAX_STATEMENT_BYTES
from kbportal.importing import values
from kbportal.importing.items import Item, Problem, Row, Skipped, Unreadable

T = TypeVar("T")


_LESSON_PARTS = "source_context evidence fitness_environment removed_details overfit_risk intended_scope"
_OBJECTS = {"freshness": values.freshness_pairs, "lesson": values.as_pairs}

# A dotted name is a part of an object. A table can give it a column of its own, such as "Freshness days".
_READERS: dict[str, Callable[[object], object]] = {
    **dict.fromkeys(["id", "title", "scope", "session", "reviewer"], values.as_trimmed),
    **dict.fromkeys(["text", "subject", "future_use", "provenance", "limitations"], values.as_text),
    **dict.fromkeys(
        ["kind", "epistemic_status", "sensitivity", "audience", "freshness.mode"], values.as_choice
    ),
    **dict.fromkeys(["topics", "refs", "episodes", "shared_with"], values.as_list),
    **dict.fromkeys(["related", "conflicts_with", "depends_on"], values.as_list),
    **dict.fromkeys(["last_reviewed", "observed_at"], values.as_date),
    **{f"lesson.{part}": values.as_text for part in _LESSON_PARTS.split()},
    "freshness.rationale": values.as_text,
    "freshness.days": values.as_days,
    "needs_review": values.as_yes_or_no,
}


def _plain(name: str) -> str:
    # A leading underscore stays: a database's `_id` is not the article's `id`.
    return re.sub(r"(?<=[a-z])[\s_.-]+", "", name.strip(" \t\r\n\xa0\ufeff:*").lower())


_FIELDS = {_plain(field): field for field in [*_READERS, *_OBJECTS, "draft"]}


@lru_cache(maxsize=1024)
def _field_of(name: str) -> str | None:
    return _FIELDS.get(_plain(name))


def field_named(name: object) -> str | None:
    """`Last Reviewed`, `last-reviewed` and `lastReviewed` are all `last_reviewed`. Others are None."""
    return _field_of(name) if isinstance(name, str) and len(name) < 100 else None


def known_values(pairs: Iterable[tuple[object, object]]) -> dict[str, object]:
    """The values that are not blank, by field."""
    found: dict[str, object] = {}
    for name, value in pairs:
        field = field_named(name)
        if field is None or _is_blank(value):
            continue
        if found.setdefault(field, value) is not value and found[field] != value:
            raise Unreadable(f"“{field}” is given twice. Keep one.")
    return found


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and (not value or value.isspace()))


def build_item(file: str, line: int, given: dict[str, object]) -> Item:
    """`given` comes from `known_values`, and is used up."""
    place, key = f"{file}:{line}", None
    try:
        if "draft" in given and _read("draft", values.as_yes_or_no, given.pop("draft")):
            return Skipped(place, "It is a draft.")
        if "id" not in given:
            raise Unreadable(
                "There is no “id”. Each article needs one, to be known again at the next import."
            )
        key = _read("id", values.as_trimmed, given.pop("id"))
        fields = _read_fields(given)
        text = cast(str, fields.pop("text", ""))
        if not text:
            raise Unreadable("There is no “text”.")
        if len(text.encode()) > MAX_STATEMENT_BYTES:
            raise Unreadable("The text is over the limit of 512 KiB. Split the article.")
    except Unreadable as error:
        return Problem(place, error.cause, key)
    title = cast(str, fields.pop("title", ""))
    return Row(
        place, file, key, title, text, cast(datetime | None, fields.pop("last_reviewed", None)), fields
    )


def _read_fields(given: dict[str, object]) -> dict[str, object]:
    for name, pairs_of in _OBJECTS.items():
        if name in given:
            parts = [(f"{name}.{part}", value) for part, value in _read(name, pairs_of, given.pop(name))]
            if any(field_named(part) is None for part, _ in parts):
                allowed = ", ".join(field.partition(".")[2] for field in _READERS if field.startswith(name))
                raise Unreadable(f"“{name}” can hold only these: {allowed}.")
            given = known_values([*given.items(), *parts])
    fields: dict[str, object] = {}
    objects: dict[str, dict[str, object]] = {}
    for field, value in given.items():
        name, _, part = field.partition(".")
        holder = objects.setdefault(name, {}) if part else fields
        holder[part or name] = _read(field, _READERS[field], value)
    if "days" in objects.get("freshness", ()):
        objects["freshness"].setdefault("mode", "time")
    fields.update(objects)
    return fields


def _read(field: str, reader: Callable[[object], T], value: object) -> T:
    try:
        return reader(value)
    except Unreadable as error:
        raise Unreadable(f"“{field}” {error.cause}") from None
