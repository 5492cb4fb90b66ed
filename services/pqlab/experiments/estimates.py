"""From the rounds of one series to its result."""

from dataclasses import dataclass
from typing import NamedTuple

from pqlab.analysis import blocks, doubts, intervals
from pqlab.analysis.blocks import Array
from pqlab.store.packing import SeriesKey
from pqlab.workloads.definition import Metric
from pqlab_spec.common import Case, Statistic
from pqlab_spec.results import Doubt, Result
from pqlab_spec.runner import Details

# These vary from call to call, so samples that happen to be equal do not make a constant.
_NEVER_CONSTANT = ("ns", "cycles", "ticks", "J", "W", "1/s")


class Place(NamedTuple):
    """Where a case was measured. Rounds from different places are never pooled."""

    target: str
    testbed: str


@dataclass(frozen=True)
class Subject:
    """A case at a place, and what is known about it besides its samples."""

    place: Place
    index: int
    case: Case
    details: Details
    warnings: list[Doubt]
    # These concern its timings alone: a key is no larger on a busy machine.
    timing_warnings: list[Doubt]


@dataclass(frozen=True)
class Estimate:
    subject: Subject
    key: SeriesKey
    result: Result
    rounds: list[int]
    per_round: Array  # the result's statistic


def is_timing(key: SeriesKey) -> bool:
    return key.unit in _NEVER_CONSTANT


def estimate(
    subject: Subject,
    key: SeriesKey,
    metric: Metric,
    statistic: Statistic,
    rounds: list[int],
    summaries: Array,
) -> Estimate:
    pooled = blocks.pool(summaries)
    by_median = statistic == "median"
    value = pooled.median if by_median else pooled.mean
    per_round = summaries[:, blocks.MEDIAN if by_median else blocks.MEAN].copy()
    # A time that is always zero belongs to a step that the case does not take.
    exact = pooled.constant and (not is_timing(key) or key.source == "modelled" or value == 0)
    warnings = subject.warnings + [
        Doubt(kind=caveat.kind, message=caveat.message, advice=caveat.advice)
        for caveat in subject.details.caveats
        if caveat.metric == key.metric
    ]
    if exact:
        interval: tuple[float, float] | None = value, value
    else:
        interval = (intervals.of_median if by_median else intervals.of_mean)(per_round)
        warnings = warnings + doubts.about_spread(len(rounds), value, interval)
        warnings += subject.timing_warnings if is_timing(key) else []
    result = Result(
        case=subject.case,
        metric=key.metric,
        part=dict(key.part),
        unit=key.unit,
        source=key.source,
        target=subject.place.target,
        testbed=subject.place.testbed,
        statistic=statistic,
        better=metric.better,
        exact=exact,
        n=len(rounds),
        samples=pooled.samples,
        ci=interval,
        median=pooled.median,
        mean=pooled.mean,
        sd=pooled.sd,
        q1=pooled.q1,
        q3=pooled.q3,
        p95=pooled.p95,
        details=subject.details,
        warnings=warnings,
    )
    return Estimate(subject, key, result, rounds, per_round)
