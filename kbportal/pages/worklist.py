"""A list of waiting claims beside the open one: what the review queue and the disputes have in common."""

from typing import Any
from urllib.parse import urlencode

from django.db.models import QuerySet
from django.http import HttpResponse

from governance.errors import Conflict, NotFound
from governance.models import Claim
from governance.queries import queue
from governance.queries.claims import PAGE_SIZE, get_claim
from governance.queries.workload import capped_count
from kbportal.pages import acts, cards
from kbportal.pages.visits import Visit, number


class Worklist:
    def __init__(self, visit: Visit, template: str, claims: QuerySet[Claim], filters: dict[str, str]) -> None:
        self.visit = visit
        self.template = template
        self.claims = claims
        self.filters = {name: value for name, value in filters.items() if value}

    def url(self, **more: str) -> str:
        query = urlencode({**self.filters, **more})
        return f"{self.visit.request.path}?{query}" if query else self.visit.request.path

    def act(self, **context: Any) -> HttpResponse:
        """Does what the open item's form asks, and moves on to the next item if that decided it."""
        visit = self.visit
        if "KB-Held" in visit.request.headers:
            acts.perform(visit)
            return HttpResponse(status=204)
        before = self._claim(visit.request.POST.get("claim", ""))
        try:
            done = acts.perform(visit)
        except Conflict as conflict:
            return self.show(before.digest, **cards.overtaken(visit, conflict), **context)
        position = queue.Position(before.lane or 0, before.id)
        onwards = queue.following(self.claims, position, 1) if done.decided else [before]
        return visit.done(done.message, self.url(item=onwards[0].digest) if onwards else self.url())

    def show(self, item: str = "", pinned: list[Claim] | None = None, **context: Any) -> HttpResponse:
        """`pinned` rows go first, wherever they would otherwise stand."""
        visit = self.visit
        item = item or visit.query.get("item", "")
        context |= {"here": self.url(), "row_url": self.url(item=""), "chosen": bool(item)}
        if visit.target == "detail":
            return visit.render(
                f"{self.template}#item", **cards.card(visit.caller, self._claim(item)), **context
            )

        lane, after = number(visit.query.get("lane")), number(visit.query.get("after"))
        found = queue.following(
            self.claims, queue.Position(lane, after) if lane and after else None, PAGE_SIZE + 1
        )
        rows = list(dict.fromkeys([*(pinned or []), *found[:PAGE_SIZE]]))
        if len(found) > PAGE_SIZE:
            last = found[PAGE_SIZE - 1]
            context["more"] = self.url(lane=str(last.lane), after=str(last.id))
        if visit.target == "more":
            return visit.render(f"{self.template}#rows", rows=rows, **context)

        if item or rows:
            context |= cards.card(visit.caller, self._claim(item or rows[0].digest))
        return visit.render(self.template, rows=rows, total=capped_count(self.claims), **context)

    def _claim(self, digest: str) -> Claim:
        claim = get_claim(self.visit.caller, digest)
        if claim.space_id != self.visit.space.space_id:
            raise NotFound("That claim is in another space.")
        return claim
