"""One value from a cell, a JSON member or front matter, to the type that the API has for it.

Causes are worded to follow the field's name.
"""

import re
from collections.abc import Iterable
from datetime import date, datetime
from functools import lru_cache

from kbportal.importing.dates import read_date
from kbportal.importing.items import Unreadable
from kbportal.importing.lines import check_characters
from kbportal.importing.plain_yaml import Pairs, read_yaml

_MAX_DATE_LENGTH = 64
_YES = {"true", "yes", "y", "on", "1"}
_NO = {"false", "no", "n", "off", "0"}
_DAYS = re.compile(r"(\d{1,9})(?:\.00?)?(?: ?(?:d|days?))?", re.IGNORECASE)
_SEPARATOR = re.compile(r"[,;\r\n]")
_SEPARATOR_AFTER_URL = re.compile(r"[\r\n]|[,;](?=\s|$|[a-z][a-z+]{1,15}:)")

# Values by their plain names.
Named = dict[str, object]


@lru_cache(maxsize=1024)
def _plain(name: str) -> str:
    # A leading underscore stays: a database's `_id` is not the article's `id`.
    return re.sub(r"(?<=[a-z])[\s_.-]+", "", name.strip(" \t\r\n\xa0\ufeff:*").lower())


def plain_name(name: object) -> str:
    """`Last Reviewed`, `last-reviewed` and `lastReviewed` are all `lastreviewed`."""
    return _plain(name) if isinstance(name, str) and len(name) < 100 else ""


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and (not value or value.isspace()))


def named(value: object) -> Named:
    """The members of an object that are not blank. Anything else has none."""
    pairs = value.items() if isinstance(value, dict) else value if isinstance(value, Pairs) else ()
    return {plain_name(name): member for name, member in pairs if not is_blank(member)}


def listed(value: object) -> list[object]:
    """For a setting that holds one thing or a list of them."""
    return value if type(value) is list else [] if is_blank(value) else [value]


def word(value: object) -> str:
    """For a value that matters only if it is text."""
    return str(value).strip() if isinstance(value, str | int) else ""


def says_yes(value: object) -> bool:
    return word(value).lower() in _YES


def says_no(value: object) -> bool:
    return word(value).lower() in _NO


def as_text(value: object) -> str:
    if type(value) is int:
        return str(value)
    if not isinstance(value, str):
        raise Unreadable("must be text. Put it in quotes.")
    try:
        check_characters(value)
    except Unreadable as error:
        raise Unreadable(f"cannot be read. {error.cause}") from None
    return value


def as_trimmed(value: object) -> str:
    return as_text(value).strip()


def as_choice(value: object) -> str:
    """`Not applicable` is `not_applicable`."""
    return "_".join(as_text(value).lower().replace("-", " ").split())


def as_yes_or_no(value: object) -> bool:
    if not says_yes(value) and not says_no(value):
        raise Unreadable("must be true or false.")
    return says_yes(value)


def as_date(value: object) -> datetime:
    written = value.isoformat() if isinstance(value, date) else as_trimmed(value)
    if len(written) > _MAX_DATE_LENGTH:
        raise Unreadable("must be one date, like 2026-05-24.")
    return read_date(written)


def as_days(value: object) -> int:
    match = _DAYS.fullmatch(str(value).strip()) if isinstance(value, str | int | float) else None
    if not match:
        raise Unreadable("must be a whole number of days.")
    return int(match[1])


def as_list(value: object) -> list[str]:
    if isinstance(value, str):
        value = read_yaml(as_text(value)) if value.lstrip().startswith("[") else _split(value)
    members = value if isinstance(value, list) else [value]
    return [text for member in members if member is not None and (text := as_trimmed(member))]


def _split(cell: str) -> list[str]:
    """At commas, semicolons and line ends, except where a comma is inside a URL."""
    members = []
    for piece in _SEPARATOR_AFTER_URL.split(cell):
        members += [piece] if "://" in piece else _SEPARATOR.split(piece)
    return members


def as_pairs(value: object) -> Iterable[tuple[object, object]]:
    """The names and values of an object, which a cell holds as JSON."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        value = read_yaml(as_text(value))
    if isinstance(value, dict):
        return value.items()
    if isinstance(value, Pairs):
        return value
    raise Unreadable("must be an object of names and values.")


def freshness_pairs(value: object) -> Iterable[tuple[object, object]]:
    """A bare value is a mode (`event`) or a number of days (`90 days`)."""
    if isinstance(value, str | int | float) and "{" not in (written := str(value).strip()):
        return [("days" if written[:1].isdigit() else "mode", value)]
    return as_pairs(value)
