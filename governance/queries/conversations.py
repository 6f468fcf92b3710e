"""Where reviewers' questions stand."""

from collections.abc import Iterable

from governance.models import Claim, Event
from governance.queries.history import CONVERSATION
from governance.rules.access import Caller

MAX_SHOWN = 50


def last_words(claims: Iterable[Claim]) -> dict[int, str]:
    """By the id of each claim that has a conversation: whether it ends with a question or an answer."""
    said = Event.objects.filter(claim_id__in=[c.id for c in claims], action__in=CONVERSATION)
    return dict(said.order_by("id").values_list("claim_id", "action"))


def about_earlier_versions(caller: Caller, claim: Claim) -> list[Event]:
    """Oldest first. A revision is often the answer to a question, so its reviewers need the question."""
    if not claim.predecessor_id or not caller.holds("reviewer", claim.space_id):
        return []
    earlier = Claim.objects.filter(line=claim.line, space_id=claim.space_id, id__lt=claim.id)
    said = Event.objects.filter(claim_id__in=earlier.values("id"), action__in=CONVERSATION)
    return list(said.select_related("actor", "subject", "note").order_by("-id")[:MAX_SHOWN])[::-1]
