"""Live claims as files that an import reads back, never wider or more trusted than they left."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from governance.models import Claim
from governance.queries.exportable import Selection
from governance.rules.articles import PORTABLE
from governance.rules.fields import MAX_TOPICS
from kbportal.importing.items import ANY_SPACE
from kbportal.importing.serializing import file_name, json_line, markdown_file


class _Entry(NamedTuple):
    key: str
    title: str
    text: str
    last_reviewed: datetime | None
    fields: dict[str, object]


def json_lines(selection: Selection) -> Iterator[bytes]:
    """Refuses at once if the caller may not export this, so a page can stream what it returns."""
    return (json_line(*entry) for entry in _entries(selection))


def markdown_files(selection: Selection) -> Iterator[tuple[str, bytes]]:
    """Each file's path in the folder, and its content."""
    return ((file_name(entry.key), markdown_file(*entry)) for entry in _entries(selection))


def _entries(selection: Selection) -> Iterator[_Entry]:
    return (_entry(claim, selection) for claim in selection.each())


def _entry(claim: Claim, selection: Selection) -> _Entry:
    fields = claim.content.model_dump(include={*PORTABLE, "observed_at"}, exclude_defaults=True)
    # Protected topics that it inherited may have taken it past the limit.
    fields["topics"] = claim.topics[:MAX_TOPICS]
    if claim.is_undated:
        del fields["observed_at"]
    fields["expires_at"] = claim.expires_at
    fields["for_customers"] = claim.for_customers
    if claim.segment:
        fields["scope"] = f"{ANY_SPACE}/{claim.segment}"
    is_in_doubt = (
        claim.contradictions or claim.retirement_requested or (claim.reviewed and claim.reviewed.suspect)
    )
    if is_in_doubt or not claim.approved:
        fields["needs_review"] = True
    # A key is unique only in its own scope, and the doctrine may come from several.
    is_from_elsewhere = claim.scope != str(selection.scope)
    key = claim.line if is_from_elsewhere or not claim.key else claim.key
    return _Entry(key, claim.title, claim.statement, claim.last_reviewed, fields)
