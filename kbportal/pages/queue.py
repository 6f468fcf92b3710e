"""The review queue."""

from dataclasses import asdict, fields
from typing import Any

from django.http import HttpResponse

from governance.queries.queue import Filters, choices, digests_up_to, matching, newest_id
from kbportal.pages import bulk, vocabulary
from kbportal.pages.visits import Visit, number, page
from kbportal.pages.worklist import Worklist

VIEWS = {
    "": "Yours to review",
    "asked": "Asked of you",
    "others": "Waiting for others",
    "deferred": "Deferred",
}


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
        "menus": lambda: _menus(visit, filters),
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


def _menus(visit: Visit, filters: Filters) -> list[dict[str, Any]]:
    space = visit.space.space
    segments, topics, proposers = choices(visit.caller, space)
    menus: dict[str, tuple[str, dict[Any, str]]] = {
        "show": ("Show", VIEWS),
        "scope": ("Scope", {"": "Any scope", space: "Space-wide", **{f"{space}/{s}": s for s in segments}}),
        "topic": ("Topic", {"": "Any topic", **{topic: topic for topic in topics}}),
        "agent": ("Proposer", {"": "Any proposer", **{name: name for name in proposers}}),
        "reason": ("Reason", {"": "Any reason", **vocabulary.CAUSES}),
    }
    chosen = asdict(filters)
    return [
        {"name": name, "label": label, "chosen": chosen[name], "options": _including(options, chosen[name])}
        for name, (label, options) in menus.items()
    ]


def _including(options: dict[str, str], chosen: str) -> list[tuple[str, str]]:
    return list({**options, chosen: options.get(chosen, chosen)}.items())
