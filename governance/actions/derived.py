"""Works out what follows from a claim's facts, by the rules, and stores it beside them.

Lists, counts and retrieval read the stored result, so whatever changes a fact settles the claim in the same
transaction.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from operator import attrgetter
from typing import Any

from django.db.models import Q

from governance.actions import jobs
from governance.actions.search_index import search_index
from governance.db.writing import update_rows
from governance.models import ArtifactChange, Claim, Endorsement, Space
from governance.queries.claims import CHUNK_SIZE, brief_claims, in_chunks
from governance.queries.situations import approvers_of
from governance.queries.spaces import Spaces
from governance.rules import states
from governance.rules.confidence import Position, trust
from governance.rules.content import WHOLE_SCOPE
from governance.rules.freshness import horizon_days, withheld_because
from governance.rules.uris import sources_under

FACTS = (
    *("status", "approved", "self_approved", "protected", "retired", "retirement_requested", "left_source"),
    *("judged", "superseded_by_id", "deferred_until", "last_reviewed", "fell_at", "decided_by_id"),
    *("decided_at", "decision_basis", "queued_because", "closed_as", "replaces_id"),
    *("for_customers", "publication_requested", "kept_internal"),
)
DERIVED = (
    *(
        "live",
        "reach",
        "lane",
        "settled_state",
        "next_state_at",
        "next_state",
        "confidence",
        "corroborations",
    ),
    *("contradictions", "approvals", "last_confirmed", "horizon_days", "doubted_at", "doubting_change_id"),
    *("doubting_premise_id", "needs_review_at", "withheld_at"),
)
PREMISE_COLUMNS = ("id", "digest", "fell_at", "audience", "judged", "redacted", "superseded_by__approved")
MOST_AT_ONCE = 2000
RECOMPUTE_JOB = "recompute"
_derived = attrgetter(*DERIVED)


class Evidence:
    """All that bears on some claims, read in a few queries. The claims need not be stored yet."""

    def __init__(self, claims: Sequence[Claim]) -> None:
        stored = [claim for claim in claims if claim.pk]
        self.approvers = approvers_of(stored) if stored else defaultdict(set)
        self.positions: defaultdict[int, list[Position]] = defaultdict(list)
        if stored:
            still_open = Endorsement.objects.filter(
                claim_id__in=[claim.id for claim in stored], closed_how=""
            )
            for endorsement in still_open.defer("basis", "method", "refs", "episodes"):
                self.positions[endorsement.claim_id].append(endorsement.position)

        self.changes: defaultdict[tuple[int, str], list[ArtifactChange]] = defaultdict(list)
        self.sources = {claim.digest: sources_under(claim.refs) for claim in claims}
        if sources := {source for each in self.sources.values() for source in each}:
            space_ids = {claim.space_id for claim in claims}
            reported = ArtifactChange.objects.filter(space_id__in=space_ids, source__in=sources)
            for change in reported.exclude(dismissed=True):
                self.changes[change.space_id, change.source].append(change)

        self.fallen: dict[str, Any] = {}
        if premises := {digest for claim in claims for digest in claim.depends_on}:
            rows = Claim.objects.filter(digest__in=premises).values_list(*PREMISE_COLUMNS, named=True)
            self.fallen = {row.digest: row for row in rows if row.fell_at}


def derive(claim: Claim, evidence: Evidence, spaces: Spaces, now: datetime) -> None:
    positions, approvers = evidence.positions[claim.id], evidence.approvers[claim.id]
    changes = [
        c for source in evidence.sources[claim.digest] for c in evidence.changes[claim.space_id, source]
    ]
    premises = [evidence.fallen[digest] for digest in claim.depends_on if digest in evidence.fallen]
    weights = spaces.roster(claim.space_id).weights if positions or approvers or changes else {}

    trusted = trust(positions, approvers, claim.author_id, weights)
    claim.confidence, claim.approvals = trusted.confidence, len(approvers)
    claim.corroborations, claim.contradictions = trusted.corroborations, trusted.contradictions

    observed_at = None if claim.last_reviewed and claim.is_undated else claim.observed_at
    claim.last_confirmed = max(filter(None, (observed_at, claim.last_reviewed, trusted.corroborated_at)))
    staleness_days = spaces.book(claim.space_id).of(claim.segment).staleness_days
    claim.horizon_days = horizon_days(
        claim.freshness_mode, claim.freshness_days, claim.approved, staleness_days
    )
    _derive_doubt(
        claim,
        [(change.changed_at, change.id) for change in changes if weights.get(change.reporter_id, 0) > 0],
        [(premise.fell_at, premise.id) for premise in premises if _undermines(premise, claim)],
    )

    facts = claim.facts
    claim.live = facts.live
    claim.reach = states.reach(facts, claim.audience, claim.sensitivity, claim.for_customers)
    claim.settled_state, claim.next_state_at, next_state = states.outlook(facts, now)
    claim.next_state = next_state or ""

    reviewed = claim.reviewed if facts.live else None
    claim.needs_review_at = reviewed.lapses_at if reviewed else None
    if not (
        reviewed
        and claim.for_customers
        and withheld_because(facts.disputed, claim.freshness_mode, reviewed, now)
    ):
        claim.withheld_at = None
    claim.lane = states.lane(
        facts,
        withheld=claim.withheld_at is not None,
        protected=claim.protected,
        approvals=claim.approvals,
        retiring=claim.retirement_requested,
        publishing=claim.publication_requested,
    )


def _undermines(premise: Any, claim: Claim) -> bool:
    """An author alone cannot withhold an approved claim by ending a note that its readers never saw."""
    ended_by_people = premise.judged or premise.redacted or premise.superseded_by__approved
    is_shared = premise.audience in WHOLE_SCOPE or claim.audience not in WHOLE_SCOPE
    return bool(is_shared or ended_by_people or not claim.approved)


def _derive_doubt(
    claim: Claim, changes: list[tuple[datetime, int]], premises: list[tuple[datetime, int]]
) -> None:
    claim.doubted_at = max((at for at, _ in (*changes, *premises)), default=None)
    since = claim.last_reviewed or claim.last_confirmed
    claim.doubting_change_id, claim.doubting_premise_id = (
        max(((at, pk) for at, pk in causes if at > since), default=(since, None))[1]
        for causes in (changes, premises)
    )


def settle(claims: Sequence[Claim], spaces: Spaces, now: datetime) -> None:
    """Stores the claims' facts and what follows from them."""
    for start in range(0, len(claims), CHUNK_SIZE):
        chunk = claims[start : start + CHUNK_SIZE]
        reaches = [claim.reach for claim in chunk]
        evidence = Evidence(chunk)
        for claim in chunk:
            derive(claim, evidence, spaces, now)
        update_rows(chunk, (*FACTS, *DERIVED))
        _tell_the_index(chunk, reaches)


def resettle(among: Q, spaces: Spaces, now: datetime) -> int:
    """For claims whose own facts stand, after a weight, policy or source changed. Counts those changed."""
    total = 0
    for claims in in_chunks(brief_claims(), among):
        before, reaches = [_derived(claim) for claim in claims], [claim.reach for claim in claims]
        evidence = Evidence(claims)
        for claim in claims:
            derive(claim, evidence, spaces, now)
        changed = [claim for claim, old in zip(claims, before, strict=True) if _derived(claim) != old]
        update_rows(changed, DERIVED)
        _tell_the_index(claims, reaches)
        total += len(changed)
    return total


def _tell_the_index(claims: Sequence[Claim], earlier_reaches: Sequence[int]) -> None:
    if moved := [claim for claim, reach in zip(claims, earlier_reaches, strict=True) if claim.reach != reach]:
        search_index().move(moved)


def resettle_now_or_later(space_id: int, among: Q, spaces: Spaces, now: datetime) -> None:
    """For due dates and confidence, which can lag a little. Many are left to workers, so no writer waits."""
    among &= Q(space_id=space_id)
    if Claim.objects.filter(among).values("id")[: MOST_AT_ONCE + 1].count() <= MOST_AT_ONCE:
        resettle(among, spaces, now)
    else:
        recompute_later(space_id)


def recompute_later(space_id: int) -> None:
    Space.objects.filter(id=space_id).update(recompute_after=0)
    jobs.queue(RECOMPUTE_JOB, space_id)
