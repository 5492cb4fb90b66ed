"""The view of any results: each metric's values, and their ratios to the baseline."""

from collections import Counter
from collections.abc import Iterator, Sequence

from pqlab.reports import wording
from pqlab.reports.charts import plots, theme
from pqlab.reports.charts.axes import Axis
from pqlab.reports.charts.marks import Mark, caveats, figure, slug
from pqlab.reports.document import Block, Figure, Section, Table
from pqlab_spec.common import Case, Unit
from pqlab_spec.results import Comparison, Result

from .frame import Frame, Namer, View, grouped, key

MOST_ROWS = 130
_MOST_METRICS = 24
_MOST_FINDINGS = 8


def view(frame: Frame) -> View:
    measures = _measures(frame.results)
    name = case_namer(frame, frame.cases)
    findings = [_range(frame, results, name) for results in measures[:_MOST_FINDINGS]]
    return View(findings + verdicts(frame), [metrics(frame, frame.results, "Results")])


def case_namer(frame: Frame, cases: Sequence[Case]) -> Namer:
    """A lone case is named by its first factor."""
    name = frame.namer(cases, always=[*cases[0]][:1] if len(cases) == 1 else ())
    return lambda case: name(case) or "the case"


def fitting(frame: Frame, cases: Sequence[Case], most: int = MOST_ROWS) -> tuple[list[Case], str]:
    """As many cases as a chart can hold, by fixing the last factors first; and what was left."""
    kept, said = list(cases), ""
    shown = frame.varying(cases)
    while len(kept) > most and len(shown) > 1:
        shown.pop()
        kept, said = frame.hold(cases, shown)
    if len(kept) > most:
        return kept[:most], f"{said} Only the first {most} are shown."
    return kept, said


def metrics(frame: Frame, results: Sequence[Result], title: str) -> Section:
    measures = _measures(results)
    blocks: list[Block] = []
    for number, of_metric in enumerate(measures[:_MOST_METRICS]):
        first = of_metric[0]
        # Names from outside may have nothing in them that an id can hold.
        id = f"{frame.id}-{number + 1}-{slug(f'{first.metric} {first.unit}')[:60]}"
        blocks += _metric(frame, id, of_metric)
    if len(measures) > _MOST_METRICS:
        blocks.append(f"{len(measures) - _MOST_METRICS} more metrics are in `pqlab export`.")
    return Section(title=title, blocks=blocks)


def _measures(results: Sequence[Result]) -> list[list[Result]]:
    """Wholes, unless a metric has only parts. Each list can share an axis."""
    measures = grouped(results, lambda result: (result.metric, result.unit)).values()
    return [[result for result in each if not result.part] or each for each in measures]


def _metric(frame: Frame, id: str, results: Sequence[Result]) -> Iterator[Block]:
    cases, held = fitting(frame, [*{key(each.case): each.case for each in results}.values()])
    name, kept = case_namer(frame, cases), set(map(key, cases))
    shown = [result for result in results if key(result.case) in kept]
    first = shown[0]
    labelled = [(", ".join([name(each.case), *each.part.values()]), each) for each in shown]
    # A file may hold the same case twice.
    seen: Counter[tuple[str, str]] = Counter()
    marks = []
    for label, result in labelled:
        seen[label, result.source] += 1
        repeat = seen[label, result.source]
        marks.append(Mark.of(result, f"{label} ({repeat})" if repeat > 1 else label))
    statistics = " or ".join(dict.fromkeys(each.statistic for each in shown if not each.exact))
    title = first.metric.replace("_", " ")
    axis = Axis(f"{title}, {statistics}" if statistics else title, first.unit)
    about = frame.workload.metric(first.metric, first.unit).help if frame.workload else ""
    yield figure(
        id,
        f"{title[:1].upper()}{title[1:]}, in {_UNITS.get(first.unit, first.unit)}",
        plots.dots(marks, axis),
        marks,
        caption=f"{about} {first.better.capitalize()} is better.{held}".strip(),
        alt=f"Dot chart. {_range(frame, shown, name)}",
    )
    rows = [
        [mark.label, wording.cell(result), result.source, *_against(frame, result)]
        for mark, result in zip(marks, shown, strict=True)
    ]
    yield numbers_table(
        f"{title[:1].upper()}{title[1:]}: the numbers",
        ["case", "value [95%]>", "source", "against the baseline>", "verdict"],
        rows,
        shown,
    )


_UNITS: dict[Unit, str] = {
    "ns": "time",
    "B": "bytes",
    "J": "joules",
    "W": "watts",
    "count": "number",
    "ratio": "proportion",
    "1/s": "events a second",
}


def _against(frame: Frame, result: Result) -> list[str]:
    comparisons = frame.compared(result)
    return [
        "; ".join(map(wording.ratio, comparisons)),
        "; ".join(each.verdict or "not paired" for each in comparisons),
    ]


def numbers_table(
    caption: str,
    headings: Sequence[str],
    rows: Sequence[Sequence[str]],
    behind: Sequence[Result],
    folded: bool = True,
) -> Table:
    """A column with nothing in it is left out."""
    used = [number for number in range(len(headings)) if any(row[number] for row in rows)]
    return Table(
        caption=caption,
        headings=[headings[number] for number in used],
        rows=[[row[number] for number in used] for row in rows],
        sources=theme.in_order(result.source for result in behind),
        warnings=caveats([Mark.of(result) for result in behind]),
        folded=folded,
    )


def _range(frame: Frame, results: Sequence[Result], name: Namer) -> str:
    low = min(results, key=lambda result: result.value or 0)
    high = max(results, key=lambda result: result.value or 0)
    metric = low.metric.replace("_", " ")
    if low.value == high.value:
        scope = name(low.case) if len(results) == 1 else f"all {len(results):,} cases"
        return f"The {metric} is {wording.value(low)} for {scope}."
    return (
        f"The {metric} ranges from {wording.value(low)} for {name(low.case)} "
        f"to {wording.value(high)} for {name(high.case)}."
    )


def verdicts(frame: Frame) -> list[str]:
    """How the comparisons came out."""
    wholes = [each for each in frame.comparisons if not each.part]
    tally = Counter(each.verdict or "not paired" for each in wholes)
    if not wholes:
        return []
    counted = wording.listing(f"{count:,} {verdict}" for verdict, count in tally.most_common())
    return [f"Of {wording.count(len(wholes), 'comparison')} with the baseline: {counted}."]


def ratios(frame: Frame, wanted: dict[str, str], unit: Unit | None = None) -> list[Figure]:
    """The ratios of up to four metrics to the experiment's own baseline, under the given titles."""
    found: list[Comparison] = [
        each
        for each in frame.comparisons
        if each.metric in wanted and not each.part and each.ratio and unit in (None, each.unit)
    ]
    if not found:
        return []
    cases, held = fitting(frame, [*{key(each.case): each.case for each in found}.values()], 60)
    kept = set(map(key, cases))
    found = [each for each in found if key(each.case) in kept]
    name = case_namer(frame, [*cases, *(each.baseline for each in found)])
    own_name = case_namer(frame, cases)

    def baseline(each: Comparison) -> str:
        if each.baseline_testbed != each.testbed or each.baseline_target != each.target:
            return f"{each.baseline_target} ({each.baseline_testbed})"
        changed = [f for f in frame.varying([each.case, each.baseline]) if f in each.baseline]
        return ", ".join(wording.level(factor, each.baseline[factor]) for factor in changed)

    baselines = dict.fromkeys(map(baseline, found))
    one = len(baselines) == 1
    marks = [
        Mark.of(
            each,
            name(each.case) if one else f"{own_name(each.case)} over {baseline(each)}",
            _VERDICTS[each.verdict],
            wanted[each.metric],
        )
        for metric in wanted
        for each in found
        if each.metric == metric
    ]
    series = dict.fromkeys(mark.series for mark in marks)
    against = next(iter(baselines)) if one else "its baseline"
    spec = plots.dots(
        marks,
        Axis("ratio", "times", log=True),
        legend="Verdict",
        rules={1: ""},
        colours=[_VERDICT_COLOURS[verdict] for verdict in series],
    )
    return [
        figure(
            f"{frame.id}-ratios",
            f"Each case over {against}",
            spec,
            marks,
            caption=f"Left of the line at 1× is less than the baseline.{held}",
            alt=f"Dot chart of ratios to {against}: {wording.span(m.value for m in marks)}.",
        )
    ]


_VERDICTS = {None: "not paired"} | {v: v for v in ("lower", "higher", "same", "inconclusive")}
_VERDICT_COLOURS = {
    "lower": theme.BLUE,
    "higher": theme.RED,
    "same": theme.GREEN,
    "inconclusive": theme.GREY,
    "not paired": theme.PINK,
}
