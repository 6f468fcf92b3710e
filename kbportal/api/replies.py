"""The shapes of the API's replies, which its OpenAPI description is made from."""

from datetime import datetime
from typing import Literal, NotRequired

from typing_extensions import TypedDict

from governance.rules.access import Role
from governance.rules.policy import Mode, RequiredField
from governance.rules.states import State


class FreshnessReply(TypedDict):
    mode: str
    days: NotRequired[int]
    rationale: NotRequired[str]


class ClaimInBrief(TypedDict):
    """A null is a field that the proposer did not state."""

    id: str
    url: str
    scope: str
    author: str
    kind: str
    key: str | None
    title: str | None
    statement: str
    subject: str
    topics: list[str]
    future_use: str | None
    refs: list[str]
    provenance: str | None
    epistemic_status: str | None
    limitations: str | None
    sensitivity: str
    audience: str
    freshness: FreshnessReply
    state: State
    approved: bool
    self_approved: bool
    confidence: float
    corroborations: int
    contradictions: int
    rivals: list[str]
    related: list[str]
    staleness_seconds: int
    suspect: bool
    verify_first: bool
    last_reviewed: datetime | None
    last_confirmed: datetime


class BriefingItem(ClaimInBrief):
    score: float
    relevance: float
    excerpt: bool
    for_customers: bool


class NoticeReply(TypedDict):
    kind: Literal["decision", "question", "recall"]
    claim_id: str
    action: str
    at: datetime
    actor: NotRequired[str | None]
    basis: NotRequired[str | None]
    text: NotRequired[str]
    title: NotRequired[str]
    reason: NotRequired[str]
    superseded_by: NotRequired[str]


class BriefingReply(TypedDict):
    items: list[BriefingItem]
    conflicts: list[str]
    recalls: NotRequired[list[NoticeReply]]


class DifferenceReply(TypedDict):
    """A side that lacks it is null."""

    kind: Literal["number", "date", "name", "negation"]
    this: str | None
    other: str | None


class CounterpartReply(TypedDict):
    id: str
    title: str | None
    state: State
    sentence: str
    own_sentence: str
    differences: list[DifferenceReply]


class ClaimReply(ClaimInBrief):
    etag: str
    for_customers: bool
    publication_requested: bool
    status: str
    editor: str | None
    episodes: list[str]
    session: str | None
    shared_with: list[str]
    lesson: dict[str, str] | None
    conflicts_with: list[str]
    depends_on: list[str]
    reviewer: str | None
    supersedes: str | None
    superseded_by: str | None
    closed_as: str | None
    queued_because: list[str]
    counterparts: list[CounterpartReply]
    approvals: int
    retirement_requested: bool
    rejection_reason: str | None
    deferred_until: datetime | None
    redacted: bool
    observed_at: datetime
    created_at: datetime


class RepeatReply(TypedDict):
    """All that is told of another author's claim which is not live."""

    id: str
    state: State
    rejection_reason: str | None


class ClaimPage(TypedDict):
    items: list[ClaimReply]
    next: str | None


class EventReply(TypedDict):
    action: str
    actor: str | None
    via: str
    at: datetime
    basis: str | None
    to: NotRequired[str]
    other: NotRequired[str]
    proposal: NotRequired[str]
    status: NotRequired[str]
    policy_version: NotRequired[int]
    approvals: NotRequired[int]
    needed: NotRequired[int]
    required: NotRequired[int]
    self_approved: NotRequired[bool]
    overruled: NotRequired[bool]
    for_customers: NotRequired[bool]
    until: NotRequired[str]


class EventPage(TypedDict):
    items: list[EventReply]
    next: str | None


class InboxReply(TypedDict):
    items: list[NoticeReply]
    next: str


class CommentReply(TypedDict):
    claim_id: str
    action: str


class EpisodeReply(TypedDict):
    id: str
    scope: str
    kind: str
    content: str
    refs: list[str]
    observer: str
    at: datetime
    redacted: bool


class EpisodePage(TypedDict):
    items: list[EpisodeReply]
    next: str | None


class AffectedReply(TypedDict):
    affected: list[str]


class BatchReply(TypedDict):
    id: str
    done: bool
    results: list[str | None]


class GrantReply(TypedDict):
    space: str
    role: Role
    weight: float
    read_episodes: bool
    segments: list[str]


class MeReply(TypedDict):
    name: str
    kind: Literal["person", "agent"]
    grants: list[GrantReply]


class TopicReply(TypedDict):
    name: str
    triggers: list[str]


class PolicyReply(TypedDict):
    scope: str
    version: int
    mode: Mode
    required_approvals: int
    self_approval: bool
    protected_topics: list[TopicReply]
    required_fields: list[RequiredField]
    low_stakes: bool
    staleness_days: int
    max_pending_per_agent: int
    max_objections_per_agent: int
    max_notes_per_agent: int
    max_daily_mib_per_agent: int
    k: int
    min_score: float
    keep_questions_days: int
