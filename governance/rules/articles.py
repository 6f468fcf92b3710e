"""An article that is being imported, and how it is known again."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from governance.errors import Invalid
from governance.rules.admission import marks_in
from governance.rules.content import Proposal, claim_id, fingerprint

# What another installation can take over. The other fields name claims, episodes or reviewers of this one.
PORTABLE = (
    *("kind", "topics", "subject", "future_use", "refs", "provenance", "epistemic_status", "limitations"),
    *("sensitivity", "audience", "shared_with", "lesson", "freshness"),
)
WORDING_DIGITS = 32
# A bare date is read as midnight in UTC, which "today" in New Zealand has not reached yet.
ZONES_AHEAD = timedelta(hours=14)


@dataclass(frozen=True)
class Article:
    # As its file gave it.
    given: Proposal
    # With the file as provenance, unless it names another.
    proposal: Proposal
    last_reviewed: datetime | None
    # Its file asks that no import approve it.
    needs_review: bool
    # Of its wording, then of all that was given. The file's name is in neither, so a move revises nothing.
    digest: str
    marks: list[dict[str, Any]]

    @classmethod
    def screened(
        cls, given: Proposal, file: str, last_reviewed: datetime | None = None, needs_review: bool = False
    ) -> "Article":
        proposal = given.model_copy(update={"provenance": given.provenance or f"Imported from {file}"})
        proposal.refuse_secrets()
        digest = fingerprint(given) + claim_id(given, "")[:WORDING_DIGITS]
        return cls(given, proposal, last_reviewed, needs_review, digest, marks_in(proposal))

    @property
    def key(self) -> str:
        return self.given.key

    def check_date(self, now: datetime) -> None:
        if self.last_reviewed and self.last_reviewed > now + ZONES_AHEAD:
            raise Invalid.about("last_reviewed", "Lies in the future; give the day of the last review")

    def is_export_of(self, stored: Proposal, *, was_imported: bool) -> bool:
        """If the stored claim came from a file, a link that the file no longer gives is an edit."""
        named = Proposal.model_fields.keys() if was_imported else self.given.model_fields_set
        compared = {*PORTABLE, *named} - {"key", "observed_at", "supersedes"}
        return all(getattr(self.given, name) == getattr(stored, name) for name in compared)
