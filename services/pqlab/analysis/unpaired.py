"""Comparing figures from different runs, by how far earlier runs strayed from one another."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy  # its submodules are slow to import, and load when first used

from pqlab_spec.results import Interval

from .intervals import ALPHA
from .paired import Ratio

MIN_RUNS = 5


class Reading(NamedTuple):
    """A positive figure, its interval within its run, and the same figure in earlier runs."""

    value: float
    interval: Interval | None
    earlier: Sequence[float]


def of_runs(case: Reading, baseline: Reading, family: int) -> Ratio:
    """Student's interval for the log ratio of two single runs.

    It and `p` have Bonferroni's correction for a family of this size. A gate reads the intervals,
    so it is they that must hold together.
    """
    error = math.hypot(_error(case), _error(baseline))
    degrees = min(len(case.earlier), len(baseline.earlier)) - 1
    ratio = case.value / baseline.value
    if error == 0:
        return Ratio(ratio, (ratio, ratio), float(ratio == 1))
    reach = math.exp(
        min(float(scipy.special.stdtrit(degrees, 1 - ALPHA / 2 / family)) * error, 300)
    )
    p = float(2 * scipy.special.stdtr(degrees, -abs(math.log(ratio)) / error))
    return Ratio(ratio, (ratio / reach, ratio * reach), min(p * family, 1))


def _error(reading: Reading) -> float:
    """A run that was noisier than the earlier ones is trusted no more than its own interval."""
    low, high = reading.interval or (0, 0)
    within = (high - low) / (2 * float(scipy.special.ndtri(1 - ALPHA / 2)) * reading.value)
    return max(float(np.log(reading.earlier).std(ddof=1)), within)
