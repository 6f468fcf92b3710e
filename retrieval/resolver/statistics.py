"""Reads the resolver's daily counts."""

from collections import Counter, defaultdict
from datetime import date
from typing import NamedTuple

from django.db.models import Q, QuerySet, Sum

from governance.rules.access import Caller
from retrieval.models import Tally
from retrieval.resolver.tallies import SERVED

GAPS_SHOWN = 10


class Gap(NamedTuple):
    label: str
    missed: int
    asked: int
    no_match: int
    unreviewed: int
    internal: int

    @property
    def withheld(self) -> int:
        return self.missed - self.no_match - self.unreviewed - self.internal


def _since(caller: Caller, space: str, first: date) -> QuerySet[Tally]:
    return Tally.objects.filter(space_id=caller.membership(space, "reviewer").space_id, day__gte=first)


def by_day(caller: Caller, space: str, first: date) -> defaultdict[date, Counter[str]]:
    days: defaultdict[date, Counter[str]] = defaultdict(Counter)
    for day, outcome, count in (
        _since(caller, space, first).values_list("day", "outcome").annotate(Sum("count"))
    ):
        days[day][outcome] = count
    return days


def gaps(caller: Caller, space: str, first: date) -> list[Gap]:
    """The labels whose requests most often went unanswered."""
    labels = (
        _since(caller, space, first)
        .values_list("label")
        .annotate(
            missed=Sum("count", filter=~Q(outcome=SERVED), default=0),
            asked=Sum("count"),
            no_match=Sum("count", filter=Q(outcome="no_match"), default=0),
            unreviewed=Sum("count", filter=Q(outcome="unreviewed"), default=0),
            internal=Sum("count", filter=Q(outcome="internal"), default=0),
        )
    )
    return [Gap(*row) for row in labels.filter(missed__gt=0).order_by("-missed", "label")[:GAPS_SHOWN]]
