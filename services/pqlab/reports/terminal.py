"""Results as tables for a terminal. All text goes in as `Text`, so none of it is read as markup."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from pqlab.workloads.registry import WORKLOADS
from pqlab_spec.experiment import Preview, Skipped
from pqlab_spec.results import Comparison, Provenance, Result, Results

from . import numbers
from .numbers import CaseNames
from .tidy import comparisons_by_result, result_key

_PREVIEWED_CASES = 100
# Their tables are too long to show what matters, so findings come first.
_MANY_METRICS = ("kemtls", "matrix", "chain")
_STYLES = {"same": "cyan", "inconclusive": "dim"}
_INTERVALS = "Brackets are 95% intervals. They describe this run, and machines drift between runs."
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


def render(results: Results) -> Iterator[RenderableType]:
    failed = [failure.case for failure in results.failures if failure.case]
    cases = [*{tuple(result.case.values()): result.case for result in results.results}.values()]
    cases += failed
    workload = WORKLOADS.get(results.workload)
    name = CaseNames(cases, workload.implied(cases) if workload else ())
    heading = f"  {results.id}, {results.status}" + (f", {name.shared}" if name.shared else "")
    yield Text.assemble((results.name, "bold"), heading)
    yield from _findings(results)
    by_place = defaultdict(list)
    for result in filter(_is_shown, results.results):
        by_place[result.target, result.testbed].append(result)
    marks = _Marks()
    compared = comparisons_by_result(results)
    rates = {metric.name for metric in workload.metrics if metric.as_rate} if workload else set()
    for place, measured in by_place.items():
        known = [p for p in results.provenance if (p.target, p.testbed) == place]
        yield _testbed(known) if known else _imported_testbed(results, place[1])
        yield ""
        yield _Figures(name, compared, rates, marks).table(measured)
        yield ""
    if not by_place:
        yield "There are no results."
    for line in (*_notes(results, name), *marks.legend()):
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

    def of(self, *subjects: Result | Comparison) -> str:
        texts = (f"{w.message} {w.advice}" for subject in subjects for w in subject.warnings)
        found = {self._numbers.setdefault(text, len(self._numbers) + 1) for text in texts}
        return " ".join(f"!{number}" for number in sorted(found))

    def legend(self) -> list[str]:
        return [f"!{number} {text}" for text, number in self._numbers.items()]


class _Figures:
    """One testbed's table: a group of rows for each metric."""

    def __init__(
        self,
        name: CaseNames,
        compared: dict[object, list[Comparison]],
        rates: set[str],
        marks: _Marks,
    ) -> None:
        self._name, self._compared, self._rates, self._marks = name, compared, rates, marks

    def table(self, measured: list[Result]) -> Table:
        groups = defaultdict(list)
        for result in measured:
            groups[_metric_label(result)].append(result)
        against = {
            self._against(c) for r in measured for c in self._compared.get(result_key(r), [])
        }
        only = against.pop() if len(against) == 1 else None
        rows: list[list[str | Text]] = []
        for label, results in groups.items():
            rows.append([Text(label, "bold"), *[""] * 6])
            rows += (row for result in results for row in self._rows(result, only))
        headings = ["", "value>", "per second>", "against"]
        return table([*headings, f"against {only}>" if only else "ratio>", "verdict", ""], rows)

    def _rows(self, result: Result, only: str | None) -> Iterator[list[str | Text]]:
        value = result.value or 0
        has_rate = (
            result.metric in self._rates and result.unit == "ns" and value and not result.part
        )
        cells: list[str | Text] = [
            " " + self._name(result.case),
            numbers.quantity(value, result.unit, None if result.exact else result.ci),
            numbers.figure(float(f"{1e9 / value:.3g}")) if has_rate else "",
        ]
        comparisons = self._compared.get(result_key(result), [])
        if not comparisons:
            yield [*cells, "", "", "", self._marks.of(result)]
        for each in comparisons:
            constant = each.ci and each.ci[0] == each.ci[1]
            colour = "green" if each.verdict == result.better else "yellow"
            yield [
                *cells,
                "" if only else self._against(each),
                numbers.ratio(each.ratio, None if constant else each.ci),
                Text(
                    each.verdict or "not paired",
                    _STYLES.get(each.verdict or "inconclusive", colour),
                ),
                self._marks.of(result, each),
            ]

    def _against(self, comparison: Comparison) -> str:
        if comparison.baseline_target != comparison.target:
            return f"{comparison.baseline_target} ({comparison.baseline_testbed})"
        changed = [k for k, level in comparison.baseline.items() if comparison.case.get(k) != level]
        return self._name({factor: comparison.baseline[factor] for factor in changed}) or "its twin"


def _metric_label(result: Result) -> str:
    qualities = [*result.part.values()]
    # A board gives each time twice, and the two must not share a group.
    if result.unit == "cycles":
        qualities.append(result.unit)
    if result.source != "measured":
        qualities.append(result.source)
    # A size that is the same in every sample is its own mean, and needs no such label.
    if result.unit not in ("B", "count"):
        qualities.append(result.statistic)
    return f"{result.metric} ({', '.join(qualities)})" if qualities else result.metric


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
    if any(result.ci and not result.exact for result in results.results):
        yield _INTERVALS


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
