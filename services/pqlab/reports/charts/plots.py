"""Dots, lines and stacked bars. Each takes marks of one unit, and refuses to overplot."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence

from pqlab.reports.document import Spec

from . import theme
from .axes import Axis, Scale
from .marks import Mark, distinct

# Lines to draw across a chart: a value, and what to call it.
Rules = Mapping[float, str]

_ROW = 18
_GAP = 22
_CHARACTER = 6.4


def dots(
    marks: Sequence[Mark],
    axis: Axis,
    *,
    legend: str = "",
    rules: Rules | None = None,
    colours: Sequence[str] = theme.COLOURS,
    stacked: bool = False,
    rows: Sequence[str] | None = None,
    width: float | None = None,
) -> Spec:
    """A row for each label. Panels stand side by side and share rows, unless `stacked`."""
    _refuse_overplotting((m.label, m.series, m.panel, m.source) for m in marks)
    labels = list(rows or distinct(mark.label for mark in marks))
    panels = distinct(mark.panel for mark in marks)
    width = width or plot_width(labels, 1 if stacked else len(panels))
    scale = axis.fit([*(end for mark in marks for end in mark.extent), *(rules or ())], width)
    series = distinct(mark.series for mark in marks)
    # Marks that share a row get a lane each, so that equal values do not hide one another.
    sharing = Counter((mark.label, mark.panel) for mark in marks)
    lanes: Counter[tuple[str, str]] = Counter()
    data = []
    for mark in sorted(marks, key=lambda each: series.index(each.series)):
        row = mark.label, mark.panel
        shift = (lanes[row] - (sharing[row] - 1) / 2) * 7
        lanes[row] += 1
        data.append(_datum(mark, scale, panels) | {"row": labels.index(mark.label), "shift": shift})
    placed = {"y": row_encoding(None if stacked else labels)}
    step = max(_ROW, 7 * max(sharing.values()) + 10)
    colour = theme.colour(series, legend, colours)
    layers = [
        *_whiskers(marks, "x", colour, placed),
        _points(marks, colour, placed | {"x": scale.encoding("value")}),
    ]
    for layer in layers:
        layer["mark"]["yOffset"] = {"expr": "datum.shift"}
    chart = {"width": width, "height": {"step": step}, "layer": [*_rules(rules, "x"), *layers]}
    return _in_panels(chart, data, panels, 1 if stacked else len(panels), own_rows=stacked)


def lines(
    marks: Sequence[Mark],
    x: Axis,
    y: Axis,
    *,
    legend: str = "",
    rules: Rules | None = None,
    colours: Sequence[str] = theme.COLOURS,
    x_encoding: Spec | None = None,
    columns: int = 3,
) -> Spec:
    """A line for each series, through each mark's `x`. `x_encoding` is for an axis of dates."""
    _refuse_overplotting((m.x, m.label, m.series, m.panel, m.source) for m in marks)
    panels = distinct(mark.panel for mark in marks)
    columns = min(columns, 2 if len(panels) == 4 else len(panels))
    width = min(600, (theme.WIDTH - 80) // columns - _GAP)
    height = 280 if len(panels) == 1 else 190
    scale = y.fit([*(end for mark in marks for end in mark.extent), *(rules or ())], height, 0.06)
    along = {"x": x_encoding or x.fit((mark.x for mark in marks), width).encoding("x", 45)}
    colour = theme.colour(distinct(mark.series for mark in marks), legend, colours)
    up = {"y": scale.encoding("value", 35)}
    dashes = theme.line_source(mark.source for mark in marks)
    layers = [
        *_rules(rules, "y"),
        {
            "mark": {"type": "line", "strokeWidth": 1.6},
            "encoding": along | up | dashes | {"stroke": colour},
        },
        *_whiskers(marks, "y", colour, along),
        _points(marks, colour, along | up, size=36),
    ]
    data = [_datum(mark, scale, panels) for mark in marks]
    return _in_panels({"width": width, "height": height, "layer": layers}, data, panels, columns)


def bars(
    parts: Sequence[Mark],
    axis: Axis,
    *,
    legend: str = "",
    totals: Sequence[Mark] = (),
    colours: Sequence[str] = theme.COLOURS,
    rules: Rules | None = None,
    rows: Sequence[str] | None = None,
    width: float | None = None,
) -> Spec:
    """A bar for each label, stacked from its series. `totals` add the whole, with its interval."""
    _refuse_overplotting((mark.label, mark.series, mark.panel) for mark in parts)
    labels = list(rows or distinct(mark.label for mark in parts))
    panels = distinct(mark.panel for mark in parts)
    series = distinct(mark.series for mark in parts)
    width = width or plot_width(labels, len(panels))
    ends: dict[tuple[str, str], float] = {}
    data: list[Spec] = []
    for mark in sorted(parts, key=lambda each: series.index(each.series)):
        start = ends.get((mark.label, mark.panel), 0)
        end = ends[mark.label, mark.panel] = start + mark.value
        names = {"label": mark.label, "series": mark.series, "source": mark.source}
        data.append(names | {"panel": panels.index(mark.panel), "start": start, "end": end})
    extent = [0, *ends.values(), *(end for mark in totals for end in mark.extent), *(rules or ())]
    scale = axis.fit(extent, width, 0 if axis.unit == "share" else 0.03)
    data += [_datum(mark, scale, panels) for mark in totals]
    row = {"y": row_encoding(labels, grid=False)}
    colour = theme.colour(series, legend, colours)
    layers = [
        {
            "transform": [{"filter": "isValid(datum.start)"}],
            "mark": {"type": "bar", "height": 13, "strokeWidth": 1},
            "encoding": row
            | theme.bar_source(mark.source for mark in parts)
            | {"x": scale.encoding("start"), "x2": {"field": "end"}}
            | {"fill": colour, "stroke": colour},
        },
        *_rules(rules, "x"),
        *_whiskers(totals, "x", {"value": theme.INK}, row),
    ]
    if totals:
        tick = {"type": "tick", "color": theme.INK, "size": 9, "thickness": 1.5, "opacity": 1}
        at = {"x": {"field": "value", "type": "quantitative"}}
        layers.append(
            {"transform": [{"filter": "isValid(datum.value)"}], "mark": tick, "encoding": row | at}
        )
    chart = {"width": width, "height": {"step": _ROW + 1}, "layer": layers}
    return _in_panels(chart, data, panels, len(panels))


def plot_width(labels: Sequence[str], panels: int = 1) -> float:
    """What the rows' labels leave for each panel."""
    taken = min(340, _CHARACTER * max(map(len, labels), default=0)) + 30
    return min(560, max(110, math.floor((theme.WIDTH - taken) / panels - _GAP)))


def row_encoding(labels: Sequence[str] | None, grid: bool = True) -> Spec:
    """Without labels, each panel has its own rows, in the order of the field `row`."""
    order = {"scale": {"domain": labels}} if labels else {"sort": {"field": "row", "op": "min"}}
    axis = {"title": None, "ticks": False, "domain": False, "labelPadding": 8, "grid": grid}
    return {"field": "label", "type": "nominal", "axis": axis} | order


def _refuse_overplotting(places: Iterable[Hashable]) -> None:
    for place, count in Counter(places).most_common(1):
        if count > 1:
            raise ValueError(f"{count} numbers would be drawn as one, at {place}")


def _datum(mark: Mark, scale: Scale, panels: Sequence[str]) -> Spec:
    datum = {"label": mark.label, "series": mark.series, "source": mark.source, "x": mark.x}
    if mark.interval:
        datum |= {"low": max(mark.interval[0], scale.low), "high": mark.interval[1]}
    return datum | {"value": mark.value, "panel": panels.index(mark.panel)}


def _points(marks: Sequence[Mark], colour: Spec, placed: Spec, size: int = 44) -> Spec:
    return {
        "mark": {"type": "point", "size": size, "strokeWidth": 1.3, "opacity": 1},
        "encoding": placed
        | theme.point_source(mark.source for mark in marks)
        | {"fill": colour, "stroke": colour},
    }


def _whiskers(marks: Sequence[Mark], channel: str, colour: Spec, placed: Spec) -> list[Spec]:
    if not any(mark.interval for mark in marks):
        return []
    ends = {channel: {"field": "low", "type": "quantitative"}, f"{channel}2": {"field": "high"}}
    return [
        {
            "transform": [{"filter": "isValid(datum.low)"}],
            "mark": {"type": "rule", "strokeWidth": 1.3},
            "encoding": placed | ends | {"stroke": colour},
        }
    ]


def _rules(rules: Rules | None, channel: str) -> list[Spec]:
    once = [{"aggregate": [{"op": "count", "as": "marks"}]}]
    caption = {"y": -3, "baseline": "bottom"} if channel == "x" else {"x": "width", "dy": -7}
    layers: list[Spec] = []
    for value, name in (rules or {}).items():
        at = {channel: {"datum": value, "type": "quantitative"}}
        rule = {"type": "rule", "color": theme.MUTED, "strokeWidth": 1}
        layers.append({"transform": once, "mark": rule, "encoding": at})
        if name:
            align = "center" if channel == "x" else "right"
            text = {"type": "text", "color": theme.MUTED, "align": align, **caption}
            layers.append(
                {"transform": once, "mark": text, "encoding": at | {"text": {"value": name}}}
            )
    return layers


def _in_panels(
    chart: Spec, data: list[Spec], panels: Sequence[str], columns: int, own_rows: bool = False
) -> Spec:
    if panels == [""]:
        return {"data": {"values": data}, **chart}
    for datum in data:
        datum["heading"] = panels[datum["panel"]]
    header = {"labelAnchor": "start", "labelPadding": 4, "labelLimit": chart["width"] + _GAP - 4}
    facet = {"field": "heading", "sort": {"field": "panel", "op": "min"}, "header": header}
    return {
        "data": {"values": data},
        "facet": facet | {"type": "nominal"},
        "columns": columns,
        "spacing": {"column": _GAP, "row": 14},
        "spec": chart,
        **({"resolve": {"scale": {"y": "independent"}}} if own_rows else {}),
    }
