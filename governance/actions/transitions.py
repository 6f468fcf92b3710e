"""What it takes for claims to be accepted or ended, whichever action brings that about."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Q, QuerySet

from governance.actions.change import Change
from governance.models import Approval, Claim, Endorsement, Link
from governance.queries.claims import brief_claims
from governance.queries.situations import approvers_of, quorum_of
from governance.rules.history import Action
from governance.rules.states import Status

Closing = Endorsement.Closing


def approve(
    change: Change, claims: Sequence[Claim], basis: str = "", action: Action = Action.APPROVED, **data: Any
) -> None:
    """Adds the caller's approval to claims of distinct lines, and accepts those that reach their quorum."""
    person = change.by.id
    assert person is not None
    approvers, in_import = approvers_of(claims), change.by.via == "import"
    Approval.objects.bulk_create(
        Approval(claim=claim, person_id=person, at=change.now, in_import=in_import)
        for claim in claims
        if person not in approvers[claim.id]
    )
    waiting = []
    for claim in claims:
        quorum = quorum_of(claim, approvers[claim.id], change.spaces).with_approval_of(person)
        is_own = claim.author_id == person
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
        change.touch(claim)
        claim.self_approved |= is_own
        if quorum.met:
            claim.approved = claim.judged = True
            claim.last_reviewed = change.now
            mark_decided(change, claim)
            waiting += [claim] if claim.pending else []
    accept(change, waiting, basis if action == Action.CORRECTED else "")


def accept(change: Change, claims: Sequence[Claim], reason: str = "") -> None:
    for claim in claims:
        # One that a stricter policy sent back to the queue took its place in the line long ago.
        if claim.predecessor_id and not claim.fell_at:
            _take_over_line(change, claim, reason)
        claim.status, claim.deferred_until = Status.ACCEPTED, None
        change.touch(claim)
    _open_conflicts(change, claims)


def _take_over_line(change: Change, claim: Claim, reason: str) -> None:
    ended = []
    for other in change.hold(brief_claims().filter(line=claim.line).exclude(id=claim.id)):
        if other.facts.live:
            other.superseded_by = claim
            change.record(Action.SUPERSEDED, other, reason, recalls=True, other=claim.digest)
            ended.append(other)
        elif other.pending:
            other.status = Status.REJECTED
            mark_decided(change, other, "Outdated: another revision was accepted.")
            change.record(Action.OUTDATED, other, subject=other.author, other=claim.digest)
            ended.append(other)
        if other.id == claim.predecessor_id:
            other.superseded_by = claim
            change.touch(other)
    end(change, ended, Closing.CORRECTED if claim.approved else None)


def _open_conflicts(change: Change, claims: Sequence[Claim]) -> None:
    ids = [claim.id for claim in claims]
    named = Link.objects.filter(Q(source_id__in=ids) | Q(target_id__in=ids), kind=Link.Kind.CONFLICTS_WITH)
    for pair in {frozenset(pair) for pair in named.values_list("source_id", "target_id")}:
        first, second = change.hold(brief_claims().filter(id__in=pair))
        if not (first.facts.live and second.facts.live):
            continue
        for claim, rival in ((first, second), (second, first)):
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


def end(change: Change, claims: Sequence[Claim], ruling: Closing | None) -> None:
    """For claims that are no longer live or waiting. Only a reviewer's `ruling` closes any objection."""
    for claim in claims:
        claim.fell_at, claim.retirement_requested, claim.deferred_until = change.now, False, None
        change.touch(claim)
    if not ruling or not claims:
        return
    close_objections(change, claims, ruling)
    naming_them = open_objections().filter(rival_id__in=[claim.id for claim in claims])
    for other in change.hold(brief_claims().filter(id__in=naming_them.values("claim_id"))):
        change.record(Action.OBJECTION_CLOSED, other)
        change.touch(other)
    naming_them.update(closed_how=Closing.RIVAL_ENDED, closed_at=change.now)


def close_objections(change: Change, claims: Sequence[Claim], how: Closing) -> None:
    against_them = open_objections().filter(claim_id__in=[claim.id for claim in claims])
    against_them.update(closed_how=how, closed_at=change.now)


def open_objections() -> QuerySet[Endorsement]:
    return Endorsement.objects.filter(is_objection=True, closed_how="")


def mark_decided(change: Change, claim: Claim, basis: str = "") -> None:
    claim.decided_by_id, claim.decided_at, claim.decision_basis = change.by.id, change.now, basis
