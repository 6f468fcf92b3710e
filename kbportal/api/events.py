"""The call that hands a space's history to other systems."""

from datetime import datetime
from typing import Any

from django.http import HttpResponse
from ninja import Query, Router
from typing_extensions import TypedDict

from governance.models import Event
from governance.queries import log
from governance.rules.fields import Scope, ScopeName
from kbportal.api.requests import Paging, Request, TokenAuth
from kbportal.api.responses import json_response

router = Router(tags=["membership"])

# What only `kbportal verify` has a use for.
UNTOLD = ("outcome", "found", "digest")


class LoggedEvent(TypedDict):
    """`id` counts the events of the space from 1. A null actor is a worker or the operator."""

    id: int
    action: str
    actor: str | None
    via: str
    at: datetime
    basis: str | None
    subject: str | None
    claim_id: str | None
    episode_id: str | None
    status: str | None
    details: dict[str, Any]


class EventsReply(TypedDict):
    items: list[LoggedEvent]
    next: str


@router.get("/events", auth=TokenAuth("events"), response=EventsReply)
def read_events(request: Request, scope: Query[ScopeName], paging: Query[Paging]) -> HttpResponse:
    """For reviewers. All that happened in a scope, oldest first. Keep `next` and send it as `after`."""
    events, cursor = log.after(request.auth, Scope.parse(scope), paging.position or 0, paging.limit)
    sources = log.sources(events)
    return json_response(EventsReply(items=[_reply(e, sources.get(e.id)) for e in events], next=str(cursor)))


def _reply(event: Event, uris: list[str] | None) -> LoggedEvent:
    details = {name: value for name, value in event.data.items() if name not in UNTOLD}
    return LoggedEvent(
        id=event.number,
        action=event.action,
        actor=event.actor.name if event.actor else None,
        via=event.via,
        at=event.at,
        basis=event.basis or None,
        subject=event.subject.name if event.subject else None,
        claim_id=event.claim.digest if event.claim else None,
        episode_id=event.episode.uid if event.episode else None,
        status=event.data.get("outcome", {}).get("status"),
        details=details if uris is None else {**details, "uris": uris},
    )
