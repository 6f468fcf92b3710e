"""Each event says how its action found a claim and how it left it, so that an edit by hand shows for good."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime

from django.db.models import Case, Q, When

from governance.models import Endorsement, Event
from governance.rules.history import (
    SETTING_DATES,
    SETTING_MARKS,
    Action,
    digest_if_any,
    endorsements_digest,
    in_utc,
)
from governance.rules.states import ClosedAs

Ids = defaultdict[int, list[int]]


def note_outcomes(events: Sequence[Event], now: datetime) -> None:
    """`found` holds only what differs from `outcome`."""
    # A new claim has no endorsements, so a proposal is spared the query.
    older = {event.claim.id for event in events if event.claim and event.action != Action.PROPOSED}
    open_before, open_after = _open_endorsements(older, now)
    for event in events:
        if not (claim := event.claim):
            continue
        outcome = event.data["outcome"] = {
            **claim.outcome,
            **(claim.dates if event.action in SETTING_DATES else {}),
            "open_endorsements": endorsements_digest(open_after[claim.id]),
        }
        if not claim.as_read or event.action in SETTING_MARKS:
            outcome["marks"] = digest_if_any(claim.marks)
        if claim.as_read:
            found = {**claim.as_read, "open_endorsements": endorsements_digest(open_before[claim.id])}
            found |= {name: in_utc(was) for name, was in found.items() if isinstance(was, datetime)}
            event.data["found"] = {name: was for name, was in found.items() if outcome.get(name, was) != was}
    for event in events:
        if event.claim:
            event.claim.keep_as_read()


def _open_endorsements(claim_ids: Collection[int], now: datetime) -> tuple[Ids, Ids]:
    """By claim: those open before the action at `now`, and those open after it."""
    before: Ids = defaultdict(list)
    after: Ids = defaultdict(list)
    if claim_ids:
        rows = Endorsement.objects.filter(Q(closed_how="") | Q(closed_at=now), claim_id__in=claim_ids)
        # A duplicate's corroboration is dated back to its proposal, but is made when that is closed.
        made = Case(
            When(
                proposal__closed_as=ClosedAs.DUPLICATE, proposal__retired=False, then="proposal__decided_at"
            ),
            default="at",
        )
        for claim_id, pk, at, closed_how in rows.values_list("claim_id", "id", made, "closed_how"):
            if at != now:
                before[claim_id].append(pk)
            if not closed_how:
                after[claim_id].append(pk)
    return before, after
