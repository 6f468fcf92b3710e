"""One claim's own page."""

from django.http import HttpResponse
from django.urls import reverse

from governance.errors import Conflict
from governance.queries.claims import get_claim
from kbportal.pages import cards, operations
from kbportal.pages.context import PageContext, number, page


@page()
def claim(ctx: PageContext, digest: str) -> HttpResponse:
    shown = get_claim(ctx.caller, digest)
    ctx.space = ctx.caller.membership_in(shown.space_id) or ctx.space
    overtaken = {}
    if ctx.posted is not None:
        try:
            done = operations.perform(ctx)
            return ctx.done(done.message, reverse("claim", args=[done.claim.digest]))
        except Conflict as conflict:
            shown, overtaken = get_claim(ctx.caller, digest), cards.overtaken(ctx, conflict)
    card = cards.card(ctx.caller, shown)
    if ctx.target.startswith("text-"):
        return ctx.render("claim/text.html#rendered", **card)
    return ctx.render(
        "claim.html",
        title=shown.headline,
        section="knowledge",
        timeline=card["details"].timeline(number(ctx.query.get("before"))),
        here=ctx.request.path,
        **card,
        **overtaken,
    )
