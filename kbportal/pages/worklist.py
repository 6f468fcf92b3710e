"""A list of waiting claims beside the open one: what the review queue and the disputes have in common."""

from typing import Any
from urllib.parse import urlencode

from django.db.models import QuerySet
from django.http import HttpResponse

from governance.errors import Conflict, NotFound
from governance.models import Claim
from governance.queries import conversations, queue
from governance.queries.claims import PAGE_SIZE, get_claim
from governance.queries.counterparts import group_sizes
from governance.queries.details import ClaimDetails
from governance.queries.etags import latest_event_number
from governance.queries.workload import MOST_HARMFUL_FIRST, capped_count
from governance.rules.history import Action
from governance.rules.states import Lane
from kbportal.pages import cards, failures, operations
from kbportal.pages.context import PageContext, number
from kbportal.pages.operations import written

MAX_ROWS_ABOVE = 300
# What the browser may hold for a moment, and how each is recorded.
HELD = {
    "approve": Action.APPROVED,
    "publish": Action.PUBLISHED,
    "unpublish": Action.UNPUBLISHED,
    "reject": Action.REJECTED,
    "defer": Action.DEFERRED,
    "uphold": Action.UPHELD,
    "revoke": Action.REVOKED,
    "replace": Action.APPROVED,
    "same_as": Action.CLOSED_AS_DUPLICATE,
    "conflicts": Action.CLOSED_AS_CONFLICT,
}


class Worklist:
    def __init__(
        self, ctx: PageContext, template: str, claims: QuerySet[Claim], filters: dict[str, str]
    ) -> None:
        self.ctx = ctx
        self.template = template
        self.claims = claims
        self.filters = {name: value for name, value in filters.items() if value}

    def url(self, **more: str) -> str:
        query = urlencode({**self.filters, **more})
        return f"{self.ctx.request.path}?{query}" if query else self.ctx.request.path

    def submit(self, **context: Any) -> HttpResponse:
        """Does what the open item's form asks, and moves on to the next item if that decided it."""
        ctx = self.ctx
        if "KB-Held" in ctx.request.headers:
            return self._submit_held()
        # An update is sent for the article, from the card of the proposal that it merges.
        before = self._claim(ctx.request.POST.get("merges") or ctx.request.POST.get("claim", ""))
        try:
            done = operations.perform(ctx)
        except Conflict as conflict:
            return self.show(before.digest, **cards.overtaken(ctx, conflict), **context)
        position = queue.Position.of(before)
        onwards = queue.following(self.claims, position, 1) if done.decided else [before]
        return ctx.done(done.message, self.url(item=onwards[0].digest) if onwards else self.url())

    def show(self, item: str = "", pinned: list[Claim] | None = None, **context: Any) -> HttpResponse:
        """`pinned` rows go first, wherever they would otherwise stand."""
        ctx = self.ctx
        item = item or ctx.query.get("item", "")
        context |= {"here": self.url(), "row_url": self.url(item=""), "chosen": bool(item)}
        if ctx.target == "counterparts":
            card = cards.card(ctx.caller, self._claim(item), compare_now=True)
            return ctx.render("claim/counterparts.html", quick=True, **card, **context)
        if ctx.target == "detail":
            return ctx.render(f"{self.template}#item", **cards.card(ctx.caller, self._claim(item)), **context)

        as_of = latest_event_number(ctx.space.space_id)
        lane, after = number(ctx.query.get("lane")), number(ctx.query.get("after"))
        harm = number(ctx.query.get("harm")) or 0
        start, size = queue.Position(lane, harm, after) if lane and after else None, PAGE_SIZE
        found = queue.following(self.claims, start, size + 1)
        claim = self._claim(item) if item else None
        if claim and claim not in found[:size] and len(found) > size:
            start, size = self._reaching(claim)
            found = queue.following(self.claims, start, size + 1)
        rows = list(dict.fromkeys([*(pinned or []), *found[:size]]))
        context |= {"starts_later": start is not None, "last_words": conversations.last_words(rows)}
        context["group_sizes"] = group_sizes(rows)
        context["publication_requests"] = any(row.lane == Lane.PUBLICATION for row in rows)
        if len(found) > size:
            last = found[size - 1]
            context["more"] = self.url(lane=str(last.lane), harm=str(last.harm), after=str(last.id))
        if ctx.target == "more":
            return ctx.render(f"{self.template}#rows", rows=rows, **context)

        if item or rows:
            context |= cards.card(ctx.caller, claim or self._claim(rows[0].digest))
        return ctx.render(self.template, rows=rows, total=capped_count(self.claims), as_of=as_of, **context)

    def _submit_held(self) -> HttpResponse:
        """The browser has moved on to another item, and needs only to know what became of this one."""
        ctx, sent = self.ctx, self.ctx.request.POST
        try:
            operations.perform(ctx)
        except Conflict as conflict:
            claim = self._claim(sent.get("claim", ""))
            # A browser that never got the reply sends the decision again.
            last = ClaimDetails(ctx.caller, claim).last_decision
            same = (claim.last_change, ctx.caller.id, HELD.get(sent.get("do", "")), written(sent, "basis"))
            if not last or (last.number, last.actor_id, last.action, last.basis) != same:
                response = failures.refused(ctx.request, conflict)
                response["KB-Listed"] = "yes" if self.claims.filter(id=claim.id).exists() else "no"
                return response
        return HttpResponse(status=204)

    def _reaching(self, claim: Claim) -> tuple[queue.Position | None, int]:
        """Where a list starts, and its length, for it to hold an open claim from beyond the first page."""
        if not self.claims.filter(id=claim.id).exists():
            return None, PAGE_SIZE
        ids = list(self.claims.order_by(*MOST_HARMFUL_FIRST).values_list("id", flat=True)[:MAX_ROWS_ABOVE])
        if claim.id in ids:
            return None, ids.index(claim.id) + PAGE_SIZE
        return queue.Position.of(claim)._replace(id=claim.id - 1), PAGE_SIZE

    def _claim(self, digest: str) -> Claim:
        claim = get_claim(self.ctx.caller, digest)
        if claim.space_id != self.ctx.space.space_id:
            raise NotFound("That claim is in another space.")
        return claim
