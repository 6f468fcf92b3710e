"""The entry point for a proposal: the search for its counterparts, around the action that stores it."""

from governance.actions import proposals
from governance.actions.proposals import Proposed
from governance.errors import Unavailable
from governance.rules.access import Caller
from governance.rules.content import Proposal
from governance.rules.fields import Scope
from retrieval.index import sentence_vectors, storing
from retrieval.search.counterparts import compare


def propose(proposal: Proposal, *, by: Caller) -> Proposed:
    """The whole of a proposal: screened, compared with what is known, stored and findable."""
    scope = Scope.parse(proposal.scope)
    space_id = by.membership(scope.space, "contributor").space_id
    try:
        matches, made = compare(space_id, scope.segment, proposal)
    except Unavailable:
        storing.prepare(space_id, [proposal])
        return proposals.propose(proposal, by=by, matches=None)
    sentence_vectors.keep(made)
    return proposals.propose(proposal, by=by, matches=matches)
