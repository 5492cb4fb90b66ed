"""A block's summary, which is all that the analysis reads, and the summary of many blocks."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

# A summary is one row: four figures, then evenly spaced quantiles. Pooling those gives the
# quantiles of all rounds, even where a block holds a single sample.
COUNT, MEAN, VARIANCE, MEDIAN = range(4)
_POINTS = (np.arange(50) + 0.5) / 50
WIDTH = 4 + len(_POINTS)


def summarise(values: Array) -> Array:
    ordered = np.sort(values)
    count = len(ordered)
    summary = np.full(WIDTH, ordered[0])
    # A constant's variance is exactly zero, which rounding in the mean would spoil.
    summary[COUNT], summary[VARIANCE] = count, 0
    if ordered[0] != ordered[-1]:
        summary[MEAN] = ordered.sum() / count
        deviations = ordered - summary[MEAN]
        summary[VARIANCE] = (deviations * deviations).sum() / count
        summary[MEDIAN] = (ordered[(count - 1) // 2] + ordered[count // 2]) / 2
        summary[4:] = ordered[(_POINTS * count).astype(int)]
    return summary


@dataclass(frozen=True)
class Pooled:
    """Every round weighs the same, however many samples it took."""

    samples: int
    constant: bool
    median: float
    mean: float
    sd: float | None
    q1: float
    q3: float
    p95: float


def pool(summaries: Array) -> Pooled:
    """`summaries` has one row a round."""
    samples = int(summaries[:, COUNT].sum())
    means = summaries[:, MEAN]
    if not summaries[:, VARIANCE].any() and (means == means[0]).all():
        value = float(means[0])
        return Pooled(samples, True, value, value, 0 if samples > 1 else None, value, value, value)
    variance = summaries[:, VARIANCE].mean() + means.var()
    q1, q3, p95 = np.quantile(summaries[:, 4:], [0.25, 0.75, 0.95], method="inverted_cdf")
    return Pooled(
        samples=samples,
        constant=False,
        median=float(np.median(summaries[:, MEDIAN])),
        mean=float(means.mean()),
        sd=float(np.sqrt(variance * samples / (samples - 1))),
        q1=float(q1),
        q3=float(q3),
        p95=float(p95),
    )
