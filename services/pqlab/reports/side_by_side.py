"""The report of a comparison between two experiments or testbeds."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from pqlab.comparing import gate
from pqlab_spec.comparing import Contrast, SideBySide

from . import contrasts, numbers, tidy, wording
from .charts import marks, plots, theme
from .charts.axes import Axis
from .charts.marks import Mark
from .contrasts import Line
from .document import Block, Figure, Report, Section, Table

_MOST_CHARTED = 40
_MOST_ROWS = 500
_METHOD = (
    "The two sides were not measured in the same rounds. Constants are compared exactly. Any other "
    "figure gets a ratio of like statistics, whose 95% interval joins the two sides' own in the "
    "logarithm. Where those do not allow for drift between runs, as in another tool's file, they "
    "come from the differences between five or more earlier runs on the testbed. Verdicts have "
    "Holm's correction, and an interval within ±2% counts as the same. Unlike units are never "
    "divided."
)


def report(compared: SideBySide) -> Report:
    lines = contrasts.lines(compared)
    count = len(compared.comparisons)
    by_metric = defaultdict(list)
    for contrast, line in zip(compared.comparisons, lines[:count], strict=True):
        by_metric[contrast.workload, line.metric, contrast.unit].append((contrast, line))
    varying = [group for group in by_metric.values() if not all(c.exact for c, _ in group)]
    sections = [
        _section(number, group, compared)
        for number, group in enumerate(varying)
        if not group[0][0].part
    ]
    rest = {
        "Constants": [
            line for g in by_metric.values() if all(c.exact for c, _ in g) for _, line in g
        ],
        "Parts": [line for group in varying for contrast, line in group if contrast.part],
        "On one side only": lines[count:],
    }
    for title, found in rest.items():
        if found:
            sections.append(Section(title=title, blocks=[_table(title, found, compared)]))
    sides = (("A", compared.a), ("B", compared.b))
    return Report(
        title=f"{compared.b.name} against {compared.a.name}",
        subtitle=" ".join(f"{k} is {s.name} ({contrasts.whereabouts(s)})." for k, s in sides),
        findings=[*_findings(compared, lines), *compared.notes],
        sections=sections,
        methods=[_METHOD],
    )


def _findings(compared: SideBySide, lines: Sequence[Line]) -> Iterator[str]:
    if compared.gate:
        yield compared.gate.message
    once = set(map(id, gate.figures(compared.comparisons)))
    wholes = [
        pair for pair in zip(compared.comparisons, lines, strict=False) if id(pair[0]) in once
    ]
    ratios = [(each.ratio, line) for each, line in wholes if each.ratio and not each.exact]
    if ratios:
        ends = dict(end(ratios, key=lambda each: each[0]) for end in (min, max))
        span = " to ".join(
            f"{numbers.ratio(ratio)} ({line.case}: {_title(line)})" for ratio, line in ends.items()
        )
        yield f"B over A {'runs from' if len(ends) > 1 else 'is'} {span}."
    if verdicts := Counter(each.verdict for each, _ in wholes if each.verdict and not each.exact):
        yield f"Verdicts on B: {wording.listing(f'{n:,} {v}' for v, n in verdicts.most_common())}."
    if constants := [each for each, _ in wholes if each.exact]:
        changed = sum(each.verdict != "same" for each in constants)
        yield f"Constants that differ: {changed:,} of {len(constants):,}."
    for label, side in (("A", compared.a), ("B", compared.b)):
        for failure in side.failures[:3]:
            yield f"In {label}, {tidy.pairs(failure.case) or 'a job'} failed: {failure.reason}"


def _title(line: Line) -> str:
    return line.metric if line.unit in ("ns", "B") else f"{line.metric}, in {line.unit}"


def _section(number: int, group: list[tuple[Contrast, Line]], compared: SideBySide) -> Section:
    title = _title(group[0][1])
    table = _table(title, [line for _, line in group], compared)
    blocks: list[Block] = [table]
    drawn = {line.case: each for each, line in reversed(group) if each.ratio}
    if len(drawn) > 1:
        blocks.insert(0, chart := _ratios(number, title, dict(reversed(drawn.items()))))
        table.warnings = [each for each in table.warnings if each not in chart.warnings]
    return Section(title=title, blocks=blocks)


def _ratios(number: int, title: str, by_case: dict[str, Contrast]) -> Figure:
    # A ratio is no more a measurement than the less direct of its two figures.
    points = [
        Mark(
            each.ratio or 0,
            theme.in_order((each.source, each.baseline_source))[-1],
            None if each.exact else each.ci,
            each.exact,
            each.warnings,
            case,
        )
        for case, each in by_case.items()
    ]
    caption = "A mark right of the line is higher in B."
    if len(points) > _MOST_CHARTED:
        caption += f" These are the {_MOST_CHARTED} of {len(points):,} that changed most."
        points = sorted(points, key=lambda m: min(m.value, 1 / m.value))[:_MOST_CHARTED]
    wide = any(not 0.5 < mark.value < 2 for mark in points)
    return marks.figure(
        f"compare {number} {title}",
        f"{title}: B over A",
        plots.dots(points, Axis("B over A", "times", log=wide, zero=False), rules={1: ""}),
        points,
        caption=caption,
        alt=f"Ratios of {title} for {len(points)} cases: {wording.span(m.value for m in points)}.",
    )


def _table(caption: str, lines: Sequence[Line], compared: SideBySide) -> Table:
    shown = lines[:_MOST_ROWS]
    if len(shown) < len(lines):
        caption += f": the first {len(shown)} of {len(lines):,}"
    headings = ["case", "metric", *contrasts.headings(compared), "B over A>", "verdict"]
    rows = [[line.case, line.metric, line.a, line.b, line.ratio, line.verdict] for line in shown]
    used = [n for n in range(len(headings)) if any(row[n] for row in rows)]
    if len({line.metric for line in shown}) == 1 and caption.startswith(shown[0].metric):
        used.remove(1)
    carriers = [Mark(0, "measured", warnings=line.warnings, label=line.case) for line in shown]
    return Table(
        caption=caption,
        headings=[headings[n] for n in used],
        rows=[[row[n] for n in used] for row in rows],
        sources=theme.in_order(source for line in shown for source in line.sources),
        warnings=marks.caveats(carriers),
        folded=len(shown) > _MOST_CHARTED,
    )
