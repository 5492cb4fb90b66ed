"""Finding an algorithm and its classical twin among the stored results."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from pqlab.experiments import finding
from pqlab.reports import evidence
from pqlab.reports.charts.marks import Mark
from pqlab.reports.comparable import alike, named_statistic
from pqlab.reports.evidence import Measurement
from pqlab.reports.views.frame import grouped
from pqlab.store.database import Database
from pqlab_spec.common import Statistic
from pqlab_spec.results import Comparison, Result, Results

from .settings import Setting

# Of each workload, among those that have the algorithm.
MOST_EXPERIMENTS = 20


@dataclass(frozen=True)
class Cost:
    name: str
    result: Result
    baseline: Result
    # Without one, the ratio is that of two values and has no interval.
    comparison: Comparison | None

    @property
    def ratio(self) -> float:
        if self.comparison and self.comparison.ratio is not None:
            return self.comparison.ratio
        return evidence.value(self.result) / evidence.value(self.baseline)

    @property
    def statistic(self) -> Statistic | None:
        return named_statistic(self.result) or named_statistic(self.baseline)

    def mark(self, label: str = "", series: str = "", panel: str = "") -> Mark:
        exact = self.result.exact and self.baseline.exact
        interval = self.comparison.ci if self.comparison and not exact else None
        doubts = [*self.result.warnings, *self.baseline.warnings]
        distinct = list({each.message: each for each in doubts}.values())
        figure = self.ratio, self.result.source, interval, exact, distinct
        return Mark(*figure, label, series, panel, statistic=self.statistic)


@dataclass(frozen=True)
class Pair:
    setting: Setting
    measured: Measurement
    twin: Measurement

    def costs(self) -> Iterator[Cost]:
        for metric, name in self.setting.costs.items():
            result = self.measured.get(metric)
            baseline = result and self.twin.get(metric, result.unit)
            if not (result and baseline):
                continue
            result, baseline = alike([result, baseline])
            if result.value and baseline.value:
                comparison = evidence.paired(self.measured.experiment, result, baseline)
                yield Cost(name, result, baseline, comparison)


def newest_pairs(database: Database, setting: Setting, algorithm: str) -> list[Pair]:
    """The newest of pqlab's own, and the newest that was imported."""
    found: dict[bool, Pair] = {}
    forms = setting.forms(algorithm)
    for experiment in finding.newest(database, setting.workload, forms, limit=MOST_EXPERIMENTS):
        if pair := _most_usual(experiment, setting, forms):
            found.setdefault(pair.measured.is_imported, pair)
    return [found[imported] for imported in sorted(found)]


def _most_usual(experiment: Results, setting: Setting, forms: list[str]) -> Pair | None:
    free = {*setting.factors, *setting.following}

    def circumstances(each: Measurement) -> Hashable:
        return each.testbed, *(pair for pair in each.case.items() if pair[0] not in free)

    def unusual(pair: Pair) -> tuple[int, ...]:
        case = pair.measured.case
        return (
            -sum(case.get(factor) in forms for factor in setting.factors),
            min(forms.index(str(case[f])) for f in setting.factors if case.get(f) in forms),
            pair.twin.departures(setting.usual | setting.baseline),
            pair.measured.departures(setting.usual),
        )

    pairs = [
        Pair(setting, measured, twin)
        for cases in grouped(evidence.measurements(experiment), circumstances).values()
        for measured in cases
        if any(measured.case.get(factor) in forms for factor in setting.factors)
        for twin in cases
        if _is_classical(twin, setting)
    ]
    return next((pair for pair in sorted(pairs, key=unusual) if any(pair.costs())), None)


def _is_classical(measurement: Measurement, setting: Setting) -> bool:
    """A factor that does not apply, as a KEM in classical Olm, is as good as a classical one."""
    names = (measurement.case.get(factor) for factor in (*setting.factors, *setting.implies("")))
    return all(name is None or evidence.identity(name).family == "classical" for name in names)
