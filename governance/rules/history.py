"""What the event log records, and how each event seals those before it."""

import hashlib
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from governance.rules.content import digest_of
from governance.rules.states import ClosedAs


class Action(StrEnum):
    OBSERVED = "observed"
    PROPOSED = "proposed"
    APPROVED = "approved"
    REJECTED = "rejected"
    DEFERRED = "deferred"
    RECONFIRMED = "reconfirmed"
    UPHELD = "upheld"
    REVOKED = "revoked"
    CORRECTED = "corrected"
    PUBLISHED = "published"
    UNPUBLISHED = "unpublished"
    PUBLICATION_REQUESTED = "publication_requested"
    ASKED = "asked"
    ANSWERED = "answered"
    CORROBORATED = "corroborated"
    CONTRADICTED = "contradicted"
    WITHDREW = "withdrew"
    RETIRED = "retired"
    RETIREMENT_REQUESTED = "retirement_requested"
    RETIREMENT_CANCELLED = "retirement_cancelled"
    LABELLED = "labelled"
    MARKED = "marked"
    EXPIRY_CHANGED = "expiry_changed"
    REDACTED = "redacted"
    CLOSED_AS_DUPLICATE = "closed_as_duplicate"
    CLOSED_AS_CONFLICT = "closed_as_conflict"
    CHANGE_REPORTED = "change_reported"
    REPORTS_DISMISSED = "reports_dismissed"

    # What one claim undergoes because of an action on another, on the policy, or of time.
    SUPERSEDED = "superseded"
    OUTDATED = "outdated"
    MERGED = "merged"
    # A proposal was closed as its duplicate, and counts as that author's corroboration.
    REPEATED = "repeated"
    CONFLICT_OPENED = "conflict_opened"
    OBJECTION_CLOSED = "objection_closed"
    REQUEUED = "requeued"
    RETURNED = "returned"
    WENT_STALE = "went_stale"

    SPACE_CREATED = "space_created"
    POLICY_CHANGED = "policy_changed"
    TAUGHT = "taught"
    EXAMPLE_DELETED = "example_deleted"
    GRANTED = "granted"
    GRANT_REMOVED = "grant_removed"
    SUSPENDED = "suspended"
    DEACTIVATED = "deactivated"
    RESTORED = "restored"
    TOKEN_ISSUED = "token_issued"
    TOKEN_REVOKED = "token_revoked"
    LINK_ISSUED = "link_issued"
    PASSWORD_SET = "password_set"
    CONTACT_CHANGED = "contact_changed"
    WEBHOOK_SET = "webhook_set"
    WEBHOOK_DELETED = "webhook_deleted"


# Never stored: see `Event.shown_action`.
EDITED = "edited"
WITH_A_CORRECTIONS_REASON = (Action.CORRECTED, Action.SUPERSEDED, Action.REJECTED)
CLOSINGS = {
    ClosedAs.DUPLICATE: Action.CLOSED_AS_DUPLICATE,
    ClosedAs.MERGED: Action.MERGED,
    ClosedAs.CONFLICT: Action.CLOSED_AS_CONFLICT,
}
SETTING_DATES = (Action.PROPOSED, Action.APPROVED, Action.CORRECTED, Action.RECONFIRMED)
SETTING_MARKS = (Action.MARKED, Action.REDACTED)


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest() if text else ""


def in_utc(moment: datetime | None) -> str | None:
    return moment.astimezone(UTC).isoformat() if moment else None


def digest_if_any(*values: Any) -> str:
    return digest_of(values) if any(values) else ""


def endorsements_digest(endorsement_ids: Iterable[int]) -> str:
    """Stands for which of a claim's endorsements are still open."""
    return text_digest(" ".join(map(str, sorted(endorsement_ids))))


def seal(previous: str, record: Mapping[str, Any]) -> str:
    """Empty values are left out, so that a field added later breaks no existing chain."""
    return digest_of({**{name: value for name, value in record.items() if value}, "previous": previous})
