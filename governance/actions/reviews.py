from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from governance.actions import publication, rulings, transitions
from governance.actions.change import Change, changing, refusal_of
from governance.actions.clock import review_time
from governance.actions.transitions import Closing
from governance.errors import Conflict, Forbidden, Invalid, Refusal
from governance.models import Claim
from governance.models.claims import LONG_TEXT
from governance.queries.claims import full_claim_id, no_such_claim, with_digests
from governance.queries.short_ids import with_full_ids
from governance.queries.situations import situations
from governance.rules.access import Caller
from governance.rules.content import NOT_PUBLISHABLE
from governance.rules.etags import UNSTATED, Seen, etag
from governance.rules.history import Action
from governance.rules.permissions import Operation
from governance.rules.submissions import Review

DEFAULT_DEFERRAL = timedelta(days=7)
# Small enough that other writers can get in during a bulk decision.
BATCH_SIZE = 200
CLOSINGS = {"same_as": rulings.same_as, "conflicts": rulings.conflicts}


@dataclass
class Reviewed:
    done: list[Claim] = field(default_factory=list)
    refused: dict[str, Refusal] = field(default_factory=dict)


def review(digest: str, verdict: Review, *, by: Caller, seen: Seen = UNSTATED) -> Claim:
    verdict.refuse_secrets()
    digest, verdict = full_claim_id(by, digest), with_full_ids(by, verdict)
    seen = seen.including({digest: verdict.seen, verdict.other or "": verdict.other_seen})
    with changing(by) as change:
        claim = change.claim_for(Operation(verdict.verdict), digest, seen)
        verdict.check_complete()
        if refusal := _unpublishable(claim, verdict):
            raise refusal
        if verdict.other and verdict.verdict == "replace":
            rulings.replace(change, claim, verdict.other, verdict.basis, verdict.for_customers)
        elif verdict.other:
            CLOSINGS[verdict.verdict](change, claim, verdict.other, verdict.basis)
        else:
            _apply(change, [claim], verdict)
    return claim


def review_many(digests: Sequence[str], verdict: Review, *, by: Caller, seen: Seen = UNSTATED) -> Reviewed:
    """Gives each claim the same verdict. One that is refused does not hold back the rest."""
    if not by.is_person:
        raise Forbidden("Only people review claims.")
    verdict.refuse_secrets()
    verdict.check_complete()
    if verdict.other:
        raise Invalid("A ruling against another claim is made on one proposal at a time.")
    result = Reviewed()
    remaining = list(dict.fromkeys(digests))
    while remaining:
        with changing(by) as change:
            batch, remaining = remaining[:BATCH_SIZE], remaining[BATCH_SIZE:]
            allowed = list(_allowed(change, batch, verdict, seen, result, remaining))
            _apply(change, allowed, verdict)
        result.done += allowed
        # What this very decision did to a rival or a dependant is no news to whoever made it.
        own = (m for m in change.moved if not seen.is_current(m.digest, m.after))
        seen = seen.including(
            {m.digest: etag(m.digest, m.after) for m in own if seen.is_current(m.digest, m.before)}
        )
    return result


def _allowed(
    change: Change, digests: list[str], verdict: Review, seen: Seen, result: Reviewed, later: list[str]
) -> Iterator[Claim]:
    claims = {
        claim.digest: claim for claim in change.hold(with_digests(change.by, digests).defer(*LONG_TEXT))
    }
    facing = situations(change.by, list(claims.values()), change.spaces)
    operation = Operation(verdict.verdict)
    kin: set[object] = set()
    for digest in digests:
        claim = claims.get(digest)
        if not claim:
            result.refused[digest] = no_such_claim()
        elif claim.line in kin or claim.duplicate_group in kin:
            # The verdict on its sibling or its duplicate may decide it, so it is looked at afresh.
            later.append(digest)
        elif refusal := refusal_of(claim, facing[claim.id], operation, seen) or _unpublishable(
            claim, verdict
        ):
            result.refused[digest] = refusal
        else:
            kin |= {claim.line, claim.duplicate_group or claim.line}
            yield claim


def _unpublishable(claim: Claim, verdict: Review) -> Refusal | None:
    if verdict.for_customers and not claim.publishable:
        return Conflict.about("for_customers", NOT_PUBLISHABLE)
    return None


def _apply(change: Change, claims: list[Claim], verdict: Review) -> None:
    match verdict.verdict:
        case "approve":
            transitions.approve(change, claims, verdict.basis, for_customers=verdict.for_customers)
        case "publish":
            publication.publish(change, claims, verdict.basis)
        case "unpublish":
            publication.unpublish(change, claims, verdict.basis)
        case "reject":
            reject_or_revoke(change, claims, Action.REJECTED, verdict.basis)
        case "revoke":
            reject_or_revoke(change, claims, Action.REVOKED, verdict.basis)
        case "defer":
            _defer(change, claims, verdict)
        case "reconfirm":
            reconfirm(change, claims, verdict.basis)
        case "uphold":
            _uphold(change, claims, verdict.basis)


def reject_or_revoke(change: Change, claims: Sequence[Claim], action: Action, basis: str) -> None:
    for claim in claims:
        transitions.close(change, claim, action, basis)
        claim.judged = True
    transitions.end(change, claims, Closing.REVOKED)


def reconfirm(change: Change, claims: Sequence[Claim], basis: str) -> None:
    for claim in claims:
        claim.last_reviewed = review_time(claim, change.now)
        _vouch(change, claim, Action.RECONFIRMED, basis)


def _uphold(change: Change, claims: list[Claim], basis: str) -> None:
    transitions.close_objections(change, claims, Closing.UPHELD)
    for claim in claims:
        claim.retirement_requested = False
        _vouch(change, claim, Action.UPHELD, basis)


def _vouch(change: Change, claim: Claim, action: Action, basis: str) -> None:
    is_own = claim.author_id == change.by.id
    claim.self_approved |= is_own
    change.record(action, claim, basis, subject=claim.author, self_approved=is_own or None)
    change.touch(claim)


def _defer(change: Change, claims: list[Claim], verdict: Review) -> None:
    until = verdict.until or change.now + DEFAULT_DEFERRAL
    if until <= change.now:
        raise Invalid.about("until", "Choose a time in the future")
    for claim in claims:
        claim.deferred_until = until
        change.record(Action.DEFERRED, claim, verdict.basis, subject=claim.author, until=until.isoformat())
        change.touch(claim)
