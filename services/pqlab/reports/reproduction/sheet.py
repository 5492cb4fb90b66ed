"""What a check reads, and what it gives back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from pqlab.reports import evidence
from pqlab.reports.charts.axes import AxisUnit
from pqlab.reports.evidence import Measurement
from pqlab.reports.views.frame import grouped
from pqlab.workloads.registry import WORKLOADS
from pqlab_spec.common import Case, Unit
from pqlab_spec.results import Interval, Result, Results

from .studies import Study


class MissingError(Exception):
    """The experiment lacks a number that the claim is about."""


@dataclass(frozen=True)
class Line:
    """One of our figures beside what the study leads one to expect."""

    label: str
    value: float
    unit: AxisUnit
    holds: bool
    # The results that it was worked out from.
    basis: Sequence[Result]
    published: float | None = None
    # In words, where the study gives no single figure.
    expected: str = ""
    interval: Interval | None = None
    # Its interval reaches to both sides of what the test allows.
    is_close: bool = False


@dataclass
class Sheet:
    """The cases of one experiment, on one testbed, that meet a study's conditions."""

    study: Study
    measurements: list[Measurement] = field(repr=False)

    @property
    def experiment(self) -> Results:
        return self.measurements[0].experiment

    @property
    def is_the_studys_board(self) -> bool:
        return self.measurements[0].has(board="esp32")

    def get(self, metric: str, levels: Case, unit: Unit | None = None) -> Result:
        """Of the case with these levels that is otherwise nearest to the defaults."""
        matching = [m for m in self.measurements if m.has(**self.study.usual | levels)]
        for measured in sorted(matching, key=lambda each: each.departures(levels)):
            if result := measured.get(metric, unit):
                return result
        raise MissingError

    def twin(self, result: Result, levels: Case, against: Case) -> Result:
        """Of the case with the levels `against`, in the same circumstances as the result."""
        free = [
            name
            for name, factor in WORKLOADS[self.experiment.workload].factors.items()
            if not (name in levels or name in against or callable(factor.default))
            if result.case[name] is not None
        ]
        alike = [
            each
            for each in self.measurements
            if all(each.case[name] in (None, result.case[name]) for name in free)
        ]
        return Sheet(self.study, alike).get(result.metric, against, result.unit)


def sheets(study: Study, experiment: Results) -> Iterator[Sheet]:
    admitted = (
        each
        for each in evidence.measurements(experiment)
        if study.admits(each.case) and _has_its_names_levels(each) and not each.is_imported
    )
    for measurements in grouped(admitted, lambda each: each.testbed).values():
        yield Sheet(study, measurements)


def _has_its_names_levels(measured: Measurement) -> bool:
    """A medium room whose members were overridden is no longer the study's medium room."""
    if measured.experiment.workload != "matrix":
        return True
    factors = WORKLOADS["matrix"].factors
    return all(
        measured.case.get(name) == factors[name].default_for(measured.case)
        for name in ("members", "messages", "rotate_every", "max_age_hours")
    )
