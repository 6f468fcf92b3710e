from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from governance.actions import allowance, counterparts, drafts, publication, transitions
from governance.actions.change import Change, changing
from governance.actions.drafts import Draft
from governance.db.prepared import Prepared, Slot, checked
from governance.errors import RateLimited
from governance.models import Claim
from governance.models.claims import LIVE_NOTE
from governance.queries.claims import no_such_claim, whole_claims
from governance.queries.counterparts import relevant
from governance.queries.episodes import readable_episodes
from governance.queries.short_ids import with_full_ids
from governance.queries.situations import situation_of
from governance.queries.visibility import in_audience, readable, vouched_for
from governance.rules.access import Caller
from governance.rules.admission import check_required_fields, marks_in
from governance.rules.content import PRIVATE, Proposal
from governance.rules.counterparts import Match
from governance.rules.fields import Scope
from governance.rules.history import Action
from governance.rules.permissions import Operation
from governance.rules.states import State, Status


class Proposed(NamedTuple):
    claim: Claim
    is_repeat: bool


def propose(proposal: Proposal, *, by: Caller, matches: Sequence[Match] | None) -> Proposed:
    """`matches` are what the search for its counterparts found, or None if that could not run."""
    space_id = by.membership(Scope.parse(proposal.scope).space, "contributor").space_id
    proposal.refuse_secrets()
    proposal = with_full_ids(by, proposal)
    marks = marks_in(proposal)
    with changing(by) as change:
        predecessor = _predecessor(change, proposal.supersedes) if proposal.supersedes else None
        made = drafts.draft(change, space_id, proposal, change.named_actor, marks, predecessor)
        claim = made.claim
        if existing := _repeated(change, made):
            if proposal.for_customers:
                publication.request(change, existing, as_author=existing.author_id == by.id)
            return Proposed(existing, is_repeat=True)
        if predecessor:
            situation_of(by, predecessor, change.spaces).require(Operation.REVISE)
        check_required_fields(proposal, change.spaces.governing(claim))
        drafts.check_key(change, claim)
        if proposal.episodes or proposal.related or proposal.conflicts_with or proposal.depends_on:
            drafts.resolve_references(made, readable(by), readable_episodes(by))
        drafts.resolve_people(made)

        found = relevant(claim, matches or ())
        meets_judged = None if matches is None else any(each.row.judged for each in found)
        reasons = made.admit(change, meets_judged=meets_judged, revises=_what_it_revises(predecessor))
        replaces_own = predecessor is not None and predecessor.pending
        if reasons and not by.is_person and not replaces_own:
            _check_pending_cap(change, claim)
        if claim.audience in PRIVATE and not reasons and not by.is_person and not _is_live_note(predecessor):
            _check_note_cap(change, claim)
        allowance.spend(change, space_id, proposal, claim.segment)
        if not reasons and not predecessor:
            claim.status = Status.ACCEPTED
        if reasons and not by.is_person:
            counterparts.join_group(claim, found)
        drafts.store(change, [made])
        counterparts.link(claim, found)
        if reasons and (found or proposal.conflicts_with):
            counterparts.rank([claim.id])
        change.record(
            Action.PROPOSED,
            claim,
            subject=made.requested_reviewer if reasons else None,
            policy_version=change.spaces.book(space_id).version,
            other=proposal.supersedes,
        )
        if predecessor and replaces_own:
            transitions.close(
                change, predecessor, Action.RETIRED, "Replaced by a revision.", other=claim.digest
            )
            predecessor.superseded_by = claim
            transitions.end(change, [predecessor], ruling=None)
        elif predecessor and not reasons:
            transitions.accept(change, [claim])
    return Proposed(claim, is_repeat=False)


def _predecessor(change: Change, digest: str) -> Claim:
    """Anyone in a claim's audience may name it here, having learnt its id from the reply to a repeat."""
    by = change.by
    nameable = readable(by) | (Q(space_id__in=by.space_ids()) & in_audience(by.id, by.name))
    for claim in change.hold(whole_claims().filter(checked(nameable), digest=digest)):
        return claim
    raise no_such_claim()


@Prepared
def _same_id() -> QuerySet[Any, Any]:
    return Claim.objects.filter(digest=Slot("digest", str)).values_list("id")


@Prepared
def _same_wording() -> QuerySet[Any, Any]:
    current = (Q(live=True) & vouched_for()) | Q(status=Status.PENDING) | Q(settled_state=State.REJECTED)
    alike = Q(
        space_id=Slot("space"),
        segment=Slot("segment", str),
        audience=Slot("audience", str),
        session=Slot("session", str),
    )
    repeated = checked(alike & current & in_audience(Slot("actor"), Slot("name", str)))
    rows = Claim.objects.filter(repeated, fingerprint=Slot("fingerprint", str))
    return rows.order_by("-live", "status", "-id").values_list("id")


def _repeated(change: Change, made: Draft) -> Claim | None:
    claim = made.claim
    found = _same_id(digest=claim.digest)
    if not found and not claim.predecessor and not claim.key:
        found = _same_wording(
            fingerprint=claim.fingerprint,
            space=claim.space_id,
            segment=claim.segment,
            audience=claim.audience,
            session=claim.session,
            actor=change.by.id,
            name=change.by.name,
        )
    return whole_claims().get(id=found[0].id) if found else None


def _what_it_revises(predecessor: Claim | None) -> str | None:
    """Any other predecessor than a plain provisional one could be a way around what people decided."""
    if not predecessor:
        return None
    if not predecessor.live:
        return "waiting for review" if predecessor.pending else predecessor.state
    holds = {
        "approved": predecessor.approved,
        "disputed": predecessor.contradictions,
        "protected": predecessor.protected,
    }
    return next((word for word, applies in holds.items() if applies), None)


@Prepared
def _waiting() -> QuerySet[Any, Any]:
    own = Claim.objects.filter(author_id=Slot("author"), space_id=Slot("space"), status=Status.PENDING)
    return own.values_list("id")


def _check_pending_cap(change: Change, claim: Claim) -> None:
    cap = change.spaces.governing(claim).max_pending_per_agent
    if _waiting.count(author=claim.author_id, space=claim.space_id) >= cap:
        raise RateLimited(
            f"You have {cap} proposals waiting. Retire some, or try again once they are reviewed."
        )


def _is_live_note(claim: Claim | None) -> bool:
    return claim is not None and claim.live and claim.audience in PRIVATE


def _check_note_cap(change: Change, claim: Claim) -> None:
    cap = change.spaces.governing(claim).max_notes_per_agent
    if Claim.objects.filter(LIVE_NOTE, author_id=claim.author_id, space_id=claim.space_id).count() >= cap:
        raise RateLimited(f"You have {cap:,} private notes in this space. Retire or revise some.")
