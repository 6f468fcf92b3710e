"""What an actor may be told of claims that stopped being live."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import F, Q, QuerySet

from governance.db.prepared import Prepared, Slot, Slots
from governance.models import Actor, Event, Recall
from governance.queries.visibility import readable_by_digest
from governance.rules.access import Caller
from governance.rules.content import BEYOND_SPACE

# A briefing carries the recall of what was served this lately, and it waits this long for that briefing.
LATELY = timedelta(days=7)
# Several runs may share one token, so the first to be told must not be the last.
REPEATED_FOR = timedelta(hours=1)
MOST_IN_A_BRIEFING = 10


class Recalled(NamedTuple):
    """The texts and the successor are blank where the caller may not read them."""

    event_id: int
    digest: str
    action: str
    at: datetime
    title: str
    reason: str
    superseded_by: str


@Prepared
def _events() -> QuerySet[Any, Any]:
    rows = Event.objects.filter(id__in=Slots("ids")).annotate(
        digest=F("claim__digest"),
        headline=F("claim__headline"),
        redacted=F("claim__redacted"),
        actor_kind=F("actor__kind"),
        reason=F("note__text"),
    )
    return rows.values_list(
        "id", "action", "at", "data", "digest", "headline", "redacted", "actor_kind", "reason"
    )


def described(caller: Caller, event_ids: Sequence[int]) -> list[Recalled]:
    """In the order given. An agent's reason is left out, since nobody has reviewed it."""
    if not event_ids:
        return []
    rows = {row.id: row for row in _events(ids=event_ids)}
    named = {digest for row in rows.values() for digest in (row.digest, row.data.get("other")) if digest}
    readable = {row.digest for row in readable_by_digest(caller, named)}

    def recalled(row: Any) -> Recalled:
        is_open = row.digest in readable and not row.redacted
        title = row.headline if is_open else ""
        other = row.data.get("other", "")
        successor = other if other in readable else ""
        # A correction's reason speaks of its successor too.
        may_explain = is_open and successor == other and row.actor_kind == Actor.Kind.PERSON
        reason = row.reason if may_explain else ""
        return Recalled(row.id, row.digest, row.action, row.at, title, reason or "", successor)

    return [recalled(rows[pk]) for pk in event_ids]


@Prepared
def _due() -> QuerySet[Any, Any]:
    here = Q(event__space_id=Slot("space")) | Q(event__claim__audience__in=BEYOND_SPACE)
    this_session = Q(event__claim__session__in=["", Slot("session", str)])
    rows = Recall.objects.filter(
        here, this_session, actor_id=Slot("actor"), until__gt=Slot("now", datetime), event__claim__live=False
    )
    # Those that no briefing has carried yet come first.
    return rows.order_by("-until", "-event_id").values_list("event_id")[:MOST_IN_A_BRIEFING]


def for_a_briefing(caller: Caller, space_id: int, session: str, now: datetime) -> list[Recalled]:
    if not caller.has_recalls:
        return []
    return described(
        caller, [pk for (pk,) in _due(actor=caller.id, space=space_id, session=session, now=now)]
    )
