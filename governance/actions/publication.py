"""Quoting a claim to customers: anyone may ask, a quorum of reviewers must agree, and one can stop it."""

from collections.abc import Sequence, Set
from typing import Any

from django.db.models import Q

from governance.actions.change import Change
from governance.db.prepared import checked
from governance.models import Claim, PublicationVote
from governance.queries.claims import brief_claims
from governance.queries.situations import quorum_of, voters_of
from governance.rules.history import Action
from governance.rules.quorum import Quorum
from governance.rules.states import Status


def request(change: Change, claim: Claim, *, as_author: bool) -> None:
    """Once people have said no, asking again changes nothing. Its author changes what an unapproved claim asks."""
    is_open = claim.live or claim.pending
    if not is_open or not claim.publishable or claim.for_customers or claim.kept_internal:
        return
    changes_proposal = as_author and not claim.approved
    if claim.publication_requested and not changes_proposal:
        return
    claim.for_customers, claim.publication_requested = changes_proposal, True
    if claim.duplicate_group:
        # It no longer asks for the same as the rest of its row.
        Claim.objects.filter(id=claim.id).update(duplicate_group=None)
    change.record(Action.PUBLICATION_REQUESTED, claim)
    change.touch(claim)


def publish(change: Change, claims: Sequence[Claim], basis: str = "") -> None:
    """Adds the caller's agreement to approved claims, and publishes those that reach their quorum."""
    person, voters = change.named_actor.id, voters_of(claims)
    for claim in claims:
        quorum = quorum_of(claim, voters[claim.id], change.spaces).with_approval_of(person)
        record_agreement(change, Action.PUBLISHED, claim, basis, quorum)
        count_votes(change, claim, voters[claim.id], quorum.needed, agrees=True)


def record_agreement(
    change: Change, action: Action, claim: Claim, basis: str, quorum: Quorum, **data: Any
) -> None:
    """`quorum` counts the caller already."""
    is_own = claim.author_id == change.by.id
    change.record(
        action,
        claim,
        basis,
        subject=claim.author if quorum.met else None,
        approvals=len(quorum.approvers),
        needed=quorum.needed,
        required=quorum.required,
        self_approved=is_own or None,
        **data,
    )
    claim.self_approved |= is_own
    change.touch(claim)


def count_votes(change: Change, claim: Claim, earlier: Set[int], needed: int, *, agrees: bool) -> None:
    """Until it is approved, `for_customers` is what a claim asks for. From then on it is what people agreed."""
    person = change.named_actor.id
    voters = {*earlier, person} if agrees else earlier
    if claim.approved and len(voters) >= needed:
        if claim.kept_internal or claim.predecessor_id:
            Claim.objects.filter(checked(Q(kept_internal=True)), line=claim.line).update(kept_internal=False)
        claim.for_customers, claim.publication_requested, claim.kept_internal = True, False, False
        if earlier:
            PublicationVote.objects.filter(claim=claim).delete()
        return
    if agrees and person not in earlier:
        PublicationVote.objects.create(claim=claim, person_id=person)
    claim.publication_requested |= bool(voters)
    if claim.approved:
        claim.for_customers = False


def unpublish(change: Change, claims: Sequence[Claim], basis: str, *, is_ruling: bool = True) -> None:
    """Revisions that wait stop asking too, or approving one would undo this."""
    asking = checked(Q(status=Status.PENDING) & (Q(for_customers=True) | Q(publication_requested=True)))
    revisions = brief_claims().filter(asking, line__in=[claim.line for claim in claims if claim.live])
    for claim in dict.fromkeys([*claims, *change.hold(revisions)]):
        decline(claim, is_ruling=is_ruling)
        change.record(Action.UNPUBLISHED, claim, basis if claim in claims else "", subject=claim.author)
        change.touch(claim)


def decline(claim: Claim, *, is_ruling: bool = True) -> None:
    """Ends its publication, or any request and votes for it. After a reviewer's ruling, no import asks again."""
    if claim.publication_requested or (claim.for_customers and not claim.approved):
        PublicationVote.objects.filter(claim=claim).delete()
    claim.kept_internal |= is_ruling and (claim.for_customers or claim.publication_requested)
    claim.for_customers = claim.publication_requested = False
