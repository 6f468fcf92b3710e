"""The one definition of a claim's state, of how far it reaches, and of where it waits for people."""

from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum, StrEnum
from typing import NamedTuple

from governance.rules.content import WHOLE_SCOPE
from governance.rules.freshness import Clock


class Status(StrEnum):
    PENDING = "pending"
    ACCEPTED = "accepted"
    REJECTED = "rejected"


class State(StrEnum):
    REJECTED = "rejected"
    RETIRED = "retired"
    SUPERSEDED = "superseded"
    DEFERRED = "deferred"
    PROPOSED = "proposed"
    DISPUTED = "disputed"
    STALE = "stale"
    CORRECTED = "corrected"
    VALIDATED = "validated"
    PROVISIONAL = "provisional"


class ClosedAs(StrEnum):
    DUPLICATE = "duplicate"
    MERGED = "merged"
    CONFLICT = "conflict"
    # A reviewer approved their own wording in its place. In the API its state stays `rejected`.
    EDITED = "edited"


VERIFY_FIRST = (State.DISPUTED, State.STALE)


class Reach(IntEnum):
    """How far a claim is served, from not at all to being quoted by the resolver."""

    NOBODY = 0
    SOME = 1
    SCOPE_PROVISIONALLY = 2
    SCOPE = 3
    CUSTOMERS = 4


LIVE_REACHES = tuple(reach for reach in Reach if reach)


class Lane(IntEnum):
    """Waiting work, in order of harm."""

    WITHHELD = 1
    DISPUTE = 2
    PROTECTED = 3
    SECOND_APPROVAL = 4
    RETIREMENT = 5
    PROPOSAL = 6
    PUBLICATION = 7


@dataclass(frozen=True)
class Facts:
    status: str
    approved: bool
    retired: bool
    superseded: bool
    # It was closed as a proposal, because another claim says it.
    kept_elsewhere: bool
    is_replacement: bool
    disputed: bool
    deferred_until: datetime | None
    confirmed: Clock

    @property
    def live(self) -> bool:
        return self.status == Status.ACCEPTED and not self.retired and not self.superseded


def state_at(facts: Facts, now: datetime) -> State:
    if facts.retired:
        return State.RETIRED
    if facts.status == Status.REJECTED:
        return State.SUPERSEDED if facts.kept_elsewhere else State.REJECTED
    if facts.status == Status.PENDING:
        return State.DEFERRED if facts.deferred_until and now < facts.deferred_until else State.PROPOSED
    if facts.superseded:
        return State.SUPERSEDED
    if facts.disputed:
        return State.DISPUTED
    if facts.confirmed.suspect or facts.confirmed.overdue(now):
        return State.STALE
    if facts.approved:
        return State.CORRECTED if facts.is_replacement else State.VALIDATED
    return State.PROVISIONAL


class Outlook(NamedTuple):
    """The state now, and the one change that time alone will bring, so that no read waits for a worker."""

    state: State
    next_state_at: datetime | None = None
    next_state: State | None = None


def outlook(facts: Facts, now: datetime) -> Outlook:
    state = state_at(facts, now)
    moment = facts.deferred_until if facts.status == Status.PENDING else facts.confirmed.due_at
    if moment and moment > now and (later := state_at(facts, moment)) != state:
        return Outlook(state, moment, later)
    return Outlook(state)


def current_state(settled: str, next_state_at: datetime | None, next_state: str, now: datetime) -> State:
    return State(next_state if next_state_at and next_state_at <= now else settled)


def reach(facts: Facts, audience: str, sensitivity: str, for_customers: bool) -> Reach:
    if not facts.live:
        return Reach.NOBODY
    if audience not in WHOLE_SCOPE:
        return Reach.SOME
    if not facts.approved:
        return Reach.SCOPE_PROVISIONALLY
    return Reach.CUSTOMERS if for_customers and sensitivity == "normal" else Reach.SCOPE


def lane(
    facts: Facts, *, withheld: bool, protected: bool, approvals: int, retiring: bool, publishing: bool
) -> Lane | None:
    pending = facts.status == Status.PENDING
    applies = {
        Lane.WITHHELD: facts.live and withheld,
        Lane.DISPUTE: facts.live and facts.disputed,
        Lane.PROTECTED: pending and protected,
        Lane.SECOND_APPROVAL: (pending or facts.live) and approvals > 0 and not facts.approved,
        Lane.RETIREMENT: facts.live and retiring,
        Lane.PROPOSAL: pending,
        Lane.PUBLICATION: facts.live and publishing,
    }
    return next((lane for lane, holds in applies.items() if holds), None)
