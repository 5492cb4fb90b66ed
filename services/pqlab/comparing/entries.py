"""Results in a form that can be matched across experiments."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from pqlab.experiments import results
from pqlab.store import experiments
from pqlab.store.database import Database
from pqlab.workloads import registry
from pqlab_spec.common import Case, Level, Statistic, Unit
from pqlab_spec.results import Interval, Result, Results

Levels = frozenset[tuple[str, Level]]

# One timing may be given in several of these.
CLOCKS: tuple[Unit, ...] = ("ns", "cycles", "ticks")


class Measure(NamedTuple):
    """What a figure measures. Figures that differ in this are never divided."""

    workload: str
    metric: str
    part: frozenset[tuple[str, str]]
    unit: Unit


@dataclass(frozen=True)
class Stored:
    number: int  # the order of submission
    created_at: datetime
    results: Results


@dataclass(frozen=True, eq=False)
class Entry:
    stored: Stored
    result: Result
    case: Case  # with the factors that came after it was measured
    levels: Levels
    measure: Measure

    @property
    def series(self) -> tuple[object, ...]:
        """The same in every run of this figure."""
        return self.measure, self.levels, self.result.source, self.result.testbed

    @property
    def figure(self) -> tuple[object, ...]:
        """The same for each unit that one result is given in."""
        result, (workload, metric, part, unit) = self.result, self.measure
        place = result.source, result.target, result.testbed
        return workload, metric, part, kind_of(unit), self.levels, place

    @property
    def analysis(self) -> int | None:
        """The version of pqlab's analysis that made it. None for another tool's figure."""
        return None if self.stored.results.origin else self.stored.results.analysis

    @property
    def rounds(self) -> int:
        """Those that the figure rests on."""
        result = self.result
        return (result.undisturbed_rounds or 0) if result.basis == "undisturbed" else result.n

    def value(self, statistic: Statistic) -> float | None:
        return self.result.median if statistic == "median" else self.result.mean

    def interval(self, statistic: Statistic) -> Interval | None:
        if statistic == self.result.statistic:
            return self.result.ci
        return self.result.mean_ci if statistic == "mean" else None


def load(database: Database, experiment_id: str) -> Stored:
    with database.reading() as session:
        row = experiments.get(session, experiment_id)
    return Stored(row.number, row.created_at, results.load(database, row.id))


def of(stored: Stored) -> list[Entry]:
    workload = stored.results.workload
    completed: dict[Levels, tuple[Case, Levels]] = {}
    found = []
    for result in stored.results.results:
        if (given := levels_of(result.case)) not in completed:
            case = registry.complete(workload, result.case)
            completed[given] = case, levels_of(case)
        measure = Measure(workload, result.metric, frozenset(result.part.items()), result.unit)
        found.append(Entry(stored, result, *completed[given], measure))
    return found


def kind_of(unit: Unit) -> str:
    return "time" if unit in CLOCKS else unit


def levels_of(case: Case) -> Levels:
    return frozenset((name, level) for name, level in case.items() if level is not None)
