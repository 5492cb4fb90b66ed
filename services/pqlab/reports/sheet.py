"""Every result as a line to filter and page through.

A sheet is far smaller than the results that it was made from, so several can be kept in memory.
"""

import sys
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pqlab.algorithms.names import fold
from pqlab.workloads.registry import WORKLOADS
from pqlab_spec.common import Source, Unit
from pqlab_spec.results import Comparison, Interval, Result, Results, Verdict

from . import numbers
from .numbers import CaseNames
from .tidy import comparisons_by_result, result_key


class Heading(NamedTuple):
    """What the lines of one table share."""

    metric: str
    part: str
    unit: Unit
    source: Source
    statistic: str
    target: str
    testbed: str


class Against(NamedTuple):
    baseline: str
    ratio: float | None
    ci: Interval | None
    verdict: Verdict | None
    better: str  # the verdict that would be good news

    @property
    def outcome(self) -> Literal["better", "worse", "neither"]:
        if self.verdict not in ("lower", "higher"):
            return "neither"
        return "better" if self.verdict == self.better else "worse"

    @property
    def shown(self) -> tuple[str, str]:
        constant = self.ci and self.ci[0] == self.ci[1]
        return _apart(numbers.ratio(self.ratio, None if constant else self.ci))


class Line(NamedTuple):
    heading: Heading
    case: str
    position: int  # among the cases that have results
    value: float | None
    ci: Interval | None
    exact: bool
    rounds: int
    against: Against | None
    warnings: tuple[str, ...]

    @property
    def shown(self) -> tuple[str, str]:
        if self.value is None:
            return "not known", ""
        interval = None if self.exact else self.ci
        return _apart(numbers.quantity(self.value, self.heading.unit, interval))


@dataclass(frozen=True)
class Sheet:
    lines: list[Line]
    shared: str  # the levels that all cases have
    metrics: dict[str, str]  # with what each means
    testbeds: list[str]
    notes: list[str]
    compares: bool

    def select(self, metric: str = "", testbed: str = "", words: str = "") -> list[Line]:
        cases = {line.case for line in self.lines}
        wanted = {case for case in cases if all(_holds(case, word) for word in words.split())}
        return [
            line
            for line in self.lines
            if line.case in wanted
            and metric in ("", line.heading.metric)
            and testbed in ("", line.heading.testbed)
        ]


def of(results: Results) -> Sheet:
    workload = WORKLOADS.get(results.workload)
    cases = {tuple(result.case.items()): result.case for result in results.results}
    name = CaseNames([*cases.values()], workload.implied([*cases.values()]) if workload else ())
    named = {key: (name(case), position) for position, (key, case) in enumerate(cases.items())}
    compared = comparisons_by_result(results)
    baselines: dict[object, str] = {}
    tables: dict[Heading, list[Line]] = {}
    for result in results.results:
        lines = tables.setdefault(heading := _heading(result), [])
        case, position = named[tuple(result.case.items())]
        heading = lines[0].heading if lines else heading  # one object serves the whole table
        figures = heading, case, position, result.value, result.ci, result.exact, result.n
        comparisons = compared.get(result_key(result), [])
        if not comparisons:
            lines.append(Line(*figures, None, _warnings(result)))
        for each in comparisons:
            twins = position, each.target, each.baseline_target, each.baseline_testbed
            baselines[twins] = baselines.get(twins) or _baseline(each, name)
            against = Against(baselines[twins], each.ratio, each.ci, each.verdict, result.better)
            lines.append(Line(*figures, against, _warnings(result, each)))
    meanings = {metric.name: metric.help for metric in workload.metrics} if workload else {}
    metrics = {heading.metric: meanings.get(heading.metric, "") for heading in tables}
    order = [*meanings, *metrics]
    headings = sorted(tables, key=lambda heading: (bool(heading.part), order.index(heading.metric)))
    return Sheet(
        lines=[line for heading in headings for line in tables[heading]],
        shared=name.shared,
        metrics={metric: metrics[metric] for metric in order if metric in metrics},
        testbeds=list(dict.fromkeys(heading.testbed for heading in tables)),
        notes=results.notes,
        compares=bool(results.comparisons),
    )


def _holds(case: str, word: str) -> bool:
    """`payload=16` means that level, and not 160 too."""
    return word.lower() in case.lower().split() if "=" in word else fold(word) in fold(case)


def _heading(result: Result) -> Heading:
    part = ", ".join(f"{key} {value}" for key, value in result.part.items())
    place = result.target, result.testbed
    return Heading(result.metric, part, result.unit, result.source, result.statistic, *place)


def _warnings(*subjects: Result | Comparison) -> tuple[str, ...]:
    return tuple(sys.intern(f"{w.message} {w.advice}") for each in subjects for w in each.warnings)


def _baseline(comparison: Comparison, name: CaseNames) -> str:
    if comparison.baseline_target != comparison.target:
        return f"{comparison.baseline_target} ({comparison.baseline_testbed})"
    changed = {k: level for k, level in comparison.baseline.items() if comparison.case[k] != level}
    return name(changed) or "its twin"


def _apart(shown: str) -> tuple[str, str]:
    """A value and its interval."""
    value, _, interval = shown.partition(" [")
    return value, interval.removesuffix("]")
