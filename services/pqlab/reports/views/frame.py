"""One experiment's results on one testbed, and ways to choose and name its cases."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from pqlab.reports import numbers, wording
from pqlab.reports.comparable import are_mixed, by_mean
from pqlab.reports.cycles import CoreCycles
from pqlab.reports.document import Section
from pqlab.workloads.definition import Workload
from pqlab_spec.common import Case, Level, Unit
from pqlab_spec.results import Comparison, Result

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)
Namer = Callable[[Case], str]

MOST_ROWS = 130


@dataclass
class View:
    findings: list[str] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)


def key(case: Case) -> Hashable:
    """The factors of one experiment's cases are in one order."""
    return *case, *case.values()


def grouped(items: Iterable[Item], by: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[by(item)].append(item)
    return dict(groups)


def _factors(cases: Iterable[Case]) -> list[str]:
    return list(dict.fromkeys(name for names in dict.fromkeys(map(tuple, cases)) for name in names))


def _comparable(results: Sequence[Result], by: Callable[[Result], Hashable]) -> list[Result]:
    mixed = {name for name, group in grouped(results, by).items() if are_mixed(group)}
    made = (by_mean(each) if mixed and by(each) in mixed else each for each in results)
    return [each for each in made if each.value is not None]


class Frame:
    """A metric has one statistic for all cases. Results without a value are left out."""

    def __init__(
        self,
        id: str,
        workload: Workload | None,
        results: Iterable[Result],
        comparisons: Iterable[Comparison],
        cycles: CoreCycles | None = None,
    ) -> None:
        self.id = id
        self.workload = workload
        self.cycles = cycles or CoreCycles()
        self.results = _comparable(list(results), lambda each: (each.metric, each.unit))
        self.comparisons = list(comparisons)
        self._of_case = grouped(self.results, lambda result: key(result.case))
        self._of_metric = grouped(self.comparisons, lambda each: each.metric)
        self._compared: dict[str, dict[Hashable, list[Comparison]]] = {}
        self.cases = [results[0].case for results in self._of_case.values()]

    def joining(self, metrics: Collection[str]) -> "Frame":
        """To add these metrics up or take their shares: they have one statistic between them."""
        joined = [result for result in self.results if result.metric in metrics]
        results = _comparable(joined, lambda each: each.unit)
        return Frame(self.id, self.workload, results, [], self.cycles)

    def at(self, case: Case, metric: str, unit: Unit | None = None, **part: str) -> Result | None:
        """In the unit that the workload declares, unless another is asked for."""
        return next((r for r in self._of(case, metric, unit) if r.part == part), None)

    def each(
        self, cases: Iterable[Case], metric: str, unit: Unit | None = None, **part: str
    ) -> list[Result]:
        return [result for case in cases if (result := self.at(case, metric, unit, **part))]

    def parts(self, case: Case, metric: str, by: str, unit: Unit | None = None) -> list[Result]:
        return [result for result in self._of(case, metric, unit) if [*result.part] == [by]]

    def _of(self, case: Case, metric: str, unit: Unit | None) -> list[Result]:
        found = [result for result in self._of_case.get(key(case), ()) if result.metric == metric]
        if found and unit is None and self.workload:
            unit = self.workload.metric(metric, found[0].unit).unit
        return [result for result in found if unit in (None, result.unit)]

    def compared(self, result: Result) -> list[Comparison]:
        """Several only against a target that had several testbeds."""
        if result.metric not in self._compared:
            of_metric = self._of_metric.get(result.metric, [])
            self._compared[result.metric] = grouped(of_metric, lambda each: key(each.case))
        return [
            each
            for each in self._compared[result.metric].get(key(result.case), ())
            if (each.part, each.unit, each.source) == (result.part, result.unit, result.source)
        ]

    def ratio(self, case: Case, other: Case, metric: str) -> float | None:
        """The experiment's own if it compared the two, and otherwise that of their values."""
        ours, theirs = self.at(case, metric), self.at(other, metric)
        if not (ours and ours.value and theirs and theirs.value):
            return None
        paired = (each.ratio for each in self.compared(ours) if each.baseline == other)
        return next(paired, ours.value / theirs.value)

    def varying(self, cases: Sequence[Case]) -> list[str]:
        """The factors in which the cases differ, other than by following another factor."""
        differing = [
            name
            for name in _factors(cases)
            if any(case.get(name) != cases[0].get(name) for case in cases)
        ]
        return [name for name in differing if not self._only_follows(name, cases)]

    def _only_follows(self, name: str, cases: Sequence[Case]) -> bool:
        if self.workload is None:
            return False
        factor = self.workload.factors[name]
        applicable = [case for case in cases if factor.applies(case)]
        return len({case[name] for case in applicable}) < 2 or (
            callable(factor.default)
            and all(case[name] == factor.default(case) for case in applicable)
        )

    def _applies(self, name: str, case: Case) -> bool:
        if self.workload is None:
            return case.get(name) is not None
        return self.workload.factors[name].applies(case)

    def namer(
        self, cases: Sequence[Case], without: Collection[str] = (), always: Collection[str] = ()
    ) -> Namer:
        """Tells the cases apart, given that something else shows the factors `without`."""
        varying = self.varying(cases)
        factors = [
            name
            for name in _factors(cases)
            if name not in without and (name in varying or name in always)
        ]

        def levels(case: Case) -> list[tuple[str, Level]]:
            return [(name, case[name]) for name in factors if self._applies(name, case)]

        def brief(case: Case) -> str:
            return ", ".join(wording.level(*pair) for pair in levels(case))

        def spelled_out(case: Case) -> str:
            return ", ".join(f"{name}={wording.algorithm(level)}" for name, level in levels(case))

        unambiguous = len(set(map(brief, cases))) == len({tuple(levels(case)) for case in cases})
        return brief if unambiguous else spelled_out

    def row_namer(self, cases: Sequence[Case], without: Collection[str] = ()) -> Namer:
        """Never empty: a case that nothing sets apart gets its algorithm or first factor."""
        name = self.namer(cases, without)
        if not all(map(name, cases)):
            first = [factor for case in cases[:1] for factor in case if factor not in without]
            first.sort(key=lambda factor: factor != "algorithm")
            name = self.namer(cases, without, always=first[:1])
        return lambda case: name(case) or "the case"

    def fitting(self, cases: Sequence[Case], most: int = MOST_ROWS) -> tuple[list[Case], str]:
        """As many cases as a chart can hold, fixing the last factors first; and which they are."""
        kept, said = list(cases), ""
        shown = self.varying(cases) if len(cases) > most else []
        while len(kept) > most and len(shown) > 1:
            shown.pop()
            kept, said = self.hold(cases, shown)
        if len(kept) > most:
            return kept[:most], f"{said} Only the first {most} of {len(kept):,} are shown."
        return kept, said

    def hold(
        self,
        cases: Sequence[Case],
        shown: Collection[str],
        prefer: Mapping[str, Level] | None = None,
    ) -> tuple[list[Case], str]:
        """The cases at one level of each factor that is not shown, and a sentence that says so.

        The level is the preferred one, the default, or else that of the most cases.
        """
        kept, held = list(cases), []
        while others := [name for name in self.varying(kept) if name not in shown]:
            name = others[0]
            levels = Counter(case.get(name) for case in kept if self._applies(name, case))
            wanted = [(prefer or {})[name]] if name in (prefer or {}) else []
            if self.workload and not callable(default := self.workload.factors[name].default):
                wanted.append(default)
            level = next((each for each in wanted if levels[each]), levels.most_common(1)[0][0])
            narrower = [c for c in kept if c.get(name) == level or not self._applies(name, c)]
            if len(narrower) == len(kept):
                # Only some cases have this factor at all.
                narrower = [case for case in kept if self._applies(name, case)]
            kept = narrower
            held.append(wording.level(name, level))
        if not held:
            return kept, ""
        return kept, f" For {', '.join(held)} ({len(kept):,} of {len(cases):,} cases)."

    def shared(self, cases: Sequence[Case]) -> str:
        """The levels that the cases have in common."""
        common = []
        for name in _factors(cases):
            levels = {case[name] for case in cases if self._applies(name, case)}
            if len(levels) == 1 and name != "replicate" and None not in levels:
                common.append(f"{name} {wording.algorithm(numbers.level(levels.pop()))}")
        return ", ".join(common)
