"""Reading the event log: a claim's history, and an actor's inbox."""

from typing import Literal, NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from governance.errors import NotFound
from governance.models import Claim, Event
from governance.queries.claims import PAGE_SIZE
from governance.queries.visibility import in_audience
from governance.rules.access import Caller
from governance.rules.content import BEYOND_SPACE
from governance.rules.history import CLOSINGS, Action

CONVERSATION = (Action.ASKED, Action.ANSWERED)
# What was said while a claim waited stays between its author and the reviewers.
FOR_INSIDERS = (*CONVERSATION, Action.DEFERRED, Action.RETURNED, Action.REQUEUED)
DECISIONS = (
    *(Action.APPROVED, Action.REJECTED, Action.DEFERRED, Action.UPHELD, Action.REVOKED),
    *(Action.PUBLISHED, Action.UNPUBLISHED),
    *(Action.CORRECTED, Action.OUTDATED, Action.REQUEUED, Action.REDACTED),
    *CLOSINGS.values(),
)
NAMES = (
    *("space__name", "actor__name", "actor__kind", "subject__name", "subject__kind"),
    *("note__text", "claim__digest", "claim__headline", "episode__uid"),
)


def events() -> QuerySet[Event]:
    """Every event, unchecked, with no more than the names of what it is about."""
    rows = Event.objects.select_related("space", "actor", "subject", "note", "claim", "episode")
    return rows.only(*(field.name for field in Event._meta.fields), *NAMES)


def is_insider(caller: Caller, claim: Claim) -> bool:
    """Its author, or a reviewer of its space."""
    return caller.holds("reader" if claim.author_id == caller.id else "reviewer", claim.space_id)


def history_of(caller: Caller, claim: Claim) -> QuerySet[Event]:
    if not caller.membership_in(claim.space_id):
        raise NotFound("A claim's history stays in its own space.")
    rows = events().filter(claim=claim)
    if is_insider(caller, claim):
        return rows
    own_conversation = Q(action__in=CONVERSATION) & (Q(actor_id=caller.id) | Q(subject_id=caller.id))
    return rows.filter(~Q(action__in=FOR_INSIDERS) | own_conversation)


class Notice(NamedTuple):
    kind: Literal["decision", "question", "recall"]
    event: Event


def inbox(caller: Caller, after: int = 0, limit: int = PAGE_SIZE) -> tuple[list[Notice], int]:
    """Notices in order, and the cursor to ask with next time."""
    spaces = caller.space_ids()
    addressed = Q(subject_id=caller.id, space_id__in=spaces, action__in=[*DECISIONS, Action.ASKED])
    was_served = Claim.objects.filter(
        (Q(space_id__in=spaces) & in_audience(caller.id, caller.name))
        | Q(approved=True, audience__in=BEYOND_SPACE),
        pk=OuterRef("claim_id"),
    )
    # Read first, so that an event committed between the two queries below is left for the next call.
    newest = Event.objects.order_by("-id").values_list("id", flat=True).first() or 0
    window = events().filter(id__gt=after, id__lte=newest).order_by("id")
    notices = [
        *(
            Notice("question" if e.action == Action.ASKED else "decision", e)
            for e in window.filter(addressed)[:limit]
        ),
        *(Notice("recall", event) for event in window.filter(Exists(was_served), recalls=True)[:limit]),
    ]
    ids = sorted({notice.event.id for notice in notices})[:limit]
    cursor = ids[-1] if ids else after
    return sorted((n for n in notices if n.event.id <= cursor), key=lambda n: n.event.id), cursor
