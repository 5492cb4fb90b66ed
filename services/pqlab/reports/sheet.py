"""Every result as a line to filter and page through.

A sheet is far smaller than the results that it was made from, so several can be kept in memory.
"""

import sys
from collections import defaultdict
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pqlab.algorithms.names import fold
from pqlab.workloads.registry import WORKLOADS
from pqlab_spec.common import Source, Statistic, Unit
from pqlab_spec.results import Comparison, Doubt, Interval, Result, Results, Verdict

from . import cycles, methods, numbers
from .comparable import Medians
from .numbers import CaseNames
from .tidy import comparisons_by_result, result_key


class Heading(NamedTuple):
    """What the lines of one table share."""

    metric: str
    part: str
    unit: Unit
    source: Source
    target: str
    testbed: str


class Against(NamedTuple):
    baseline: str
    ratio: float | None
    ci: Interval | None
    verdict: Verdict | None
    better: str  # the verdict that would be good news
    by_mean: bool  # though a side shows its median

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
    statistic: Statistic
    cycles: tuple[str, str] | None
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
    # For each target and testbed: how disturbed it was, and the warnings that all its timings have.
    conditions: dict[tuple[str, str], list[str]]
    notes: list[str]
    version: str
    intervals: str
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


def of(whole: Results) -> Sheet:
    results, core_cycles = cycles.set_apart(whole)
    medians = Medians(results.results)
    by_place = defaultdict(list)
    for result in results.results:
        by_place[result.target, result.testbed].append(result)
    shared = {place: methods.shared_warnings(found) for place, found in by_place.items()}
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
        counted = core_cycles.of(result)
        in_cycles = _apart(numbers.cycles(counted.value or 0, counted.ci)) if counted else None
        value = result.value, result.ci, result.exact, result.statistic
        figures = heading, case, position, *value, in_cycles, result.n
        said = shared[result.target, result.testbed]
        comparisons = compared.get(result_key(result), [])
        if not comparisons:
            lines.append(Line(*figures, None, _warnings(said, result)))
        for each in comparisons:
            twins = position, each.target, each.baseline_target, each.baseline_testbed
            baselines[twins] = baselines.get(twins) or _baseline(each, name)
            outcome = each.verdict, result.better, medians.give_way_to_means(result, each)
            against = Against(baselines[twins], each.ratio, each.ci, *outcome)
            lines.append(Line(*figures, against, _warnings(said, result, each)))
    meanings = {metric.name: metric.help for metric in workload.metrics} if workload else {}
    metrics = {heading.metric: meanings.get(heading.metric, "") for heading in tables}
    order = [*meanings, *metrics]
    headings = sorted(tables, key=lambda heading: (bool(heading.part), order.index(heading.metric)))
    return Sheet(
        lines=[line for heading in headings for line in tables[heading]],
        shared=name.shared,
        metrics={metric: metrics[metric] for metric in order if metric in metrics},
        testbeds=list(dict.fromkeys(heading.testbed for heading in tables)),
        conditions={place: _conditions(found, shared[place]) for place, found in by_place.items()},
        notes=results.notes,
        version=methods.version(results),
        intervals=methods.intervals(results),
        compares=bool(results.comparisons),
    )


def _holds(case: str, word: str) -> bool:
    """`payload=16` means that level, and not 160 too."""
    return word.lower() in case.lower().split() if "=" in word else fold(word) in fold(case)


def _heading(result: Result) -> Heading:
    part = ", ".join(f"{key} {value}" for key, value in result.part.items())
    place = result.target, result.testbed
    return Heading(result.metric, part, result.unit, result.source, *place)


def _conditions(results: list[Result], shared: list[Doubt]) -> list[str]:
    warnings = (f"All timings: {methods.advised(each)}" for each in shared)
    return [text for text in (methods.disturbance(results), *warnings) if text]


def _warnings(shared: list[Doubt], *subjects: Result | Comparison) -> tuple[str, ...]:
    return tuple(map(sys.intern, methods.own_warnings(shared, *subjects)))


def _baseline(comparison: Comparison, name: CaseNames) -> str:
    if comparison.baseline_target != comparison.target:
        return f"{comparison.baseline_target} ({comparison.baseline_testbed})"
    changed = {k: level for k, level in comparison.baseline.items() if comparison.case[k] != level}
    return name(changed) or "its twin"


def _apart(shown: str) -> tuple[str, str]:
    """A value and its interval."""
    value, _, interval = shown.partition(" [")
    return value, interval.removesuffix("]")
