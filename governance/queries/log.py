"""A space's whole event log, for its reviewers. It is paged by event number, newest first."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time

from django.db.models import Q, QuerySet

from governance.models import Actor, ArtifactChange, Event, Grant, HistoryCheck
from governance.queries.claims import CHUNK_SIZE, MAX_CHOICES, PAGE_SIZE, Page
from governance.queries.history import events
from governance.rules.access import Caller
from governance.rules.fields import Scope
from governance.rules.history import Action


@dataclass(frozen=True)
class Filters:
    action: str = ""
    actor: str = ""
    since: date | None = None
    until: date | None = None


def matching(caller: Caller, space: str, filters: Filters) -> QuerySet[Event]:
    log = Event.objects.filter(space_id=caller.membership(space, "reviewer").space_id)
    rows = log.filter(action=filters.action) if filters.action else log
    if filters.actor:
        rows = rows.filter(actor_id=Actor.objects.filter(name=filters.actor).values("id")[:1])
    # Days become event numbers, which every index of the log is ordered by.
    if filters.since:
        first = log.filter(at__gte=datetime.combine(filters.since, time.min, UTC)).order_by("at", "number")
        rows = rows.filter(number__gte=first.values("number")[:1])
    if filters.until:
        last = log.filter(at__lte=datetime.combine(filters.until, time.max, UTC)).order_by("-at", "-number")
        rows = rows.filter(number__lte=last.values("number")[:1])
    return rows


def page(rows: QuerySet[Event], before: int | None, limit: int = PAGE_SIZE) -> Page[Event]:
    earlier = rows.filter(number__lt=before) if before else rows
    ids = earlier.order_by("-number").values("id")[: limit + 1]
    found = list(events().filter(id__in=ids).order_by("-number"))
    return Page(found[:limit], found[limit - 1].number if len(found) > limit else None)


def after(caller: Caller, scope: Scope, number: int, limit: int) -> tuple[list[Event], int]:
    """The next events, oldest first, and the cursor to ask with next time.

    A segment comes with the events of the whole space, and without those of other segments.
    """
    rows = matching(caller, scope.space, Filters()).filter(number__gt=number)
    # Read first, so that an event committed after the next query is left for the next call.
    newest = rows.order_by("-number").values_list("number", flat=True).first() or number
    if scope.segment:
        here = ["", scope.segment]
        rows = rows.filter(
            Q(claim=None) | Q(claim__segment__in=here), Q(episode=None) | Q(episode__segment__in=here)
        )
    ids = rows.filter(number__lte=newest).order_by("number").values("id")[:limit]
    found = list(events().filter(id__in=ids).order_by("number"))
    return found, found[-1].number if len(found) == limit else newest


def every(rows: QuerySet[Event]) -> Iterator[list[Event]]:
    """A chunk at a time, with no cursor left open while a slow client reads."""
    found = page(rows, None, CHUNK_SIZE)
    yield found.items
    while found.next:
        found = page(rows, found.next, CHUNK_SIZE)
        yield found.items


def sources(listed: list[Event]) -> dict[int, list[str]]:
    """The URIs that each change report names, by event id. Those that a redaction erased are left out."""
    reports = [event for event in listed if event.action == Action.CHANGE_REPORTED]
    digests = list({digest for event in reports for digest in event.data["uris"]})
    changes = ArtifactChange.objects.filter(space_id__in={event.space_id for event in reports})
    uris: dict[str, str] = {}
    for start in range(0, len(digests), CHUNK_SIZE):
        uris.update(
            changes.filter(uri_digest__in=digests[start : start + CHUNK_SIZE]).values_list(
                "uri_digest", "uri"
            )
        )
    return {event.id: [uris[digest] for digest in event.data["uris"] if digest in uris] for event in reports}


def actors(caller: Caller, space: str) -> list[str]:
    members = Grant.objects.filter(space_id=caller.membership(space, "reviewer").space_id).values("actor_id")
    rows = Actor.objects.filter(Q(id__in=members) | Q(name=f"import:{space}"))
    return list(rows.order_by("name").values_list("name", flat=True)[:MAX_CHOICES])


def last_check(caller: Caller, space: str) -> HistoryCheck:
    space_id = caller.membership(space, "reviewer").space_id
    return HistoryCheck.objects.filter(space_id=space_id).first() or HistoryCheck(space_id=space_id)
