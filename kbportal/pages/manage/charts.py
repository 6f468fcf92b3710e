"""Lays out charts for `manage/chart.html`. Positions are percentages, so text keeps its size at any width."""

import math
from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

BAR_SHARE = 0.7
GRID_LINES = 4
DAY_LABELS = 4


class Series(NamedTuple):
    name: str
    tone: str
    # A day that was not counted is absent.
    values: Mapping[date, float]


class Bar(NamedTuple):
    tone: str
    y: float
    height: float


class Column(NamedTuple):
    day: date
    x: float
    bars: list[Bar]
    values: list[tuple[str, float]]


class Chart(NamedTuple):
    title: str
    series: Sequence[Series]
    columns: list[Column]
    width: float
    # Each has a position and what is written there.
    grid: list[tuple[float, str]]
    labels: list[tuple[float, date]]


def stacked(title: str, days: Sequence[date], series: Sequence[Series]) -> Chart:
    """A column for each day, with the first series at the bottom."""
    step = _round_up(max(sum(each.values.get(day, 0) for each in series) for day in days) / GRID_LINES)
    scale, slot = 100 / (step * GRID_LINES), 100 / len(days)
    columns = []
    for index, day in enumerate(days):
        counted = [(each, each.values[day]) for each in series if day in each.values]
        bars, top = [], 100.0
        for each, value in counted:
            top -= value * scale
            bars += [Bar(each.tone, round(top, 2), round(value * scale, 2))] if value else []
        if counted:
            x = round((index + (1 - BAR_SHARE) / 2) * slot, 2)
            columns.append(Column(day, x, bars, [(each.name, value) for each, value in counted]))
    marked = range(len(days) // (2 * DAY_LABELS), len(days), math.ceil(len(days) / DAY_LABELS))
    return Chart(
        title,
        series,
        columns,
        round(BAR_SHARE * slot, 2),
        [(100 - 100 * line / GRID_LINES, _short(line * step)) for line in range(GRID_LINES + 1)],
        [(round((index + 0.5) * slot, 2), days[index]) for index in marked],
    )


def _round_up(least: float) -> int:
    """A whole step that is easy to read off an axis."""
    unit: int = 10 ** math.floor(math.log10(max(least, 1)))
    return next(unit * digit for digit in (1, 2, 3, 4, 5, 10) if unit * digit >= least)


def _short(value: int) -> str:
    return f"{value / 1e6:g}M" if value >= 1e6 else f"{value / 1e3:g}k" if value >= 1e3 else str(value)
