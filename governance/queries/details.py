"""All that bears on one claim, as far as one caller may see it. Each part is read when first wanted."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from django.db.models import Q, QuerySet

from governance.db.prepared import checked
from governance.models import Approval, ArtifactChange, Claim, Endorsement, Episode, Event, Link
from governance.models.claims import LONG_TEXT
from governance.queries.claims import Page, page_of, whole_claims
from governance.queries.counterparts import Counterpart, counterparts_of, saying_the_same
from governance.queries.doubts import changed_sources
from governance.queries.episodes import readable_episodes
from governance.queries.figures import Record
from governance.queries.history import CONVERSATION, history_of, is_insider
from governance.queries.servings import Reader, readers_of
from governance.queries.situations import DECISIVE, situation_of
from governance.queries.spaces import Spaces
from governance.queries.visibility import readable_in
from governance.queries.workload import capped_count
from governance.rules.access import Caller
from governance.rules.counterparts import Match
from governance.rules.history import Action
from governance.rules.permissions import Situation
from governance.rules.states import ClosedAs, Status

MAX_LISTED = 50


class Position(NamedTuple):
    """An endorsement, with its evidence, rival and proposal as far as the caller may read them."""

    endorsement: Endorsement
    weight: float
    rival: Claim | None
    rival_details: "ClaimDetails | None"
    refs: list[str]
    episodes: list[Episode]
    proposal: Claim | None


class ClaimDetails:
    def __init__(
        self,
        caller: Caller,
        claim: Claim,
        spaces: Spaces | None = None,
        matches: Sequence[Match] | None = None,
    ) -> None:
        """`matches` have just been found, and stand in for those of when it was proposed."""
        self.matches = matches
        self.caller = caller
        self.claim = claim
        self.spaces = spaces or Spaces()
        # Outside its own space a claim has no history, episodes, endorsements or links.
        self.is_member = caller.holds("reader", claim.space_id)
        self.is_reviewer = caller.holds("reviewer", claim.space_id)
        self.is_insider = is_insider(caller, claim)

    @cached_property
    def situation(self) -> Situation:
        return situation_of(self.caller, self.claim, self.spaces)

    @cached_property
    def approvals(self) -> list[Approval]:
        rows = Approval.objects.filter(claim=self.claim).select_related("person").order_by("at")
        return list(rows) if self.is_member and self.claim.approvals else []

    @cached_property
    def record(self) -> Record | None:
        """Of its author in this space. Each count is capped."""
        if not self.is_reviewer:
            return None
        own = Claim.objects.filter(author_id=self.claim.author_id, space_id=self.claim.space_id)
        return Record(
            capped_count(own.filter(status=Status.ACCEPTED, approved__in=[True]))
            + capped_count(own.filter(status=Status.REJECTED, closed_as=ClosedAs.MERGED)),
            capped_count(own.filter(status=Status.REJECTED, judged=True, closed_as="")),
            capped_count(own.filter(status=Status.PENDING)),
        )

    @cached_property
    def author_weight(self) -> float:
        return self.spaces.roster(self.claim.space_id).weights.get(self.claim.author_id, 0)

    @cached_property
    def episodes(self) -> list[Episode]:
        return list(self._episodes(self.claim.episodes).values())

    @cached_property
    def changed_sources(self) -> list[ArtifactChange]:
        return changed_sources([self.claim], self.spaces)[self.claim.id] if self.is_member else []

    @cached_property
    def fallen_premise(self) -> Claim | None:
        premise = self.claim.doubting_premise_id
        return self._brief().filter(id=premise).first() if premise else None

    @cached_property
    def earlier(self) -> Claim | None:
        """What to compare it with: the live version that approving it would replace, or its predecessor."""
        claim = self.claim
        if not claim.predecessor_id:
            return None
        wanted = Q(id=claim.predecessor_id) | Q(live=True) if claim.pending else Q(id=claim.predecessor_id)
        return self._whole().filter(wanted, line=claim.line).order_by("-live").first()

    @cached_property
    def versions(self) -> list[Claim]:
        return list(self._brief().filter(line=self.claim.line).order_by("-id")[:MAX_LISTED])

    @cached_property
    def counterparts(self) -> list[tuple[Counterpart, Claim]]:
        if not self.is_insider or self.claim.redacted:
            return []
        afresh = None if self.matches is None else {self.claim.id: self.matches}
        found = counterparts_of(self.caller, [self.claim], afresh)[self.claim.id]
        claims = self._whole().in_bulk([each.match.claim_id for each in found]) if found else {}
        return [(each, claims[each.match.claim_id]) for each in found if each.match.claim_id in claims]

    @cached_property
    def duplicates(self) -> list[Claim]:
        """The other waiting proposals that share its row."""
        if not (self.is_reviewer and self.claim.pending and self.claim.duplicate_group):
            return []
        return list(
            saying_the_same([self.claim]).exclude(id=self.claim.id).select_related("author")[:MAX_LISTED]
        )

    @cached_property
    def ruled_against(self) -> Claim | None:
        """The claim that it replaces, was merged into, or is a duplicate of."""
        other = self.claim.superseded_by_id if self.claim.closed_as else self.claim.replaces_id
        return self._brief().filter(id=other).first() if other else None

    @cached_property
    def waiting_merge(self) -> Claim | None:
        """A correction that takes it in, and needs another approval."""
        rows = self._brief().filter(checked(Q(status=Status.PENDING)), merges=self.claim)
        return rows.first() if self.claim.pending and self.counterparts else None

    @cached_property
    def named(self) -> dict[str, list[Claim]]:
        """The claims that it names, by kind of link."""
        kinds = (Link.Kind.CONFLICTS_WITH, Link.Kind.DEPENDS_ON, Link.Kind.RELATED)
        digests = {kind: getattr(self.claim, kind) for kind in kinds}
        found: defaultdict[str, list[Claim]] = defaultdict(list)
        wanted = [digest for named in digests.values() for digest in named]
        for other in self._brief().filter(digest__in=wanted) if wanted else ():
            for kind in kinds:
                found[str(kind)] += [other] if other.digest in digests[kind] else []
        return dict(found)

    @cached_property
    def dependants(self) -> list[Claim]:
        links = Link.objects.filter(target=self.claim, kind=Link.Kind.DEPENDS_ON)
        return list(
            self._brief().filter(id__in=links.values("source_id")).order_by("-live", "id")[:MAX_LISTED]
        )

    @cached_property
    def positions(self) -> list[Position]:
        """Open ones first, and objections first among those."""
        if not self.is_member:
            return []
        rows = self.claim.endorsements.select_related("actor")
        endorsements = list(rows.order_by("closed_how", "-is_objection", "overruled", "-id")[:MAX_LISTED])
        rival_ids = {pk for e in endorsements for pk in (e.rival_id, e.proposal_id) if pk}
        rivals = self._whole().in_bulk(rival_ids) if rival_ids else {}
        sources: dict[int, list[Endorsement | Claim]] = {
            e.id: [e, rivals[e.rival_id]] if e.rival_id in rivals else [e] for e in endorsements
        }
        episodes = self._episodes([uid for both in sources.values() for one in both for uid in one.episodes])
        weights = self.spaces.roster(self.claim.space_id).weights
        return [
            Position(
                e,
                weights.get(e.actor_id, 0) if e.actor_id else 1,
                rivals.get(e.rival_id),
                self.about(rivals[e.rival_id]) if e.rival_id in rivals else None,
                list(dict.fromkeys(ref for one in sources[e.id] for ref in one.refs)),
                list({episodes[u]: None for one in sources[e.id] for u in one.episodes if u in episodes}),
                rivals.get(e.proposal_id),
            )
            for e in endorsements
        ]

    @property
    def objections(self) -> list[Position]:
        return [p for p in self.positions if p.endorsement.is_objection and not p.endorsement.closed_how]

    @property
    def corroborations(self) -> list[Position]:
        return [p for p in self.positions if not p.endorsement.is_objection and not p.endorsement.closed_how]

    @property
    def rival(self) -> Claim | None:
        """The first that an open objection names and that could still be kept."""
        return next((p.rival for p in self.objections if p.rival and (p.rival.live or p.rival.pending)), None)

    @cached_property
    def waiting_revisions(self) -> list[Claim]:
        """Of a live claim: among them a ruling that is still short of its approvals."""
        if not (self.claim.live and self.is_insider):
            return []
        waiting = self._brief().filter(checked(Q(status=Status.PENDING)), line=self.claim.line)
        return list(waiting.select_related("editor").order_by("id")[:MAX_LISTED])

    @cached_property
    def at_stake(self) -> list[Claim]:
        """The claims that a decision on its card can end or dispute, whose etags each form sends."""
        rivals = [position.rival for position in self.objections] if self.claim.contradictions else []
        replaced = self.earlier if self.claim.pending else None
        return list(dict.fromkeys(filter(None, (self.claim, replaced, *rivals))))

    @cached_property
    def readers(self) -> dict[int, list[Reader]]:
        """By claim, for those at stake that have been served. Empty unless the caller is a reviewer."""
        served = [claim.id for claim in self.at_stake if claim.live or claim.fell_at]
        return readers_of(self.caller, self.claim.space_id, served)

    @cached_property
    def objections_to_earlier(self) -> list[Position]:
        """Approving a revision rules on these."""
        if not (self.claim.pending and self.earlier and self.earlier.contradictions):
            return []
        return self.about(self.earlier).objections

    @cached_property
    def conversation(self) -> list[Event]:
        return self._events(*CONVERSATION, Action.DEFERRED)[::-1]

    @cached_property
    def retirement_request(self) -> Event | None:
        requests = self._events(Action.RETIREMENT_REQUESTED) if self.claim.retirement_requested else []
        return requests[0] if requests else None

    @cached_property
    def publication_request(self) -> Event | None:
        """The latest word for publishing it, while that waits."""
        if not (self.claim.publication_requested and self.is_insider):
            return None
        said = self._events(Action.PUBLICATION_REQUESTED, Action.PUBLISHED, Action.APPROVED, Action.CORRECTED)
        return next((event for event in said if event.data.get("for_customers", True)), None)

    @cached_property
    def last_decision(self) -> Event | None:
        return next(
            iter(self._events(*DECISIVE, Action.RECONFIRMED, Action.PUBLISHED, Action.UNPUBLISHED)), None
        )

    def timeline(self, before: int | None) -> Page[Event]:
        if not self.is_member:
            return Page([], None)
        return page_of(history_of(self.caller, self.claim), before, MAX_LISTED, newest_first=True)

    def about(self, other: Claim) -> "ClaimDetails":
        return ClaimDetails(self.caller, other, self.spaces)

    def _events(self, *actions: Action) -> list[Event]:
        if not self.is_member:
            return []
        rows = history_of(self.caller, self.claim).filter(action__in=actions)
        rows = rows.select_related(None).defer(None).select_related("actor", "subject", "note")
        return list(rows.order_by("-id")[:MAX_LISTED])

    def _episodes(self, uids: list[str]) -> dict[str, Episode]:
        return readable_episodes(self.caller).in_bulk(set(uids), field_name="uid") if uids else {}

    def _whole(self) -> QuerySet[Claim]:
        """Whatever a claim points to is in its own space."""
        if membership := self.caller.membership_in(self.claim.space_id):
            return whole_claims().filter(checked(readable_in(membership, self.caller)))
        return Claim.objects.none()

    def _brief(self) -> QuerySet[Claim]:
        return self._whole().defer(*LONG_TEXT)
