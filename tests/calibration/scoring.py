"""Counting how often the analysis is right, where the truth is known.

Each pair is judged alone, as an experiment of only those two cases would be. Holm's correction
over more cases could only make false verdicts rarer.
"""

import numpy as np

from pqlab.analysis import intervals, paired
from tests.benchmarks.common import Figure

SLOWDOWN = 1.05
_KEM, _SIGNATURE = "ML-KEM-768", "ML-DSA-44"


def figures(kems, signatures):
    for name, runs in ((_KEM, kems), (_SIGNATURE, signatures)):
        for metric, statistic in runs[0].statistic.items():
            twins = [(run.rounds[metric][name, 2], run.rounds[metric][name, 1]) for run in runs]
            false = (verdict(one, other, statistic) in ("lower", "higher") for one, other in twins)
            yield Figure(f"{name} {metric}: called unlike itself", _in_100(false), at_most=9)
            found = (verdict(one * SLOWDOWN, other, statistic) == "higher" for one, other in twins)
            yield Figure(f"{name} {metric}: a 5% slowdown found", _in_100(found), at_least=90)
    for metric in kems[0].statistic:
        for spread in (False, True):
            how = f"{metric}, {'with' if spread else 'without'} spread: covered"
            own, small, curve = (
                _table(kems, metric, name, spread) for name in (_KEM, "ML-KEM-512", "X25519")
            )
            yield Figure(f"over ML-KEM-512 {how}", ratio_coverage(own, small), at_least=88)
            yield Figure(f"over X25519 {how}", ratio_coverage(own, curve))
            yield Figure(f"absolute {how}", time_coverage(own))


def verdict(case, baseline, statistic):
    ratio = (paired.of_medians if statistic == "median" else paired.of_means)(case, baseline)
    return paired.verdict(ratio.interval, ratio.p, ratio.value > 1)


def ratio_coverage(cases, baselines):
    """Each row is an experiment. The long-run ratio is that of all their rounds together."""
    truth = paired.of_medians(cases.ravel(), baselines.ravel()).value
    found = (paired.of_medians(*rows).interval for rows in zip(cases, baselines, strict=True))
    return _in_100(low <= truth <= high for low, high in found)


def time_coverage(table):
    truth = np.median(table)
    return _in_100(low <= truth <= high for low, high in map(intervals.of_median, table))


def _table(runs, metric, name, spread):
    table = np.array([run.rounds[metric][name, 1] for run in runs])
    return spread_out(table) if spread else table


def spread_out(table):
    """The same rounds, dealt out so that each row's span the whole time, as `spread` has them."""
    return table.reshape(table.shape[::-1]).T


def _in_100(outcomes):
    return 100 * np.mean(list(outcomes))
