"""Today, and the counts that the sidebar keeps current."""

from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from governance.models import Claim
from governance.queries import workload
from kbportal.pages import navigation
from kbportal.pages.visits import Visit, page
from kbportal.pages.vocabulary import PILES


@page()
def home(visit: Visit) -> HttpResponse:
    return redirect("today", visit.space.space)


@page()
def today(visit: Visit) -> HttpResponse:
    space = visit.space.space
    if not visit.space.at_least("reviewer"):
        return redirect("knowledge", space)
    work = workload.today(visit.caller, space)
    piles = [
        {
            **PILES[pile.lane]._asdict(),
            # A withheld claim is listed with the disputes or with the stale, by its cause.
            **({"screen": "disputes"} if all(c.contradictions for c in pile.first) and pile.lane else {}),
            "count": pile.count,
            "rows": [(claim, _where_to_decide(claim, space)) for claim in pile.first],
        }
        for pile in work.piles
    ]
    total = sum(pile.count for pile in work.piles)
    return visit.render("today.html", title="Today", work=work, piles=piles, total=total)


def _where_to_decide(claim: Claim, space: str) -> str:
    if claim.lane in workload.QUEUE_LANES:
        return reverse("queue", args=[space], query={"item": claim.digest})
    if claim.contradictions:
        return reverse("disputes", args=[space], query={"item": claim.digest})
    return reverse("claim", args=[claim.digest])


@page()
def counts(visit: Visit) -> HttpResponse:
    return visit.render("components/sidebar.html#counts", groups=navigation.groups(visit.caller, visit.space))


@page()
def spaces(visit: Visit) -> HttpResponse:
    waiting = [
        (name, workload.counts(visit.caller, name).today if held.at_least("reviewer") else 0)
        for name, held in visit.caller.memberships.items()
    ]
    return visit.render("components/sidebar.html#spaces", spaces=waiting)
