"""Keeps a scope's imported articles equal to their source, by key, without overriding what people decided."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.db.models import Q

from governance.actions import drafts, transitions
from governance.actions.change import Change, changing
from governance.actions.drafts import Draft
from governance.actions.retirements import withdraw
from governance.actions.reviews import reconfirm, reject_or_revoke
from governance.db.writing import writing
from governance.errors import Conflict, Forbidden, Refusal
from governance.models import Actor, Claim, Episode
from governance.queries import imported
from governance.queries.claims import CHUNK_SIZE
from governance.queries.imported import Succession
from governance.queries.situations import approvers_of, quorum_of
from governance.queries.spaces import space_id_for
from governance.rules.access import Caller
from governance.rules.articles import Article
from governance.rules.fields import Scope
from governance.rules.history import Action

REDACTED = "This text was redacted, so it is not imported again. Take it out of the source too."
GONE = "It is no longer in the imported source."


class Result(StrEnum):
    APPROVED = "approved"
    WAITING = "waiting"
    UNCHANGED = "unchanged"
    RETIRED = "retired"
    RETIREMENT_REQUESTED = "retirement_requested"
    REFUSED = "refused"


class Outcome(NamedTuple):
    key: str
    result: Result
    # Why it was refused, or why what is served is not what the source says.
    remark: str = ""


@dataclass(frozen=True)
class _Placed:
    """An article, the claim that stands for it, and the claims that held its key before this batch."""

    article: Article
    claim: Claim
    succession: Succession
    draft: Draft | None


@dataclass(frozen=True)
class Importer:
    """One import into one scope, by an admin of the space or the operator. `approver` is an admin too."""

    scope: Scope
    by: Caller
    approver: Caller | None = None
    include_flagged: bool = False
    dry_run: bool = False

    def check(self) -> int:
        """Refuses an import that cannot start, and returns the space's id."""
        space_id = space_id_for(self.by, self.scope.space, "admin")
        if self.approver and not self.approver.holds("admin", space_id):
            raise Forbidden(
                f"{self.approver.name} is no admin of {self.scope.space}, so cannot approve an import."
            )
        if self.approver and self.by.id not in (None, self.approver.id):
            raise Forbidden("You can approve an import only in your own name.")
        return space_id

    def add(self, articles: Sequence[Article]) -> list[Outcome]:
        """One transaction for a batch of articles with distinct keys. Outcomes come in the same order."""
        with self._changing() as (change, space_id):
            successions = self._successions(change, space_id, articles)
            redacted = imported.redacted_among(space_id, articles)
            results, placed = {}, []
            for article in articles:
                try:
                    placed.append(_place(change, space_id, article, successions[article.key], redacted))
                except Refusal as refusal:
                    results[article.key] = Outcome(article.key, Result.REFUSED, refusal.detail)
            _store(change, placed)
            if self.approver:
                with self._approving(change):
                    _renew(change, placed)
                    approved = _approve(change, [p for p in placed if p.claim.pending and not self._hold(p)])
                results |= {outcome.key: outcome for outcome in approved}
            results = {each.article.key: self._outcome(each) for each in placed} | results
        return [results[article.key] for article in articles]

    def retire_missing(self, keys: Collection[str]) -> list[Outcome]:
        """Asks to retire the imported keys that are not among `keys`; an approver grants it."""
        missing = imported.lines_missing_from(keys, self.check(), self.scope.segment)
        results = {}
        for start in range(0, len(missing), CHUNK_SIZE):
            with self._changing() as (change, _):
                claims = change.hold(imported.open_imports(missing[start : start + CHUNK_SIZE]))
                # A reviewer who declined the request once is not asked again on every run.
                claims = [claim for claim in claims if self.approver or not claim.left_source]
                _mark_gone(change, claims)
                if self.approver:
                    with self._approving(change):
                        reject_or_revoke(
                            change, [claim for claim in claims if claim.live], Action.REVOKED, GONE
                        )
            for claim in sorted(claims, key=lambda claim: claim.live):
                results[claim.key] = Result.RETIREMENT_REQUESTED if claim.live else Result.RETIRED
        return [Outcome(key, result) for key, result in results.items()]

    @contextmanager
    def _changing(self) -> Iterator[tuple[Change, int]]:
        space_id = self.check()
        with writing():
            identity, _ = Actor.objects.get_or_create(
                name=f"import:{self.scope.space}",
                defaults={"kind": Actor.Kind.IMPORTER, "password": make_password(None)},
            )
            with changing(Caller(identity.id, identity.name, "import")) as change:
                yield change, space_id
            transaction.set_rollback(self.dry_run)

    def _approving(self, change: Change) -> AbstractContextManager[None]:
        """Whichever door the approver came through, the record says that it was in an import."""
        assert self.approver
        return change.acting_as(replace(self.approver, via="import"))

    def _successions(
        self, change: Change, space_id: int, articles: Sequence[Article]
    ) -> dict[str, Succession]:
        key_of = imported.keys_by_line(space_id, self.scope.segment, [article.key for article in articles])
        successions: defaultdict[str, Succession] = defaultdict(Succession)
        for claim in change.hold(imported.claims_of(key_of.keys())):
            successions[key_of[claim.line]].claims.append(claim)
        return successions

    def _hold(self, placed: _Placed) -> str:
        """Why no import may approve it, if there is a reason."""
        article = placed.article
        if placed.succession.holds_others_work:
            return "It would overwrite a correction or a claim that was not imported."
        if article.needs_review:
            return "Its file says needs_review."
        if article.marks and not self.include_flagged:
            return f"Screening found {', '.join(dict.fromkeys(mark['kind'] for mark in article.marks))}."
        return ""

    def _outcome(self, placed: _Placed) -> Outcome:
        claim, remark = placed.claim, ""
        if claim.pending:
            remark = self._hold(placed) or ("It needs another person's approval." if self.approver else "")
        elif not claim.live:
            remark = f"People have ruled on this text, and it stays {claim.state}."
        return Outcome(placed.article.key, Result.WAITING if placed.draft else Result.UNCHANGED, remark)


def _place(
    change: Change, space_id: int, article: Article, succession: Succession, redacted: set[str]
) -> _Placed:
    article.check_date(change.now)
    claim = succession.claim_for(article)
    if article.key in redacted and not (claim and claim.live):
        raise Conflict(REDACTED)
    if claim:
        return _Placed(article, claim, succession, None)
    made = _draft(change, space_id, article, succession)
    return _Placed(article, made.claim, succession, made)


def _draft(change: Change, space_id: int, article: Article, succession: Succession) -> Draft:
    def following(predecessor: Claim | None) -> Draft:
        return drafts.draft(
            change, space_id, article.proposal, change.named_actor, article.marks, predecessor
        )

    known = {claim.digest: claim for claim in succession.claims}
    made = following(succession.holder)
    # This wording was tried on this predecessor before, so the new attempt follows that one.
    while earlier := known.get(made.claim.digest):
        if earlier.redacted:
            raise Conflict(REDACTED)
        made = following(earlier)
    drafts.resolve_references(made, Q(), Episode.objects.all())
    drafts.resolve_people(made)
    made.claim.import_digest = article.digest
    made.admit(change, imported=True)
    return made


def _store(change: Change, placed: list[_Placed]) -> None:
    """Stores the new claims, and withdraws what the source said before or took back."""
    made = [each.draft for each in placed if each.draft]
    drafts.store(change, made)
    for draft in made:
        version = change.spaces.book(draft.claim.space_id).version
        change.record(Action.PROPOSED, draft.claim, policy_version=version, other=draft.proposal.supersedes)
    _mark_gone(change, [c for each in placed for c in each.succession.pending_imports if c is not each.claim])
    for claim in (each.succession.live for each in placed):
        if claim and claim.left_source:
            if claim.retirement_requested:
                change.record(Action.RETIREMENT_CANCELLED, claim)
            claim.left_source = claim.retirement_requested = False
            change.touch(claim)


def _renew(change: Change, placed: list[_Placed]) -> None:
    for each in placed:
        claim, reviewed_at = each.claim, each.article.last_reviewed
        is_vouched_for = claim.live and claim.import_digest and not each.article.needs_review
        if (
            is_vouched_for
            and reviewed_at
            and claim.last_reviewed
            and claim.last_reviewed < reviewed_at <= change.now
        ):
            reconfirm(change, [claim], "Its file gives a newer review date.")
            claim.last_reviewed = reviewed_at


def _approve(change: Change, waiting: list[_Placed]) -> list[Outcome]:
    """Returns the outcomes of those that reach their quorum."""
    approvers = approvers_of([each.claim for each in waiting])
    disputed = {
        each.article.key for each in waiting if (live := each.succession.live) and live.contradictions
    }
    claims = [
        claim
        for claim in (each.claim for each in waiting)
        if change.by.id not in approvers[claim.id] or quorum_of(claim, approvers[claim.id], change.spaces).met
    ]
    transitions.approve(change, claims)
    results = []
    for each in (each for each in waiting if each.claim.approved):
        each.claim.last_reviewed = min(each.article.last_reviewed or change.now, change.now)
        remark = "This closed the objections to its earlier text." if each.article.key in disputed else ""
        results.append(Outcome(each.article.key, Result.APPROVED, remark))
    return results


def _mark_gone(change: Change, claims: list[Claim]) -> None:
    for claim in claims:
        claim.left_source = True
        change.touch(claim)
    withdraw(change, claims, GONE)
