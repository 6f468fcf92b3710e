"""The entry point for a proposal: the look-alike check around the action that stores it."""

from typing import Any

from django.db.models import QuerySet

from governance.actions import proposals
from governance.actions.proposals import Proposed
from governance.db.prepared import Prepared, Slot
from governance.errors import Unavailable
from governance.models import IndexDebt
from governance.rules.access import Caller
from governance.rules.content import Proposal
from governance.rules.fields import Scope
from retrieval.index import indexing
from retrieval.index.embedding import Vectors
from retrieval.search.lookalikes import resembling


@Prepared
def _judged_but_unindexed() -> QuerySet[Any, Any]:
    debts = IndexDebt.objects.filter(space_id=Slot("space"), judged=True, needs_vectors=True)
    return debts.values_list("claim_id")[: indexing.INLINE_CLAIMS + 1]


def propose(proposal: Proposal, *, by: Caller) -> Proposed:
    """The whole of a proposal: screened, checked for look-alikes, stored and, if short, findable."""
    space_id = by.membership(Scope.parse(proposal.scope).space, "contributor").space_id
    known: dict[str, Vectors] = {}
    try:
        unindexed = [pk for (pk,) in _judged_but_unindexed(space=space_id)]
        is_complete = not unindexed or indexing.pay_quickly(unindexed)
        found = resembling(space_id, proposal.title or proposal.subject, proposal.statement, known)
    except Unavailable:
        return proposals.propose(proposal, by=by, lookalikes=None)
    proposed = proposals.propose(proposal, by=by, lookalikes=found if is_complete else None)
    indexing.catch_up([proposed.claim], known)
    return proposed
