"""Turns a proposal into a stored claim; shared by proposing, correcting and importing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Q, QuerySet

from governance.actions.change import Change
from governance.actions.derived import Evidence, derive
from governance.actions.search_index import search_index
from governance.db.prepared import checked
from governance.db.writing import insert_rows, insert_values
from governance.errors import Conflict, Invalid, OutOfScope
from governance.models import Actor, Claim, Episode, Grant, Link, Segment, Tag
from governance.queries.claims import with_digests
from governance.rules.access import DECIDING_ROLES
from governance.rules.admission import Circumstances, QueueReason, reasons_to_queue
from governance.rules.content import Proposal, claim_id, fingerprint, headline
from governance.rules.fields import Scope, not_in_future
from governance.rules.topics import touched
from governance.rules.uris import sources_under

NAMED_LINKS = (Link.Kind.RELATED, Link.Kind.CONFLICTS_WITH, Link.Kind.DEPENDS_ON)


@dataclass
class Draft:
    claim: Claim
    proposal: Proposal
    protected: dict[str, str]
    links: list[tuple[Link.Kind, int]] = field(default_factory=list)
    requested_reviewer: Actor | None = None

    def admit(self, change: Change, **known: Any) -> list[QueueReason]:
        """Records and returns the reasons why it must wait."""
        claim = self.claim
        circumstances = Circumstances(self.protected, claim.marks, claim.borrows_episodes, **known)
        reasons = reasons_to_queue(self.proposal, circumstances, change.spaces.governing(claim))
        claim.queued_because = [list(reason) for reason in reasons]
        return reasons


def draft(
    change: Change,
    space_id: int,
    proposal: Proposal,
    author: Actor,
    marks: list[dict[str, Any]],
    predecessor: Claim | None = None,
) -> Draft:
    if predecessor:
        proposal = _as_successor(change, proposal, predecessor)
    digest = claim_id(proposal, author.name)
    claim = Claim(
        digest=digest,
        space=change.spaces.get(space_id),
        segment=Scope.parse(proposal.scope).segment,
        author=author,
        predecessor=predecessor,
        line=predecessor.line if predecessor else digest,
        created_at=change.now,
        observed_at=not_in_future("observed_at", proposal.observed_at, change.now),
        fingerprint=fingerprint(proposal),
        headline=headline(proposal),
        marks=marks,
        **Claim.columns(proposal),
    )
    inherited = bool(predecessor and predecessor.for_customers)
    claim.for_customers = claim.publishable and (
        inherited if proposal.for_customers is None else proposal.for_customers
    )
    protected = touched(proposal, change.spaces.governing(claim).protected_topics)
    claim.protected = bool(protected)
    return Draft(claim, proposal, protected)


def _as_successor(change: Change, proposal: Proposal, predecessor: Claim) -> Proposal:
    if Scope.parse(proposal.scope).space != predecessor.space.name:
        raise OutOfScope.about("scope", "A revision stays in the space of the claim it revises")
    if proposal.key and predecessor.key and proposal.key != predecessor.key:
        raise Conflict.about("key", "A revision inherits its predecessor's key; leave it out")
    inherited = touched(predecessor.content, change.spaces.governing(predecessor).protected_topics)
    topics = list(dict.fromkeys([*proposal.topics, *inherited]))
    kept = {"key": proposal.key or predecessor.key, "topics": topics, "supersedes": predecessor.digest}
    return proposal.model_copy(update=kept)


def check_key(change: Change, claim: Claim) -> None:
    if not claim.key:
        return
    holders = Claim.objects.filter(space_id=claim.space_id, segment=claim.segment, key=claim.key)
    if taken := list(holders.exclude(line=claim.line).values_list("digest", flat=True)):
        newest = with_digests(change.by, taken).order_by("-live", "-id").first()
        advice = f"name {newest.digest} in supersedes to revise it, or " if newest else ""
        raise Conflict.about("key", f"Another claim in this scope has this key; {advice}choose another key")


def resolve_references(made: Draft, visible: Q, episodes: QuerySet[Episode]) -> None:
    """Finds what the proposal names. What does not exist and what may not be seen fail alike."""
    claim, proposal = made.claim, made.proposal
    observers = cited_observers(episodes, claim.space_id, proposal.episodes)
    claim.borrows_episodes = any(observer != claim.author_id for observer in observers)
    for kind in NAMED_LINKS:
        if digests := getattr(proposal, kind):
            rows = Claim.objects.filter(checked(visible & Q(space_id=claim.space_id)), digest__in=digests)
            ids = list(rows.values_list("id", flat=True))
            if len(ids) != len(digests):
                raise OutOfScope.about(kind, "Name only claims of this space that you may see")
            made.links += [(kind, target) for target in ids]


def resolve_people(made: Draft) -> None:
    proposal = made.proposal
    if not proposal.shared_with and not proposal.reviewer:
        return
    grants = Grant.objects.filter(space_id=made.claim.space_id, removed=False).select_related("actor")
    named = {
        g.actor.name: g for g in grants.filter(actor__name__in=[*proposal.shared_with, proposal.reviewer])
    }
    if strangers := [name for name in proposal.shared_with if name not in named]:
        raise Invalid.about("shared_with", f"Not a member of this space: {', '.join(strangers)}")
    if proposal.reviewer:
        grant = named.get(proposal.reviewer)
        if not grant or grant.role not in DECIDING_ROLES or not grant.actor.is_active:
            raise Invalid.about("reviewer", "Name a reviewer of this space, or leave it out")
        made.requested_reviewer = grant.actor


def cited_observers(episodes: QuerySet[Episode], space_id: int, uids: Sequence[str]) -> list[int]:
    if not uids:
        return []
    observers = list(episodes.filter(space_id=space_id, uid__in=uids).values_list("observer_id", flat=True))
    if len(observers) != len(uids):
        raise OutOfScope.about("episodes", "Cite only episodes of this space that you may read")
    return observers


def store(change: Change, drafts: Sequence[Draft], *, indexed: bool = True) -> None:
    """Only a transaction that will be rolled back may leave them out of the index."""
    claims = [made.claim for made in drafts]
    evidence = Evidence(claims)
    for claim in claims:
        derive(claim, evidence, change.spaces, change.now)
    insert_rows(claims)
    change.hold(claims)
    insert_rows([tag for made in drafts for tag in _tags(made)])
    insert_rows([link for made in drafts for link in _links(made)])
    if indexed:
        search_index().add(claims)
    for space_id, segment in {(claim.space_id, claim.segment) for claim in claims}:
        open_segment(space_id, segment)


def open_segment(space_id: int, name: str) -> None:
    if name:
        insert_values(Segment, ("space_id", "name"), [(space_id, name)], "ON CONFLICT DO NOTHING")


def review_tags(claim: Claim, protected: Sequence[str]) -> list[Tag]:
    """The tags that a later policy may change."""
    causes = dict.fromkeys(cause for cause, _ in claim.queued_because)
    return [*_tagged(claim, Tag.Kind.PROTECTED, protected), *_tagged(claim, Tag.Kind.CAUSE, list(causes))]


def retag_refs(claim: Claim) -> None:
    claim.tags.filter(kind=Tag.Kind.REF).delete()
    insert_rows(_tagged(claim, Tag.Kind.REF, sources_under(claim.refs)))


def _tags(made: Draft) -> list[Tag]:
    claim = made.claim
    return [
        *review_tags(claim, list(made.protected)),
        *_tagged(claim, Tag.Kind.TOPIC, claim.topics),
        *_tagged(claim, Tag.Kind.REF, sources_under(claim.refs)),
        *_tagged(claim, Tag.Kind.SHARED_WITH, claim.shared_with),
        *_tagged(claim, Tag.Kind.REVIEWER, [claim.reviewer] if claim.reviewer else []),
    ]


def _tagged(claim: Claim, kind: Tag.Kind, values: Sequence[str]) -> list[Tag]:
    return [Tag(claim_id=claim.id, space_id=claim.space_id, kind=kind, value=str(value)) for value in values]


def _links(made: Draft) -> list[Link]:
    return [Link(source_id=made.claim.id, target_id=other, kind=kind) for kind, other in made.links]
