"""One claim's own page."""

from django.http import HttpResponse
from django.urls import reverse

from governance.errors import Conflict
from governance.queries.claims import get_claim
from kbportal.pages import acts, cards
from kbportal.pages.visits import Visit, number, page


@page()
def claim(visit: Visit, digest: str) -> HttpResponse:
    shown = get_claim(visit.caller, digest)
    visit.space = visit.caller.membership_in(shown.space_id) or visit.space
    overtaken = {}
    if visit.posted is not None:
        try:
            done = acts.perform(visit)
            return visit.done(done.message, reverse("claim", args=[done.claim.digest]))
        except Conflict as conflict:
            shown, overtaken = get_claim(visit.caller, digest), cards.overtaken(visit, conflict)
    card = cards.card(visit.caller, shown)
    if visit.target.startswith("text-"):
        return visit.render("claim/text.html#rendered", **card)
    return visit.render(
        "claim.html",
        title=shown.headline,
        section="knowledge",
        timeline=card["dossier"].timeline(number(visit.query.get("before"))),
        here=visit.request.path,
        **card,
        **overtaken,
    )
