from typing import Any

from django.db.models import Q

from governance.actions import drafts, rulings, transitions
from governance.actions.change import Change, changing, refusal_of
from governance.actions.search_index import search_index
from governance.errors import Conflict, Invalid, Refusal
from governance.models import Claim, Episode
from governance.queries.claims import get_claim
from governance.queries.short_ids import with_full_ids
from governance.queries.situations import situation_of
from governance.rules.access import Caller
from governance.rules.admission import Cause, marks_in
from governance.rules.content import Proposal, claim_id
from governance.rules.etags import UNSTATED, Seen
from governance.rules.fields import MAX_TOPICS
from governance.rules.history import Action
from governance.rules.permissions import Operation
from governance.rules.states import ClosedAs
from governance.rules.submissions import Correction, Reason


def correct(digest: str, correction: Correction, *, by: Caller, seen: Seen = UNSTATED) -> Claim:
    """A reviewer's revision, which counts as their approval. On a waiting claim it is edit and approve."""
    # Content never changes, so the slow screening of the new text need not hold up other writers.
    original = get_claim(by, digest)
    seen = seen.including({original.digest: correction.seen})
    if refusal := refusal_of(original, situation_of(by, original), Operation.CORRECT, seen):
        raise refusal
    proposal = _corrected(by, original, correction.changes)
    Reason(reason=correction.reason).refuse_secrets()
    proposal.refuse_secrets()
    marks = marks_in(proposal)
    search_index().prepare(original.space_id, [proposal])

    with changing(by) as change:
        original = change.claim_for(Operation.CORRECT, digest, seen)
        made = drafts.draft(change, original.space_id, proposal, original.author, marks, original)
        successor = made.claim
        if same := Claim.objects.filter(digest=successor.digest).first():
            raise _made_before(change, same)
        drafts.check_key(change, successor)
        drafts.resolve_references(made, Q(), Episode.objects.all())
        if correction.changes.keys() & {"shared_with", "reviewer"}:
            drafts.resolve_people(made)
        successor.editor_id = by.id
        successor.kept_internal = original.for_customers and proposal.for_customers is False
        successor.import_source, successor.expires_at = original.import_source, original.expires_at
        successor.queued_because = [[Cause.CORRECTION, f"It is a correction by {by.name}."]]
        if correction.merges:
            successor.merges = rulings.to_merge(change, successor, original, correction.merges)
        elif original.pending:
            successor.merges = original.merges
        drafts.store(change, [made])
        # The segment it moves to may not allow the self-approval that the old one did.
        situation_of(by, successor, change.spaces).require(Operation.APPROVE)
        if original.pending:
            transitions.close(change, original, Action.REJECTED, correction.reason, other=successor.digest)
            original.superseded_by, original.judged, original.closed_as = successor, True, ClosedAs.EDITED
            transitions.end(change, [original], transitions.Closing.CORRECTED, successor)
        named = {"other": original.digest, "merges": successor.merges and successor.merges.digest}
        transitions.approve(change, [successor], correction.reason, Action.CORRECTED, None, None, **named)
        # Short of its quorum it ends nothing yet, but whoever rules on the original next must know of it.
        change.move_etags([original.id])
    return successor


def _made_before(change: Change, same: Claim) -> Refusal:
    situation = situation_of(change.by, same, change.spaces)
    if not same.pending:
        detail = f"This very revision was made before. {situation.summary}"
    elif change.by.id in situation.quorum.approvers:
        detail = "You have made this very correction already; it is waiting for another reviewer."
    else:
        detail = "This very revision is waiting for approval already. Approve that one."
    return Conflict(detail, {"id": [same.digest]})


def _corrected(by: Caller, original: Claim, changes: dict[str, Any]) -> Proposal:
    kept = original.content.model_dump(exclude_defaults=True)
    # Protected topics that it inherited may have taken it past the limit; they are added again.
    kept["topics"] = original.topics[:MAX_TOPICS]
    if changes.get("audience", original.audience) != original.audience:
        kept |= {"session": None, "shared_with": None}
    proposal = with_full_ids(by, Proposal.parse(kept | changes))
    if claim_id(proposal, original.author.name) == original.digest:
        if "for_customers" in changes:
            raise Invalid(
                "That needs no correction. Approve the claim as you want it, or publish or unpublish it."
            )
        raise Invalid("This changes nothing. Approve, uphold or reconfirm the claim instead.")
    # Correcting a live claim rules on its disputes; keeping its conflicts would open them again.
    settled = original.live and "conflicts_with" not in changes
    return proposal.model_copy(update={"conflicts_with": []}) if settled else proposal
