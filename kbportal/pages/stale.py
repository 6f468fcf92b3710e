"""Claims that need another look, a group at a time."""

from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

from django.http import HttpResponse
from django.utils import timezone

from governance.queries.etags import latest_event_number
from governance.queries.servings import readers_of
from governance.queries.situations import situations
from governance.queries.stale import StaleClaims, openings
from governance.rules.permissions import Operation
from kbportal.pages import bulk
from kbportal.pages.context import PageContext, number, page

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)


@page("reviewer")
def stale(ctx: PageContext) -> HttpResponse:
    provisional = ctx.query.get("show") == "provisional"
    filters = {"show": "provisional"} if provisional else {}
    here = f"{ctx.request.path}?{urlencode(filters)}".rstrip("?")
    name = ctx.query.get("group", "")
    now = timezone.now()
    moment = (now - EPOCH) // MICROSECOND

    outcome = None
    if (sent := ctx.posted) is not None:
        drawn_at = EPOCH + min(number(sent.get("drawn_at")) or 0, moment) * MICROSECOND
        as_drawn = StaleClaims(ctx.caller, ctx.space.space, drawn_at, provisional=provisional)
        everything = as_drawn.digests(name) if sent.get("everything") else []
        outcome = bulk.decide(ctx, [*sent.getlist("selected"), *everything])
        if not outcome.refused:
            are_left = sent.get("everything") and as_drawn.members(name).exists()
            rest = (
                " Those that are also in doubt for another cause are left for you to read."
                if are_left
                else ""
            )
            return ctx.done(outcome.summary + rest, here)

    as_of = latest_event_number(ctx.space.space_id)
    claims = StaleClaims(ctx.caller, ctx.space.space, now, provisional=provisional)
    groups = claims.groups()
    group = next((group for group in groups if group.name == name), groups[0] if groups else None)
    rows = claims.most_asked_for(group.name) if group else []
    refused = outcome.refused if outcome else []
    members = claims.members(name).filter(id__in=[claim.id for claim in refused])
    still_here = (
        set(members.values_list("id", flat=True)) if refused and group and group.name == name else set()
    )
    rows = list(dict.fromkeys([*(claim for claim in refused if claim.id in still_here), *rows]))
    return ctx.render(
        "stale.html#item" if ctx.target == "detail" else "stale.html",
        title="Stale",
        provisional=provisional,
        groups=groups,
        group=group,
        chosen=bool(name),
        rows=rows,
        openings=openings(rows),
        readers_of=readers_of(ctx.caller, ctx.space.space_id, [row.id for row in rows]),
        correctable={
            pk for pk, s in situations(ctx.caller, rows).items() if not s.refusal(Operation.CORRECT)
        },
        causes=claims.causes(rows),
        outcome=outcome,
        gone=[claim for claim in refused if claim.id not in still_here],
        drawn_at=moment,
        as_of=as_of,
        here=here,
        row_url=f"{ctx.request.path}?{urlencode({**filters, 'group': ''})}",
    )
