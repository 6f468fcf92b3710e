"""The log of log-ins and of changes to credentials."""

from collections.abc import Iterator

from governance.models import AccessEntry
from governance.queries.claims import PAGE_SIZE, Page, page_of
from governance.rules.access import Caller


def entries(
    caller: Caller, space: str, after: int | None, kind: str = "", name: str = ""
) -> Page[AccessEntry]:
    rows = AccessEntry.objects.filter(space_id=caller.membership(space, "admin").space_id)
    if kind:
        rows = rows.filter(kind=kind)
    if name:
        rows = rows.filter(actor__name=name)
    return page_of(rows.select_related("actor"), after, PAGE_SIZE, newest_first=True)


def every_entry() -> Iterator[AccessEntry]:
    """For the operator, oldest first."""
    return AccessEntry.objects.select_related("actor", "space").order_by("id").iterator()
