"""What the templates under claim/ need, to draw a claim and the actions open on it."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from governance.actions.reviews import DEFAULT_DEFERRAL
from governance.errors import Forbidden, Refusal
from governance.models import Actor, Claim
from governance.queries import conversations
from governance.queries.details import ClaimDetails
from governance.queries.history import is_insider
from governance.rules.access import Caller
from governance.rules.admission import Cause
from governance.rules.content import WHOLE_SCOPE
from governance.rules.freshness import withheld_because
from governance.rules.history import Action
from governance.rules.permissions import Operation
from governance.rules.quorum import Quorum
from kbportal.pages import failures, vocabulary
from kbportal.pages.comparisons import comparisons
from kbportal.pages.context import PageContext
from kbportal.pages.editing import EditForm
from retrieval.search import counterparts

SHORT = 280
COMPARED_AT_ONCE = 4000
REJECTIONS = (
    "This is not correct.",
    "An existing claim already covers this.",
    "There is not enough evidence for this.",
    "This is too specific or short-lived to keep.",
    "This holds something that must not be shared.",
)
DEFERRALS = (
    "Waiting for more evidence.",
    "Waiting for the person who knows this best.",
    "This is about to change.",
)


def card(caller: Caller, claim: Claim, *, compare_now: bool = False) -> dict[str, Any]:
    """A long claim's counterparts are found afresh only with `compare_now`: its card asks once it is drawn."""
    is_open = (claim.pending or (claim.live and not claim.approved)) and is_insider(caller, claim)
    compares_later = is_open and len(claim.statement) > COMPARED_AT_ONCE and not compare_now
    details = ClaimDetails(
        caller, claim, matches=counterparts.afresh(claim) if is_open and not compares_later else None
    )
    situation = details.situation
    today = timezone.localdate()
    return {
        "claim": claim,
        "details": details,
        "comparisons": comparisons(details),
        "compares_later": compares_later,
        # A short fact is its own heading, and so comes before anything said about it.
        "is_short": not claim.title and len(claim.statement) < SHORT,
        "is_due": _is_due(claim) and not claim.contradictions,
        "allowed": situation.allowed,
        "quorum": situation.quorum,
        "approval_word": _held_word("Approved", "Approval", situation.quorum, situation.actor),
        "publication_word": _held_word("Published", "Agreement", situation.publishers, situation.actor),
        "obstacle": _obstacle(details),
        "reasons": sorted(claim.queued_because, key=lambda reason: reason[0] == Cause.REVIEW_MODE),
        "served_to": _served_to(details),
        "not_quoted_because": _not_quoted_because(claim),
        "changed_fields": _changed_fields(details.earlier, claim) if details.earlier else [],
        "earlier_conversation": conversations.about_earlier_versions(caller, claim),
        "askable": _askable(details),
        "was_asked": any(
            e.action == Action.ASKED and e.subject_id == caller.id for e in details.conversation
        ),
        "edit": EditForm(claim),
        "rejections": REJECTIONS,
        "deferrals": DEFERRALS,
        "tomorrow": today + timedelta(days=1),
        "default_return": today + DEFAULT_DEFERRAL,
    }


def overtaken(ctx: PageContext, conflict: Refusal) -> dict[str, Any]:
    """For a card redrawn because somebody else acted first."""
    return {"conflict": vocabulary.plainly(conflict.detail), "typed": failures.typed_in(ctx.request)}


def _held_word(done: str, part: str, so_far: Quorum, person: int) -> str:
    """What the browser announces while it holds a decision that may be only one of several."""
    quorum = so_far.with_approval_of(person)
    return done if quorum.met else f"{part} {len(quorum.approvers)} of {quorum.needed}"


def _is_due(claim: Claim) -> bool:
    return claim.needs_review_at is not None and claim.needs_review_at <= timezone.now()


def _obstacle(details: ClaimDetails) -> str:
    """Why a reviewer is not offered the decision that this claim is waiting for."""
    claim = details.claim
    if not details.is_reviewer or not (claim.pending or claim.live):
        return ""
    refusal = details.situation.refusal(Operation.RECONFIRM if claim.approved else Operation.APPROVE)
    if not refusal or (claim.approved and not claim.contradictions and not _is_due(claim)):
        return ""
    if isinstance(refusal, Forbidden) and not details.situation.quorum.eligible:
        return "You wrote this claim, and there is no other reviewer to vouch for it."
    return vocabulary.plainly(refusal.detail)


def _served_to(details: ClaimDetails) -> str:
    claim = details.claim
    author = claim.author.name
    members = f"Everyone working in {claim.scope}" + ("" if claim.segment else " and its segments")
    return {
        "session": f"Only {author}, in one session",
        "agent": f"Only {author}",
        "selected": f"Only {', '.join(dict.fromkeys([author, *claim.shared_with]))}",
        "scope": members,
        "owner": f"{members}, and other spaces that ask for shared knowledge",
        "public": f"{members}, and other spaces; it may also be exported as doctrine",
    }[claim.audience]


def _not_quoted_because(claim: Claim) -> str:
    if claim.sensitivity == "sensitive":
        return "it is sensitive"
    if claim.audience not in WHOLE_SCOPE:
        return "its audience is private"
    if not claim.for_customers:
        return "it is internal"
    if claim.live and not claim.reviewed:
        return "nobody has approved it"
    if claim.live and claim.reviewed:
        why = withheld_because(claim.contradictions > 0, claim.freshness_mode, claim.reviewed, timezone.now())
        also = " and stale" if why == "disputed" and claim.needs_reconfirming else ""
        return f"it is withheld while {why}{also}" if why else ""
    return ""


def _changed_fields(earlier: Claim, claim: Claim) -> list[tuple[str, str, str]]:
    before, after = EditForm(earlier), EditForm(claim)
    return [
        (str(after[name].label), _in_words(before, name), _in_words(after, name))
        for name in EditForm.base_fields
        if name != "statement" and before.initial[name] != after.initial[name]
    ]


def _in_words(form: EditForm, name: str) -> str:
    value: str = form.initial[name]
    return str(dict(getattr(form.fields[name], "choices", ())).get(value, value))


def _askable(details: ClaimDetails) -> list[str]:
    objections = details.objections if details.claim.contradictions else []
    parties = [details.claim.author, *(position.endorsement.actor for position in objections)]
    return [
        actor.name
        for actor in dict.fromkeys(parties)
        if actor and actor.id != details.caller.id and actor.kind != Actor.Kind.IMPORTER
    ]
