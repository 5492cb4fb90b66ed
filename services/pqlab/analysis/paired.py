"""Comparing two cases that were measured in the same rounds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy  # its submodules are slow to import, and load when first used

from pqlab_spec.results import Interval, Verdict

from .blocks import Array, rows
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
    degrees: int = 0  # of freedom, behind the interval and `p`


def of_medians(case: Array, baseline: Array) -> Ratio:
    return of_each_median(case[None], baseline[None])[0]


def of_means(case: Array, baseline: Array) -> Ratio:
    return of_each_mean(case[None], baseline[None])[0]


def of_each_median(cases: Array, baselines: Array) -> list[Ratio]:
    """The trimmed mean of each row's log ratios, with Tukey and McLaughlin's interval."""
    positive = np.logical_and(cases, baselines).min(axis=1)
    trimmed = iter(_trimmed(np.log(cases[positive] / baselines[positive])))
    with_zeros = iter(of_each_mean(cases[~positive], baselines[~positive]))  # with no logarithm
    return [next(trimmed if each else with_zeros) for each in positive.tolist()]


def of_each_mean(cases: Array, baselines: Array) -> list[Ratio]:
    """Each row's ratio of means with Fieller's interval, whose test of one is the paired t."""
    count = cases.shape[1]
    tops, bottoms = cases.mean(axis=1), baselines.mean(axis=1)
    if count < MIN_ROUNDS:
        return [Ratio(top / bottom if bottom else None) for top, bottom in rows(tops, bottoms)]
    errors = (cases - baselines).std(ddof=1, axis=1) / count**0.5
    deviations = np.stack([cases - tops[:, None], baselines - bottoms[:, None]], axis=1)
    covariances = deviations @ deviations.swapaxes(1, 2) * (1 / (count - 1))
    spreads = covariances * t_critical(count - 1) ** 2 / count
    return [
        Ratio(
            top / bottom if bottom else None,
            _fieller(top, bottom, spread),
            two_sided_p(top - bottom, error, count - 1),
            count - 1,
        )
        for top, bottom, spread, error in rows(tops, bottoms, spreads, errors)
    ]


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


def smallest_resolved(interval: Interval, rounds: int) -> float:
    """The relative difference that would get its verdict 9 times in 10, at this precision."""
    half, critical = (interval[1] - interval[0]) / 2, t_critical(rounds - 1)
    error = half / critical
    # It must be significant, and its interval must also reach past the margin.
    return max(half, MARGIN - half) + float(scipy.special.stdtrit(rounds - 1, 0.9)) * error


def two_sided_p(estimate: float, error: float, degrees: int) -> float:
    if error == 0:
        return float(estimate == 0)
    return float(2 * scipy.special.stdtr(degrees, -abs(estimate) / error))


def exact_verdict(difference: float) -> Verdict:
    return "same" if difference == 0 else "higher" if difference > 0 else "lower"


def _trimmed(logs: Array) -> list[Ratio]:
    logs = np.sort(logs, axis=1)
    count = logs.shape[1]
    cut = int(TRIM * count)
    kept = logs[:, cut : count - cut]
    centres = kept.mean(axis=1)
    if count < MIN_ROUNDS:
        return [Ratio(math.exp(centre)) for centre in centres.tolist()]
    winsorised = np.clip(logs, kept[:, :1], kept[:, -1:])
    errors = winsorised.std(ddof=1, axis=1) / ((1 - 2 * TRIM) * math.sqrt(count))
    degrees = kept.shape[1] - 1
    halves = t_critical(degrees) * errors
    return [
        Ratio(
            math.exp(centre),
            (math.exp(centre - half), math.exp(min(centre + half, 700))),
            two_sided_p(centre, error, degrees),
            degrees,
        )
        for centre, half, error in rows(centres, halves, errors)
    ]


def _fieller(top: float, bottom: float, spreads: list[list[float]]) -> Interval | None:
    (top_spread, shared), (_, bottom_spread) = spreads
    # The ratios r that a t test of case - r * baseline accepts satisfy a r^2 - 2 b r + c <= 0.
    a, b, c = bottom**2 - bottom_spread, top * bottom - shared, top**2 - top_spread
    if a <= 0:
        return None  # the baseline may be zero, so the ratio has no bound
    root = math.sqrt(max(b * b - a * c, 0))
    return max((b - root) / a, 0), (b + root) / a
