"""What the clients were told, and what the stores hold afterwards. The checks compare the two."""

from dataclasses import dataclass, field
from typing import NamedTuple

REVIEW_SPACE, AUTO_SPACE = "north", "south"
# In every text that a client writes, so that one in a log can be found.
MARK = "drillmark"
# The space in auto mode starts with many copies of this, and the notes that clients look for at once lie close to it.
COPIED = f"The {MARK} choir rehearses in the old chapel."


class Member(NamedTuple):
    """One client's two identities."""

    space: str
    agent: str
    agent_token: str
    reviewer_token: str


class Proposed(NamedTuple):
    statement: str
    space: str
    segment: str
    author: str
    private: bool
    sensitive: bool


class Write(NamedTuple):
    """An acknowledged verdict or endorsement. Its basis is unique, and identifies its event."""

    claim: str
    action: str
    basis: str
    acknowledged_at: float


class Served(NamedTuple):
    claim: str
    # By the resolver, alone or in a batch; otherwise in a briefing.
    quoted: bool
    agent: str
    space: str
    segment: str
    asked_at: float
    answered_at: float


@dataclass
class Ledger:
    """Threads only append to these, or set a key."""

    # Everything that was sent, by its statement; and the ids of those that were acknowledged.
    sent: dict[str, Proposed] = field(default_factory=dict)
    claims: dict[str, Proposed] = field(default_factory=dict)
    writes: list[Write] = field(default_factory=list)
    batches: list[tuple[Member, str, str]] = field(default_factory=list)
    served: list[Served] = field(default_factory=list)
    # For each claim that its author asked for straight after it went live: whether it was in the briefing.
    found_at_once: dict[str, bool] = field(default_factory=dict)
    # 0 stands for a request that got no reply.
    statuses: list[int] = field(default_factory=list)


class StoredEvent(NamedTuple):
    claim: str
    action: str
    basis: str
    at: float


@dataclass
class Stored:
    statements: dict[str, str]
    events: list[StoredEvent]
    finished_batches: list[str]
    passages: int
    index_faults: list[str]
