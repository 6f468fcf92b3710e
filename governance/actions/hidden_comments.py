"""Imported articles with a comment that their site hides, which version 0.1.0 approved without marking it."""

from governance.actions import publication
from governance.actions.change import Change
from governance.models import Claim
from governance.rules.articles import comment_marks
from governance.rules.history import Action
from governance.rules.screening.hidden_comments import KIND

REASON = f"Screening found {KIND}."


def mark(change: Change, claim: Claim) -> None:
    """One that is quoted waits for reviewers to see the mark and publish it again."""
    if claim.import_digest and not is_marked(claim) and (found := comment_marks(claim.statement)):
        claim.marks = [*claim.marks, *found]
        claim.save(update_fields=["marks"])
        change.record(Action.MARKED, claim)
        if claim.published:
            _withhold(change, claim)


def is_marked(claim: Claim) -> bool:
    return any(each["kind"] == KIND for each in claim.marks)


def _withhold(change: Change, claim: Claim) -> None:
    """Not `publication.unpublish`, as a revision that takes the comment out is to go on asking."""
    publication.decline(claim, is_ruling=False)
    change.record(Action.UNPUBLISHED, claim, REASON, subject=claim.author)
    publication.request(change, claim, as_author=False)
