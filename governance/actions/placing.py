"""Finds the claim that stands for each imported article, or stores a new one on the line of its key."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.db.models import Q

from governance.actions import drafts
from governance.actions.change import Change
from governance.actions.drafts import Draft
from governance.actions.retirements import withdraw
from governance.db.prefixes import full_id
from governance.errors import Conflict, Refusal
from governance.models import Claim, Episode
from governance.queries.imported import Succession
from governance.rules.admission import Cause
from governance.rules.articles import Article
from governance.rules.history import Action

REDACTED = "This text was redacted, so it is not imported again. Take it out of the source too."
GONE = "It is no longer in the imported source."
# Fields that name something in the space, which another tool's file knows nothing of, as if left out.
_NOT_NAMED: dict[str, object] = {"reviewer": None, "episodes": []}


@dataclass(frozen=True)
class Placed:
    """An article, the claim that stands for it, and the claims that held its key before this batch."""

    article: Article
    claim: Claim
    succession: Succession
    draft: Draft | None
    # Another source that has its key, or else its text.
    other_source: str | None
    unused: Sequence[str] = ()


def reason_to_wait(placed: Placed) -> str:
    if holder := placed.succession.other_source:
        return (
            f"The source “{holder}” holds its key. If they are different articles, give this one its own id."
        )
    if placed.other_source:
        return f"The source “{placed.other_source}” has the same text under another key."
    if placed.succession.holds_others_work:
        return "It would overwrite a correction or a claim that was not imported."
    if placed.article.needs_review:
        return "Its file says needs_review."
    return " ".join(placed.article.doubts.values())


def place(
    change: Change,
    space_id: int,
    article: Article,
    succession: Succession,
    redacted: set[str],
    copies: Mapping[str, str],
) -> Placed:
    article.check_date(change.now)
    claim = succession.claim_for(article)
    if article.key in redacted and not (claim and claim.live):
        raise Conflict(REDACTED)
    other_source = succession.other_source or copies.get(article.key)
    if claim:
        return Placed(article, claim, succession, None, other_source)
    unused: dict[str, object] = {}
    while True:
        try:
            made = _draft(change, space_id, article, succession, unused)
            break
        except Refusal as refusal:
            names = refusal.errors.keys() & _NOT_NAMED.keys() - unused.keys()
            if not article.is_foreign or not names:
                raise
            unused |= {name: _NOT_NAMED[name] for name in names}
    placed = Placed(article, made.claim, succession, made, other_source, list(unused))
    if reason := reason_to_wait(placed):
        made.claim.queued_because.insert(0, [Cause.HELD_IMPORT, reason])
    return placed


def _draft(
    change: Change, space_id: int, article: Article, succession: Succession, unused: Mapping[str, object]
) -> Draft:
    proposal = article.proposal.model_copy(update=unused) if unused else article.proposal
    for field in drafts.NAMED_LINKS:
        if given := getattr(proposal, field):
            ids = (full_id(Claim.objects.filter(space_id=space_id), "digest", each) for each in given)
            proposal = proposal.model_copy(update={field.value: list(dict.fromkeys(ids))})

    def following(predecessor: Claim | None) -> Draft:
        return drafts.draft(change, space_id, proposal, change.named_actor, article.marks, predecessor)

    known = {claim.digest: claim for claim in succession.claims}
    made = following(succession.holder)
    # This wording was tried on this predecessor before, so the new attempt follows that one.
    while earlier := known.get(made.claim.digest):
        if earlier.redacted:
            raise Conflict(REDACTED)
        made = following(earlier)
    drafts.resolve_references(made, Q(), Episode.objects.all())
    drafts.resolve_people(made)
    made.claim.import_digest, made.claim.import_source = article.digest, succession.source
    made.claim.expires_at = article.expires_at
    made.admit(change, imported=True)
    return made


def store(change: Change, placed: list[Placed], *, indexed: bool) -> None:
    """Stores the new claims, and withdraws what the source said before or took back."""
    made = [each.draft for each in placed if each.draft]
    drafts.store(change, made, indexed=indexed)
    for draft in made:
        version = change.spaces.book(draft.claim.space_id).version
        change.record(Action.PROPOSED, draft.claim, policy_version=version, other=draft.proposal.supersedes)
    mark_gone(change, [c for each in placed for c in each.succession.pending_imports if c is not each.claim])
    for claim in (each.succession.live for each in placed if not each.succession.other_source):
        if claim and claim.left_source:
            if claim.retirement_requested:
                change.record(Action.RETIREMENT_CANCELLED, claim)
            claim.left_source = claim.retirement_requested = False
            change.touch(claim)


def mark_gone(change: Change, claims: list[Claim]) -> None:
    for claim in claims:
        claim.left_source = True
        change.touch(claim)
    withdraw(change, claims, GONE)
