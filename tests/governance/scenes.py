"""Texts that do not resemble each other, and small steps that many tests share."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

from django.db import connection
from django.utils import timezone

from governance.actions import members
from governance.rules.access import OPERATOR
from tests.cast import ok

REFUNDS = "Refunds are paid to the original card within five working days."
REFUNDS_REVISED = "Refunds are paid to the original card within ten working days."
REFUND_QUESTION = "How long until my refund is paid to my card?"
DEPLOYS = "Deploys happen on Tuesday mornings."
PARKING = "Visitors park behind the north warehouse."
PRINTER = "The upstairs printer jams on glossy paper."
SOURCE = "https://wiki.example.com/refunds"
LESSON = {
    "source_context": "Two support teams",
    "evidence": "A year of tickets",
    "fitness_environment": "Card payments",
    "removed_details": "Customer names",
    "overfit_risk": "Banks differ",
    "intended_scope": "Every shop",
}


def moment(**span):
    return (timezone.now() + timedelta(**span)).isoformat()


def causes(claim):
    return {reason.partition(":")[0] for reason in claim["queued_because"]}


def actions(member, claim):
    return [event["action"] for event in member.history(claim)]


def listed(member, state="", scope="support"):
    return [
        claim["id"] for claim in ok(member.get(f"/claims?scope={scope}&state={state}&limit=200"))["items"]
    ]


def notices(member):
    return [(notice["kind"], notice["claim_id"]) for notice in member.inbox()["items"]]


def resolved(member, question=REFUND_QUESTION, scope=None):
    """Either "served", or why the resolver abstained."""
    response = member.resolve(question, scope)
    assert response.status_code in (200, 204), response.content
    return response.get("KB-Abstained", "served")


def redact(admin, record, kind="claims"):
    return ok(admin.post(f"/{kind}/{record['id']}/redaction", {"reason": "It named a customer"}))


def set_active(member, active):
    members.set_active(member.name, active, by=OPERATOR)


def at_once(*calls):
    """Runs each call in a thread of its own, all released together."""
    start = Barrier(len(calls))

    def run(call):
        start.wait()
        try:
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))
