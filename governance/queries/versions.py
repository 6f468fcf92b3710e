"""The other versions of a claim that is to be redacted."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from governance.models import Claim, Endorsement, Link
from governance.queries.claims import whole_claims
from governance.rules import versions
from governance.rules.states import ClosedAs, Status

# Each may be long.
READ_AT_ONCE = 20


class Version(NamedTuple):
    claim: Claim
    holds_the_text: versions.Holds


def other_versions(claim: Claim) -> Iterator[Version]:
    """Those that still have their text, newest first. For a reviewer of its space, who may read them all.

    Besides its own line, they are the proposals that say the same, and what became of an article that took it in.
    """
    rows = _line_and_duplicates(claim)
    live = next((pk for pk, line, is_live in rows if is_live and line == claim.line), None)
    if rows:
        content = claim.content
        holds = versions.holding_test(content, whole_claims().get(id=live).content if live else None)
        for other in _read([pk for pk, _, _ in rows]):
            its = other.content
            yield Version(other, versions.live_version_holds(content, its) if other.live else holds(its))
    if claim.closed_as == ClosedAs.MERGED:
        yield from _since_the_merge(claim)


def _line_and_duplicates(claim: Claim) -> list[tuple[int, str, bool]]:
    """A union, so that each part has an index."""
    others = Claim.objects.filter(redacted=False).exclude(id=claim.id).values_list("id", "line", "live")
    duplicates = others.filter(closed_as=ClosedAs.DUPLICATE, superseded_by__line=claim.line)
    parts = [
        duplicates.filter(id__in=Endorsement.objects.filter(claim__line=claim.line).values("proposal_id")),
        # An author's repeat of their own claim is no corroboration.
        duplicates.filter(id__in=Link.objects.filter(target__line=claim.line).values("source_id")),
    ]
    if claim.duplicate_group:
        parts.append(others.filter(duplicate_group=claim.duplicate_group))
    if claim.closed_as == ClosedAs.DUPLICATE:
        parts.append(others.filter(id=claim.superseded_by_id or 0))
    return sorted(others.filter(line=claim.line).union(*parts), reverse=True)


def _since_the_merge(proposal: Claim) -> Iterator[Version]:
    merged = whole_claims().get(id=proposal.superseded_by_id or 0)
    accepted = Claim.objects.filter(line=merged.line, superseded_by=merged, status=Status.ACCEPTED)
    if before := accepted.first() or merged.predecessor:
        holds = versions.merged_words_test(proposal.content, before.content, merged.content)
        later = Claim.objects.filter(line=merged.line, id__gt=merged.id, redacted=False).order_by("-id")
        for other in _read(list(later.values_list("id", flat=True))):
            yield Version(other, holds(other.content, other.live))


def _read(ids: Sequence[int]) -> Iterator[Claim]:
    for start in range(0, len(ids), READ_AT_ONCE):
        yield from whole_claims().filter(id__in=ids[start : start + READ_AT_ONCE]).order_by("-id")
