"""One claim's own page."""

from itertools import islice

from django.http import HttpResponse
from django.urls import reverse
from django.utils.functional import SimpleLazyObject

from governance.errors import Conflict
from governance.queries.claims import get_claim
from governance.queries.details import MAX_LISTED
from governance.queries.versions import other_versions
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
    card = cards.card(ctx.caller, shown, compare_now=ctx.target == "counterparts")
    if ctx.target == "counterparts":
        return ctx.render("claim/counterparts.html", here=ctx.request.path, **card)
    if ctx.target.startswith("text-"):
        return ctx.render("claim/text.html#rendered", **card)
    return ctx.render(
        "claim.html",
        title=shown.headline,
        section="knowledge",
        timeline=card["details"].timeline(number(ctx.query.get("before"))),
        # Read only if the form to redact is drawn.
        other_versions=SimpleLazyObject(lambda: list(islice(other_versions(shown), MAX_LISTED))),
        max_versions=MAX_LISTED,
        here=ctx.request.path,
        **card,
        **overtaken,
    )
