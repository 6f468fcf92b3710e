"""The calls on claims."""

from typing import Literal

from django.http import HttpResponse
from ninja import Query, Router
from pydantic import ConfigDict

from governance.actions import comments, corrections, endorsements, erasures, redactions, retirements, reviews
from governance.models import Claim
from governance.queries.claims import full_claim_id, get_claim, list_claims, page_of
from governance.queries.history import history_of
from governance.rules.content import Proposal
from governance.rules.fields import Scope, ScopeName
from governance.rules.states import State
from governance.rules.submissions import Comment, Correction, MergedId, Reason, Review, SeenEtag, Stance
from kbportal.api import present, replies
from kbportal.api.requests import Paging, Request, TokenAuth
from kbportal.api.responses import json_response
from retrieval import proposing
from retrieval.search import counterparts

router = Router(tags=["claims"])


class CorrectionBody(Reason):
    """A reason, beside whichever of a proposal's fields change. A null clears a field."""

    model_config = ConfigDict(extra="allow")

    seen: SeenEtag = None
    merges: MergedId = None


class RedactionReply(replies.ClaimReply):
    """The blanked claim, the ids of those that went with it, and of its versions that keep their text."""

    also_redacted: list[str]
    versions_kept: list[str]


def _reply(request: Request, claim: Claim, status: int = 200) -> HttpResponse:
    return json_response(present.claim(request.auth, claim), status)


@router.post(
    "",
    auth=TokenAuth("contribute"),
    response={201: replies.ClaimReply, 200: replies.ClaimReply | replies.RepeatReply},
)
def propose(request: Request, body: Proposal) -> HttpResponse:
    """Policy accepts the claim or queues it for people. A repeat returns the existing claim with 200."""
    result = proposing.propose(body, by=request.auth)
    return json_response(present.proposed(request.auth, result), 200 if result.is_repeat else 201)


@router.get("", auth=TokenAuth("read"), response=replies.ClaimPage)
def browse_claims(
    request: Request,
    scope: Query[ScopeName],
    paging: Query[Paging],
    state: Query[State | Literal[""]] = "",
) -> HttpResponse:
    """Oldest first. A space covers all its segments."""
    page = list_claims(request.auth, Scope.parse(scope), state or None, paging.position, paging.limit)
    return json_response(
        replies.ClaimPage(items=present.claims(request.auth, page.items), next=present.cursor(page.next))
    )


@router.get("/{id}", auth=TokenAuth("read"), response=replies.ClaimReply)
def read_claim(request: Request, id: str) -> HttpResponse:
    """One claim in full, with its current state."""
    claim = get_claim(request.auth, id)
    is_reviewed = claim.pending and request.auth.holds("reviewer", claim.space_id)
    return json_response(
        present.claim(request.auth, claim, counterparts.afresh(claim) if is_reviewed else None)
    )


@router.get("/{id}/history", auth=TokenAuth("read"), response=replies.EventPage)
def read_history(request: Request, id: str, paging: Query[Paging]) -> HttpResponse:
    """All that happened to a claim, oldest first: who, when, why and through which interface."""
    page = page_of(history_of(request.auth, get_claim(request.auth, id)), paging.position, paging.limit)
    return json_response(
        replies.EventPage(items=present.events(request.auth, page.items), next=present.cursor(page.next))
    )


@router.post("/{id}/endorsements", auth=TokenAuth("contribute"), response=replies.ClaimReply)
def endorse(request: Request, id: str, body: Stance) -> HttpResponse:
    """Sets your one position on a live claim."""
    return _reply(request, endorsements.endorse(id, body, by=request.auth))


@router.post("/{id}/retirement", auth=TokenAuth("contribute"), response=replies.ClaimReply)
def retire(request: Request, id: str, body: Reason) -> HttpResponse:
    """Withdraws your own claim, or asks a reviewer to if it is approved or disputed."""
    return _reply(request, retirements.retire(id, body, by=request.auth))


@router.post("/{id}/comments", auth=TokenAuth("contribute"), response={201: replies.CommentReply})
def comment(request: Request, id: str, body: Comment) -> HttpResponse:
    """A reviewer's question, or the answer to one."""
    return json_response(
        replies.CommentReply(
            claim_id=full_claim_id(request.auth, id), action=comments.comment(id, body, by=request.auth)
        ),
        201,
    )


@router.post("/{id}/reviews", auth=TokenAuth("review"), response=replies.ClaimReply)
def review(request: Request, id: str, body: Review) -> HttpResponse:
    """For people with the role reviewer or admin. Nobody approves their own claim."""
    return _reply(request, reviews.review(id, body, by=request.auth))


@router.post("/{id}/corrections", auth=TokenAuth("review"), response={201: replies.ClaimReply})
def correct(request: Request, id: str, body: CorrectionBody) -> HttpResponse:
    """For reviewers. Returns the successor, which has your approval."""
    return _reply(request, corrections.correct(id, Correction.from_flat(dict(body)), by=request.auth), 201)


@router.post("/{id}/redaction", auth=TokenAuth("admin"), response={200: RedactionReply, 202: RedactionReply})
def redact_claim(request: Request, id: str, body: redactions.Redaction) -> HttpResponse:
    """For admins. Blanks a claim and the versions that share its text. 202 while files are being cleared."""
    claim, also, kept = redactions.redact_claim(id, body, by=request.auth)
    reply = {**present.claim(request.auth, claim), "also_redacted": also, "versions_kept": kept}
    return json_response(reply, 202 if erasures.pending() else 200)
