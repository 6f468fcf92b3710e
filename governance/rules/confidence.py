"""How far a claim is trusted. Weights come from grants, never from the caller."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

CONFLICT_WEIGHT = 1.0


class Voice(NamedTuple):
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


def weight_of(voice: Voice, author: int, weights: Mapping[int, float]) -> float:
    if voice.overruled or (voice.actor == author and not voice.objects):
        return 0
    return CONFLICT_WEIGHT if voice.actor is None else weights.get(voice.actor, 0)


def trust(
    voices: Iterable[Voice], approvers: Iterable[int], author: int, weights: Mapping[int, float]
) -> Trust:
    counted = [(voice, weight) for voice in voices if (weight := weight_of(voice, author, weights)) > 0]
    corroborations = [voice for voice, _ in counted if not voice.objects]
    objections = [weight for voice, weight in counted if voice.objects]
    # Someone who both approves and corroborates is still one supporter.
    supporters = {*approvers, *(voice.actor for voice in corroborations if voice.actor)}
    support = sum(weights.get(actor, 0) for actor in supporters)
    return Trust(
        confidence=(1 + support) / (2 + support + 2 * sum(objections)),
        corroborations=len(corroborations),
        contradictions=len(objections),
        corroborated_at=max((voice.at for voice in corroborations), default=None),
    )
