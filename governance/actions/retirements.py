from collections.abc import Sequence

from governance.actions import allowance, transitions
from governance.actions.change import Change, changing
from governance.models import Claim
from governance.rules.access import Caller
from governance.rules.history import Action
from governance.rules.permissions import Operation
from governance.rules.submissions import Reason


def retire(digest: str, reason: Reason, *, by: Caller) -> Claim:
    reason.refuse_secrets()
    with changing(by) as change:
        claim = change.claim_for(Operation.RETIRE, digest)
        allowance.spend(change, claim.space_id, reason, claim.segment)
        withdraw(change, [claim], reason.reason)
    return claim


def withdraw(change: Change, claims: Sequence[Claim], reason: str) -> None:
    """An author can only ask, once people have approved a claim or have a dispute to settle."""
    ended = []
    for claim in claims:
        if claim.pending or not (claim.approved or claim.contradictions):
            transitions.close(change, claim, Action.RETIRED, reason)
            ended.append(claim)
        elif not claim.retirement_requested:
            claim.retirement_requested = True
            change.record(Action.RETIREMENT_REQUESTED, claim, reason)
            change.touch(claim)
    transitions.end(change, ended, ruling=None)
