"""What has changed since a reviewer looked, and who changed it."""

from collections.abc import Sequence

from django.utils.text import Truncator

from governance.errors import Conflict, Refusal
from governance.models import Claim, Event, Space
from governance.queries.history import events
from governance.rules.etags import CHANGES, Seen
from governance.rules.history import Action

MAX_SEARCHED = 50
MAX_TOLD = 3
QUOTED_LENGTH = 120


def latest_event_number(space_id: int) -> int:
    """A list's `Seen.as_of`. Read it before the list, so that it vouches for nothing that the list lacks."""
    return Space.objects.values_list("head_number", flat=True).get(id=space_id)


def out_of_date(claim: Claim, seen: Seen, called: str = "this claim") -> Refusal | None:
    """For reviewers of the claim's space only: it quotes what others may not read."""
    if seen.is_current(claim.digest, claim.last_change):
        return None
    changes = [_in_words(event, claim, called) for event in _events_since(claim, seen)]
    if not changes:
        return Conflict.about("seen", f"This is not the etag of {called}. Read it again.")
    return Conflict(f"Since you saw it, {'; '.join(changes)}. Look at it again.", {"seen": changes})


def _events_since(claim: Claim, seen: Seen) -> Sequence[Event]:
    """Oldest first. Of what happened elsewhere, such as to its rival, only the latest is on record."""
    own = Event.objects.filter(claim=claim).order_by("-id").values_list("number", "action")[:MAX_SEARCHED]
    numbers = []
    for number, action in own:
        if seen.is_current(claim.digest, number):
            break
        if action in CHANGES:
            numbers.append(number)
    else:
        if not seen.is_current(claim.digest, None):
            numbers = []
    told = sorted({*numbers, claim.last_change or 0})[-MAX_TOLD:]
    return list(events().filter(space_id=claim.space_id, number__in=told).order_by("number"))


def _in_words(event: Event, claim: Claim, called: str) -> str:
    who = event.actor.name if event.actor else "the operator"
    if not event.claim:
        reported = event.action == Action.CHANGE_REPORTED
        return f"{who} {'reported a change to' if reported else 'dismissed a report on'} a source of {called}"
    about = called if event.claim_id == claim.id else f"the related claim “{_short(event.claim.headline)}”"
    did = CHANGES.get(event.shown_action, "withdrew an objection to {}").format(about)
    return f"{who} {did} (“{_short(event.basis)}”)" if event.basis else f"{who} {did}"


def _short(text: str) -> str:
    return Truncator(" ".join(text[: 4 * QUOTED_LENGTH].split())).chars(QUOTED_LENGTH)
