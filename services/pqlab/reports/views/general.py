"""The view of any results: each metric's values, and their ratios to the baseline."""

from collections import Counter
from collections.abc import Iterator, Sequence

from pqlab.reports import wording
from pqlab.reports.charts import plots
from pqlab.reports.charts.axes import Axis
from pqlab.reports.charts.marks import Mark, slug
from pqlab.reports.comparable import named_statistic
from pqlab.reports.document import Block, Section
from pqlab_spec.common import Unit
from pqlab_spec.results import Comparison, Result

from . import figures
from .frame import Frame, View, grouped, key

_MOST_METRICS = 24
# Enough for a whole table of pqm4.
_MOST_VALUES = 260
_MOST_FINDINGS = 8
# Where a metric comes in several units, these tell its figures apart.
_IN_WORDS: dict[Unit, str] = {"ns": "time", "B": "bytes", "1/s": "rate"}


def view(frame: Frame) -> View:
    name = frame.row_namer(frame.cases)
    findings = [
        f"{_title(frame, results[0])} {figures.extremes(results, name)}."
        for results in _measures(frame.results)[:_MOST_FINDINGS]
    ]
    return View([*findings, *_verdicts(frame)], metrics(frame, frame.results, "Results"))


def metrics(frame: Frame, results: Sequence[Result], title: str) -> list[Section]:
    measures = _measures(results)
    blocks: list[Block] = []
    for number, of_metric in enumerate(measures[:_MOST_METRICS], 1):
        # A name from outside may have nothing in it that an id can hold.
        id = f"{number}-{slug(f'{of_metric[0].metric} {of_metric[0].unit}')[:60]}"
        blocks += _metric(frame, id, of_metric)
    if len(measures) > _MOST_METRICS:
        blocks.append(f"pqlab export has {len(measures) - _MOST_METRICS} more metrics.")
    return figures.section(title, blocks)


def _measures(results: Sequence[Result]) -> list[list[Result]]:
    """Wholes, unless a metric has only parts. Each list can share an axis."""
    measures = grouped(results, lambda result: (result.metric, result.unit)).values()
    return [[result for result in each if not result.part] or each for each in measures]


def _title(frame: Frame, result: Result) -> str:
    title = result.metric.replace("_", " ")
    if any(r.metric == result.metric and r.unit != result.unit for r in frame.results):
        title += f" ({_IN_WORDS.get(result.unit, result.unit)})"
    return title[:1].upper() + title[1:]


def _metric(frame: Frame, id: str, results: Sequence[Result]) -> Iterator[Block]:
    cases, held = frame.fitting(
        figures.distinct_cases(result.case for result in results), _MOST_VALUES
    )
    name, kept = frame.row_namer(cases), set(map(key, cases))
    shown = [result for result in results if key(result.case) in kept]
    if len(shown) > _MOST_VALUES:
        shown, held = shown[:_MOST_VALUES], f"{held} Only {_MOST_VALUES} values are shown."
    # A file may hold the same case twice.
    seen: Counter[tuple[str, str]] = Counter()
    marks = []
    for result in shown:
        label = ", ".join([name(result.case), *result.part.values()])
        seen[label, result.source] += 1
        repeat = seen[label, result.source]
        marks.append(Mark.of(result, f"{label} ({repeat})" if repeat > 1 else label))
    first, title = shown[0], _title(frame, shown[0])
    axis = Axis(figures.with_statistic(first.metric.replace("_", " "), shown), first.unit)
    about = frame.workload.metric(first.metric, first.unit).help if frame.workload else ""
    caption = f"{about} {first.better.capitalize()} is better.{held}"
    yield figures.drawn(frame, id, title, plots.dots(marks, axis), marks, axis, caption)
    rows = [
        [mark.label, wording.cell(r), figures.in_cycles(frame, r), r.source, *_against(frame, r)]
        for mark, r in zip(marks, shown, strict=True)
    ]
    value = figures.with_statistic("value", shown)
    headings = ["case", f"{value}>", "cycles>", "source", "over the baseline>", "verdict"]
    yield figures.table(f"{title}: the numbers, with 95% intervals", headings, rows, shown)


def _against(frame: Frame, result: Result) -> list[str]:
    comparisons = frame.compared(result)

    def ratio(comparison: Comparison) -> str:
        """Two medians are compared as such, though a third case makes the table one of means."""
        statistic = named_statistic(comparison)
        differs = statistic not in (None, result.statistic)
        return wording.ratio(comparison) + (f" by {statistic}" if differs else "")

    return [
        "; ".join(map(ratio, comparisons)),
        "; ".join(each.verdict or "not paired" for each in comparisons),
    ]


def _verdicts(frame: Frame) -> Iterator[str]:
    wholes = [each for each in frame.comparisons if not each.part]
    if tally := Counter(each.verdict or "not paired" for each in wholes):
        counted = wording.listing(f"{count:,} {verdict}" for verdict, count in tally.most_common())
        yield f"Of {wording.count(len(wholes), 'comparison')} with the baseline: {counted}."
