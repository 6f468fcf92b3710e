"""How the queue, the knowledge and the resolver are doing, from counts that were stored day by day."""

from collections import Counter
from collections.abc import Mapping
from datetime import date, timedelta

from django.http import HttpResponse
from django.utils import timezone

from governance.models import DailyFigures
from governance.queries import figures
from governance.rules.states import State
from kbportal.pages.context import PageContext, page
from kbportal.pages.manage.charts import Chart, Series, stacked
from kbportal.pages.vocabulary import STATES
from retrieval.resolver import statistics
from retrieval.resolver.tallies import SERVED

PERIODS = {"7": 7, "30": 30, "90": 90}
OUTCOMES = {
    ("Answered", "1"): (SERVED,),
    ("Withheld", "4"): ("stale", "disputed"),
    ("Not approved", "3"): ("unreviewed",),
    ("Internal", "2"): ("internal",),
    ("No match", "5"): ("no_match",),
}


@page("reviewer")
def insights(ctx: PageContext) -> HttpResponse:
    period = PERIODS.get(ctx.query.get("days", ""), 30)
    days = [timezone.now().date() - timedelta(ago) for ago in reversed(range(period))]
    asking = (ctx.caller, ctx.space.space, days[0])
    counted, answered = figures.since(*asking), statistics.by_day(*asking)
    latest = counted[max(counted)] if counted else None
    by_state = Counter[str](latest.by_state if latest else {})
    totals = sum(answered.values(), Counter[str]())
    return ctx.render(
        "manage/insights.html",
        title="Insights",
        period=period,
        periods=PERIODS.values(),
        latest=latest,
        waiting=by_state[State.PROPOSED],
        live=sum(by_state[state] for state in figures.LIVE_STATES),
        states=[(state, by_state[state]) for state in STATES],
        largest=max(by_state.values(), default=0),
        requests=totals.total(),
        served=totals[SERVED],
        charts=_charts(days, counted, answered),
    )


def _charts(
    days: list[date], counted: Mapping[date, DailyFigures], answered: Mapping[date, Counter[str]]
) -> dict[str, Chart]:
    def in_state(state: State, tone: str = "") -> Series:
        sizes = {day: row.by_state.get(state, 0) for day, row in counted.items()}
        return Series(STATES[state][0], tone or state, sizes)

    requests = [
        Series(name, tone, {day: sum(counts[o] for o in grouped) for day, counts in answered.items()})
        for (name, tone), grouped in OUTCOMES.items()
    ]
    return {
        "queue": stacked("Proposals waiting", days, [in_state(State.PROPOSED, "1")]),
        "requests": stacked("Requests to the resolver", days, requests),
    }
