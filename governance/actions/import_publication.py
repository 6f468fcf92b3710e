"""Whether imported articles are for customers. An import sets that for unchanged text too, but overrules nobody."""

from collections.abc import Sequence

from governance.actions import publication
from governance.actions.change import Change
from governance.actions.placing import Placed
from governance.models import Actor, Claim
from governance.queries.situations import situations
from governance.rules.permissions import Operation


def is_for_customers(placed: Placed, *, internal: bool) -> bool:
    is_offered = placed.article.for_customers and not internal
    return is_offered and placed.claim.publishable and not placed.succession.kept_internal


def update(change: Change, placed: Sequence[Placed], *, internal: bool) -> None:
    """For the claims that were there already. Keeping one back needs no approver; publishing it is asked for."""
    kept_back = []
    for each in placed:
        if internal or not each.article.for_customers:
            kept_back += [c for c in _own(each) if c.for_customers or c.publication_requested]
        elif each.claim in _own(each) and is_for_customers(each, internal=internal):
            publication.request(change, each.claim, as_author=True)
    if kept_back:
        publication.unpublish(change, kept_back, "It was imported as internal.", is_ruling=False)


def publish(change: Change, placed: Sequence[Placed]) -> None:
    """The approver's agreement to what `update` asked for."""
    asked = [each.claim for each in placed if each.claim.publication_requested and each.claim in _own(each)]
    if asked:
        facing = situations(change.by, asked, change.spaces)
        publication.publish(change, [c for c in asked if not facing[c.id].refusal(Operation.PUBLISH)])


def remark(placed: Placed, *, internal: bool) -> str:
    """Why an article is not what the import as a whole asked for."""
    claim = placed.claim
    if internal or not placed.article.for_customers:
        if claim.for_customers:
            return "This source did not bring it, so it stays for customers."
        return (
            "" if internal or claim.as_read.get("for_customers") is False else "Its file keeps it internal."
        )
    if placed.succession.kept_internal and not claim.for_customers:
        return "A reviewer made it internal, and it stays so."
    is_waiting = claim.approved and claim.publication_requested
    return "It is internal until reviewers agree to publish it." if is_waiting else ""


def _own(placed: Placed) -> list[Claim]:
    """The source's live claim, which may be a correction or an earlier text, and the article itself if it waits."""
    succession = placed.succession
    current = (c for c in succession.claims if c.facts.live or (c.pending and c is placed.claim))
    return [c for c in current if succession.owns(c) and c.author.kind == Actor.Kind.IMPORTER]
