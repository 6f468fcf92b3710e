"""Right and wrong answers at each floor, from which an admin sets it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from django import forms
from django.http import HttpResponse

from governance.actions.policies import set_policy
from governance.queries.spaces import policy_book
from governance.rules.fields import Scope
from governance.rules.policy import PolicyPatch
from kbportal.pages.context import PageContext, page
from retrieval.teaching.quality import FLOORS, Point, at, estimate

# With fewer examples than this, the figures are mostly chance.
ENOUGH = 50


class Line(NamedTuple):
    """From one point of a chart to the next, in percentages of its size."""

    x1: float
    y1: float
    x2: float
    y2: float


class FloorForm(forms.Form):
    min_score = forms.FloatField(label="Least score", min_value=0, max_value=1)


@page("reviewer")
def quality(ctx: PageContext) -> HttpResponse:
    floor = policy_book(ctx.space).of("").min_score
    form = FloorForm(ctx.posted, initial={"min_score": floor})
    if form.is_valid():
        set_policy(Scope(ctx.space.space), PolicyPatch.parse(form.cleaned_data), by=ctx.caller)
        return ctx.done(f"The least score is now {form.cleaned_data['min_score']:g}.")
    found = estimate(ctx.caller, ctx.space.space)
    taught, untaught = ([at(outcomes, each) for each in FLOORS] for outcomes in found)
    return ctx.render(
        "answers/quality.html",
        title="Answers",
        section="answers",
        form=form,
        examples=len(found.taught),
        answerable=sum(outcome.is_answerable for outcome in found.taught),
        is_enough=len(found.taught) >= ENOUGH,
        now=at(found.taught, floor),
        before=at(found.untaught, floor),
        points=taught,
        is_on_a_step=floor in FLOORS,
        curves=[
            (f"tone-{tone} {style}", _lines(points, measure))
            for points, style in ((untaught, "dashed"), (taught, ""))
            for measure, tone in (("right", "good"), ("wrong", "bad"))
        ],
        marks=[(100 - share, share) for share in range(0, 101, 25)],
    )


def _lines(points: Sequence[Point], measure: str) -> list[Line]:
    places = [
        (round(100 * point.floor, 1), round(100 - 100 * getattr(point, measure), 1)) for point in points
    ]
    return [Line(*start, *end) for start, end in pairwise(places)]
