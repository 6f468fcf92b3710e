"""Filters on a list that stay quick whether they match few or many.

Walking a list and testing each row is quick when many match. When few do, it is quicker to start from the
index that has those few. Neither database's planner can tell which it will be, so a capped read decides.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from governance.db.prepared import Ids, checked

FEW = 3000


class IndexedFilter(NamedTuple):
    condition: Q
    # From an index: the id of every row that meets the condition, and perhaps of others.
    ids: QuerySet[Any, Any]


def combined(listed: Q, indexed_filters: Iterable[IndexedFilter]) -> Q:
    """`listed` is what an index can walk in the list's order."""
    conditions, sources = Q(), []
    for condition, ids in indexed_filters:
        conditions &= condition
        sources.append(ids)
    for ids in sources:
        if len(few := [pk for (pk,) in ids[: FEW + 1]]) <= FEW:
            return Q(checked(listed & conditions), id__in=Ids(few))
    return listed & Q(checked(conditions)) if conditions else listed
