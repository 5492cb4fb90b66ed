"""95% intervals of one case's statistic, from one value a round."""

from functools import cache

import numpy as np
from scipy import special

from pqlab_spec.results import Interval

from .blocks import Array

ALPHA = 0.05


@cache
def t_critical(degrees: int) -> float:
    return float(special.stdtrit(degrees, 1 - ALPHA / 2))


def of_mean(values: Array) -> Interval | None:
    """Student's t. No cost is below zero, so neither is the interval."""
    if len(values) < 2:
        return None
    half = t_critical(len(values) - 1) * values.std(ddof=1) / np.sqrt(len(values))
    return max(float(values.mean() - half), 0), float(values.mean() + half)


def of_median(values: Array) -> Interval | None:
    """Between two order statistics, which assumes nothing about the distribution."""
    ordered = np.sort(values)
    if (rank := _outer_rank(len(values))) >= 0:
        return float(ordered[rank]), float(ordered[-1 - rank])
    # Under six rounds even the whole range covers less than 95%, so it is widened to the mean's.
    if (around_mean := of_mean(values)) is None:
        return None
    return min(float(ordered[0]), around_mean[0]), max(float(ordered[-1]), around_mean[1])


@cache
def _outer_rank(count: int) -> int:
    tails = special.bdtr(np.arange(count), count, 0.5)
    return int((tails <= ALPHA / 2).sum()) - 1
