"""The floor of the sharing probe: what it reads when the core is ours alone."""

import math
import platform
from collections import Counter

from pqlab_spec.jobs import SHARING_TOLERANCE

_STEP = 0.0025
# A free core gives the same reading again and again, to within this many steps.
_SHARP = 4
_TOLERATED = round(SHARING_TOLERANCE / _STEP)
_LEAST_READINGS = 100
# x86-64 cores have had four adders or more since 2013. One that steadily manages fewer has a
# steady neighbour.
_HIGHEST = 1 / 3.6 if platform.machine() == "x86_64" else math.inf


class Floor:
    def __init__(self, known: float | None) -> None:
        """`known` is the lowest that earlier jobs found on this testbed."""
        self._known = known
        self._counts: Counter[int] = Counter()
        self.found: float | None = None
        self.value = known

    def add(self, sharing: float) -> None:
        self._counts[round(math.log(sharing) / _STEP)] += 1

    def update(self) -> None:
        self.found = self._lowest_peak()
        self.value = min(filter(None, (self.found, self._known)), default=None)

    def is_reached(self, sharing: float) -> bool:
        return self.value is not None and abs(sharing / self.value - 1) <= SHARING_TOLERANCE

    def _lowest_peak(self) -> float | None:
        """A neighbour's work varies, so that the readings of a shared core scatter."""
        steps = sorted(self._counts)
        for centre in steps:
            peak = self._around(centre, _SHARP)
            if peak < max(_LEAST_READINGS, 0.75 * self._around(centre, _TOLERATED)):
                continue
            # Interrupts make a few readings too low. More than a few show a lower floor.
            lower = sum(self._counts[step] for step in steps if step < centre - _TOLERATED)
            if lower <= 0.05 * peak:
                near = range(centre - _SHARP, centre + 2 * _SHARP + 1)
                floor = math.exp(max(near, key=self._counts.__getitem__) * _STEP)
                return floor if floor <= _HIGHEST else None
        return None

    def _around(self, centre: int, reach: int) -> int:
        return sum(self._counts[step] for step in range(centre - reach, centre + reach + 1))
