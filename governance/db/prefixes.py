"""Expands the start of an id to the whole."""

import re
from typing import Any

from django.db.models import QuerySet

from governance.errors import Invalid
from governance.rules.fields import SHORT_ID_LENGTH

_LONG_ENOUGH = re.compile(rf"[0-9a-f]{{{SHORT_ID_LENGTH},}}")


def full_id(rows: QuerySet[Any], column: str, given: str) -> str:
    """`rows` are what the caller may read. An id that starts none of them comes back as it is."""
    length = rows.model._meta.get_field(column).max_length
    if len(given) >= length or not _LONG_ENOUGH.fullmatch(given):
        return given
    # A range, because SQLite uses no index for LIKE.
    among = rows.filter(**{f"{column}__range": (given.ljust(length, "0"), given.ljust(length, "f"))})
    found: list[str] = list(among.values_list(column, flat=True)[:2])
    if len(found) > 1:
        raise Invalid(f"More than one id starts with {given}. Send it in full.")
    return found[0] if found else given
