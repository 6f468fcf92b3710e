"""Standard library only, because the peers' environment uses it too."""

import math
import time
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

T = TypeVar("T")
# Milliseconds for each call, by what was called.
Samples = dict[str, list[float]]
WARM_UP = 10


def milliseconds(call: Callable[[T], object], argument: T) -> float:
    start = time.perf_counter()
    call(argument)
    return (time.perf_counter() - start) * 1000


def interleaved(calls: Mapping[str, Callable[[T], object]], arguments: Iterable[T]) -> Samples:
    """The calls take turns on each argument, so that a slow moment of the machine hits them all alike."""
    samples: Samples = {name: [] for name in calls}
    for argument in arguments:
        for name, call in calls.items():
            samples[name].append(milliseconds(call, argument))
    return {name: times[min(WARM_UP, len(times) // 4) :] for name, times in samples.items()}


def percentile(times: list[float], share: float) -> float:
    return sorted(times)[math.ceil(share * len(times)) - 1]


def median(times: list[float]) -> float:
    return percentile(times, 0.5)
