"""A decision names the state that it was made on, and holds only while that state does."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from governance.rules.history import EDITED, Action, text_digest

# The events that change a claim's etag, each as it follows the name of whoever acted. Agreement, questions and
# the passing of time are left out: they would refuse sound decisions.
CHANGES: dict[str, str] = {
    Action.APPROVED: "approved {}",
    Action.REJECTED: "rejected {}",
    EDITED: "edited {} and approved the new wording",
    Action.DEFERRED: "deferred {}",
    Action.RECONFIRMED: "reconfirmed {}",
    Action.UPHELD: "upheld {}",
    Action.REVOKED: "revoked {}",
    Action.CORRECTED: "wrote {} as a correction",
    Action.PUBLISHED: "agreed to publish {}",
    Action.UNPUBLISHED: "made {} internal",
    Action.PUBLICATION_REQUESTED: "asked to publish {}",
    Action.ANSWERED: "answered a question on {}",
    Action.CONTRADICTED: "objected to {}",
    Action.RETIRED: "withdrew {}",
    Action.RETIREMENT_REQUESTED: "asked to retire {}",
    Action.RETIREMENT_CANCELLED: "no longer asks to retire {}",
    Action.REDACTED: "redacted {}",
    Action.SUPERSEDED: "replaced {}",
    Action.OUTDATED: "chose another revision over {}",
    Action.CLOSED_AS_DUPLICATE: "closed {} as a duplicate",
    Action.CLOSED_AS_CONFLICT: "closed {} and opened a dispute",
    Action.MERGED: "merged {} into another claim",
    Action.CONFLICT_OPENED: "accepted a claim that conflicts with {}",
    Action.OBJECTION_CLOSED: "closed an objection to {}",
    Action.LABELLED: "added its article's title, key or address to {}",
    Action.REQUEUED: "sent {} back to review",
}


def etag(digest: str, last_change: int | None) -> str:
    """Opaque, since an event's number would tell any reader how much else goes on in the space."""
    return text_digest(f"{digest} {last_change or 0}")[:16]


@dataclass(frozen=True)
class Seen:
    """What a reviewer was shown. A claim that it says nothing of is decided as it stands."""

    # By the claim's digest.
    etags: Mapping[str, str] = field(default_factory=dict)
    # For a list: every other claim, as it was after the space's event of this number.
    as_of: int | None = None

    def is_current(self, digest: str, last_change: int | None) -> bool:
        if digest in self.etags:
            return self.etags[digest] == etag(digest, last_change)
        return self.as_of is None or (last_change or 0) <= self.as_of

    def including(self, etags: Mapping[str, str | None]) -> "Seen":
        given = {digest: tag for digest, tag in etags.items() if tag}
        return Seen({**self.etags, **given}, self.as_of) if given else self


UNSTATED = Seen()
