"""What it takes for claims to be accepted or ended, whichever action brings that about."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Q, QuerySet

from governance.actions import publication
from governance.actions.change import Change
from governance.actions.clock import review_time
from governance.db.writing import insert_rows
from governance.models import Approval, Claim, Endorsement, Link
from governance.models.claims import LONG_TEXT
from governance.models.spaces import renew_stamp
from governance.queries.claims import brief_claims
from governance.queries.counterparts import saying_the_same
from governance.queries.situations import approvers_of, quorum_of, voters_of
from governance.rules.history import CLOSINGS, Action
from governance.rules.states import ClosedAs, Status

Closing = Endorsement.Closing


def approve(
    change: Change,
    claims: Sequence[Claim],
    basis: str = "",
    action: Action = Action.APPROVED,
    replacing: Claim | None = None,
    for_customers: bool | None = None,
    **data: Any,
) -> None:
    """Adds the caller's approval to claims of distinct lines, and accepts those that reach their quorum.

    Unless `for_customers` says otherwise, the caller agrees to what each claim asks for.
    """
    person = change.by.id
    assert person is not None
    name_replaced(claims, replacing)
    approvers, in_import = approvers_of(claims), change.by.via == "import"
    new = [claim for claim in claims if person not in approvers[claim.id]]
    insert_rows([Approval(claim_id=c.id, person_id=person, at=change.now, in_import=in_import) for c in new])
    waiting, voters = [], voters_of(claims)
    for claim in claims:
        quorum = quorum_of(claim, approvers[claim.id], change.spaces).with_approval_of(person)
        agrees = claim.for_customers if for_customers is None else for_customers
        if for_customers is False:
            publication.decline(claim)
            voters[claim.id] = set()
        replaces = replacing and replacing.digest
        publication.record_agreement(
            change, action, claim, basis, quorum, replaces=replaces, for_customers=agrees, **data
        )
        if quorum.met:
            claim.approved = claim.judged = True
            claim.last_reviewed = review_time(claim, change.now)
            mark_decided(change, claim)
            waiting += [claim] if claim.pending else []
            if replacing:
                _replace(change, claim, replacing, basis)
        publication.count_votes(change, claim, voters[claim.id], quorum.needed, agrees=agrees)
    accept(change, waiting, basis if action == Action.CORRECTED else "")


def name_replaced(claims: Sequence[Claim], other: Claim | None) -> None:
    """Approvals count together only if they name the same claim to replace, or none. Earlier ones lapse."""
    if changing := [claim for claim in claims if claim.replaces_id != (other and other.id)]:
        Approval.objects.filter(claim__in=changing).delete()
        for claim in changing:
            claim.replaces = other


def _replace(change: Change, claim: Claim, other: Claim, reason: str) -> None:
    _take_over_line(change, claim, other.line, reason)
    # As the next version in the other's line, it is what an import of that key meets. A line has one key.
    if not Claim.objects.filter(line=claim.line).exclude(key="").exists():
        Claim.objects.filter(id=other.id).update(live=False)
        Claim.objects.filter(line=claim.line).update(line=other.line)
        claim.line = other.line
        # Each process holds the resolver's examples by line, until this changes.
        renew_stamp(claim.space_id)


def accept(change: Change, claims: Sequence[Claim], reason: str = "") -> None:
    for claim in claims:
        # One that a stricter policy sent back to the queue took its place in the line long ago.
        if claim.predecessor_id and not claim.fell_at:
            _take_over_line(change, claim, claim.line, reason)
        claim.status, claim.deferred_until = Status.ACCEPTED, None
        change.touch(claim)
        if claim.merges_id:
            _close_merged(change, claim)
    _close_duplicates(change, claims)
    _open_conflicts(change, claims)


def _take_over_line(change: Change, claim: Claim, line: str, reason: str) -> None:
    ended = []
    for other in change.hold(brief_claims().filter(line=line).exclude(id=claim.id)):
        if other.facts.live:
            other.superseded_by = claim
            change.record(Action.SUPERSEDED, other, reason, recalls=True, other=claim.digest)
            ended.append(other)
        elif other.pending:
            other.status = Status.REJECTED
            mark_decided(change, other, "Outdated: another revision was accepted.")
            change.record(Action.OUTDATED, other, subject=other.author, other=claim.digest)
            ended.append(other)
        if other.id == claim.predecessor_id and other.closed_as in ("", ClosedAs.EDITED):
            other.superseded_by = claim
            change.touch(other)
    end(change, ended, Closing.CORRECTED if claim.approved else None, claim)


def _close_merged(change: Change, correction: Claim) -> None:
    for proposal in change.hold(brief_claims().filter(id=correction.merges_id or 0)):
        if proposal.pending:
            close_as(change, proposal, ClosedAs.MERGED, correction)


def _close_duplicates(change: Change, accepted: Sequence[Claim]) -> None:
    if by_group := {claim.duplicate_group: claim for claim in accepted if claim.duplicate_group}:
        for other in change.hold(saying_the_same(accepted).defer(*LONG_TEXT)):
            if other.pending:
                close_as_duplicate(change, other, by_group[other.duplicate_group or 0])


def close_as_duplicate(change: Change, claim: Claim, other: Claim, basis: str = "") -> None:
    """It counts as its author's corroboration, unless they object to the other or have spoken on it since."""
    close_as(change, claim, ClosedAs.DUPLICATE, other, basis)
    positions = Endorsement.objects.filter(claim=other, actor_id=claim.author_id)
    latest = positions.order_by("id").last()
    spoke_since = latest and (latest.closed_at or latest.at) >= claim.created_at
    if (
        claim.author_id == other.author_id
        or spoke_since
        or (latest and latest.is_objection and not latest.closed_how)
    ):
        return
    positions.filter(closed_how="").update(closed_how=Closing.CHANGED_POSITION, closed_at=change.now)
    Endorsement.objects.create(
        claim=other, actor_id=claim.author_id, is_objection=False, at=claim.created_at, proposal=claim
    )
    proposed_at = claim.created_at.isoformat()
    change.record(
        Action.REPEATED, other, subject=claim.author, proposal=claim.digest, proposed_at=proposed_at
    )
    change.touch(other)


def close_as(change: Change, claim: Claim, how: ClosedAs, other: Claim, basis: str = "") -> None:
    """Closes a proposal by a ruling that is no rejection."""
    change.record(CLOSINGS[how], claim, basis, subject=claim.author, other=other.digest)
    claim.status, claim.closed_as = Status.REJECTED, how
    if how != ClosedAs.CONFLICT:
        claim.superseded_by = other
    mark_decided(change, claim, basis)
    end(change, [claim], ruling=None)


def _open_conflicts(change: Change, claims: Sequence[Claim]) -> None:
    ids = [claim.id for claim in claims]
    named = Link.objects.filter(Q(source_id__in=ids) | Q(target_id__in=ids), kind=Link.Kind.CONFLICTS_WITH)
    for pair in {frozenset(pair) for pair in named.values_list("source_id", "target_id")}:
        first, second = change.hold(brief_claims().filter(id__in=pair))
        if not (first.facts.live and second.facts.live):
            continue
        _open_conflict(change, first, second)
        _open_conflict(change, second, first)


def _open_conflict(change: Change, claim: Claim, rival: Claim) -> None:
    if not open_objections().filter(claim=claim, rival=rival, actor=None).exists():
        Endorsement.objects.create(claim=claim, rival=rival, is_objection=True, at=change.now)
        change.record(Action.CONFLICT_OPENED, claim, other=rival.digest)
        change.touch(claim)


def close(change: Change, claim: Claim, action: Action, basis: str, **data: Any) -> None:
    """Rejects, revokes or retires a claim. Follow it with `end`."""
    change.record(action, claim, basis, subject=claim.author, recalls=claim.facts.live, **data)
    claim.retired = action != Action.REJECTED
    if claim.pending or action == Action.REJECTED:
        claim.status = Status.REJECTED
    mark_decided(change, claim, basis)


def end(
    change: Change, claims: Sequence[Claim], ruling: Closing | None, successor: Claim | None = None
) -> None:
    """For claims that are no longer live or waiting. Only a reviewer's `ruling` closes any objection.

    A ruling that puts a `successor` in their place has not found for their rivals, which stay disputed.
    """
    for claim in claims:
        claim.fell_at, claim.retirement_requested, claim.deferred_until = change.now, False, None
        change.touch(claim)
    if not ruling or not claims:
        return
    close_objections(change, claims, ruling)
    naming_them = open_objections().filter(rival_id__in=[claim.id for claim in claims])
    for other in change.hold(brief_claims().filter(id__in=naming_them.values("claim_id"))):
        closing = naming_them.filter(claim=other)
        still_meets = successor and other != successor and _overlap(other, successor)
        if still_meets:
            # Somebody's objection stands as they wrote it. A named conflict passes to the successor.
            closing = closing.filter(actor=None)
        if closing.update(closed_how=Closing.RIVAL_ENDED, closed_at=change.now):
            if successor and still_meets and other.facts.live:
                _open_conflict(change, other, successor)
            change.record(Action.OBJECTION_CLOSED, other)
            change.touch(other)


def _overlap(one: Claim, other: Claim) -> bool:
    return len({one.segment, other.segment} - {""}) < 2


def close_objections(change: Change, claims: Sequence[Claim], how: Closing) -> None:
    against_them = open_objections().filter(claim_id__in=[claim.id for claim in claims])
    against_them.update(closed_how=how, closed_at=change.now)


def open_objections() -> QuerySet[Endorsement]:
    return Endorsement.objects.filter(is_objection=True, closed_how="")


def mark_decided(change: Change, claim: Claim, basis: str = "") -> None:
    claim.decided_by_id, claim.decided_at, claim.decision_basis = change.by.id, change.now, basis
