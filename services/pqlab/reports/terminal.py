"""Results as tables for a terminal. All text goes in as `Text`, so none of it is read as markup."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from rich import box
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.table import Table
from rich.text import Text

from pqlab.workloads.registry import WORKLOADS
from pqlab_spec.experiment import Preview, Skipped
from pqlab_spec.results import Comparison, Doubt, Provenance, Result, Results

from . import cycles, methods, numbers, wording
from .comparable import Medians, named_statistic
from .numbers import CaseNames
from .tidy import comparisons_by_result, in_workloads_order, result_key

_PREVIEWED_CASES = 100
# Their tables are too long to show what matters, so findings come first.
_MANY_METRICS = ("kemtls", "matrix", "chain")
_RATE = "per second>"
_STYLES = {"same": "cyan", "inconclusive": "dim"}
_BY_MEAN = "A ratio by mean is that of both sides' means, though one of their rows gives a median."
_STUDY_STATISTICS = (
    "Compared by the Matrix study's statistics: ratios of medians; Shapiro-Wilk, then a t test or "
    "Wilcoxon's; Holm's correction. JSON and CSV give each test and the interval of the difference."
)


def table(headings: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> Table:
    """A heading that ends in `>` is aligned right. A column with nothing in it is left out."""
    rows = list(rows)
    used = [n for n in range(len(headings)) if not rows or any(row[n] for row in rows)]
    made = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in (headings[n] for n in used):
        right = heading.endswith(">")
        made.add_column(
            Text(heading.rstrip(">")), justify="right" if right else "left", overflow="fold"
        )
    for row in rows:
        made.add_row(*(Text.assemble(row[n]) for n in used))
    return made


def render(whole: Results) -> Iterator[RenderableType]:
    results, core_cycles = cycles.set_apart(whole)
    failed = [failure.case for failure in results.failures if failure.case]
    cases = [*{tuple(result.case.values()): result.case for result in results.results}.values()]
    cases += failed
    workload = WORKLOADS.get(results.workload)
    name = CaseNames(cases, workload.implied(cases) if workload else ())
    facts = filter(None, [results.id, results.status, methods.version(results), name.shared])
    yield Text.assemble((results.name, "bold"), f"  {', '.join(facts)}")
    yield from _findings(results)
    by_place = defaultdict(list)
    for result in filter(_is_shown, in_workloads_order(results)):
        by_place[result.target, result.testbed].append(result)
    marks = _Marks()
    figures = _Figures(results, core_cycles, name, marks)
    for place, measured in by_place.items():
        known = [p for p in results.provenance if (p.target, p.testbed) == place]
        yield _testbed(known) if known else _imported_testbed(results, place[1])
        yield ""
        shared = methods.shared_warnings(measured)
        yield figures.table(measured, shared)
        yield ""
        if disturbance := methods.disturbance(measured):
            yield Text(disturbance)
        yield from (Text(f"! All timings: {methods.advised(each)}") for each in shared)
        if len(by_place) > 1 and (disturbance or shared):
            yield ""
    if not by_place:
        yield "There are no results."
    by_mean = [_BY_MEAN] if figures.said_by_mean else []
    for line in (*_notes(results, name), *by_mean, *marks.legend()):
        yield Text(line)
    for failure in results.failures:
        subject = name(failure.case) if failure.case else "A job"
        yield Text(f"{subject} failed on {failure.target}: {failure.reason}", "red")


def _is_shown(result: Result) -> bool:
    """Each operation's memory would double a table's length, and the peak stands for them."""
    is_memory = result.metric in ("stack", "heap") and "operation" in result.part
    return not is_memory or result.source == "imported"  # a file may give no peak


def _findings(results: Results) -> Iterator[RenderableType]:
    if results.workload not in _MANY_METRICS or not results.results:
        return
    from . import compose  # only these workloads need the charts' code

    yield ""
    yield from (Text(f"- {finding}") for finding in compose.findings(results))
    yield Text(f"For the charts: pqlab report {results.id} -o report.html", "dim")
    yield ""


class _Marks:
    """Numbers the warnings, so that each is spelled out once."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def of(self, shared: Sequence[Doubt], *subjects: Result | Comparison) -> str:
        texts = methods.own_warnings(shared, *subjects)
        found = {self._numbers.setdefault(text, len(self._numbers) + 1) for text in texts}
        return " ".join(f"!{number}" for number in sorted(found))

    def legend(self) -> list[str]:
        return [f"!{number} {text}" for text, number in self._numbers.items()]


@dataclass
class _Fitted:
    """A table that gives up its rates, which only restate the times, before it wraps its rows."""

    headings: list[str]
    rows: list[list[str | Text]]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        made, roomy = table(self.headings, self.rows), options.update_width(options.max_width + 1)
        if console.measure(made, options=roomy).maximum > options.max_width:
            at = self.headings.index(_RATE)
            made = table(self.headings, ([*row[:at], "", *row[at + 1 :]] for row in self.rows))
        yield made


class _Figures:
    """A testbed's table has a group of rows for each metric."""

    def __init__(
        self, results: Results, core_cycles: cycles.CoreCycles, name: CaseNames, marks: _Marks
    ) -> None:
        workload = WORKLOADS.get(results.workload)
        self._rates = {m.name for m in workload.metrics if m.as_rate} if workload else set()
        self._compared = comparisons_by_result(results)
        self._medians = Medians(results.results)
        self._cycles, self._name, self._marks = core_cycles, name, marks
        self.said_by_mean = False

    def table(self, measured: list[Result], shared: Sequence[Doubt]) -> _Fitted:
        groups = defaultdict(list)
        for result in measured:
            part = () if self._is_half(result) else result.part.values()
            groups[result.metric, *part, *_qualities(result)].append(result)
        against = {
            self._against(c) for r in measured for c in self._compared.get(result_key(r), [])
        }
        only = against.pop() if len(against) == 1 else None
        ratio = f"against {only}>" if only else "ratio>"
        headings = ["", "value>", "cycles>", _RATE, "against", ratio, "verdict", ""]
        rows: list[list[str | Text]] = []
        for (metric, *qualities), results in groups.items():
            statistics = {each for each in map(named_statistic, results) if each}
            mixed = len(statistics) > 1
            label = metric + wording.aside(*qualities, *(() if mixed else statistics))
            rows.append([Text(label, "bold"), *[""] * (len(headings) - 1)])
            for result in results:
                half = self._is_half(result) and f"  {', '.join(result.part.values())}"
                case = half or self._name(result.case)
                case += wording.aside(named_statistic(result)) if mixed else ""
                cells = [f" {case}", *self._values(result)]
                rows += ([*cells, *rest] for rest in self._ratios(result, only, shared))
        return _Fitted(headings, rows)

    def _is_half(self, result: Result) -> bool:
        """Of a hybrid's operation. It has a row under the whole's, and no group of its own."""
        return bool(result.part) and result.metric in self._rates and result.source == "measured"

    def _values(self, result: Result) -> list[str]:
        value, counted = result.value or 0, self._cycles.of(result)
        has_rate = (
            result.metric in self._rates and result.unit == "ns" and value and not result.part
        )
        return [
            numbers.quantity(value, result.unit, None if result.exact else result.ci),
            numbers.cycles(counted.value or 0, counted.ci, brackets=False) if counted else "",
            numbers.figure(float(f"{1e9 / value:.3g}")) if has_rate else "",
        ]

    def _ratios(
        self, result: Result, only: str | None, shared: Sequence[Doubt]
    ) -> Iterator[list[str | Text]]:
        comparisons = self._compared.get(result_key(result), [])
        if not comparisons:
            yield ["", "", "", self._marks.of(shared, result)]
        for each in comparisons:
            colour = "green" if each.verdict == result.better else "yellow"
            style = _STYLES.get(each.verdict or "inconclusive", colour)
            by_mean = " by mean" if self._medians.give_way_to_means(result, each) else ""
            self.said_by_mean |= bool(by_mean)
            yield [
                "" if only else self._against(each),
                wording.ratio(each),
                Text.assemble((each.verdict or "not paired", style), by_mean),
                self._marks.of(shared, result, each),
            ]

    def _against(self, comparison: Comparison) -> str:
        if comparison.baseline_target != comparison.target:
            return f"{comparison.baseline_target} ({comparison.baseline_testbed})"
        changed = [k for k, level in comparison.baseline.items() if comparison.case.get(k) != level]
        return self._name({factor: comparison.baseline[factor] for factor in changed}) or "its twin"


def _qualities(result: Result) -> Iterator[str]:
    """What sets a group apart from others of its metric."""
    # A board gives each time twice, and so may another tool.
    if result.unit in ("cycles", "ticks"):
        yield result.unit
    if result.source != "measured":
        yield result.source


def _testbed(provenance: list[Provenance]) -> Text:
    first = provenance[0]
    rounds = sum(len(each.rounds) for each in provenance)
    model = numbers.processor(first.host.hardware.model)
    return Text(f"{rounds} rounds on {first.target}: {model}, testbed {first.testbed}", "dim")


def _imported_testbed(results: Results, testbed: str) -> Text:
    machine = results.origin.machine if results.origin else None
    return Text(f"imported: {machine or 'a machine not described'}, testbed {testbed}", "dim")


def _notes(results: Results, name: CaseNames) -> Iterator[str]:
    code: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for result in results.results:
        details = result.details
        if details.library:
            path = f" ({details.code_path})" if details.code_path else ""
            code[details.library + path][name(result.case)] = None
    for library, cases in code.items():
        listing = ", ".join(cases) if len(cases) <= 6 else f"{len(cases)} cases"
        yield f"{library}: {listing}"
    yield from dict.fromkeys(note for result in results.results for note in result.details.notes)
    yield from _skipped_notes(results.skipped)
    yield from results.notes
    if results.statistics == "study":
        yield _STUDY_STATISTICS
    if about_intervals := methods.intervals(results):
        yield about_intervals


def _skipped_notes(skipped: Sequence[Skipped]) -> Iterator[str]:
    for reason, count in Counter(each.reason for each in skipped).items():
        yield f"Skipped {count} {'case' if count == 1 else 'cases'}: {reason}"


def render_preview(preview: Preview) -> Iterator[RenderableType]:
    factors = list(preview.cases[0])
    shown = preview.cases[:_PREVIEWED_CASES]
    yield Text.assemble(
        (preview.name, "bold"),
        f"  {len(preview.cases):,} cases, {preview.comparisons:,} compared with a twin, "
        f"{preview.rounds} rounds on {', '.join(preview.targets)}: "
        f"about {numbers.duration(preview.estimated_seconds)}",
    )
    yield table(
        factors, ([numbers.level(v) if v is not None else "" for v in c.values()] for c in shown)
    )
    if len(shown) < len(preview.cases):
        yield f"and {len(preview.cases) - len(shown):,} more; --format csv lists them all"
    yield from map(Text, [*_skipped_notes(preview.skipped), *preview.notes])
    yield ""
