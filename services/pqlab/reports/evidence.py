"""Results as the reports across experiments read them: case by case, with where they came from."""

import shlex
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import yaml

from pqlab.algorithms import registry
from pqlab.workloads.registry import WORKLOADS
from pqlab_spec.catalog import Algorithm, Kind
from pqlab_spec.common import Case, Level, Unit
from pqlab_spec.results import Comparison, Result, Results

from . import methods, wording
from .document import Command, Link
from .views.frame import grouped, key

# A board gives a cost both in time and in cycles, and another tool perhaps in ticks as well.
_UNITS_BY_PREFERENCE = ("ns", "cycles", "ticks")


@dataclass(frozen=True, eq=False)
class Measurement:
    """One case of one experiment, on one testbed."""

    experiment: Results
    testbed: str
    case: Case
    results: list[Result]

    def get(self, metric: str, unit: Unit | None = None) -> Result | None:
        found = [r for r in self.results if r.metric == metric and unit in (None, r.unit)]
        return min(found, key=_preference, default=None)

    def has(self, **levels: Level) -> bool:
        return all(self.case.get(factor) == level for factor, level in levels.items())

    @property
    def is_imported(self) -> bool:
        return all(result.source == "imported" for result in self.results)

    @property
    def machine(self) -> str:
        known = (each for each in self.experiment.provenance if each.testbed == self.testbed)
        return next(map(methods.machine, known), f"the testbed {self.testbed}")

    def circumstances(self, without: Collection[str] = ()) -> str:
        """Its levels in words, leaving out those that are defaults."""
        factors = WORKLOADS[self.experiment.workload].factors
        telling = [
            wording.level(name, level)
            for name, level in self.case.items()
            if name not in without and level is not None
            if name not in factors or level != factors[name].default_for(self.case)
        ]
        return ", ".join(telling) or "the defaults"

    def departures(self, preferred: Case) -> int:
        """How many of its levels are neither the preferred ones nor the defaults."""
        workload = WORKLOADS[self.experiment.workload]
        return sum(
            self.case.get(name) != preferred.get(name, factor.default)
            for name, factor in workload.factors.items()
            if name in preferred or not (factor.required or callable(factor.default))
            if self.case.get(name) is not None
        )


def measurements(experiment: Results) -> Iterator[Measurement]:
    wholes = (each for each in experiment.results if not each.part and each.value is not None)
    for results in grouped(wholes, lambda r: (r.target, r.testbed, key(r.case))).values():
        yield Measurement(experiment, results[0].testbed, results[0].case, results)


def paired(experiment: Results, result: Result, baseline: Result) -> Comparison | None:
    """The experiment's own comparison of two of its results, if it has one with a ratio."""
    for each in experiment.comparisons:
        if (
            (each.metric, each.unit, each.part) == (result.metric, result.unit, result.part)
            and (each.case, each.testbed) == (result.case, result.testbed)
            and (each.baseline, each.baseline_testbed) == (baseline.case, baseline.testbed)
            and each.ratio is not None
        ):
            return each
    return None


def value(result: Result) -> float:
    """Of a result that a measurement holds, which is therefore known."""
    assert result.value is not None
    return result.value


def identity(name: Level, *kinds: Kind) -> Algorithm:
    found = [registry.identify(kind, str(name)) for kind in kinds or ("kem", "signature")]
    return next((each for each in found if each.family), found[0])


def link(experiment_id: str) -> Link:
    return Link(text=experiment_id, href=f"/ui/experiments/{experiment_id}")


def command(spec: dict[str, object]) -> Command:
    """One line that runs an experiment."""
    text = yaml.safe_dump(spec, default_flow_style=True, sort_keys=False, width=10_000).strip()
    return Command(command=f"echo {shlex.quote(text)} | pqlab run -")


def _preference(result: Result) -> int:
    return (*_UNITS_BY_PREFERENCE, result.unit).index(result.unit)
