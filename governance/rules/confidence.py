"""How far a claim is trusted. Weights come from grants, never from the caller."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

CONFLICT_WEIGHT = 1.0


class Position(NamedTuple):
    """An open endorsement. One with no actor records a conflict between two accepted claims."""

    actor: int | None
    objects: bool
    at: datetime
    overruled: bool = False


@dataclass(frozen=True)
class Trust:
    confidence: float
    corroborations: int
    contradictions: int
    corroborated_at: datetime | None


def weight_of(position: Position, author: int, weights: Mapping[int, float]) -> float:
    if position.overruled or (position.actor == author and not position.objects):
        return 0
    return CONFLICT_WEIGHT if position.actor is None else weights.get(position.actor, 0)


def trust(
    positions: Iterable[Position], approvers: Iterable[int], author: int, weights: Mapping[int, float]
) -> Trust:
    counted = [
        (position, weight) for position in positions if (weight := weight_of(position, author, weights)) > 0
    ]
    corroborations = [position for position, _ in counted if not position.objects]
    objections = [weight for position, weight in counted if position.objects]
    # Someone who both approves and corroborates is still one supporter.
    supporters = {*approvers, *(position.actor for position in corroborations if position.actor)}
    support = sum(weights.get(actor, 0) for actor in supporters)
    return Trust(
        confidence=(1 + support) / (2 + support + 2 * sum(objections)),
        corroborations=len(corroborations),
        contradictions=len(objections),
        corroborated_at=max((position.at for position in corroborations), default=None),
    )
