"""Today, and the counts that the sidebar keeps current."""

from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from governance.actions.invalidations import dismiss_reports
from governance.models import Claim
from governance.queries import workload
from governance.queries.doubts import withholders
from governance.queries.etags import latest_event_number
from governance.rules.submissions import Reason
from kbportal.pages import navigation, operations
from kbportal.pages.context import PageContext, page
from kbportal.pages.vocabulary import CATEGORIES
from retrieval.teaching.questions import reported_wrong


@page()
def home(ctx: PageContext) -> HttpResponse:
    return redirect("today", ctx.space.space)


@page()
def today(ctx: PageContext) -> HttpResponse:
    space = ctx.space.space
    if not ctx.space.at_least("reviewer"):
        return redirect("knowledge", space)
    if (sent := ctx.posted) is not None:
        name, reason = sent.get("reporter", ""), Reason.parse({"reason": operations.written(sent, "basis")})
        dismiss_reports(space, name, reason, by=ctx.caller, seen=operations.seen_in(sent))
        return ctx.done(f"The change reports of {name} are dismissed.")
    as_of = latest_event_number(ctx.space.space_id)
    work = workload.today(ctx.caller, space)
    categories = [
        {
            **CATEGORIES[category.lane]._asdict(),
            # A withheld claim is listed with the disputes or with the stale, by its cause.
            **(
                {"screen": "disputes"}
                if all(c.contradictions for c in category.first) and category.lane
                else {}
            ),
            "count": category.count,
            "rows": [(claim, _where_to_decide(claim, space)) for claim in category.first],
        }
        for category in work.categories
    ]
    total = sum(category.count for category in work.categories)
    return ctx.render(
        "today.html",
        title="Today",
        work=work,
        categories=categories,
        total=total,
        withholders=withholders(ctx.space.space_id),
        reported=reported_wrong(ctx.caller, space),
        as_of=as_of,
    )


def _where_to_decide(claim: Claim, space: str) -> str:
    if claim.lane in workload.QUEUE_LANES:
        return reverse("queue", args=[space], query={"item": claim.digest})
    if claim.contradictions:
        return reverse("disputes", args=[space], query={"item": claim.digest})
    return reverse("claim", args=[claim.digest])


@page()
def counts(ctx: PageContext) -> HttpResponse:
    return ctx.render("components/sidebar.html#counts", groups=navigation.groups(ctx.caller, ctx.space))


@page()
def spaces(ctx: PageContext) -> HttpResponse:
    waiting = [
        (name, workload.counts(ctx.caller, name).today if held.at_least("reviewer") else 0)
        for name, held in ctx.caller.memberships.items()
    ]
    return ctx.render("components/sidebar.html#spaces", spaces=waiting)
