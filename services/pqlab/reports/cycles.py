"""A host's core cycles restate a time. They stand beside it, and are no figure of their own."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pqlab.workloads.registry import WORKLOADS
from pqlab_spec.comparing import History
from pqlab_spec.results import Quantity, Result, Results

from .comparable import by_mean
from .tidy import result_key


class CoreCycles(NamedTuple):
    by_time: Mapping[object, Result] = {}

    def of(self, time: Result) -> Result | None:
        """By the time's statistic."""
        found = self.by_time.get(result_key(time)) if self.by_time else None
        return by_mean(found) if found and time.statistic == "mean" else found


def set_apart(results: Results) -> tuple[Results, CoreCycles]:
    """The cycles that a board or another tool counted stay among the results."""
    if not (metrics := _metrics(results.workload)):
        return results, CoreCycles()
    times = {result_key(r) for r in results.results if r.metric in metrics and r.unit == "ns"}

    def time_behind(quantity: Quantity) -> object | None:
        if (quantity.unit, quantity.source) != ("cycles", "measured"):
            return None
        key = result_key(quantity.model_copy(update={"unit": "ns"}))
        return key if key in times else None

    rest = {
        "results": [each for each in results.results if not time_behind(each)],
        "comparisons": [each for each in results.comparisons if not time_behind(each)],
    }
    by_time = {key: each for each in results.results if (key := time_behind(each))}
    return results.model_copy(update=rest), CoreCycles(by_time)


def beside_times(histories: Sequence[History]) -> list[tuple[History, History | None]]:
    """Each history that is no host's cycles, with those if it has them."""

    def series(each: History) -> object:
        return each.position, each.metric, each.source, each.testbed

    times = {series(each) for each in histories if each.unit == "ns"}
    counted = {
        series(each): each
        for each in histories
        if (each.unit, each.source) == ("cycles", "measured")
        if each.metric in _metrics(each.workload) and series(each) in times
    }
    return [
        (each, counted.get(series(each)) if each.unit == "ns" else None)
        for each in histories
        if counted.get(series(each)) is not each
    ]


def _metrics(workload: str) -> set[str]:
    declared = WORKLOADS[workload].metrics if workload in WORKLOADS else ()
    return {metric.name for metric in declared if metric.in_cycles}
