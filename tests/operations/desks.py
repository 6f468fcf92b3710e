from typing import NamedTuple

import httpx

from benchmarks.drill.ledger import Member
from benchmarks.drill.run import inside
from tests.cast import REQUIRED


class Desk(NamedTuple):
    """One of the drill's members, at a running server."""

    url: str
    member: Member

    def call(self, path, body=None, *, reviewing=False, timeout=60):
        token = self.member.reviewer_token if reviewing else self.member.agent_token
        headers = {"Authorization": f"Bearer {token}"}
        method = "POST" if body else "GET"
        return httpx.request(method, f"{self.url}/api/v1{path}", json=body, headers=headers, timeout=timeout)

    def propose(self, statement, **fields):
        return self.call(
            "/claims",
            {"scope": self.member.space, "statement": statement, **REQUIRED, "for_customers": True, **fields},
        )

    def approve(self, claim):
        return self.call(f"/claims/{claim['id']}/reviews", {"verdict": "approve"}, reviewing=True)

    def publish(self, statement, **fields):
        return (
            self.approve(self.propose(statement, **fields).raise_for_status().json())
            .raise_for_status()
            .json()
        )

    def resolve(self, question):
        return self.call(f"/resolve?scope={self.member.space}", {"body": question})

    def health(self):
        return httpx.get(f"{self.url}/healthz", timeout=60).json()

    def is_settled(self):
        return self.health() == {"status": "ok", "index_backlog": 0}


def desks(site):
    """For an installation or a topology: a desk in a space in review mode, and one in auto mode."""
    return [Desk(site.url, Member(*row)) for row in inside(site.run, "print_members(2)")]
