"""From the rounds of one series to its result."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np

from pqlab.analysis import blocks, doubts, intervals
from pqlab.analysis.blocks import Array
from pqlab.store.packing import SeriesKey
from pqlab.workloads.definition import Metric
from pqlab_spec.common import Case, Statistic
from pqlab_spec.results import Doubt, Interval, Result
from pqlab_spec.runner import Details

# These vary from call to call, so samples that happen to be equal do not make a constant.
_NEVER_CONSTANT = ("ns", "cycles", "ticks", "J", "W", "1/s")
# What could have varied is taken for a constant once this many samples agree.
_CONVINCING = 5
# Series are computed together, since a call to NumPy costs more than its arithmetic on one. This
# many summaries at a time stay in the processor's cache.
_BATCH = 4096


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


class Observed(NamedTuple):
    """One series of a subject."""

    subject: Subject
    key: SeriesKey
    metric: Metric
    statistic: Statistic
    rounds: list[int]
    summaries: Array  # one row a round


class Estimate(NamedTuple):
    subject: Subject
    key: SeriesKey
    result: Result
    rounds: list[int]
    per_round: Array  # the result's statistic


def is_timing(key: SeriesKey) -> bool:
    return key.unit in _NEVER_CONSTANT


def estimate_all(series: Iterable[Observed]) -> Iterator[Estimate]:
    for rounds, alike in groupby(series, lambda each: len(each.rounds)):
        while batch := list(islice(alike, _BATCH // rounds + 1)):
            summaries = np.array([each.summaries for each in batch])
            by_median = np.array([[each.statistic == "median"] for each in batch])
            table = np.where(by_median, summaries[..., blocks.MEDIAN], summaries[..., blocks.MEAN])
            around = {
                "median": intervals.of_each_median(table),
                "mean": intervals.of_each_mean(table),
            }
            for row, (each, pooled) in enumerate(zip(batch, blocks.pool(summaries), strict=True)):
                result = _result(each, pooled, around[each.statistic][row])
                yield Estimate(each.subject, each.key, result, each.rounds, table[row])


def _is_no_coincidence(observed: Observed, equal: blocks.Pooled) -> bool:
    """Whether samples that are all equal show a constant."""
    key, metric = observed.key, observed.metric
    if is_timing(key):
        # A time that is always zero belongs to a step that the case does not take.
        return equal.mean == 0 or (key.source == "modelled" and equal.samples >= _CONVINCING)
    by_chance = key.unit == "instructions" or (metric.statistic == "mean" and key.unit != "B")
    return equal.samples >= _CONVINCING or not (by_chance or metric.varies)


def _result(observed: Observed, pooled: blocks.Pooled, interval: Interval | None) -> Result:
    subject, key, metric, statistic, rounds, _ = observed
    value = pooled.median if statistic == "median" else pooled.mean
    exact = pooled.constant and _is_no_coincidence(observed, pooled)
    warnings = subject.warnings + [
        Doubt(kind=caveat.kind, message=caveat.message, advice=caveat.advice)
        for caveat in subject.details.caveats
        if caveat.metric == key.metric
    ]
    if exact:
        interval = value, value
    else:
        warnings = warnings + doubts.about_spread(len(rounds), value, interval)
        warnings += subject.timing_warnings if is_timing(key) else []
    return Result(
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
