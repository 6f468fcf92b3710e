"""What the pages call each stored name."""

import re
from typing import NamedTuple

from governance.rules.admission import Cause
from governance.rules.history import EDITED, Action
from governance.rules.states import Lane, State

STATES = {
    State.PROPOSED: ("Waiting", "Waiting for a reviewer"),
    State.DEFERRED: ("Deferred", "Put off until a date"),
    State.PROVISIONAL: ("Provisional", "Let in by policy; nobody has approved it"),
    State.VALIDATED: ("Approved", "People approved it"),
    State.CORRECTED: ("Corrected", "Approved in place of an earlier version"),
    State.DISPUTED: ("Disputed", "An objection is open"),
    State.STALE: ("Stale", "Overdue, or something it rests on changed"),
    State.SUPERSEDED: ("Replaced", "Another claim took its place"),
    State.RETIRED: ("Retired", "Withdrawn or revoked"),
    State.REJECTED: ("Rejected", "Turned down"),
}


class Category(NamedTuple):
    heading: str
    why: str
    icon: str
    tone: str
    # The screen that has the rest.
    screen: str = "queue"


CATEGORIES = {
    Lane.WITHHELD: Category(
        "Withheld from customers", "Asked for, but in too much doubt to quote", "pause", "bad", "stale"
    ),
    Lane.DISPUTE: Category(
        "Disputes", "Briefed with a warning, and never quoted", "scales", "disputed", "disputes"
    ),
    Lane.PROTECTED: Category("Protected proposals", "They touch a protected topic", "shield", "warn"),
    Lane.SECOND_APPROVAL: Category(
        "Second approvals", "Approved once, short of the quorum", "people", "good"
    ),
    Lane.RETIREMENT: Category(
        "Retirement requests", "Their authors want them taken out", "archive", "neutral"
    ),
    Lane.PROPOSAL: Category("Proposals", "Served to nobody until approved", "queue", "proposed"),
    Lane.PUBLICATION: Category(
        "Publication requests", "Internal until you agree to quote them", "book", "neutral"
    ),
    None: Category(
        "Due for another look", "Approved, but old or resting on a change", "clock", "stale", "stale"
    ),
}

CAUSES = {
    Cause.PROTECTED_TOPIC: "Protected topic",
    Cause.SCREENING: "Marked by screening",
    Cause.SENSITIVE: "Sensitive",
    Cause.WIDE_AUDIENCE: "Wide audience",
    Cause.CONFLICT: "Names a conflict",
    Cause.LOOKALIKE: "Has a counterpart",
    Cause.REVISION: "Revision",
    Cause.CORRECTION: "Correction",
    Cause.UNVERIFIED: "Inferred or estimated",
    Cause.BORROWED_EPISODES: "Others’ episodes",
    Cause.UNCHECKED: "Counterparts unchecked",
    Cause.IMPORTED: "Imported",
    Cause.HELD_IMPORT: "Held by its import",
    Cause.REVIEW_MODE: "Review mode",
}

# Each follows the name of whoever acted.
ACTIONS: dict[str, str] = {
    Action.OBSERVED: "recorded an episode",
    Action.PROPOSED: "proposed",
    Action.APPROVED: "approved",
    Action.REJECTED: "rejected",
    EDITED: "edited",
    Action.DEFERRED: "deferred",
    Action.RECONFIRMED: "reconfirmed",
    Action.UPHELD: "upheld",
    Action.REVOKED: "revoked",
    Action.CORRECTED: "corrected",
    Action.PUBLISHED: "agreed to publish",
    Action.UNPUBLISHED: "unpublished",
    Action.PUBLICATION_REQUESTED: "asked to publish",
    Action.ASKED: "asked",
    Action.ANSWERED: "answered",
    Action.CORROBORATED: "corroborated",
    Action.CONTRADICTED: "objected",
    Action.WITHDREW: "withdrew their position",
    Action.RETIRED: "retired",
    Action.RETIREMENT_REQUESTED: "asked to retire",
    Action.REDACTED: "redacted",
    Action.CHANGE_REPORTED: "reported a changed source",
    Action.REPORTS_DISMISSED: "dismissed the change reports of",
    Action.SUPERSEDED: "replaced",
    Action.OUTDATED: "closed as outdated",
    Action.CLOSED_AS_DUPLICATE: "closed as a duplicate",
    Action.CLOSED_AS_CONFLICT: "closed as a conflict",
    Action.MERGED: "merged",
    Action.REPEATED: "counted a duplicate by",
    Action.CONFLICT_OPENED: "opened a conflict",
    Action.OBJECTION_CLOSED: "closed an objection",
    Action.REQUEUED: "sent back to review",
    Action.RETURNED: "returned to the queue",
    Action.WENT_STALE: "found stale",
    Action.SPACE_CREATED: "created the space",
    Action.POLICY_CHANGED: "changed the policy",
    Action.TAUGHT: "taught the resolver",
    Action.EXAMPLE_DELETED: "deleted an example",
    Action.GRANTED: "set the role of",
    Action.GRANT_REMOVED: "removed",
    Action.SUSPENDED: "suspended",
    Action.DEACTIVATED: "deactivated",
    Action.RESTORED: "restored",
    Action.TOKEN_ISSUED: "issued a token for",
    Action.TOKEN_REVOKED: "revoked a token of",
    Action.LINK_ISSUED: "issued a one-time link for",
    Action.PASSWORD_SET: "set a password",
    Action.CONTACT_CHANGED: "changed their mail settings",
    Action.WEBHOOK_SET: "set a webhook’s address",
    Action.WEBHOOK_DELETED: "deleted a webhook",
    Action.LABELLED: "added its article's title, key or address to",
    Action.MARKED: "marked a hidden comment in",
    Action.EXPIRY_CHANGED: "changed the expiry date of",
    Action.RETIREMENT_CANCELLED: "no longer asks to retire",
}

ACTION_TONES: dict[str, str] = {
    **dict.fromkeys((Action.APPROVED, Action.RECONFIRMED, Action.UPHELD, Action.CORROBORATED), "good"),
    **dict.fromkeys((Action.CONTRADICTED, Action.CONFLICT_OPENED, Action.REVOKED, Action.REDACTED), "bad"),
    **dict.fromkeys((Action.REJECTED, Action.OUTDATED), "rejected"),
    Action.PROPOSED: "proposed",
    Action.CORRECTED: "corrected",
    EDITED: "corrected",
    Action.SUPERSEDED: "superseded",
    Action.WENT_STALE: "stale",
}

INTERFACES = {
    "api": "through the API",
    "mcp": "through MCP",
    "web": "in the browser",
    "command": "by command",
    "import": "in an import",
    "worker": "automatically",
    "sso": "at single sign-on",
}

AUDIENCES = {
    "session": "Its author, in one session",
    "agent": "Its author alone",
    "selected": "Its author and those named",
    "scope": "Everyone in its scope",
    "owner": "Other spaces too",
    "public": "Other spaces, and exportable",
}

KINDS = {"semantic": "A fact or an article", "procedural": "A procedure", "relational": "A relationship"}

METHODS = {
    "observed": "Seen first-hand",
    "reported": "Reported by someone else",
    "inferred": "Inferred",
    "estimated": "Estimated",
}

AGEING = {
    "unknown": "By the policy",
    "time": "After a number of days",
    "event": "When a source changes",
    "not_applicable": "Never",
}

LINKS = {"conflicts_with": "Conflicts with", "depends_on": "Depends on", "related": "Related to"}

CLOSINGS = {
    "changed_position": "since changed",
    "rival_ended": "closed when its rival ended",
    "upheld": "overruled by a reviewer",
    "corrected": "closed by a correction",
    "revoked": "closed when the claim ended",
}

_PLACES = {
    "statement": "the text",
    "future_use": "“Useful when”",
    "limitations": "“Does not hold”",
    "refs": "a source",
    "topics": "a topic",
    "freshness": "the reason it never goes stale",
}
# A field's path, such as refs.0, where it ends a clause.
_MARKED_FIELD = re.compile(r" in (\w+)(?:\.\w+)*(?=, |\.$)")

_API_WORDS = {
    "claim is proposed": "claim is waiting",
    "claim is validated": "claim is approved",
    "claim is superseded": "claim has been replaced",
    "self_approval": "self-approval",
}


def plainly(detail: str) -> str:
    """A refusal, in the pages' words where they differ from the API's."""
    for stored, plain in _API_WORDS.items():
        detail = detail.replace(stored, plain)
    return detail


def why_queued(cause: str, detail: str) -> str:
    """A reason to wait, with any field under the name that the pages give it."""
    if cause != Cause.SCREENING:
        return detail
    return _MARKED_FIELD.sub(lambda found: f" in {_PLACES.get(found[1], f'the {found[1]}')}", detail)
