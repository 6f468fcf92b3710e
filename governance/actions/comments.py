from governance.actions import allowance
from governance.actions.change import changing
from governance.errors import Invalid
from governance.models import Actor, Claim
from governance.queries.claims import get_claim
from governance.queries.situations import situation_of
from governance.rules.access import Caller
from governance.rules.history import Action
from governance.rules.permissions import Operation
from governance.rules.submissions import Comment


def comment(digest: str, message: Comment, *, by: Caller, may_ask: bool = True) -> Action:
    """A reviewer's comment is a question; that of the author, or of whoever was asked, is an answer."""
    message.refuse_secrets()
    with changing(by) as change:
        claim = get_claim(by, digest)
        situation = situation_of(by, claim, change.spaces)
        is_party = situation.is_author or situation.was_asked
        if may_ask and (message.to or (by.holds("reviewer", claim.space_id) and not is_party)):
            situation.require(Operation.ASK)
            change.record(Action.ASKED, claim, message.text, subject=_addressee(claim, message.to))
            return Action.ASKED
        situation.require(Operation.ANSWER)
        allowance.spend(change, claim.space_id, message, claim.segment)
        change.record(Action.ANSWERED, claim, message.text)
        return Action.ANSWERED


def _addressee(claim: Claim, name: str | None) -> Actor:
    if name in (None, claim.author.name):
        return claim.author
    endorsement = claim.endorsements.filter(actor__name=name).select_related("actor").first()
    if not endorsement or not endorsement.actor:
        raise Invalid.about("to", "Ask the claim's author, or someone who endorsed it")
    return endorsement.actor
