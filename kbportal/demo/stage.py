"""The product's own actions in short form, with a clock that can be set to a past day."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import time_machine
from django.utils import timezone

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


@dataclass
class Clock:
    traveller: Any
    present: datetime
    days_ago: int
    each_day: Callable[[int], None]

    def go_to(self, days_ago: int) -> None:
        """Lives through each day on the way."""
        while self.days_ago > days_ago:
            self.each_day(self.days_ago)
            self.days_ago -= 1
            self.traveller.move_to(self.present - timedelta(days=self.days_ago, hours=3))


@contextmanager
def starting(days_ago: int, each_day: Callable[[int], None]) -> Iterator[Clock]:
    present = timezone.now()
    with time_machine.travel(present - timedelta(days=days_ago, hours=3)) as traveller:
        yield Clock(traveller, present, days_ago, each_day)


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
