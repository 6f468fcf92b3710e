"""One of the drill's clients: an agent and a reviewer who keep working, whatever happens to the server."""

import random
import re
import threading
import time
from typing import Any

import httpx

from benchmarks.drill.ledger import MARK, Ledger, Member, Proposed, Served, Write

SEGMENTS = ("", "", "billing", "search")
VOCABULARY = (
    "invoice refund gateway replica ledger cache queue printer laptop warehouse courier tariff coupon "
    "payroll calendar backlog sensor battery harbour kernel socket garden ticket archive forecast pallet "
    "router contract thermostat dashboard shipment compiler voucher antenna bicycle turbine catalogue"
)
WORDS = VOCABULARY.split()
ACTION_OF = {
    "approve": "approved",
    "reject": "rejected",
    "revoke": "revoked",
    "corroborate": "corroborated",
    "contradict": "contradicted",
}
FIELDS = {
    "future_use": "In a drill",
    "provenance": "Made up",
    "epistemic_status": "observed",
    "limitations": "All",
}
# All clients choose among the newest claims, so that their verdicts collide.
RECENT = 12
PAUSE_SECONDS = 0.2


class Client:
    def __init__(self, member: Member, http: httpx.Client, ledger: Ledger, seed: int) -> None:
        self.member, self.http, self.ledger = member, http, ledger
        self.random = random.Random(f"{seed} {member.agent}")
        self.stopping = threading.Event()

    def run(self) -> None:
        weights = {
            self.propose: 25,
            self.review: 28,
            self.endorse: 12,
            self.resolve: 20,
            self.brief: 13,
            self.batch: 2,
            self.note_and_find: 4,
        }
        self.propose()
        while not self.stopping.is_set():
            self.random.choices(list(weights), list(weights.values()))[0]()

    def propose(self) -> None:
        words = 1200 if self.random.random() < 0.02 else 10
        statement = f"{' '.join(self.random.choices(WORDS, k=words))} {self._unique()}"
        private, sensitive = self.random.random() < 0.15, self.random.random() < 0.1
        claim = Proposed(statement, self.member.space, self._segment(), self.member.agent, private, sensitive)
        self.ledger.sent[statement] = claim
        body = {
            **FIELDS,
            "scope": self._scope(claim.segment),
            "statement": statement,
            "audience": "agent" if private else "scope",
            "sensitivity": "sensitive" if sensitive else "normal",
            "for_customers": not (private or sensitive),
        }
        # Sent again until there is a reply, as a real agent would: the first try may have been stored.
        while (reply := self._send("/claims", body)) is None and not self.stopping.is_set():
            pass
        if reply and reply.is_success:
            self.ledger.claims[reply.json()["id"]] = claim

    def note_and_find(self) -> None:
        statement = f"The {self._unique()} choir rehearses in the old chapel."
        self.ledger.sent[statement] = Proposed(
            statement, self.member.space, "notes", self.member.agent, True, False
        )
        scope = self._scope("notes")
        note = self._send("/claims", {**FIELDS, "scope": scope, "statement": statement, "audience": "agent"})
        if note and note.is_success and note.json()["state"] == "provisional":
            briefing = self._send("/briefings", {"scope": scope, "task": statement})
            if briefing and briefing.is_success:
                self.ledger.found_at_once[note.json()["id"]] = note.json()["id"] in briefing.text

    def review(self) -> None:
        verdict = self.random.choices(["approve", "reject", "revoke"], [75, 15, 10])[0]
        self._write("reviews", verdict, self.member.reviewer_token)

    def endorse(self) -> None:
        self._write("endorsements", self.random.choices(["corroborate", "contradict"], [9, 1])[0])

    def resolve(self) -> None:
        segment, asked_at = self._segment(), time.time()
        reply = self._send(f"/resolve?scope={self._scope(segment)}", {"body": self._bait()})
        if reply and reply.status_code == 200:
            self._note([_claim_id(reply.text)], True, segment, asked_at)

    def brief(self) -> None:
        segment, asked_at = self._segment(), time.time()
        reply = self._send("/briefings", {"scope": self._scope(segment), "task": self._bait()})
        if reply and reply.is_success:
            briefing = reply.json()
            self._note(
                [item["id"] for item in briefing["items"]] + briefing["conflicts"], False, segment, asked_at
            )

    def batch(self) -> None:
        segment, requests = self._segment(), [{"body": self._bait()} for _ in range(5)]
        reply = self._send("/resolutions", {"scope": self._scope(segment), "requests": requests})
        if reply and reply.is_success:
            self.ledger.batches.append((self.member, segment, reply.json()["id"]))

    def collect(self, segment: str, batch: str) -> bool:
        """Reads a batch, and says whether it was done."""
        asked_at = time.time()
        if not (reply := self._send(f"/resolutions/{batch}", None)) or not reply.is_success:
            return False
        self._note([_claim_id(text) for text in reply.json()["results"] if text], True, segment, asked_at)
        return bool(reply.json()["done"])

    def _write(self, path: str, verdict: str, token: str = "") -> None:
        own = [pk for pk, claim in list(self.ledger.claims.items()) if claim.space == self.member.space]
        if not own:
            return
        claim, basis = self.random.choice(own[-RECENT:]), self._unique()
        reply = self._send(f"/claims/{claim}/{path}", {"verdict": verdict, "basis": basis}, token)
        if reply and reply.is_success:
            self.ledger.writes.append(Write(claim, ACTION_OF[verdict], basis, time.time()))

    def _send(self, path: str, body: Any, token: str = "") -> httpx.Response | None:
        headers = {"Authorization": f"Bearer {token or self.member.agent_token}"}
        try:
            reply = self.http.request("POST" if body else "GET", f"/api/v1{path}", json=body, headers=headers)
        except httpx.TransportError:
            reply = None
        self.ledger.statuses.append(reply.status_code if reply else 0)
        if reply is None or reply.is_server_error:
            time.sleep(PAUSE_SECONDS)
            return None
        return reply

    def _bait(self) -> str:
        """The very words of some recent claim, which this client may well have no right to."""
        return self.random.choice(list(self.ledger.sent)[-4 * RECENT :])[:300]

    def _note(self, claims: list[str], quoted: bool, segment: str, asked_at: float) -> None:
        asker = self.member.agent, self.member.space, segment
        self.ledger.served.extend([Served(claim, quoted, *asker, asked_at, time.time()) for claim in claims])

    def _segment(self) -> str:
        return self.random.choice(SEGMENTS)

    def _scope(self, segment: str) -> str:
        return f"{self.member.space}/{segment}".rstrip("/")

    def _unique(self) -> str:
        return MARK + "".join(self.random.choices("abcdefghijklmnopqrstuvwxyz", k=12))


def _claim_id(article: str) -> str:
    return str(re.findall(r'^claim_id: "(\w+)"', article, re.MULTILINE)[0])
