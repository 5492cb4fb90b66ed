"""A case's history: its figures in every run on the same testbed."""

from collections import defaultdict
from collections.abc import Sequence

from pqlab.comparing import history
from pqlab.errors import NotFoundError, unknown
from pqlab.store.database import Database
from pqlab_spec.comparing import History

from . import cycles, numbers, wording
from .charts import marks, plots
from .charts.axes import Axis
from .charts.marks import Mark
from .document import Block, Figure, Report, Section, Table

# Without a choice of case, the report has this many.
FIRST_CASES = 12
_MOST_FINDINGS = 6

_METHOD = (
    "Each point is one experiment's figure for the same case, unit and source on the same testbed, "
    f"in the order of submission or import; the newest {history.CHARTED_RUNS} are shown. An "
    "interval of pqlab's allows for the machine's drift from version 2 of its analysis on. Any "
    "other describes only its own run."
)


def report(
    database: Database, experiment_id: str, metric: str | None = None, case: int | None = None
) -> Report:
    """`case` is a position among the experiment's cases that have results, from 0."""
    chosen = range(FIRST_CASES) if case is None else range(case, case + 1)
    found = history.of_experiment(database, experiment_id, metric, chosen)
    name = numbers.CaseNames([each.case for each in found])
    several = len({each.testbed for each in found}) > 1
    by_case = defaultdict(list)
    for each in found:
        by_case[name(each.case) + (f" on {each.testbed}" if several else "")].append(each)
    shown = {title: cycles.beside_times(group) for title, group in by_case.items()}
    varying = [(title, h) for title, group in shown.items() for h, _ in group if not h.exact]
    findings = [_finding(title, h) for title, h in varying if len(h.runs) > 1][:_MOST_FINDINGS]
    if case is None and len({each.position for each in found}) == FIRST_CASES:
        findings.append(f"These are the first {FIRST_CASES} cases; any other can be chosen.")
    nothing = (
        "No other run has these cases on this testbed." if found else "There is no such figure."
    )
    return Report(
        title="History",
        subtitle=f"The cases of experiment {experiment_id}, in every run on their testbed.",
        findings=findings or [nothing],
        sections=[_section(title, group) for title, group in shown.items()],
        methods=[_METHOD],
    )


def figure(database: Database, experiment_id: str, case: int, metric: str) -> Figure:
    """Of the first unit and testbed, where the metric has several."""
    found = history.of_experiment(database, experiment_id, None, range(case, case + 1))
    if not found:
        raise NotFoundError(f"the experiment has no case {case}; they count from 0")
    for each in found:
        if each.metric == metric:
            return _chart(numbers.CaseNames([each.case])(each.case), each)
    raise NotFoundError(unknown("metric", metric, (each.metric for each in found)))


def _finding(title: str, each: History) -> str:
    values = [run.value for run in each.runs]
    low, high, last = (wording.amount(v, each.unit) for v in (min(values), max(values), values[-1]))
    qualities = wording.aside(each.source, "by mean" if each.statistic == "mean" else None)
    return (
        f"{title}: {each.metric} ran from {low} to {high} in {len(values)} runs{qualities}, "
        f"and was {last} in the newest."
    )


def _section(title: str, group: Sequence[tuple[History, History | None]]) -> Section:
    # A constant that never changed needs no chart.
    charted = [(h, c) for h, c in group if not h.exact or len({run.value for run in h.runs}) > 1]
    blocks: list[Block] = [_chart(title, each) for each, _ in charted]
    return Section(title=title, blocks=[*blocks, _runs(title, charted or group)])


def _chart(title: str, each: History) -> Figure:
    # Each run words its warnings with its own percentages, and fifty of those would be a wall.
    by_kind = {warning.kind: warning for run in each.runs for warning in run.warnings}
    for kind, warning in by_kind.items():
        if len({w.message for run in each.runs for w in run.warnings if w.kind == kind}) > 1:
            message = f"Runs were warned of {kind.replace('_', ' ')}."
            by_kind[kind] = warning.model_copy(update={"message": message})
    points = [
        Mark(
            run.value,
            each.source,
            None if each.exact else run.ci,
            each.exact,
            [by_kind[warning.kind] for warning in run.warnings],
            x=number,
        )
        for number, run in enumerate(each.runs, 1)
    ]
    first, last = (f"{run.created_at:%Y-%m-%d}" for run in (each.runs[0], each.runs[-1]))
    dates = first if first == last else f"{first} to {last}"
    along = {
        "field": "x",
        "type": "quantitative",
        "scale": {"domain": [0.5, len(points) + 0.5], "nice": False},
        "axis": {
            "title": f"run ({dates})",
            "values": list(range(1, len(points) + 1, 1 + len(points) // 20)),
            "format": "d",
        },
    }
    what = each.metric if each.exact else f"{each.metric}, {each.statistic}"
    caption = f"Oldest run first, on testbed {each.testbed}. The axis does not start at zero."
    if not each.exact and len({run.analysis for run in each.runs}) > 1:
        caption += " The runs come from different versions of the analysis, which can cause a step."
    return marks.figure(
        f"history {each.position} {each.metric} {each.unit} {each.source} {each.testbed}",
        f"{title}: {what}",
        plots.lines(
            points, Axis("run", "count"), Axis(what, each.unit, zero=False), x_encoding=along
        ),
        points,
        caption=caption,
        alt=_finding(title, each),
    )


def _runs(title: str, pairs: Sequence[tuple[History, History | None]]) -> Table:
    group = [each for each, _ in pairs]
    runs = {run.experiment: run for each in group for run in each.runs}
    headings, cells = [], []
    for each, counted in pairs:
        headings.append(f"{each.metric}>" if each.exact else f"{each.metric}, {each.statistic}>")
        cells.append(
            {
                r.experiment: numbers.quantity(r.value, each.unit, None if each.exact else r.ci)
                for r in each.runs
            }
        )
        if counted:
            headings.append("cycles>")
            cells.append({r.experiment: numbers.cycles(r.value, r.ci) for r in counted.runs})
    return Table(
        caption=f"The runs of {title}",
        headings=["experiment", "name", "date (UTC)", "library", *headings],
        rows=[
            [key, run.name, f"{run.created_at:%Y-%m-%d %H:%M}", run.library or ""]
            + [column.get(key, "") for column in cells]
            for key, run in sorted(runs.items(), key=lambda each: each[1].created_at)
        ],
        sources=list({each.source: None for each in group}),
        folded=True,
    )
