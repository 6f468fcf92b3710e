"""Gathers what `rules.permissions` needs to say what a caller may do with a claim."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from governance.models import Approval, Claim, Event, PublicationVote
from governance.queries.spaces import Spaces
from governance.rules.access import Caller
from governance.rules.history import Action
from governance.rules.permissions import Situation
from governance.rules.quorum import Quorum
from governance.rules.states import ClosedAs

DECISIVE = {
    Action.APPROVED: "approved it",
    Action.REJECTED: "rejected it",
    Action.DEFERRED: "deferred it",
    Action.UPHELD: "upheld it",
    Action.REVOKED: "revoked it",
    Action.CORRECTED: "wrote it as a correction",
    Action.RETIRED: "withdrew it",
    Action.SUPERSEDED: "replaced it",
    Action.OUTDATED: "chose another revision",
    Action.CLOSED_AS_DUPLICATE: "closed it as a duplicate",
    Action.CLOSED_AS_CONFLICT: "closed it and opened a dispute",
    Action.MERGED: "merged it into another claim",
    Action.REDACTED: "redacted it",
}


def approvers_of(claims: Sequence[Claim]) -> defaultdict[int, set[int]]:
    return _people_by_claim(Approval, claims)


def voters_of(claims: Sequence[Claim]) -> defaultdict[int, set[int]]:
    """Who has agreed to publish each, while that is short of its quorum."""
    asked = [
        c for c in claims if c.publication_requested or (c.for_customers and c.approvals and not c.approved)
    ]
    return _people_by_claim(PublicationVote, asked)


def _people_by_claim(
    given: type[Approval | PublicationVote], claims: Sequence[Claim]
) -> defaultdict[int, set[int]]:
    people = defaultdict(set)
    rows = given.objects.filter(claim_id__in=[claim.id for claim in claims])
    for claim_id, person_id in rows.values_list("claim_id", "person_id"):
        people[claim_id].add(person_id)
    return people


def quorum_of(claim: Claim, approvers: set[int], spaces: Spaces) -> Quorum:
    return Quorum.of(
        spaces.governing(claim), spaces.roster(claim.space_id).reviewers, claim.author_id, approvers
    )


def situations(caller: Caller, claims: Sequence[Claim], spaces: Spaces | None = None) -> dict[int, Situation]:
    spaces = spaces or Spaces()
    approvers, voters = approvers_of(claims), voters_of(claims)
    last_word, asked = {}, set()
    events = Event.objects.filter(
        claim_id__in=[claim.id for claim in claims], action__in=[*DECISIVE, Action.ASKED]
    )
    for claim_id, action, name, subject_id in events.order_by("id").values_list(
        "claim_id", "action", "actor__name", "subject_id"
    ):
        if action != Action.ASKED:
            last_word[claim_id] = (name, Action(action))
        elif subject_id == caller.id:
            asked.add(claim_id)

    def situation(claim: Claim) -> Situation:
        membership = caller.membership_in(claim.space_id)
        quorum = quorum_of(claim, approvers[claim.id], spaces)
        return Situation(
            actor=caller.id or 0,
            role=membership.role if membership else None,
            is_author=claim.author_id == caller.id,
            was_asked=claim.id in asked,
            quorum=quorum,
            pending=claim.pending,
            live=claim.live,
            approved=claim.approved,
            contested=claim.contradictions > 0 or claim.retirement_requested,
            has_successor=claim.superseded_by_id is not None,
            redacted=claim.redacted,
            is_replacing=bool(claim.replaces and claim.replaces.live),
            publishable=claim.publishable,
            for_customers=claim.for_customers,
            publication_requested=claim.publication_requested,
            publishers=replace(quorum, approvers=frozenset(voters[claim.id])),
            summary=_summary(claim, last_word.get(claim.id)),
        )

    return {claim.id: situation(claim) for claim in claims}


def _summary(claim: Claim, last_word: tuple[str, Action] | None) -> str:
    if not last_word:
        return f"This claim is {claim.state}."
    name, action = last_word
    if claim.shown_state == ClosedAs.EDITED:
        return f"This claim is closed: {name} edited it and approved the new wording."
    is_partial = action == Action.APPROVED and not claim.approved
    return (
        f"This claim is {claim.state}: {name} {'gave it one approval' if is_partial else DECISIVE[action]}."
    )


def situation_of(caller: Caller, claim: Claim, spaces: Spaces | None = None) -> Situation:
    return situations(caller, [claim], spaces)[claim.id]
