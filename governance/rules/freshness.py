"""How claims age, on two clocks: agents can move `last_confirmed`, only people `last_reviewed`."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

DAY = timedelta(days=1)


def horizon_days(mode: str, days: int | None, approved: bool, staleness_days: int) -> int | None:
    """None for a claim that does not age. Only people can grant a longer life than the policy's."""
    own = staleness_days if mode == "unknown" else days
    return own if approved else min(own or staleness_days, staleness_days)


@dataclass(frozen=True)
class Clock:
    since: datetime
    horizon_days: int | None
    # When a source last changed or a premise fell.
    doubted_at: datetime | None

    @property
    def suspect(self) -> bool:
        return self.doubted_at is not None and self.since < self.doubted_at

    @property
    def due_at(self) -> datetime | None:
        return self.since + self.horizon_days * DAY if self.horizon_days else None

    @property
    def lapses_at(self) -> datetime | None:
        return self.doubted_at if self.suspect else self.due_at

    def overdue(self, now: datetime) -> bool:
        return self.due_at is not None and self.due_at <= now


def freshness_factor(last_confirmed: datetime, horizon: int | None, now: datetime) -> float:
    return horizon / (horizon + max(0, (now - last_confirmed) / DAY)) if horizon else 1


def withheld_because(
    disputed: bool, mode: str, reviewed: Clock, now: datetime
) -> Literal["disputed", "stale"] | None:
    """Why the resolver must not quote an approved claim. Mere old age under no rule of its own is no bar."""
    if disputed:
        return "disputed"
    return "stale" if reviewed.suspect or (mode == "time" and reviewed.overdue(now)) else None
