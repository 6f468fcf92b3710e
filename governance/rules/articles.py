"""An article that is being imported, and how it is known again."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from itertools import islice
from typing import Annotated, Any

from pydantic import Field

from governance.errors import Invalid
from governance.rules.admission import marks_in
from governance.rules.content import Proposal, claim_id, fingerprint
from governance.rules.fields import MAX_REFS, Input, Text
from governance.rules.screening import MAX_MARKS
from governance.rules.screening.hidden_comments import comments

# What another installation can take over. The other fields name claims, episodes or reviewers of this one.
PORTABLE = (
    *("kind", "topics", "subject", "future_use", "refs", "provenance", "epistemic_status", "limitations"),
    *("sensitivity", "audience", "shared_with", "lesson", "freshness"),
)
WORDING_DIGITS = 32
# A bare date is read as midnight in UTC, which "today" in New Zealand has not reached yet.
ZONES_AHEAD = timedelta(hours=14)
# How long a page's review may have waited to be merged.
TIME_TO_MERGE = timedelta(days=7)
MAX_SOURCE_LENGTH = 255


class Origin(Input):
    """Where an import's articles come from."""

    source: Annotated[Text, Field(min_length=1, max_length=MAX_SOURCE_LENGTH)]
    url_prefix: Annotated[Text, Field(max_length=1000)] = ""

    def check(self) -> None:
        self.refuse_secrets()
        if not self.source.isprintable() or self.source != self.source.strip():
            raise Invalid.about("source", "Give a name of one line, with no space at its ends")
        scheme, colon, _ = self.url_prefix.partition(":")
        is_address = colon and scheme[:1].isalpha() and self.url_prefix.isprintable()
        if self.url_prefix and (not is_address or " " in self.url_prefix):
            raise Invalid.about("url_prefix", "Give a whole address, such as https://docs.example.com/")


@dataclass(frozen=True)
class Article:
    # As its file gave it. What the importer derives is kept apart, so that it is never taken for an edit.
    given: Proposal
    file: str
    last_reviewed: datetime | None = None
    # Its file asks that no import approve it.
    needs_review: bool = False
    # False if its file keeps it from customers. It is no part of `given`, as changing it revises nothing.
    for_customers: bool = True
    # Its title, if `given` has none.
    implied_title: str = ""
    url: str = ""
    modified_at: datetime | None = None
    expires_at: datetime | None = None
    # Why a person must look at it, by the name of the value that says so.
    doubts: Mapping[str, str] = field(default_factory=dict)
    # It was written for another tool, so a `reviewer` or `episodes` may be none of ours.
    is_foreign: bool = False
    # As version 0.1.0 read the same file, if that may differ.
    former: Proposal | None = None

    @classmethod
    def screened(cls, given: Proposal, file: str, **known: Any) -> "Article":
        """Does the slow work before any lock is taken."""
        article = cls(given, file, **known)
        article.proposal.refuse_secrets()
        _ = article.marks, article.digest, article.wordings
        return article

    @property
    def key(self) -> str:
        return self.given.key

    @cached_property
    def proposal(self) -> Proposal:
        given = self.given
        derived = {
            "title": given.title or self.implied_title,
            "refs": self.with_url(given.refs),
            "provenance": given.provenance or provenance_of(self.file),
        }
        return given.model_copy(update=derived)

    @cached_property
    def marks(self) -> list[dict[str, Any]]:
        return [*marks_in(self.proposal), *comment_marks(self.given.statement)]

    @cached_property
    def digest(self) -> str:
        """Of its wording, then of all that was given. The file's name is in neither, so a move revises nothing."""
        return _digest(self.given, " ".join(sorted(self.doubts)))

    @cached_property
    def former_digest(self) -> str:
        return _digest(self.former or self.given) if self.former or self.doubts else self.digest

    @cached_property
    def wordings(self) -> set[str]:
        """By which it would be known if it was redacted, with its title given, derived or left out."""
        titles = {self.proposal.title, ""} - {self.given.title}
        retitled = (fingerprint(self.given.model_copy(update={"title": title})) for title in titles)
        return {self.digest[:WORDING_DIGITS], self.former_digest[:WORDING_DIGITS], *retitled}

    def with_url(self, refs: list[str]) -> list[str]:
        return [*refs, self.url] if self.url and self.url not in refs and len(refs) < MAX_REFS else refs

    def check_date(self, now: datetime) -> None:
        if self.last_reviewed and self.last_reviewed > now + ZONES_AHEAD:
            raise Invalid.about("last_reviewed", "Lies in the future; give the day of the last review")

    def review_date(self, page_changed_at: datetime | None, now: datetime) -> datetime:
        """A change reported to its own page is in the text being approved, so it must cast no doubt on it."""
        dated = self.last_reviewed or self.modified_at or now
        # Mending a typo must not restart the days that the page allows between its reviews.
        counts_days = self.last_reviewed and self.given.freshness.mode == "time"
        if page_changed_at and not (counts_days and page_changed_at > dated + TIME_TO_MERGE):
            dated = max(dated, page_changed_at)
        return min(dated, now)

    def is_export_of(self, stored: Proposal, *, was_imported: bool) -> bool:
        """If the stored claim came from a file, a link that the file no longer gives is an edit."""
        named = Proposal.model_fields.keys() if was_imported else self.given.model_fields_set
        compared = {*PORTABLE, *named} - {"key", "observed_at", "supersedes"}
        return not self.doubts and all(
            getattr(self.given, name) == getattr(stored, name) for name in compared
        )


def comment_marks(statement: str) -> list[dict[str, Any]]:
    return [{"field": "statement", **asdict(mark)} for mark in islice(comments(statement), MAX_MARKS)]


def provenance_of(file: str) -> str:
    return f"Imported from {file}"


def _digest(given: Proposal, doubts: str = "") -> str:
    return fingerprint(given) + claim_id(given, doubts)[:WORDING_DIGITS]
