"""Comparing two cases that were measured in the same rounds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from pqlab_spec.results import Interval, Verdict

from .blocks import Array
from .intervals import ALPHA, t_critical

MIN_ROUNDS = 5
TRIM = 0.2
# Ratios this close to one are `same`.
MARGIN = 0.02


@dataclass(frozen=True)
class Ratio:
    value: float | None
    interval: Interval | None = None
    p: float | None = None


def of_medians(case: Array, baseline: Array) -> Ratio:
    """The trimmed mean of the rounds' log ratios, with Tukey and McLaughlin's interval."""
    if not (case.all() and baseline.all()):
        return of_means(case, baseline)  # zero has no logarithm
    logs = np.sort(np.log(case / baseline))
    count = len(logs)
    cut = int(TRIM * count)
    kept = logs[cut : count - cut]
    centre = float(kept.mean())
    if count < MIN_ROUNDS:
        return Ratio(math.exp(centre))
    winsorised = np.clip(logs, kept[0], kept[-1])
    error = float(winsorised.std(ddof=1)) / ((1 - 2 * TRIM) * math.sqrt(count))
    half = t_critical(len(kept) - 1) * error
    interval = math.exp(centre - half), math.exp(min(centre + half, 700))
    return Ratio(math.exp(centre), interval, _two_sided_p(centre, error, len(kept) - 1))


def of_means(case: Array, baseline: Array) -> Ratio:
    """The ratio of means with Fieller's interval, whose test of a ratio of one is the paired t."""
    count = len(case)
    top, bottom = float(case.mean()), float(baseline.mean())
    ratio = top / bottom if bottom else None
    if count < MIN_ROUNDS:
        return Ratio(ratio)
    p = _two_sided_p(top - bottom, float((case - baseline).std(ddof=1)) / count**0.5, count - 1)
    (top_spread, shared), (_, bottom_spread) = (
        np.cov(case, baseline) * t_critical(count - 1) ** 2 / count
    )
    # The ratios r that a t test of case - r * baseline accepts satisfy a r^2 - 2 b r + c <= 0.
    a, b, c = bottom**2 - bottom_spread, top * bottom - shared, top**2 - top_spread
    if a <= 0:
        return Ratio(ratio, None, p)  # the baseline may be zero, so the ratio has no bound
    root = math.sqrt(max(b * b - a * c, 0))
    return Ratio(ratio, (max(float((b - root) / a), 0), float((b + root) / a)), p)


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted = np.minimum(np.maximum.accumulate(scaled), 1)
    return [float(p) for p in adjusted[np.argsort(order)]]


def verdict(interval: Interval | None, p: float | None, higher: bool) -> Verdict:
    """`p` is the corrected one."""
    if interval and interval[0] >= 1 - MARGIN and interval[1] <= 1 + MARGIN:
        return "same"
    if p is None or p >= ALPHA:
        return "inconclusive"
    return "higher" if higher else "lower"


def exact_verdict(difference: float) -> Verdict:
    return "same" if difference == 0 else "higher" if difference > 0 else "lower"


def _two_sided_p(estimate: float, error: float, degrees: int) -> float:
    if error == 0:
        return float(estimate == 0)
    return float(2 * special.stdtr(degrees, -abs(estimate) / error))
