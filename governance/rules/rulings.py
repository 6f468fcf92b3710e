"""Which rulings between a proposal and another claim are possible. It guards the actions and draws the buttons."""

from governance.rules.content import WHOLE_SCOPE, Proposal, at_least_as_wide
from governance.rules.fields import Scope


def why_not_replace(new: Proposal, new_author: str, old: Proposal, old_author: str) -> str | None:
    """Nobody who is served the old claim may be left with nothing."""
    if Scope.parse(new.scope).segment not in ("", Scope.parse(old.scope).segment):
        return f"The proposal holds only in {new.scope}, so it cannot replace a claim of {old.scope}"
    if not _reaches(new, new_author, old, old_author):
        return "The proposal's audience does not cover that claim's"
    if new.sensitivity == "sensitive" and old.sensitivity != "sensitive":
        return "The proposal is sensitive, so it cannot be served wherever that claim is"
    return None


def why_not_same_as(new: Proposal, new_author: str, old: Proposal, old_author: str) -> str | None:
    if not _reaches(old, old_author, new, new_author) and old.audience not in WHOLE_SCOPE:
        return "That claim is served to fewer than the proposal would be"
    return why_not_conflict(new, old)


def why_not_conflict(new: Proposal, old: Proposal) -> str | None:
    segments = {Scope.parse(side.scope).segment for side in (new, old)} - {""}
    return f"They never meet: one is in {new.scope} and one in {old.scope}" if len(segments) > 1 else None


def why_not_merge(new: Proposal, new_author: str, article: Proposal, article_author: str) -> str | None:
    """Its words must not reach readers whom its author left out."""
    if new.sensitivity == "sensitive" and article.sensitivity != "sensitive":
        return "The proposal is sensitive, and the article is not"
    if new.audience not in WHOLE_SCOPE and not _reaches(new, new_author, article, article_author):
        return "The proposal is for fewer readers than the article"
    return why_not_conflict(new, article)


def _reaches(wide: Proposal, wide_author: str, narrow: Proposal, narrow_author: str) -> bool:
    if not at_least_as_wide(wide.audience, narrow.audience):
        return False
    named = {wide_author, *wide.shared_with} >= {narrow_author, *narrow.shared_with}
    return wide.audience in WHOLE_SCOPE or (named and wide.session in ("", narrow.session))
