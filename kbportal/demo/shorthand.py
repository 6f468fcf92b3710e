"""The product's own actions in short form."""

from typing import Any

from governance.actions import comments, endorsements, episodes, invalidations, policies, reviews
from governance.models import Claim
from governance.queries.callers import caller_named
from governance.rules.access import Caller
from governance.rules.content import Proposal
from governance.rules.fields import Scope
from governance.rules.policy import PolicyPatch
from governance.rules.submissions import ChangeReport, Comment, Observation, Review, Stance
from retrieval import proposing

SPACE = "support"
PEOPLE = {"maya": "admin", "omar": "reviewer", "lena": "reviewer", "theo": "contributor", "priya": "reader"}
STATED = {
    "future_use": "When a customer writes in about it",
    "provenance": "Tickets closed in the past week",
    "epistemic_status": "observed",
    "limitations": "Checked on the web app only",
}


def who(name: str) -> Caller:
    return caller_named(name, "web" if name in PEOPLE else "mcp")


def scope(segment: str) -> str:
    return str(Scope(SPACE, segment))


def propose(author: str, statement: str, segment: str = "", **fields: Any) -> Claim:
    proposal = Proposal.parse({"scope": scope(segment), "statement": statement, **STATED, **fields})
    return proposing.propose(proposal, by=who(author)).claim


def decide(person: str, claim: Claim, verdict: str = "approve", basis: str = "", **fields: Any) -> Claim:
    review = Review.parse({"verdict": verdict, "basis": basis, **fields})
    return reviews.review(claim.digest, review, by=who(person))


def endorse(actor: str, claim: Claim, verdict: str, basis: str, **fields: Any) -> None:
    stance = Stance.parse({"verdict": verdict, "basis": basis, **fields})
    endorsements.endorse(claim.digest, stance, by=who(actor))


def observe(actor: str, content: str, kind: str = "observation", **fields: Any) -> str:
    observation = Observation.parse({"scope": SPACE, "kind": kind, "content": content, **fields})
    return episodes.observe(observation, by=who(actor)).uid


def say(actor: str, claim: Claim, text: str) -> None:
    comments.comment(claim.digest, Comment(text=text), by=who(actor))


def report_change(actor: str, uri: str) -> None:
    invalidations.report_change(ChangeReport(scope=SPACE, uri=uri), by=who(actor))


def set_policy(admin: str, segment: str = "", **values: Any) -> None:
    policies.set_policy(Scope(SPACE, segment), PolicyPatch.parse(values), by=who(admin))


def article(key: str) -> Claim:
    return Claim.objects.get(key=key, live=True)
