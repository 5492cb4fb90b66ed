"""A mean is never set or ranked against a median: figures that stand together share a statistic."""

from collections.abc import Iterable
from functools import cached_property

from pqlab_spec.common import Statistic
from pqlab_spec.results import Comparison, Result

from .tidy import result_key


def alike(results: Iterable[Result]) -> list[Result]:
    """Every one's mean, if their statistics differ. Its value is null if the mean is not known."""
    results = list(results)
    return [by_mean(each) for each in results] if are_mixed(results) else results


def are_mixed(results: Iterable[Result]) -> bool:
    """A constant is its own mean and median, and can stand beside either."""
    return len({each.statistic for each in results if not each.exact}) > 1


def by_mean(result: Result) -> Result:
    if result.statistic == "mean" or result.exact:
        return result
    return result.model_copy(update={"statistic": "mean", "ci": result.mean_ci, "all_slices": None})


def named_statistic(quantity: Result | Comparison) -> Statistic | None:
    """The one that a reader must be told. Sizes and counts hardly vary, and need no such label."""
    if isinstance(quantity, Result):
        constant = quantity.exact
    else:
        constant = quantity.ci == (quantity.ratio, quantity.ratio)
    return None if constant or quantity.unit in ("B", "count") else quantity.statistic


def are_means(quantities: Iterable[Result | Comparison]) -> bool:
    """Sentences name no statistic for medians, which are the rule."""
    return set(map(named_statistic, quantities)) - {None} == {"mean"}


class Medians:
    """The results whose figure is a median, to tell which ratios do not follow from the figures."""

    def __init__(self, results: Iterable[Result]) -> None:
        self._results = results

    def give_way_to_means(self, result: Result, comparison: Comparison) -> bool:
        """Whether the ratio is of two means, though a side shows its median."""
        if named_statistic(comparison) != "mean":
            return False
        baseline = {
            "case": comparison.baseline,
            "target": comparison.baseline_target,
            "testbed": comparison.baseline_testbed,
        }
        sides = result, comparison.model_copy(update=baseline)
        return any(result_key(side) in self._keys for side in sides)

    @cached_property
    def _keys(self) -> set[object]:
        return {result_key(each) for each in self._results if named_statistic(each) == "median"}
