"""A small fixed cast, who work through the JSON API as real callers do."""

import json

from django.test import Client

from governance.actions import members, tokens
from governance.models import Actor, Claim
from governance.queries.callers import caller_named
from governance.rules.access import OPERATOR
from governance.rules.content import is_publishable

SPACE = "support"
PASSWORD = "plum-harbour-lantern"
# What a proposal needs in review mode, besides its statement.
REQUIRED = {
    "future_use": "When a customer asks",
    "provenance": "The team handbook",
    "epistemic_status": "observed",
    "limitations": "None known",
}


def ok(response, *statuses):
    assert response.status_code in (statuses or (200, 201, 202)), response.content
    return response.json()


def refused(response, status, code):
    assert (response.status_code, response.json().get("code")) == (status, code), response.content
    assert response["Content-Type"] == "application/problem+json"
    return response.json()


class Member:
    """The `try_` methods return the response; the others insist on success and return its JSON."""

    def __init__(self, name, kind, role, space=SPACE, **grant):
        self.name, self.kind, self.space = name, kind, space
        self.grant(role, space, **grant)
        self.token = tokens.issue_token(name, "tests", by=OPERATOR)

    def grant(self, role, space=None, **grant):
        member = members.Member(name=self.name, kind=self.kind, space=space or self.space, role=role, **grant)
        members.grant(member, by=OPERATOR)

    @property
    def caller(self):
        return caller_named(self.name, "web" if self.kind == "person" else "api")

    @property
    def actor(self):
        return Actor.objects.get(name=self.name)

    def browser(self):
        """A Django test client that is logged in as this person."""
        client = Client()
        client.force_login(self.actor)
        return client

    def send(self, method, path, body=None):
        data = "" if body is None else body if isinstance(body, str | bytes) else json.dumps(body)
        headers = {"Authorization": f"Bearer {self.token}"}
        return Client().generic(method, f"/api/v1{path}", data, "application/json", headers=headers)

    def get(self, path):
        return self.send("GET", path)

    def post(self, path, body=None):
        return self.send("POST", path, body)

    def try_propose(self, statement, **fields):
        """It asks to be for customers wherever it can. Pass `for_customers=None` to leave that out."""
        asks = is_publishable(fields.get("sensitivity") or "normal", fields.get("audience") or "scope")
        body = {"scope": self.space, "statement": statement, **REQUIRED, "for_customers": asks}
        return self.post("/claims", body | fields)

    def propose(self, statement, **fields):
        return ok(self.try_propose(statement, **fields))

    def read(self, claim):
        return ok(self.get(f"/claims/{claim['id']}"))

    def history(self, claim):
        return ok(self.get(f"/claims/{claim['id']}/history?limit=200"))["items"]

    def try_review(self, claim, verdict, basis="Checked against the handbook", **fields):
        return self.post(f"/claims/{claim['id']}/reviews", {"verdict": verdict, "basis": basis, **fields})

    def review(self, claim, verdict, basis="Checked against the handbook", **fields):
        return ok(self.try_review(claim, verdict, basis, **fields))

    def approve(self, claim):
        return self.review(claim, "approve", "")

    def try_endorse(self, claim, verdict, basis="Saw it myself", **fields):
        return self.post(
            f"/claims/{claim['id']}/endorsements", {"verdict": verdict, "basis": basis, **fields}
        )

    def endorse(self, claim, verdict, basis="Saw it myself", **fields):
        return ok(self.try_endorse(claim, verdict, basis, **fields))

    def try_correct(self, claim, reason="It was out of date", **changes):
        return self.post(f"/claims/{claim['id']}/corrections", {"reason": reason, **changes})

    def correct(self, claim, reason="It was out of date", **changes):
        return ok(self.try_correct(claim, reason, **changes))

    def try_retire(self, claim, reason="No longer true"):
        return self.post(f"/claims/{claim['id']}/retirement", {"reason": reason})

    def retire(self, claim, reason="No longer true"):
        return ok(self.try_retire(claim, reason))

    def observe(self, content, **fields):
        return ok(
            self.post("/episodes", {"scope": self.space, "kind": "observation", "content": content, **fields})
        )

    def report_change(self, uri, **fields):
        return ok(self.post("/invalidations", {"scope": self.space, "uri": uri, **fields}))["affected"]

    def brief(self, task, **fields):
        return ok(self.post("/briefings", {"scope": self.space, "task": task, **fields}))

    def briefed(self, task, **fields):
        return [item["id"] for item in self.brief(task, **fields)["items"]]

    def resolve(self, body, scope=None, **fields):
        return self.post(f"/resolve?scope={scope or self.space}", {"body": body, **fields})

    def inbox(self, after=""):
        return ok(self.get(f"/inbox?after={after}"))


class Team:
    def __init__(self):
        members.add_space(SPACE, by=OPERATOR)
        members.add_space("sales", by=OPERATOR)
        self.ada = Member("ada", "person", "admin")
        self.mina = Member("mina", "person", "reviewer")
        self.raj = Member("raj", "person", "reviewer")
        self.scout = Member("scout", "agent", "contributor")
        self.scribe = Member("scribe", "agent", "contributor")
        self.critic = Member("critic", "agent", "contributor")
        self.reader = Member("reader", "agent", "reader")
        self.outsider = Member("outsider", "agent", "contributor", space="sales")

    def set_policy(self, scope=SPACE, **values):
        return ok(self.ada.send("PATCH", f"/policy?scope={scope}", values))

    def approved(self, statement, **fields):
        """A claim by scout that mina has approved."""
        return self.mina.approve(self.scout.propose(statement, **fields))

    @staticmethod
    def row(claim):
        return Claim.objects.get(digest=claim["id"])
