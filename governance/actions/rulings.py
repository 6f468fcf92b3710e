"""The rulings that settle a proposal against another claim."""

from governance.actions import transitions
from governance.actions.change import Change
from governance.actions.labels import give_key
from governance.actions.search_index import search_index
from governance.actions.transitions import Closing
from governance.errors import Conflict, Forbidden, Invalid, OutOfScope
from governance.models import Claim, Endorsement
from governance.queries.claims import full_claim_id, with_digests
from governance.queries.situations import situation_of
from governance.rules import rulings
from governance.rules.admission import check_required_fields
from governance.rules.history import Action
from governance.rules.permissions import Operation
from governance.rules.states import ClosedAs


def replace(change: Change, claim: Claim, digest: str, basis: str, for_customers: bool | None) -> None:
    """Approves the proposal in place of the other, which ends once all its approvers have named that one."""
    other = _live_other(change, claim, digest)
    _refuse(
        "other", rulings.why_not_replace(claim.content, claim.author.name, other.content, other.author.name)
    )
    if other.published and not (claim.for_customers if for_customers is None else for_customers):
        raise Invalid.about(
            "for_customers", "That claim is quoted to customers, so what replaces it must be too"
        )
    named = claim.replaces
    if named == other and (refusal := situation_of(change.by, claim, change.spaces).repeated_approval()):
        raise refusal
    if (
        named
        and named != other
        and named.live
        and claim.approval_records.exclude(person_id=change.by.id).exists()
    ):
        raise Conflict.about(
            "other", f"A colleague approved it in place of “{named.headline}”; all must name the same"
        )
    if other.segment != claim.segment and not claim.import_digest:
        check_required_fields(claim.content, change.spaces.book(claim.space_id).governing(other.segment))
    transitions.name_replaced([claim], other)
    # The other's segment may not allow the self-approval that its own does.
    situation_of(change.by, claim, change.spaces).require(Operation.REPLACE)
    transitions.approve(change, [claim], basis, replacing=other, for_customers=for_customers)
    if other.superseded_by_id == claim.id:
        _take_place_of(change, claim, other)


def _take_place_of(change: Change, claim: Claim, other: Claim) -> None:
    """One with no key of its own is the other's next version, as a correction would be."""
    if claim.line != other.line:
        search_index().hand_over(other, claim)
        return
    give_key(change, claim, other.key)
    claim.import_source, claim.expires_at = other.import_source, other.expires_at
    claim.save(update_fields=["import_source", "expires_at"])


def same_as(change: Change, claim: Claim, digest: str, basis: str) -> None:
    other = _live_other(change, claim, digest)
    _refuse(
        "other", rulings.why_not_same_as(claim.content, claim.author.name, other.content, other.author.name)
    )
    transitions.close_as_duplicate(change, claim, other, basis)


def conflicts(change: Change, claim: Claim, digest: str, basis: str) -> None:
    """The objection only links to the proposal, whose text the other's readers may not be allowed to see."""
    other, reviewer = _live_other(change, claim, digest), change.named_actor
    _refuse("other", rulings.why_not_conflict(claim.content, other.content))
    if not change.spaces.roster(claim.space_id).weights.get(reviewer.id):
        raise Forbidden("Your trust weight is 0, so an objection of yours would open no dispute.")
    transitions.close_as(change, claim, ClosedAs.CONFLICT, other, basis)
    claim.judged = True
    earlier = Endorsement.objects.filter(claim=other, actor=reviewer, closed_how="")
    earlier.update(closed_how=Closing.CHANGED_POSITION, closed_at=change.now)
    Endorsement.objects.create(
        claim=other, actor_id=reviewer.id, is_objection=True, at=change.now, basis=basis, proposal=claim
    )
    change.record(Action.CONTRADICTED, other, basis, proposal=claim.digest)
    change.touch(other)


def to_merge(change: Change, correction: Claim, original: Claim, digest: str) -> Claim:
    """The proposal that a correction takes in. Merging vouches for it, so the reviewer must be one who may."""
    proposal = _other(change, original, digest, "merges")
    if not proposal.pending:
        raise Conflict.about("merges", f"Name a proposal that is waiting; that one is {proposal.state}")
    situation_of(change.by, proposal, change.spaces).require(Operation.CORRECT)
    sides = (proposal.content, proposal.author.name, correction.content, correction.author.name)
    _refuse("merges", rulings.why_not_merge(*sides))
    return proposal


def _live_other(change: Change, claim: Claim, digest: str) -> Claim:
    other = _other(change, claim, digest, "other")
    if not other.live:
        raise Conflict.about("other", f"Name a live claim; that one is {other.state}")
    return other


def _other(change: Change, claim: Claim, digest: str, field: str) -> Claim:
    for other in change.hold(
        with_digests(change.by, [full_claim_id(change.by, digest)]).filter(space_id=claim.space_id)
    ):
        _refuse(field, "Name another claim, and no version of this one" if other.line == claim.line else None)
        return other
    raise OutOfScope.about(field, "Name a claim of this space")


def _refuse(field: str, why: str | None) -> None:
    if why:
        raise Invalid.about(field, why)
