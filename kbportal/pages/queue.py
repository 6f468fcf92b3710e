"""The review queue."""

from dataclasses import asdict, fields
from typing import Any

from django.http import HttpResponse

from governance.queries.queue import Filters, choices, digests_up_to, matching, newest_id
from kbportal.pages import bulk, lists, vocabulary
from kbportal.pages.context import PageContext, number, page
from kbportal.pages.worklist import Worklist

VIEWS = {"asked": "Asked of you", "others": "Waiting for others", "deferred": "Deferred"}


@page("reviewer")
def queue(ctx: PageContext) -> HttpResponse:
    filters = Filters(**{field.name: ctx.query.get(field.name, "").strip() for field in fields(Filters)})
    claims = matching(ctx.caller, ctx.space.space, filters)
    worklist = Worklist(ctx, "queue.html", claims, asdict(filters))
    context: dict[str, Any] = {
        "title": "Review queue",
        "filters": filters,
        "filtered": bool(worklist.filters),
        # Templates call what is callable, so a fragment that draws neither does not run it.
        "menus": lambda: _menus(ctx),
        "newest": newest_id,
    }
    sent = ctx.posted
    if sent is None:
        return worklist.show(**context)
    if "claim" in sent:
        return worklist.submit(**context)
    everything = digests_up_to(claims, number(sent.get("newest")) or 0) if sent.get("everything") else []
    outcome = bulk.decide(ctx, [*sent.getlist("selected"), *everything])
    if outcome.refused:
        return worklist.show(pinned=outcome.refused, outcome=outcome, **context)
    return ctx.done(outcome.summary, worklist.url())


def _menus(ctx: PageContext) -> list[lists.Menu]:
    segments, topics, proposers = choices(ctx.caller, ctx.space.space)
    return [
        lists.menu(ctx, "show", "Show", "Yours to review", VIEWS),
        lists.scope_menu(ctx, segments),
        lists.menu(ctx, "topic", "Topic", "Any topic", topics),
        lists.menu(ctx, "agent", "Proposer", "Any proposer", lists.actor_options(proposers)),
        lists.menu(ctx, "reason", "Reason", "Any reason", vocabulary.CAUSES),
    ]
