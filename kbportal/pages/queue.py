"""The review queue."""

from dataclasses import asdict, fields
from typing import Any

from django.http import HttpResponse

from governance.queries.queue import Filters, choices, digests_up_to, matching, newest_id
from kbportal.pages import bulk, lists, vocabulary
from kbportal.pages.visits import Visit, number, page
from kbportal.pages.worklist import Worklist

VIEWS = {"asked": "Asked of you", "others": "Waiting for others", "deferred": "Deferred"}


@page("reviewer")
def queue(visit: Visit) -> HttpResponse:
    filters = Filters(**{field.name: visit.query.get(field.name, "").strip() for field in fields(Filters)})
    claims = matching(visit.caller, visit.space.space, filters)
    worklist = Worklist(visit, "queue.html", claims, asdict(filters))
    context: dict[str, Any] = {
        "title": "Review queue",
        "filters": filters,
        "filtered": bool(worklist.filters),
        # Templates call what is callable, so a fragment that draws neither does not pay for it.
        "menus": lambda: _menus(visit),
        "newest": newest_id,
    }
    sent = visit.posted
    if sent is None:
        return worklist.show(**context)
    if "claim" in sent:
        return worklist.act(**context)
    everything = digests_up_to(claims, number(sent.get("newest")) or 0) if sent.get("everything") else []
    outcome = bulk.decide(visit, [*sent.getlist("selected"), *everything])
    if outcome.refused:
        return worklist.show(pinned=outcome.refused, outcome=outcome, **context)
    return visit.done(outcome.summary, worklist.url())


def _menus(visit: Visit) -> list[lists.Menu]:
    segments, topics, proposers = choices(visit.caller, visit.space.space)
    return [
        lists.menu(visit, "show", "Show", "Yours to review", VIEWS),
        lists.scope_menu(visit, segments),
        lists.menu(visit, "topic", "Topic", "Any topic", topics),
        lists.menu(visit, "agent", "Proposer", "Any proposer", lists.actor_options(proposers)),
        lists.menu(visit, "reason", "Reason", "Any reason", vocabulary.CAUSES),
    ]
