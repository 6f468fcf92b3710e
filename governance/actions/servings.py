"""Records who was served each claim, and whose briefings are to carry its recall."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import NamedTuple

from django.utils import timezone

from governance.db.buffering import BufferedCounts
from governance.db.deleting import delete_in_steps
from governance.db.prepared import Ids
from governance.db.writing import insert_values
from governance.models import Claim, Event, Recall, Serving
from governance.queries.recalls import LATELY, REPEATED_FOR
from governance.queries.servings import KEPT_FOR
from governance.rules.access import Caller

ADD_TO_COUNT = (
    "ON CONFLICT (claim_id, day, actor_id) "
    f"DO UPDATE SET count = {Serving._meta.db_table}.count + excluded.count"
)


class _Served(NamedTuple):
    claim_id: int
    actor_id: int
    day: date


def _store_servings(counts: Counter[_Served]) -> None:
    rows = [(claim_id, actor_id, day.isoformat(), n) for (claim_id, actor_id, day), n in counts.items()]
    insert_values(Serving, (*_Served._fields, "count"), rows, ADD_TO_COUNT)
    # Another process may have recalled one of them while its count waited here.
    ended = Claim.objects.filter(id__in=Ids(list({served.claim_id for served in counts})), live=False)
    if ids := list(ended.values_list("id", flat=True)):
        events = Event.objects.filter(claim_id__in=Ids(ids), recalls=True).order_by("id")
        add_recalls(list({event.claim_id: event for event in events}.values()))


def _store_told(told: Counter[tuple[int, int]]) -> None:
    until = timezone.now() + REPEATED_FOR
    for actor_id in {actor_id for actor_id, _ in told}:
        events = [event_id for told_to, event_id in told if told_to == actor_id]
        Recall.objects.filter(actor_id=actor_id, event_id__in=events, until__gt=until).update(until=until)


_servings = BufferedCounts(_store_servings)
_told = BufferedCounts(_store_told)


def count_served(actor_id: int | None, claim_ids: Iterable[int]) -> None:
    if actor_id:
        today = timezone.now().date()
        _servings.add([_Served(claim_id, actor_id, today) for claim_id in claim_ids])


def note_told(caller: Caller, event_ids: Sequence[int]) -> None:
    """A briefing carried these recalls."""
    if caller.id and event_ids:
        _told.add([(caller.id, event_id) for event_id in event_ids])


def flush() -> None:
    _servings.flush()
    _told.flush()


def add_recalls(events: Sequence[Event]) -> None:
    """For stored events that recall a claim, in the transaction that stored them."""
    if not events:
        return
    now = timezone.now()
    lately = Serving.objects.filter(
        claim_id__in=Ids([event.claim_id for event in events if event.claim_id]),
        day__gte=(now - LATELY).date(),
    )
    served_to: defaultdict[int | None, set[int]] = defaultdict(set)
    for claim_id, actor_id, _ in [*lately.values_list(*_Served._fields), *_servings.waiting()]:
        served_to[claim_id].add(actor_id)
    Recall.objects.bulk_create(
        [
            Recall(actor_id=actor_id, event_id=event.id, until=now + LATELY)
            for event in events
            for actor_id in served_to[event.claim_id]
        ],
        ignore_conflicts=True,
    )


def forget_old() -> Iterator[None]:
    now = timezone.now()
    yield from delete_in_steps(Recall.objects.filter(until__lte=now))
    yield from delete_in_steps(Serving.objects.filter(day__lt=(now - KEPT_FOR).date()))
