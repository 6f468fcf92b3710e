"""The other versions of a claim that is to be redacted."""

from collections.abc import Iterator
from typing import NamedTuple

from governance.models import Claim
from governance.queries.claims import whole_claims
from governance.rules import versions

# Each may be long.
READ_AT_ONCE = 20


class Version(NamedTuple):
    claim: Claim
    holds_the_text: bool


def other_versions(claim: Claim) -> Iterator[Version]:
    """Those that still have their text, newest first. For a reviewer of its space, who may read them all."""
    others = whole_claims().filter(line=claim.line, redacted=False).exclude(id=claim.id)
    ids = list(others.order_by("-id").values_list("id", "live"))
    if not ids:
        return
    content = claim.content
    live = next((others.get(id=pk).content for pk, is_live in ids if is_live), None)
    holds = versions.holding_test(content, live)
    for start in range(0, len(ids), READ_AT_ONCE):
        for other in others.filter(id__in=[pk for pk, _ in ids[start : start + READ_AT_ONCE]]).order_by(
            "-id"
        ):
            its = other.content
            yield Version(other, versions.live_version_holds(content, its) if other.live else holds(its))
