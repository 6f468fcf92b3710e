"""What must hold after any step, judged from a ledger of accepted calls and not by the product's own rules."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import timedelta

from django.db.models import Count
from django.utils import timezone

from governance.models import Claim, Endorsement
from governance.queries.claims import in_state
from governance.rules.fields import Scope
from governance.rules.states import State
from retrieval.resolver.articles import articles

RULINGS = ("uphold", "revoke", "reject", "correct", "approve", "redact", "replace", "merge")


@dataclass
class Ledger:
    quorums: dict[str, int] = field(default_factory=lambda: {"": 1})
    self_approval: bool = False
    reviewers: set[str] = field(default_factory=lambda: {"ada", "mina", "raj"})
    suspended: set[str] = field(default_factory=set)
    weightless: set[str] = field(default_factory=set)
    approvals: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    redacted: set[str] = field(default_factory=set)
    # Who has agreed that it be quoted to customers, since anyone last said no.
    consents: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    def quorum(self, *segments):
        return max(self.quorums.get(segment, self.quorums[""]) for segment in segments)

    def eligible(self, author):
        return self.reviewers - {author} or (self.reviewers if self.self_approval else set())


@dataclass
class Step:
    verb: str
    actor: str | None = None
    by_agent: bool = False
    digest: str | None = None
    # The claim that a ruling named.
    other: str | None = None


class World:
    """Everything that the promises speak of, at one moment."""

    def __init__(self):
        rows = Claim.objects.select_related("author", "space", "predecessor").order_by("id")
        self.claims = {claim.digest: claim for claim in rows}
        still_open = Endorsement.objects.filter(is_objection=True, closed_how="")
        self.objections = set(
            still_open.values_list("claim__digest", "actor__name", "rival__digest", "overruled")
        )
        self.withheld = {}
        for claim in self.where(lambda claim: claim.live and claim.approved):
            for article in articles(claim.space_id, Scope.parse(claim.scope), [claim.id]).values():
                self.withheld[claim.digest] = article.withheld(timezone.now())

    def where(self, test):
        return [claim for claim in self.claims.values() if test(claim)]


def approval_has_its_quorum(before, step, after, ledger):
    for claim in after.where(lambda claim: claim.approved):
        if claim.digest in before.claims and before.claims[claim.digest].approved:
            continue
        assert step.verb in ("approve", "correct", "replace", "merge") and not step.by_agent
        author, approvers = claim.author.name, ledger.approvals[claim.digest]
        replaced = before.where(lambda other, claim=claim: other.live and other.line == claim.line)
        replaced += [before.claims[step.other]] if step.other else []
        required = ledger.quorum(claim.segment, *(other.segment for other in replaced))
        if author in approvers:
            assert claim.self_approved and ledger.self_approval and ledger.reviewers == {author}
        else:
            assert len(approvers) >= max(1, min(required, len(ledger.reviewers - {author})))


def agents_only_cast_doubt(before, step, after, ledger):
    if not step.by_agent:
        return
    for old in before.where(lambda claim: claim.approved):
        new = after.claims[old.digest]
        for name in ("approved", "live", "status", "retired", "superseded_by_id", "last_reviewed", "reach"):
            assert getattr(new, name) == getattr(old, name), name
    for digest, why in before.withheld.items():
        if why and not after.withheld[digest]:
            own = any(objection[:2] == (digest, step.actor) for objection in before.objections)
            assert why == "disputed" and own and step.verb in ("withdraw", "corroborate")


def only_a_quorum_of_people_publishes(before, step, after, ledger):
    """`withheld` has a key for every claim that the resolver may choose, whether or not it is in doubt."""
    for digest in after.withheld.keys() - before.withheld.keys():
        claim = after.claims[digest]
        assert (
            step.verb in ("approve", "correct", "replace", "merge", "publish")
            and step.actor in ledger.reviewers
        )
        assert claim.sensitivity == "normal" and claim.audience == "scope"
        author, consents = claim.author.name, ledger.consents[digest]
        if author in consents:
            assert claim.self_approved
        else:
            assert len(consents) >= max(
                1, min(ledger.quorum(claim.segment), len(ledger.reviewers - {author}))
            )
    assert after.withheld.keys() == {
        c.digest for c in after.where(lambda c: c.live and c.approved and c.for_customers)
    }


def only_people_replace_merge_or_close(before, step, after, ledger):
    by_a_reviewer = step.actor in ledger.reviewers
    for digest, new in after.claims.items():
        old = before.claims.get(digest)
        for name in ("closed_as", "replaces_id", "merges_id"):
            assert by_a_reviewer or (getattr(new, name) or None) == ((old and getattr(old, name)) or None), (
                name
            )
        if old and old.live and new.superseded_by and new.superseded_by.replaces_id == new.id:
            assert (step.verb, step.other) == ("replace", digest) and new.superseded_by.approved
            assert new.superseded_by.segment in ("", new.segment)
            assert new.superseded_by.published or not old.published
        if new.closed_as == "merged":
            assert new.superseded_by.approved or old.closed_as == "merged"
    if step.by_agent:
        ended = before.where(lambda claim: claim.live and not after.claims[claim.digest].live)
        assert all(claim.author.name == step.actor and not claim.approved for claim in ended)


def content_changes_only_by_redaction(before, step, after, ledger):
    for digest, old in before.claims.items():
        new = after.claims[digest]
        assert new.statement == "" if digest in ledger.redacted else new.content == old.content


def a_claim_has_one_accepted_successor_at_most(before, step, after, ledger):
    successors = Counter(
        c.predecessor_id for c in after.where(lambda c: c.predecessor and c.status == "accepted")
    )
    live = Counter(claim.line for claim in after.where(lambda claim: claim.live))
    assert max([0, *successors.values(), *live.values()]) <= 1


def disputes_end_only_in_the_listed_ways(before, step, after, ledger):
    for digest, objector, rival, _ in before.objections - after.objections:
        changed_position = step.verb in ("corroborate", "contradict", "withdraw")
        if changed_position and (step.digest, step.actor) == (digest, objector):
            continue
        if (step.verb, step.other, step.actor) == ("conflicts", digest, objector):
            continue
        assert step.verb in RULINGS and step.actor in ledger.reviewers
        lines = {after.claims[named].line for named in (step.digest, step.other) if named}
        lines |= {after.claims[erased].line for erased in ledger.redacted if step.verb == "redact"}
        ended = [after.claims[side] for side in (digest, rival) if side and not after.claims[side].live]
        assert (step.verb, step.digest) == ("uphold", digest) or any(side.line in lines for side in ended)
    unheard = ledger.suspended | ledger.weightless
    counted = Counter(on for on, by, _, overruled in after.objections if by not in unheard and not overruled)
    for claim in after.claims.values():
        assert claim.contradictions == counted[claim.digest]
    if step.by_agent:
        assert all(after.claims[c.digest].live for c in before.where(lambda c: c.state == "disputed"))


def state_by_the_table(claim):
    due = claim.horizon_days and claim.last_confirmed + timedelta(claim.horizon_days) <= timezone.now()
    if claim.closed_as in ("duplicate", "merged") and not claim.retired:
        return "superseded"
    table = {
        "rejected": claim.status == "rejected" and not claim.retired,
        "retired": claim.retired,
        "superseded": claim.status == "accepted" and claim.superseded_by_id,
        "deferred": claim.pending and claim.deferred_until and claim.deferred_until > timezone.now(),
        "proposed": claim.pending,
        "disputed": claim.contradictions,
        "stale": due or (claim.doubted_at and claim.doubted_at > claim.last_confirmed),
        "corrected": claim.approved and claim.predecessor_id,
        "validated": claim.approved,
        "provisional": True,
    }
    return next(state for state, applies in table.items() if applies)


def counts_agree_with_the_claims(before, step, after, ledger):
    states = [state_by_the_table(claim) for claim in after.claims.values()]
    assert [claim.state for claim in after.claims.values()] == states
    counts = Claim.objects.aggregate(
        **{f"is_{state}": Count("id", filter=in_state(state)) for state in State}
    )
    assert Counter(counts) == Counter(f"is_{state}" for state in states)


PROMISES = (
    approval_has_its_quorum,
    agents_only_cast_doubt,
    only_people_replace_merge_or_close,
    only_a_quorum_of_people_publishes,
    content_changes_only_by_redaction,
    a_claim_has_one_accepted_successor_at_most,
    disputes_end_only_in_the_listed_ways,
    counts_agree_with_the_claims,
)
