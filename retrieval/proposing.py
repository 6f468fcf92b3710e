"""The entry point for a proposal: the look-alike check around the action that stores it."""

from governance.actions import proposals
from governance.actions.proposals import Proposed
from governance.errors import Unavailable
from governance.rules.access import Caller
from governance.rules.content import Proposal
from governance.rules.fields import Scope
from retrieval.index import storing
from retrieval.search.lookalikes import COMPARED_CHARACTERS, resembling


def propose(proposal: Proposal, *, by: Caller) -> Proposed:
    """The whole of a proposal: screened, checked for look-alikes, stored and findable."""
    space_id = by.membership(Scope.parse(proposal.scope).space, "contributor").space_id
    try:
        found = resembling(space_id, proposal.title or proposal.subject, proposal.statement)
    except Unavailable:
        found = None
    if found is None or len(proposal.statement) > COMPARED_CHARACTERS:
        storing.prepare(space_id, [proposal])
    return proposals.propose(proposal, by=by, lookalikes=found)
