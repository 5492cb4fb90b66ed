"""Algorithms on two axes, level by level: Pareto fronts, and the KEM study's bubble charts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import NamedTuple

from pqlab.reports import wording
from pqlab.reports.charts import scatter
from pqlab.reports.charts.axes import Axis
from pqlab.reports.charts.marks import Mark, distinct, figure
from pqlab.reports.charts.scatter import Point
from pqlab.reports.document import Figure, Section
from pqlab_spec.common import Case

from . import figures
from .field import FAMILIES, Field
from .frame import grouped

# Up to this many fit one chart, whatever their levels.
_FEW = 12
_MOST_POINTS = 60
_LEADERS = 8


@dataclass(frozen=True)
class _Group:
    id: str
    name: str
    cases: list[Case]
    held: str


class _Bubbles(NamedTuple):
    title: str
    x: str
    y: str
    area: str


def _levels(field: Field) -> list[_Group]:
    frame = field.frame
    cases, held = frame.hold(frame.cases, set(frame.cases[0]) - {"message_size"})
    groups = []
    for level, members in sorted(grouped(cases, field.level).items(), key=lambda e: e[0] or 9):
        claimed = sorted({str(a.level) for a in map(field.algorithm, members) if a.level})
        name = f"level{'s' * (len(claimed) > 1)} {wording.listing(claimed) or level}"
        members, cut = frame.fitting(members, _MOST_POINTS)
        groups.append(
            _Group(f"level-{level or 0}", name if level else "unknown level", members, held + cut)
        )
    return groups


def _points(field: Field, cases: Sequence[Case]) -> list[Point]:
    pairs = ((field.sent(case), field.time(case)) for case in cases)
    return [Point(sent, time) for sent, time in pairs if sent and time]


def findings(field: Field) -> Iterator[str]:
    kind = field.kind
    told = False
    for group in _levels(field):
        points = _points(field, [case for case in group.cases if field.contends(case)])
        if len(points) < 2:
            continue
        told, best = True, scatter.front(points)
        smallest, fastest = best[0], best[-1]
        mean = "mean " if fastest.y.statistic == "mean" else ""
        time = f"the least {mean}time for {kind.work} ({wording.amount(fastest.y.value, 'ns')})"
        if rivals := [p.y.label for p in points if p is not fastest and _overlap(p.y, fastest.y)]:
            time += f", though its interval overlaps that of {wording.listing(rivals, 3)}"
        second = "it also has" if smallest is fastest else f"{smallest.y.label} has"
        size = f"the smallest {kind.sent} ({wording.amount(smallest.x.value, 'B')})"
        equals = [p.y.label for p in points if p is not smallest and p.x.value == smallest.x.value]
        if len(equals) == len(points) - 1:
            second, size = "all have", size.replace("smallest", "same size of")
        elif equals:
            size += f", level with {wording.listing(equals, 3)}"
        between = wording.listing((point.y.label for point in best[1:-1]), 4)
        yield (
            f"Among the post-quantum algorithms of {group.name}, {fastest.y.label} takes {time}; "
            f"{second} {size}."
            + (f" Between them on the Pareto front: {between}." if between else "")
            + group.held
        )
    if not told:
        for operation in kind.operations:
            if results := field.frame.each(field.frame.cases, operation):
                yield f"The time for {operation} {figures.extremes(results, field.ranked_name)}."


def _overlap(slower: Mark, faster: Mark) -> bool:
    return bool(slower.interval and faster.interval and slower.interval[0] <= faster.interval[1])


def sections(field: Field) -> Iterator[Section]:
    groups = _levels(field)
    cases = [case for group in groups for case in group.cases]
    if len(cases) < 2:
        return
    if len(cases) <= _FEW and len(groups) > 1:
        groups = [_Group("all", "all levels", cases, groups[0].held)]
    yield from figures.section("Time against bytes", *(_front(field, group) for group in groups))
    for number, group in enumerate(groups):
        bubbles = (_bubbles(field, group, each) for each in _views(field))
        folded = number > 0 or len(cases) <= _FEW
        yield from figures.section(
            f"The KEM study's five views, {group.name}", *bubbles, folded=folded
        )


def _front(field: Field, group: _Group) -> Iterator[Figure]:
    points = _points(field, group.cases)
    if len(points) < 2:
        return
    contenders = [case for case in group.cases if field.contends(case)]
    # A weaker algorithm does not beat a stronger one by being cheaper.
    one_level = len(set(map(field.level, contenders))) == 1
    best = scatter.front(_points(field, contenders)) if one_level else []
    caption = "Lower left is better."
    if best:
        caption += " Rings mark the Pareto front of the unbroken post-quantum algorithms."
    x, y = Axis(field.kind.sent, "B", log=True), Axis(field.kind.work, "ns", log=True)
    title = f"Time against bytes, {group.name}"
    on_front = wording.listing(point.y.label for point in best)
    yield figure(
        f"{field.frame.id}-pareto-{group.id}",
        title,
        scatter.scatter(points, x, y, joined=best, legend="Family", colours=FAMILIES),
        [point.y for point in points],
        caption=caption + group.held,
        alt=f"{title}, for {len(points)} algorithms."
        + (f" On the front: {on_front}." if best else ""),
        intervals=figures.OF_SUMS,
    )


def _views(field: Field) -> list[_Bubbles]:
    kind = field.kind
    public_key, secret_key, output = kind.sizes
    return [
        _Bubbles(kind.roles[0], output, public_key, kind.public),
        _Bubbles(kind.roles[1], output, secret_key, kind.secret),
        _Bubbles("key storage", public_key, secret_key, "keygen"),
        _Bubbles("network keys", kind.public, kind.secret, public_key),
        _Bubbles(f"network {kind.output}s", kind.public, kind.secret, output),
    ]


def _axis(metric: str, log: bool) -> Axis:
    if metric.endswith("_size"):
        return Axis(metric.removesuffix("_size").replace("_", " "), "B", log, zero=False)
    return Axis(metric, "1/s", log, zero=False)


def _mark(field: Field, case: Case, metric: str) -> Mark | None:
    """A size, or a speed, as the study has it."""
    result = field.frame.at(case, metric)
    if result is None or not result.value:
        return None
    mark = Mark.of(result, field.name(case), field.family(case), metric)
    if result.unit == "B":
        return mark
    low, high = mark.interval or (0, 0)
    return replace(
        mark, value=1e9 / mark.value, interval=(1e9 / high, 1e9 / low) if low > 0 else None
    )


def _bubbles(field: Field, group: _Group, view: _Bubbles) -> Iterator[Figure]:
    def placed(cases: Iterable[Case]) -> list[Point]:
        triples = ([_mark(field, case, metric) for metric in view[1:]] for case in cases)
        return [Point(x, y, area) for x, y, area in triples if x and y and area]

    points, contenders = placed(group.cases), placed(filter(field.contends, group.cases))
    if len(points) < 2:
        return
    by_size = view.x.endswith("_size")
    area = _axis(view.area, False)
    area = replace(area, title=f"{area.title} a second") if by_size else area
    caption = (
        "Lower left is smaller, and a larger bubble is faster."
        if by_size
        else "Upper right is faster, and a larger bubble takes more bytes."
    )
    intervals = None
    if by_size:
        intervals = "The 95% intervals of the speeds are in the table of numbers."
    parts = [("", points, True)]
    if len(points) > _FEW and contenders and len(leaders := _leaders(contenders, by_size)) > 1:
        parts.append(("the leaders", leaders, False))
    for part, shown, log in parts:
        x, y = _axis(view.x, log), _axis(view.y, log)
        title = ", ".join(filter(None, [view.title.capitalize(), group.name, part]))
        largest = max(shown, key=lambda point: point.marks[-1].value)
        yield figure(
            f"{field.frame.id}-{view.title}-{group.id}-{part}",
            title,
            scatter.scatter(shown, x, y, area=area, legend="Family", colours=FAMILIES),
            [mark for point in shown for mark in point.marks],
            caption=(caption if log else "The best on both axes, on linear scales.") + group.held,
            alt=f"{title}: {y.title} against {x.title} for "
            f"{wording.listing(distinct(point.y.label for point in shown))}. "
            f"The bubbles show {area.title}, and the largest is that of {largest.y.label}.",
            intervals=intervals,
        )


def _leaders(field: Sequence[Point], lower_is_better: bool) -> list[Point]:
    """Those that do best on their worse axis, without any outlier."""
    usual_x, usual_y = median(p.x.value for p in field), median(p.y.value for p in field)
    sign = 1 if lower_is_better else -1

    def lag(point: Point) -> float:
        return max((point.x.value / usual_x) ** sign, (point.y.value / usual_y) ** sign)

    return [point for point in sorted(field, key=lag)[:_LEADERS] if lag(point) <= 2]
