"""Keeps a scope's imported articles equal to their source, by key, without overriding what people decided."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.db.models import Q

from governance.actions import drafts, outcomes
from governance.actions.change import Change, changing
from governance.actions.drafts import Draft
from governance.actions.retirements import withdraw
from governance.actions.reviews import reconfirm, turn_down
from governance.errors import Conflict, Refusal
from governance.models import Actor, Claim, Episode
from governance.models.writing import writing
from governance.queries.claims import CHUNK_SIZE, brief_claims, whole_claims
from governance.queries.policy_effects import OPEN
from governance.queries.situations import approvers_of, quorum_of
from governance.queries.spaces import space_id_for
from governance.rules.access import Caller
from governance.rules.admission import marks_in
from governance.rules.content import Proposal, claim_id
from governance.rules.fields import Scope, not_in_future
from governance.rules.history import Action

REDACTED = "This text was redacted, so it is not imported again."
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
    # Why it was refused, or waits although an admin approved the import.
    remark: str = ""


@dataclass(frozen=True)
class Article:
    proposal: Proposal
    last_reviewed: datetime | None
    digest: str
    marks: list[dict[str, Any]]

    @classmethod
    def screened(cls, proposal: Proposal, file: str, last_reviewed: datetime | None = None) -> "Article":
        # The digest leaves out the file's name, so that moving a file revises nothing.
        digest = claim_id(proposal, "")
        proposal = proposal.model_copy(update={"provenance": proposal.provenance or f"Imported from {file}"})
        proposal.refuse_secrets()
        return cls(proposal, last_reviewed, digest, marks_in(proposal))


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
        if self.approver:
            self.approver.membership(self.scope.space, "admin")
        return space_id

    def add(self, articles: Sequence[Article]) -> list[Outcome]:
        """One transaction for a batch of articles with distinct keys. Outcomes come in the same order."""
        with self._changing() as (change, space_id):
            lines = self._lines(change, space_id, [article.proposal.key for article in articles])
            results: dict[str, Outcome] = {}
            made: list[Draft] = []
            waiting: list[tuple[Article, Claim]] = []
            for article in articles:
                key = article.proposal.key
                try:
                    not_in_future("last_reviewed", article.last_reviewed, change.now)
                    claim = self._already_there(change, article, lines[key])
                    if not claim:
                        made.append(_draft(change, space_id, article, lines[key]))
                        claim = made[-1].claim
                except Refusal as refusal:
                    results[key] = Outcome(key, Result.REFUSED, refusal.detail)
                    continue
                is_new = claim.pk is None
                remark = self._why_it_waits(article, lines[key]) if claim.pending else ""
                results[key] = Outcome(key, Result.WAITING if is_new else Result.UNCHANGED, remark)
                if claim.pending and not remark:
                    waiting.append((article, claim))
            for key in self._store(change, made, lines):
                results[key] = Outcome(key, Result.REFUSED, REDACTED)
            self._approve(change, [pair for pair in waiting if pair[1].pk], results)
        return list(results.values())

    def retire_missing(self, keys: Collection[str]) -> list[Outcome]:
        """Asks to retire the imported keys that are not among `keys`; an approver grants it."""
        here = Q(space_id=self.check(), segment=self.scope.segment, author__kind=Actor.Kind.IMPORTER)
        missing = [
            pk for pk, key in Claim.objects.filter(here & OPEN).values_list("id", "key") if key not in keys
        ]
        results = {}
        for start in range(0, len(missing), CHUNK_SIZE):
            with self._changing() as (change, _):
                claims = change.hold(brief_claims().filter(OPEN, id__in=missing[start : start + CHUNK_SIZE]))
                # A reviewer who declined the request once is not asked again on every run.
                claims = [claim for claim in claims if self.approver or not claim.left_source]
                _mark_gone(change, claims)
                if self.approver:
                    with change.acting_as(self.approver):
                        turn_down(change, [claim for claim in claims if claim.live], Action.REVOKED, GONE)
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

    def _lines(self, change: Change, space_id: int, keys: list[str]) -> defaultdict[str, list[Claim]]:
        """Each key's line of succession, oldest first."""
        holders = Claim.objects.filter(space_id=space_id, segment=self.scope.segment, key__in=keys)
        key_of = dict(holders.values_list("line", "key"))
        lines = defaultdict(list)
        for claim in change.hold(whole_claims().filter(line__in=key_of).order_by("id")):
            lines[key_of[claim.line]].append(claim)
        return lines

    def _already_there(self, change: Change, article: Article, line: list[Claim]) -> Claim | None:
        """The claim that stands for this very article, whatever people have done with it since."""
        imported = [claim for claim in line if claim.import_digest]
        live = next((claim for claim in line if claim.live), None)
        if live and live.left_source:
            _welcome_back(change, live)
        if live and live.import_digest == article.digest:
            _mark_gone(change, [claim for claim in imported if claim.pending])
            self._renew(change, live, article.last_reviewed)
            return live
        if not imported or imported[-1].import_digest != article.digest:
            return None
        has_returned = any(claim.left_source for claim in line[line.index(imported[-1]) :])
        return None if has_returned else imported[-1]

    def _renew(self, change: Change, claim: Claim, reviewed_at: datetime | None) -> None:
        if self.approver and reviewed_at and claim.last_reviewed and reviewed_at > claim.last_reviewed:
            with change.acting_as(self.approver):
                reconfirm(change, [claim], "Its file gives a newer review date.")
            claim.last_reviewed = min(reviewed_at, change.now)

    def _why_it_waits(self, article: Article, line: list[Claim]) -> str:
        if any((claim.live or claim.pending) and not claim.import_digest for claim in line):
            return "It would overwrite a correction or a claim that was not imported."
        if article.marks and not self.include_flagged:
            return f"Screening found {', '.join(dict.fromkeys(mark['kind'] for mark in article.marks))}."
        return ""

    def _store(self, change: Change, made: list[Draft], lines: dict[str, list[Claim]]) -> list[str]:
        """Returns the keys left out: redaction blanked theirs, so only the id tells that they were here."""
        digests = [each.claim.digest for each in made]
        redacted = set(Claim.objects.filter(digest__in=digests).values_list("digest", flat=True))
        fresh = [each for each in made if each.claim.digest not in redacted]
        drafts.store(change, fresh)
        for each in fresh:
            version = change.spaces.book(each.claim.space_id).version
            change.record(Action.PROPOSED, each.claim, policy_version=version, other=each.proposal.supersedes)
        _mark_gone(
            change, [c for each in fresh for c in lines[each.claim.key] if c.pending and c.import_digest]
        )
        return [each.claim.key for each in made if each.claim.digest in redacted]

    def _approve(
        self, change: Change, waiting: list[tuple[Article, Claim]], results: dict[str, Outcome]
    ) -> None:
        if not self.approver or not waiting:
            return
        approvers = approvers_of([claim for _, claim in waiting])
        claims = [
            claim
            for _, claim in waiting
            if self.approver.id not in approvers[claim.id]
            or quorum_of(claim, approvers[claim.id], change.spaces).met
        ]
        with change.acting_as(self.approver):
            outcomes.approve(change, claims)
        for article, claim in waiting:
            if claim.approved:
                claim.last_reviewed = min(article.last_reviewed or change.now, change.now)
                results[claim.key] = Outcome(claim.key, Result.APPROVED)
            else:
                results[claim.key] = results[claim.key]._replace(remark="It needs another person's approval.")


def _draft(change: Change, space_id: int, article: Article, line: list[Claim]) -> Draft:
    holder = next((claim for claim in line if claim.live), line[-1] if line else None)
    known = {claim.digest: claim for claim in line}
    made = drafts.draft(change, space_id, article.proposal, change.named_actor, article.marks, holder)
    # This wording was tried on this predecessor before, so the new attempt follows that one.
    while earlier := known.get(made.claim.digest):
        if earlier.redacted:
            raise Conflict(REDACTED)
        made = drafts.draft(change, space_id, article.proposal, change.named_actor, article.marks, earlier)
    drafts.resolve_references(made, Q(), Episode.objects.all())
    drafts.resolve_people(made)
    made.claim.import_digest = article.digest
    made.admit(change, imported=True)
    return made


def _mark_gone(change: Change, claims: list[Claim]) -> None:
    for claim in claims:
        claim.left_source = True
        change.touch(claim)
    withdraw(change, claims, GONE)


def _welcome_back(change: Change, claim: Claim) -> None:
    if claim.retirement_requested:
        change.record(Action.RETIREMENT_CANCELLED, claim)
    claim.left_source = claim.retirement_requested = False
    change.touch(claim)
