"""Deletes many rows without holding other writers up."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from governance.db.writing import writing

DELETED_AT_ONCE = 5000


def delete_in_steps(rows: QuerySet[Any]) -> Iterator[None]:
    while rows.exists():
        with writing():
            rows.filter(pk__in=rows.values("pk")[:DELETED_AT_ONCE]).delete()
        yield
