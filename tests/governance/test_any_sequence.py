"""Random actors, actions and time, through the API, with every promise checked after each step.

KB_TEST_EXAMPLES runs more sequences, and `-s` shows what they reached.
"""

import os
from collections import Counter
from contextlib import suppress
from copy import deepcopy
from random import Random

from django.db import transaction

from governance.actions import reviews, tokens, upkeep
from governance.errors import Refusal
from governance.models import Claim, Space
from governance.queries import workload
from governance.queries.verification import faults
from governance.rules.access import OPERATOR
from governance.rules.states import State
from governance.rules.submissions import Review
from tests.cast import REQUIRED
from tests.governance.promises import PROMISES, Ledger, Step, World
from tests.governance.scenes import DEPLOYS, PARKING, PRINTER, REFUNDS, SOURCE, listed, set_active
from tests.jobs import run_jobs

EXAMPLES = int(os.environ.get("KB_TEST_EXAMPLES", "6"))
STEPS = 50
# Sequences go on past EXAMPLES until they have reached all of these.
DEEP = {
    *("state disputed", "state superseded", "state corrected", "approval by 2", "suspension"),
    *("published by approve", "published by publish", "publication requested"),
    *("replaced", "closed as merged", "closed as duplicate", "closed as conflict"),
}
AGENTS, PEOPLE = ("scout", "scribe", "critic"), ("mina", "raj", "ada")
SCOPES = ("support", "support/eu")
TEXTS = (REFUNDS, DEPLOYS, PARKING, PRINTER, "Lunch is at noon.", "The lift needs a badge.", "Cats purr.")
EXTRAS = (
    *({}, {}, {}, {"topics": ["legal"]}, {"audience": "agent"}, {"epistemic_status": "inferred"}),
    *({"freshness": {"mode": "time", "days": 5}}, {"freshness": {"mode": "event"}}),
)


def waiting(claim):
    return claim.pending or (claim.live and not claim.approved)


# For each call on a claim: how often it is tried, the claims it suits, and who usually makes it.
CALLS = {
    "approve": (7, waiting, "reviewer"),
    "reject": (1, waiting, "reviewer"),
    "defer": (1, lambda claim: claim.pending, "reviewer"),
    "reconfirm": (1, lambda claim: claim.live and claim.approved, "reviewer"),
    "uphold": (
        2,
        lambda claim: claim.live and (claim.contradictions or claim.retirement_requested),
        "reviewer",
    ),
    "publish": (5, lambda claim: claim.live and claim.approved and not claim.for_customers, "reviewer"),
    "unpublish": (1, lambda claim: claim.live and claim.for_customers, "reviewer"),
    "repeat": (2, lambda claim: not claim.for_customers and not claim.redacted, "agent"),
    "revoke": (1, lambda claim: claim.live, "reviewer"),
    "correct": (2, lambda claim: claim.live or claim.pending, "reviewer"),
    "replace": (5, waiting, "reviewer"),
    "merge": (4, lambda claim: claim.live, "reviewer"),
    "same_as": (1, lambda claim: claim.pending, "reviewer"),
    "conflicts": (1, lambda claim: claim.pending, "reviewer"),
    "redact": (1, lambda claim: True, "reviewer"),
    "revise": (6, lambda claim: not claim.superseded_by_id, "author"),
    "retire": (2, lambda claim: claim.live or claim.pending, "author"),
    "contradict": (4, lambda claim: claim.live, "agent"),
    "corroborate": (3, lambda claim: claim.state in ("stale", "disputed"), "agent"),
    "withdraw": (1, lambda claim: claim.contradictions, "agent"),
}
OTHER_MOVES = {"propose": 5, "report": 2, "wait": 2, "policy": 2, "come_or_go": 2, "reweigh": 1, "resolve": 2}
MOVES = {**{verb: call[0] for verb, call in CALLS.items()}, **OTHER_MOVES}


class Portal:
    """Moves are weighted, since a uniform choice of moves seldom gets past a first approval."""

    def __init__(self, team, later, reached):
        self.team, self.later, self.reached = team, later, reached
        self.ledger, self.world = Ledger(), World()
        self.named = {}

    def run(self, random):
        self.set_policy("support", mode="auto", required_approvals=random.choice([1, 2]))
        self.set_policy("support/eu", required_approvals=random.choice([1, 2, 3]))
        self.set_policy("support", self_approval=random.random() < 0.7)
        if random.random() < 0.2:
            self.toggle("mina")
            self.toggle("raj")
        for verb in ["propose"] * 3 + random.choices(list(MOVES), list(MOVES.values()), k=STEPS):
            self.check(
                self.call(verb, random) if verb in CALLS else getattr(self, verb)(random) or Step(verb)
            )
        self.lists_agree_with_the_claims()
        self.waiting_items_can_be_finished()
        space = Space.objects.get(name="support")
        upkeep.queue_recomputation()
        assert sum(upkeep.recompute(space.id)) == 0
        assert list(faults(space.id)) == []

    def check(self, step):
        before, self.world = self.world, World()
        for promise in PROMISES:
            promise(before, step, self.world, self.ledger)
        self.reached.update(milestones(before, step, self.world))

    def send(self, verb, name, path, body, claim=None):
        response = getattr(self.team, name).post(path, body)
        assert response.status_code < 500, response.content
        is_done = response.status_code < 300
        self.reached[verb if is_done else f"refused with {response.status_code}"] += 1
        other = body.get("other") or body.get("merges")
        if is_done and verb in ("approve", "replace") and other != self.named.get(claim.digest):
            # Approvals that named another claim, or none, count no longer.
            self.named[claim.digest] = other
            self.ledger.approvals[claim.digest].clear()
        if is_done and verb in ("approve", "correct", "replace", "merge"):
            self.ledger.approvals[response.json()["id"]].add(name)
        if is_done and verb in ("approve", "correct", "replace", "merge", "publish", "unpublish"):
            self.note_consent(verb, name, body, claim, response.json()["id"])
        if is_done and verb == "redact":
            versions = Claim.objects.filter(redacted=True)
            self.ledger.redacted |= {claim.digest, *(c.digest for c in versions if self.joined(c, claim))}
        return Step(verb if is_done else "refused", name, name not in PEOPLE, claim and claim.digest, other)

    def joined(self, one, other):
        merges = [(c.line, c.merges.line) for c in self.world.where(lambda claim: claim.merges)]
        return one.line == other.line or (one.line, other.line) in merges or (other.line, one.line) in merges

    def note_consent(self, verb, name, body, claim, digest):
        said = {"publish": True, "unpublish": False}.get(verb, body.get("for_customers"))
        if said is False:
            self.ledger.consents[digest].clear()
        elif said or claim.for_customers:
            self.ledger.consents[digest].add(name)

    @property
    def agents(self):
        return [name for name in AGENTS if name not in self.ledger.suspended] or AGENTS

    def pick(self, random, suits=lambda claim: claim.live):
        return random.choice(self.world.where(suits) or [None])

    def content(self, random):
        fields = {"scope": random.choice(SCOPES), "statement": random.choice(TEXTS), "refs": [SOURCE]}
        if (other := self.pick(random)) and random.random() < 0.3:
            fields[random.choice(["conflicts_with", "depends_on"])] = [other.digest]
        fields["for_customers"] = random.choice([None, None, True, True, False])
        return {**REQUIRED, **fields, **random.choice(EXTRAS)}

    def propose(self, random):
        return self.send("propose", random.choice([*self.agents, "ada"]), "/claims", self.content(random))

    def call(self, verb, random):
        """Mostly a fitting caller and claim; now and then anyone, on anything."""
        _, suits, usual = CALLS[verb]
        claim = self.pick(random, suits if random.random() < 0.9 else bool)
        if verb in ("approve", "replace") and random.random() < 0.6:
            claim = self.pick(random, lambda claim: waiting(claim) and claim.approvals) or claim
        if not claim:
            return self.propose(random)
        names = {
            "author": [claim.author.name],
            "agent": self.agents,
            "reviewer": sorted(self.ledger.reviewers),
        }
        name = random.choice(names[usual] if random.random() < 0.85 else [*AGENTS, *PEOPLE, "reader"])
        path, body = f"/claims/{claim.digest}", {"reason": "Because"}
        if verb == "revise":
            path, body = "/claims", {**self.content(random), "supersedes": claim.digest}
        elif verb == "repeat":
            path, body = (
                "/claims",
                {**claim.content.model_dump(mode="json", exclude_defaults=True), "for_customers": True},
            )
        elif verb == "correct":
            path, body = f"{path}/corrections", {**body, **self.content(random)}
        elif verb == "merge":
            merged = self.pick(random, lambda claim: claim.pending) or claim
            statement = f"{claim.statement} {merged.statement}"
            path, body = f"{path}/corrections", {**body, "statement": statement, "merges": merged.digest}
        elif verb in ("retire", "redact"):
            path += "/retirement" if verb == "retire" else "/redaction"
        else:
            path += "/endorsements" if usual == "agent" else "/reviews"
            rival = self.pick(random) if verb == "contradict" and random.random() < 0.3 else None
            body = {"verdict": verb, "basis": "Because", **({"rival": rival.digest} if rival else {})}
        if verb in ("replace", "same_as", "conflicts"):
            other = claim.replaces if claim.replaces and random.random() < 0.8 else self.pick(random)
            body["other"] = (other or claim).digest
        if verb in ("approve", "replace"):
            body["for_customers"] = random.choice([None, None, True, False])
        return self.send(verb, name, path, body, claim)

    def report(self, random):
        return self.send(
            "report", random.choice(self.agents), "/invalidations", {"scope": "support", "uri": SOURCE}
        )

    def resolve(self, random):
        claim = self.pick(random, lambda claim: claim.live and claim.approved)
        answer = self.team.reader.resolve(claim.statement if claim else REFUNDS, "support/eu")
        self.reached[f"resolver {answer.get('KB-Abstained', 'served')}"] += 1
        if answer.status_code != 204:
            [served] = self.world.where(lambda claim: f'claim_id: "{claim.digest}"' in answer.text)
            assert served.for_customers
            assert (
                served.approved and served.live and not served.contradictions and not served.reviewed.suspect
            )
        return Step("resolve", "reader", by_agent=True)

    def wait(self, random):
        self.later(days=random.choice([1, 8, 100]))
        if random.random() < 0.3:
            run_jobs("state_changes")

    def policy(self, random):
        values = {
            "mode": ["auto", "auto", "review"],
            "required_approvals": [1, 2, 3],
            "staleness_days": [3, 90],
        }
        name = random.choice(list(values))
        self.set_policy(random.choice(SCOPES), **{name: random.choice(values[name])})

    def set_policy(self, scope, **values):
        self.team.set_policy(scope, **values)
        if "required_approvals" in values:
            self.ledger.quorums[scope.partition("/")[2]] = values["required_approvals"]
        self.ledger.self_approval = values.get("self_approval", self.ledger.self_approval)

    def come_or_go(self, random):
        self.toggle(random.choice([*AGENTS, "mina", "raj", *sorted(self.ledger.suspended) * 3]))

    def toggle(self, name):
        member = getattr(self.team, name)
        if name in AGENTS:
            self.ledger.suspended ^= {name}
            set_active(member, name not in self.ledger.suspended)
            self.reached["suspension"] += name in self.ledger.suspended
        else:
            self.ledger.reviewers ^= {name}
            set_active(member, name in self.ledger.reviewers)
            if name in self.ledger.reviewers:
                member.token = tokens.issue_token(name, "again", by=OPERATOR)

    def reweigh(self, random):
        name = random.choice(AGENTS)
        self.ledger.weightless ^= {name}
        getattr(self.team, name).grant("contributor", weight=0 if name in self.ledger.weightless else 3)

    def lists_agree_with_the_claims(self):
        for state in State:
            expected = self.world.where(lambda claim, state=state: claim.state == state)
            assert listed(self.team.ada, state) == [claim.digest for claim in expected]

    def waiting_items_can_be_finished(self):
        """Each is on someone's list, and whichever eligible reviewer starts, they get it done."""
        callers = {name: getattr(self.team, name).caller for name in self.ledger.reviewers}
        lists = [workload.to_do(caller, "support").filter(lane__gt=0) for caller in callers.values()]
        on_a_list = {digest for rows in lists for digest in rows.values_list("digest", flat=True)}
        for claim in self.world.where(lambda c: c.pending or c.state == "disputed" or c.retirement_requested):
            assert claim.digest in on_a_list or claim.state != "proposed"
            eligible = sorted(self.ledger.eligible(claim.author.name))
            for first in range(len(eligible)):
                with transaction.atomic():
                    self.finish(claim, [callers[name] for name in eligible[first:] + eligible[:first]])
                    transaction.set_rollback(True)
                self.reached["waiting item finished"] += 1

    def finish(self, claim, callers):
        verdict = Review(verdict="approve" if claim.pending else "uphold", basis="Because")
        for caller in callers:
            if claim.pending and claim.replaces and claim.replaces.live:
                ruling = Review(
                    verdict="replace", other=claim.replaces.digest, for_customers=claim.replaces.published
                )
                with suppress(Refusal):
                    reviews.review(claim.digest, ruling, by=caller)
            else:
                reviews.review_many([claim.digest], verdict, by=caller)
            after = Claim.objects.get(id=claim.id)
            if after.approved if claim.pending else not (after.contradictions or after.retirement_requested):
                return
        raise AssertionError(f"nobody could finish a {claim.state} claim")


def milestones(before, step, after):
    for digest, claim in after.claims.items():
        old = before.claims.get(digest)
        if not old or old.state != claim.state:
            yield f"state {claim.state}"
        if claim.approved and not (old and old.approved):
            yield "self-approval" if claim.self_approved else f"approval by {claim.approvals}"
        if old and claim.closed_as != old.closed_as:
            yield f"closed as {claim.closed_as}"
        if claim.approved and claim.replaces_id and not old.approved:
            yield "replaced"
        if old and old.live and claim.pending:
            yield "requeued"
        if old and old.pending and claim.decision_basis.startswith("Outdated"):
            yield "outdated"
    yield from (f"published by {step.verb}" for _ in after.withheld.keys() - before.withheld.keys())
    if step.verb == "repeat" and any(c.publication_requested for c in after.claims.values()):
        yield "publication requested"
    yield from (f"objection ended by {step.verb}" for _ in before.objections - after.objections)
    yield from ("conflict opened" for _, by, _, _ in after.objections - before.objections if not by)


def test_no_sequence_of_actions_breaks_a_promise(team, later):
    reached = Counter()
    for number in range(EXAMPLES + 30):
        with transaction.atomic():
            Portal(deepcopy(team), later, reached).run(
                Random(f"{os.environ.get('KB_TEST_SEED', '1')}:{number}")
            )
            transaction.set_rollback(True)
        if number + 1 >= EXAMPLES and set(+reached) >= DEEP:
            break
    print(
        f"{number + 1} sequences", *(f"{count:6} {what}" for what, count in sorted(reached.items())), sep="\n"
    )
    assert set(+reached) >= DEEP
