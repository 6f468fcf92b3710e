from governance.actions import allowance
from governance.actions.change import Change, changing
from governance.actions.drafts import cited_observers
from governance.actions.transitions import Closing, open_objections
from governance.errors import Invalid, OutOfScope, RateLimited
from governance.models import Claim, Endorsement
from governance.queries.claims import with_digests
from governance.queries.episodes import readable_episodes
from governance.queries.short_ids import with_full_ids
from governance.rules.access import Caller
from governance.rules.content import at_least_as_wide
from governance.rules.history import Action, digest_if_any
from governance.rules.permissions import Operation
from governance.rules.submissions import Stance

ACTIONS = {"corroborate": Action.CORROBORATED, "contradict": Action.CONTRADICTED, "withdraw": Action.WITHDREW}


def endorse(digest: str, stance: Stance, *, by: Caller) -> Claim:
    """Replaces the caller's position on a live claim."""
    stance.refuse_secrets()
    stance = with_full_ids(by, stance)
    with changing(by) as change:
        claim = change.claim_for(Operation.ENDORSE, digest)
        allowance.spend(change, claim.space_id, stance, claim.segment)
        cited_observers(readable_episodes(by), claim.space_id, stance.episodes)
        rival = _rival(by, claim, stance.rival) if stance.rival else None
        objects = stance.verdict == "contradict"
        own = Endorsement.objects.filter(claim=claim, actor=change.named_actor)
        objected = own.filter(closed_how="", is_objection=True).exists()
        own.filter(closed_how="").update(closed_how=Closing.CHANGED_POSITION, closed_at=change.now)
        overruled = objects and not by.is_person and own.filter(closed_how=Closing.UPHELD).exists()
        if objects and not by.is_person and not overruled:
            _check_objection_cap(change, claim)
        if stance.verdict != "withdraw":
            Endorsement.objects.create(
                claim=claim,
                actor_id=by.id,
                is_objection=objects,
                rival=rival,
                at=change.now,
                overruled=overruled,
                **stance.model_dump(include={"basis", "refs", "episodes", "method"}),
            )
        change.record(
            ACTIONS[stance.verdict],
            claim,
            stance.basis,
            other=stance.rival,
            overruled=overruled or None,
            digest=digest_if_any(stance.method, stance.refs, stance.episodes),
        )
        if objected:
            change.move_etags([claim.id])
        change.touch(claim)
    return claim


def _rival(by: Caller, claim: Claim, digest: str) -> Claim:
    rival = with_digests(by, [digest]).first()
    if not rival or rival.space_id != claim.space_id:
        raise OutOfScope.about("rival", "Name a claim of this space that you may see")
    if rival.id == claim.id or not (rival.live or rival.pending):
        raise Invalid.about("rival", "Name another claim, one that is live or waiting")
    if not at_least_as_wide(rival.audience, claim.audience):
        raise Invalid.about("rival", "Its audience must be at least as wide as this claim's")
    return rival


def _check_objection_cap(change: Change, claim: Claim) -> None:
    cap = change.spaces.book(claim.space_id).of(claim.segment).max_objections_per_agent
    own = open_objections().filter(actor=change.named_actor, overruled=False)
    if own.filter(claim__space_id=claim.space_id, claim__live=True).count() >= cap:
        raise RateLimited(
            f"You have {cap} open objections. Withdraw one, or try again once they are settled."
        )
