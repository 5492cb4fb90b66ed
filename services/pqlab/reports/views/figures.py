"""The figures and tables that several views share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from pqlab.reports import numbers, wording
from pqlab.reports.charts import plots, theme
from pqlab.reports.charts.axes import WIDE_SPAN, Axis
from pqlab.reports.charts.layout import Rules
from pqlab.reports.charts.marks import Mark, caveats, distinct, figure
from pqlab.reports.document import Block, Figure, Section, Spec, Table
from pqlab_spec.common import Case, Unit
from pqlab_spec.results import Comparison, Result

from .frame import Frame, Namer, grouped, key

OF_SUMS = "Whiskers add up the 95% intervals of the parts."

_MOST_SERIES = len(theme.COLOURS)
_VERDICTS = {
    "lower": theme.BLUE,
    "higher": theme.RED,
    "same": theme.GREEN,
    "inconclusive": theme.GREY,
    "not paired": theme.PINK,
}


def section(title: str, *blocks: Iterable[Block], folded: bool = False) -> list[Section]:
    """None, if there is nothing to show."""
    found = [block for each in blocks for block in each]
    return [Section(title=title, blocks=found, folded=folded)] if found else []


def drawn(
    frame: Frame,
    id: str,
    title: str,
    spec: Spec,
    marks: Sequence[Mark],
    axis: Axis,
    caption: str,
    intervals: str | None = None,
) -> Figure:
    """Its alternative text gives the lowest and the highest value."""

    def described(mark: Mark) -> str:
        place = ", ".join(filter(None, distinct([mark.panel, mark.label, mark.series])))
        return axis.write(mark.value) + (f" ({place})" if place else "")

    low, high = (described(pick(marks, key=lambda mark: mark.value)) for pick in (min, max))
    alt = f"{title}: {low}." if low == high else f"{title}: from {low} to {high}."
    id = f"{frame.id}-{id}"
    return figure(id, title, spec, marks, caption=caption.strip(), alt=alt, intervals=intervals)


def by_case(
    frame: Frame,
    id: str,
    title: str,
    cases: Sequence[Case],
    metrics: Mapping[str, str],
    axis: Axis,
    caption: str = "",
    *,
    name: Namer | None = None,
    series: Namer = lambda case: "",
    legend: str = "",
    colours: theme.Colours = theme.COLOURS,
    rules: Rules | None = None,
) -> list[Figure]:
    """Dots: a row for each case, and a panel for each metric, under the heading that it maps to."""
    unit: Unit = "ratio" if axis.unit == "share" or axis.unit == "times" else axis.unit
    cases, held = frame.fitting([c for c in cases if any(frame.at(c, m, unit) for m in metrics)])
    if not cases:
        return []
    name = name or frame.row_namer(cases)
    marks = []
    for metric, heading in metrics.items():
        results = frame.each(cases, metric, unit)
        panel = with_statistic(heading, results) if heading else ""
        marks += [Mark.of(each, name(each.case), series(each.case), panel) for each in results]
    if not any(metrics.values()):
        axis = replace(axis, title=with_statistic(axis.title, results))
    rows = distinct(map(name, cases))
    spec = plots.dots(marks, axis, legend=legend, colours=colours, rules=rules, rows=rows)
    return [drawn(frame, id, title, spec, marks, axis, caption + held)]


def of_bars(totals: Sequence[Mark]) -> str | None:
    if not any(total.interval for total in totals):
        return None
    return "Ticks mark the whole and whiskers its 95% interval; parts need not add up to it."


def with_statistic(title: str, results: Iterable[Result]) -> str:
    statistics = distinct(result.statistic for result in results if not result.exact)
    return ", ".join([title, *statistics])


def along(
    frame: Frame,
    id: str,
    title: str,
    marks: Sequence[Mark],
    x: Axis,
    y: Axis,
    caption: str,
    *,
    write: Callable[[float], str],
    legend: str = "",
    colours: theme.Colours = theme.COLOURS,
    rules: Rules | None = None,
) -> list[Figure]:
    """Lines through `x`, or dots where it has too few levels or there are too many lines."""
    if not marks:
        return []
    steps = sorted({mark.x for mark in marks})
    series, panels = distinct(m.series for m in marks), distinct(m.panel for m in marks)
    if len(steps) > 2 and len(series) <= _MOST_SERIES and len(panels) <= 6:
        ends = [mark.value for mark in marks if mark.x == steps[-1]]
        if y.log is None and max(ends) <= WIDE_SPAN * min(ends):
            # Growth is best judged on a linear scale, even from a small start.
            x, y = replace(x, log=bool(x.log)), replace(y, log=False)
        spec = plots.lines(marks, x, y, legend=legend, colours=colours, rules=rules)
        caption = f"{caption}{_coinciding(marks)}"
    else:
        if len(series) > _MOST_SERIES >= len(steps) > 1:
            marks = [_folded(mark, mark.series, series=write(mark.x)) for mark in marks]
            legend, colours = "", theme.COLOURS
        elif len(series) > _MOST_SERIES or len(series) == 1 or len(panels) == len(steps) == 1:
            marks = [_folded(mark, mark.series, write(mark.x), series="") for mark in marks]
        else:
            marks = [_folded(mark, write(mark.x), series=mark.series) for mark in marks]
        spec = plots.dots(marks, y, legend=legend, colours=colours, rules=rules)
    return [drawn(frame, id, title, spec, marks, y, caption)]


def _folded(mark: Mark, *names: str, series: str) -> Mark:
    label = ", ".join(filter(None, [mark.panel, *names, mark.label]))
    return replace(mark, label=label, series=series, panel="")


def _coinciding(marks: Sequence[Mark]) -> str:
    """A line that lies on another cannot be seen."""
    lines = {
        name: {(mark.panel, mark.x): mark.value for mark in line}
        for name, line in grouped(marks, lambda mark: mark.series).items()
    }
    close = 0.005 * max(mark.value for mark in marks)

    def lies_on(name: str, other: str) -> bool:
        ours, theirs = lines[name], lines[other]
        return ours.keys() == theirs.keys() and all(
            abs(ours[at] - theirs[at]) <= min(close, 0.1 * ours[at]) for at in ours
        )

    alike = grouped(lines, lambda name: next(other for other in lines if lies_on(name, other)))
    return "".join(
        f" The lines of {wording.listing(names)} lie on one another."
        for names in alike.values()
        if names[1:]
    )


def total(results: Sequence[Result | None], label: str = "", series: str = "") -> Mark | None:
    """Their sum, if all of them are there. They must share a statistic."""
    marks = [Mark.of(result) for result in results if result]
    if not marks or len(marks) < len(results):
        return None
    exact = all(mark.exact for mark in marks)
    bounds = [mark.interval or (mark.value, mark.value) for mark in marks]
    known = not exact and all(mark.interval or mark.exact for mark in marks)
    return Mark(
        sum(mark.value for mark in marks),
        theme.in_order(mark.source for mark in marks)[-1],
        (sum(low for low, _ in bounds), sum(high for _, high in bounds)) if known else None,
        exact,
        [*{each.message: each for mark in marks for each in mark.warnings}.values()],
        label,
        series,
        statistic=next((mark.statistic for mark in marks if mark.statistic), None),
    )


def baseline_name(frame: Frame, comparison: Comparison) -> str:
    """By how it differs from the case."""
    if comparison.baseline_target != comparison.target:
        return f"{comparison.baseline_target} ({comparison.baseline_testbed})"
    pair = [comparison.case, comparison.baseline]
    return frame.namer(pair)(comparison.baseline) or "its twin"


def ratios(
    frame: Frame,
    cases: Sequence[Case],
    metrics: Mapping[str, str],
    caption: str = "",
    *,
    unit: Unit | None = None,
    name: Namer | None = None,
) -> list[Figure]:
    """The experiment's own comparisons, with a panel for each of a few metrics."""

    def compared(case: Case, metric: str) -> list[Comparison]:
        result = frame.at(case, metric, unit)
        return [each for each in frame.compared(result) if each.ratio] if result else []

    cases, held = frame.fitting([c for c in cases if any(compared(c, m) for m in metrics)])
    found = [each for metric in metrics for case in cases for each in compared(case, metric)]
    if not found:
        return []
    baselines = distinct(baseline_name(frame, each) for each in found)
    several = len(baselines) > 1
    name = name or frame.row_namer(
        [*cases, *([] if several else [each.baseline for each in found])]
    )
    stacked = several and len(metrics) == 1
    marks = []
    for each in found:
        label, over = name(each.case), f"over {baseline_name(frame, each)}"
        if several and not stacked:
            label += f", {over}"
        panel = over if stacked else metrics[each.metric]
        marks.append(Mark.of(each, label, each.verdict or "not paired", panel))
    measure = next(iter(metrics.values())) if len(metrics) == 1 else ""
    axis = Axis(f"ratio of the {measure}" if stacked else "ratio", "times", log=True)
    spec = plots.dots(
        marks, axis, legend="Verdict", rules={1: ""}, colours=_VERDICTS, stacked=stacked
    )
    title = f"Each case over {'its baseline' if several else baselines[0]}"
    caption = f"Left of the line at 1× is less than the baseline.{caption}{held}"
    return [drawn(frame, "ratios", title, spec, marks, axis, caption)]


def numbers_of(
    frame: Frame,
    cases: Sequence[Case],
    metrics: Mapping[str, str],
    unit: Unit | None = None,
    caption: str = "",
) -> list[Table]:
    """To look up: a row for each case, and a column for each metric."""
    cases, held = frame.fitting(cases)
    name = frame.row_namer(cases)
    columns = {
        heading: [frame.at(case, metric, unit) or frame.at(case, metric) for case in cases]
        for metric, heading in metrics.items()
    }
    behind = [result for column in columns.values() for result in column if result]
    if not behind:
        return []
    mixed = len({result.source for result in behind}) > 1
    headings, cells = ["case"], [[name(case) for case in cases]]
    for heading, column in columns.items():
        headings += [with_statistic(heading, filter(None, column)) + ">", "cycles>"]
        cells.append([wording.cell(result, mixed) for result in column])
        cells.append([in_cycles(frame, result) for result in column])
    rows = list(zip(*cells, strict=True))
    return [table(f"The numbers, with 95% intervals.{caption}{held}", headings, rows, behind)]


def in_cycles(frame: Frame, time: Result | None) -> str:
    counted = time and frame.cycles.of(time)
    return numbers.cycles(counted.value, counted.ci) if counted and counted.value else ""


def table(
    caption: str, headings: Sequence[str], rows: Sequence[Sequence[str]], behind: Sequence[Result]
) -> Table:
    """A column with nothing in it is left out."""
    used = [number for number in range(len(headings)) if any(row[number] for row in rows)]
    return Table(
        caption=caption,
        headings=[headings[number] for number in used],
        rows=[[row[number] for number in used] for row in rows],
        sources=theme.in_order(result.source for result in behind),
        warnings=caveats([Mark.of(result) for result in behind]),
        folded=True,
    )


def extremes(results: Sequence[Result], name: Namer) -> str:
    """`is …` or `ranges from … to …`, to follow a metric's name."""
    low, high = (pick(results, key=lambda result: result.value or 0) for pick in (min, max))
    if low.value == high.value and low.source == high.source:
        scope = name(low.case) if len(results) == 1 else f"all {len(results):,} cases"
        return f"is {wording.value(low)} for {scope}"

    def end(result: Result) -> str:
        case, shared = name(result.case), low.source == high.source
        value = wording.amount(result.value or 0, result.unit) if shared else wording.value(result)
        return f"{value} ({case})" if ", " in case else f"{value} for {case}"

    qualities = wording.qualities([low, high]) if low.source == high.source else ""
    return f"{qualities} ranges from {end(low)} to {end(high)}".lstrip()


def distinct_cases(cases: Iterable[Case]) -> list[Case]:
    return [*{key(case): case for case in cases}.values()]
