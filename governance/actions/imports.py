"""Keeps a source's articles in a scope equal to it, by key, without overriding what people decided."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.db.models import Q

from governance.actions import hidden_comments, import_publication, placing, transitions
from governance.actions.change import Change, changing
from governance.actions.expiry import set_expiry, unpublish
from governance.actions.labels import give_ref, give_title
from governance.actions.placing import Placed
from governance.actions.reviews import reconfirm, reject_or_revoke
from governance.actions.search_index import search_index
from governance.db.prepared import checked
from governance.db.writing import writing
from governance.errors import Forbidden, Refusal
from governance.models import Actor, Claim
from governance.queries import imported
from governance.queries.claims import CHUNK_SIZE
from governance.queries.doubts import latest_changes
from governance.queries.imported import Succession
from governance.queries.situations import approvers_of, quorum_of
from governance.queries.spaces import space_id_for
from governance.rules.access import Caller
from governance.rules.articles import Article
from governance.rules.fields import Scope
from governance.rules.history import Action
from governance.rules.uris import source_of

UNPUBLISHED = "Its page is no longer published."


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
    # The source that holds its key or its text, if that is another.
    other_source: str | None = None
    # Whether it is quoted to customers, or will be once approved. None if it is neither live nor waiting.
    for_customers: bool | None = None


@dataclass(frozen=True)
class Importer:
    """One import into one scope, by an admin of the space or the operator. `approver` is an admin too."""

    scope: Scope
    by: Caller
    approver: Caller | None = None
    include_flagged: bool = False
    dry_run: bool = False
    source: str | None = None
    internal: bool = False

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
        if not self.dry_run:
            self._prepare(articles)
        with self._changing() as (change, space_id):
            successions = self._successions(change, space_id, articles)
            redacted = imported.redacted_among(space_id, articles)
            new = [article for article in articles if not successions[article.key].live]
            copies = imported.copies_among(space_id, self.scope, self.source, new)
            results, placed = {}, []
            for article in articles:
                try:
                    placed.append(
                        placing.place(change, space_id, article, successions[article.key], redacted, copies)
                    )
                except Refusal as refusal:
                    results[article.key] = Outcome(article.key, Result.REFUSED, refusal.detail)
            for each in (each for each in placed if each.draft):
                each.claim.for_customers = import_publication.is_for_customers(each, internal=self.internal)
            placing.store(change, placed, indexed=not self.dry_run)
            self._label(change, placed)
            import_publication.update(change, placed, internal=self.internal)
            if self.approver:
                with self._approving(change):
                    dates = _review_dates(change, space_id, articles)
                    _renew(change, placed, dates)
                    import_publication.publish(change, [p for p in placed if not self._hold(p)])
                    waiting = [p for p in placed if p.claim.pending and not self._hold(p)]
                    approved = _approve(change, waiting, dates)
                results |= {outcome.key: outcome for outcome in approved}
            for each in placed:
                outcome = results.get(each.article.key) or self._outcome(each)
                results[each.article.key] = self._with_publication(outcome, each)
        return [results[article.key] for article in articles]

    def retire_missing(self, keys: Collection[str], *, adopt: bool = False) -> list[Outcome]:
        """Asks to retire the source's keys that are not among `keys`; an approver grants it.

        With `adopt`, the scope's articles that have no source yet are taken for this one's.
        """
        space_id, segment = self.check(), self.scope.segment
        missing = imported.lines_missing_from(keys, space_id, segment, self.source)
        adopted = imported.lines_missing_from(keys, space_id, segment, None) if adopt else []
        results = {}
        for lines in _chunks(list(dict.fromkeys([*missing, *adopted]))):
            with self._changing() as (change, _):
                self._adopt(lines)
                claims = change.hold(imported.open_imports(lines, self.source))
                # A reviewer who declined the request once is not asked again on every run.
                claims = [claim for claim in claims if self.approver or not claim.left_source]
                placing.mark_gone(change, claims)
                if self.approver:
                    with self._approving(change):
                        reject_or_revoke(
                            change, [claim for claim in claims if claim.live], Action.REVOKED, placing.GONE
                        )
            for claim in sorted(claims, key=lambda claim: claim.live):
                results[claim.key] = Result.RETIREMENT_REQUESTED if claim.live else Result.RETIRED
        return [Outcome(key, result) for key, result in results.items()]

    def retire_unpublished(self, keys: Sequence[str]) -> set[str]:
        """Needs no approver: what a site has taken down must not be quoted while a request waits."""
        found = imported.under_keys(self.check(), self.scope.segment, self.source, keys)
        retired = set()
        for lines in _chunks(list({row.line for row in found})):
            with self._changing() as (change, _):
                self._adopt(lines)
                claims = change.hold(imported.open_imports(lines, self.source))
                unpublish(change, claims, UNPUBLISHED)
            retired |= {claim.key for claim in claims}
        return retired

    def without_source(self, keys: Collection[str]) -> list[str]:
        """The keys, other than these, of the articles that were imported before imports had sources."""
        lines = (
            imported.lines_missing_from(keys, self.check(), self.scope.segment, None) if self.source else []
        )
        found = (imported.open_imports(chunk, None).values_list("key", flat=True) for chunk in _chunks(lines))
        return list(dict.fromkeys(key for chunk in found for key in chunk))

    def _prepare(self, articles: Sequence[Article]) -> None:
        """Embeds what is new before the lock is taken."""
        space_id, keys = self.check(), [article.key for article in articles]
        rows = imported.under_keys(space_id, self.scope.segment, self.source, keys)
        stored = {(row.import_digest, row.title) for row in rows}
        new = [each.proposal for each in articles if (each.digest, each.proposal.title) not in stored]
        search_index().prepare(space_id, new)

    def _adopt(self, lines: Collection[str]) -> None:
        sourceless = imported.BY_AN_IMPORT & Q(import_source=None, redacted=False)
        Claim.objects.filter(checked(sourceless), line__in=lines).update(import_source=self.source)

    def _label(self, change: Change, placed: Sequence[Placed]) -> None:
        """Brings up to date what is no part of an article's text, on the claims that were there already."""
        titled = []
        for each in placed if self.source else ():
            for claim in filter(each.succession.owns, each.succession.claims):
                is_current = claim is each.claim and (claim.live or claim.pending)
                if is_current or claim.live:
                    set_expiry(change, claim, each.article.expires_at)
                    if not each.draft:
                        give_ref(change, claim, each.article)
                # The resolver quotes a title, so a live claim gets one only with an approver.
                if (
                    is_current
                    and (claim.pending or self.approver)
                    and give_title(change, claim, each.article)
                ):
                    titled.append(claim)
        if titled and not self.dry_run:
            search_index().replace(titled)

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
        """Whichever interface the approver came through, the record says that it was in an import."""
        assert self.approver
        return change.acting_as(replace(self.approver, via="import"))

    def _successions(
        self, change: Change, space_id: int, articles: Sequence[Article]
    ) -> dict[str, Succession]:
        key_of = imported.keys_by_line(space_id, self.scope.segment, [article.key for article in articles])
        self._adopt(key_of.keys())
        successions = {article.key: Succession(self.source) for article in articles}
        for claim in change.hold(imported.claims_of(key_of.keys())):
            successions[key_of[claim.line]].claims.append(claim)
        return successions

    def _hold(self, placed: Placed) -> str:
        """Why no import may approve it, if there is a reason."""
        article = placed.article
        if reason := placing.reason_to_wait(placed):
            return reason
        if article.marks and not self.include_flagged:
            return f"Screening found {', '.join(dict.fromkeys(mark['kind'] for mark in article.marks))}."
        return ""

    def _with_publication(self, outcome: Outcome, placed: Placed) -> Outcome:
        if not (placed.claim.pending or placed.claim.facts.live):
            return outcome
        remark = f"{outcome.remark} {import_publication.remark(placed, internal=self.internal)}".strip()
        return outcome._replace(for_customers=placed.claim.for_customers, remark=remark)

    def _outcome(self, placed: Placed) -> Outcome:
        claim, remark = placed.claim, ""
        if claim.pending:
            remark = self._hold(placed) or ("It needs another person's approval." if self.approver else "")
        elif not claim.live:
            remark = f"People have ruled on this text, and it stays {claim.state}."
        elif claim.publication_requested and hidden_comments.is_marked(claim):
            remark = hidden_comments.REASON
        result = Result.WAITING if placed.draft else Result.UNCHANGED
        return Outcome(placed.article.key, result, _with_unused(remark, placed), placed.other_source)


def _chunks(lines: Sequence[str]) -> Iterator[Sequence[str]]:
    return (lines[start : start + CHUNK_SIZE] for start in range(0, len(lines), CHUNK_SIZE))


def _with_unused(remark: str, placed: Placed) -> str:
    notes = (f"“{name}” was not used: it names nothing in this space." for name in placed.unused)
    return " ".join([remark, *notes]).strip()


def _review_dates(change: Change, space_id: int, articles: Sequence[Article]) -> dict[str, datetime]:
    """By key."""
    pages = {article.key: source_of(article.url) for article in articles if article.url}
    reports = latest_changes(space_id, change.spaces, list(pages.values())) if pages else {}
    changed_at = {key: reports[page].changed_at for key, page in pages.items() if page in reports}
    return {each.key: each.review_date(changed_at.get(each.key), change.now) for each in articles}


def _renew(change: Change, placed: list[Placed], dates: dict[str, datetime]) -> None:
    for each in placed:
        claim, reviewed_at = each.claim, each.article.last_reviewed
        is_vouched_for = claim.live and claim.import_digest and not each.article.needs_review
        if (
            is_vouched_for
            and not each.other_source
            and reviewed_at
            and claim.last_reviewed
            and claim.last_reviewed < reviewed_at <= change.now
        ):
            reconfirm(change, [claim], "Its file gives a newer review date.")
            claim.last_reviewed = dates[each.article.key]


def _approve(change: Change, waiting: list[Placed], dates: dict[str, datetime]) -> list[Outcome]:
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
        each.claim.last_reviewed = dates[each.article.key]
        remark = "This closed the objections to its earlier text." if each.article.key in disputed else ""
        results.append(Outcome(each.article.key, Result.APPROVED, _with_unused(remark, each)))
    return results
