"""The event log, on the page and as CSV."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator

from django import forms
from django.db.models import QuerySet
from django.http import HttpResponse, StreamingHttpResponse
from django.urls import reverse
from django.utils.http import content_disposition_header

from governance.actions.reports import ask_for_history_check
from governance.errors import Invalid
from governance.models import Event
from governance.queries import log
from governance.rules.history import Action
from kbportal.pages import lists
from kbportal.pages.context import PageContext, page

COLUMNS = (
    "number",
    "at",
    "actor",
    "via",
    "action",
    "subject",
    "claim",
    "headline",
    "basis",
    "data",
    "seal",
    "sources",
)
FORMULA = re.compile(r"[\t\r\n]|\s*[=+@＝＋－＠-]")
ACTIONS = {action: action.replace("_", " ").capitalize() for action in sorted(Action)} | {
    Action.CONTRADICTED: "Objected",
    Action.SUPERSEDED: "Replaced",
    Action.REQUEUED: "Sent back to review",
}


class FilterForm(forms.Form):
    action = forms.CharField(required=False)
    actor = forms.CharField(required=False)
    since = forms.DateField(required=False)
    until = forms.DateField(required=False)


def _matching(ctx: PageContext) -> QuerySet[Event]:
    form = FilterForm(ctx.query)
    if not form.is_valid():
        raise Invalid("Write each day as year-month-day, such as 2027-01-31.")
    return log.matching(ctx.caller, ctx.space.space, log.Filters(**form.cleaned_data))


@page("reviewer")
def history(ctx: PageContext) -> HttpResponse:
    found = log.page(_matching(ctx), lists.cursor(ctx))
    return ctx.render(
        lists.template_for(ctx, "manage/history.html"),
        title="History",
        events=found.items,
        sources=log.sources(found.items),
        more=lists.next_url(ctx, found.next),
        filtered=any(ctx.query.get(name) for name in FilterForm.base_fields),
        check=lambda: log.last_check(ctx.caller, ctx.space.space),
        menus=lambda: [
            lists.menu(
                ctx, "action", "Action", "Any action", dict(sorted(ACTIONS.items(), key=lambda a: a[1]))
            ),
            lists.menu(
                ctx,
                "actor",
                "By",
                "Anyone",
                lists.actor_options(log.actors(ctx.caller, ctx.space.space)),
            ),
        ],
    )


@page("reviewer")
def check(ctx: PageContext) -> HttpResponse:
    if ctx.posted is None:
        return ctx.render("manage/history.html#chain", check=log.last_check(ctx.caller, ctx.space.space))
    ask_for_history_check(ctx.space.space, by=ctx.caller)
    return ctx.done("The check has started.", reverse("history", args=[ctx.space.space]))


@page("reviewer")
def download(ctx: PageContext) -> StreamingHttpResponse:
    disposition = content_disposition_header(True, f"{ctx.space.space}-history.csv")
    return StreamingHttpResponse(
        _csv(_matching(ctx)), "text/csv; charset=utf-8", headers={"Content-Disposition": disposition}
    )


def _csv(rows: QuerySet[Event]) -> Iterator[str]:
    # Without the byte order mark, Excel misreads UTF-8.
    yield "\ufeff" + _lines([COLUMNS])
    for events in log.every(rows):
        sources = log.sources(events)
        yield _lines(_cells(event, sources.get(event.id, [])) for event in events)


def _cells(event: Event, sources: list[str]) -> list[str]:
    known = {**event.record, "headline": event.claim and event.claim.headline, "basis": event.basis}
    known |= {"data": json.dumps(event.data), "seal": event.seal, "sources": "\n".join(sources)}
    return [_inert(str(known[column] or "")) for column in COLUMNS]


def _inert(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, even after blanks. An apostrophe makes it text."""
    return f"'{cell}" if FORMULA.match(cell) else cell


def _lines(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()
