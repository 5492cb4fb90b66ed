"""Matrix rooms: what the hybrid adds, what rotating buys, and the study's count beside ours."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pqlab.reports import wording
from pqlab.reports.charts import grids, plots, theme
from pqlab.reports.charts.axes import Axis
from pqlab.reports.charts.marks import Mark, distinct
from pqlab.reports.document import Figure

from . import figures, rooms
from .frame import Frame, View, grouped
from .rooms import POLICY, PROTOCOL

_MODES = {"classical": theme.GREY, "vodozemac": theme.ORANGE, "hybrid": theme.BLUE}
_BYTES = {"setup_bytes": "setup", "rotation_bytes": "all rotations"}
_TIMES = {"setup_time": "setup", "rotation_time": "all rotations"}


def view(frame: Frame) -> View:
    cases = frame.cases
    sections = [
        *figures.section(
            "Overhead by room and policy",
            _overhead(frame),
            _by_mode(frame, "bytes", "Key traffic", _BYTES, Axis("size", "B")),
            _by_mode(frame, "time", "Time for key management", _TIMES, Axis("time", "ns")),
            figures.ratios(frame, cases, {m: f"time of {name}" for m, name in _TIMES.items()}),
            figures.numbers_of(
                frame, cases, {m: m.replace("_", " ") for m in (*_BYTES, *_TIMES, "rotations")}
            ),
        ),
        *figures.section("Bytes against exposure", _exposure(frame), _theft(frame)),
        *figures.section("The study's accounting beside the bytes sent", _accounting(frame)),
    ]
    return View(list(rooms.findings(frame)), sections)


def _by_mode(
    frame: Frame, id: str, title: str, metrics: dict[str, str], axis: Axis
) -> Iterator[Figure]:
    cases, held = frame.fitting(frame.cases, 64)
    # A classical case has no KEMs, and so keeps a row of its own where the hybrids' differ.
    name = frame.row_namer(cases, without=["mode"])
    marks = [
        Mark.of(
            each, name(each.case), str(each.case["mode"]), figures.with_statistic(panel, results)
        )
        for metric, panel in metrics.items()
        if (results := frame.each(cases, metric))
        for each in results
    ]
    if marks:
        spec = plots.dots(marks, axis, legend="Mode", colours=_MODES)
        caption = f"For the whole room: both directions, senders and all recipients.{held}"
        yield figures.drawn(frame, id, title, spec, marks, axis, caption)


def _overhead(frame: Frame) -> Iterator[Figure]:
    pairs = rooms.even_pairs(frame)
    hybrids, held = frame.fitting([hybrid for hybrid, _ in pairs], 96)
    if len(hybrids) < 2:
        return
    everything = set(hybrids[0])
    room = frame.row_namer(hybrids, without=POLICY | PROTOCOL)
    policy = frame.namer(hybrids, everything - POLICY, always=["policy"])
    protocol = frame.namer(hybrids, everything - PROTOCOL)
    if len(set(map(room, hybrids))) == 1 < len(set(map(protocol, hybrids))):
        room, protocol = protocol, lambda case: ""
    cells = []
    for pair in pairs:
        ours, theirs = (figures.total([frame.at(case, m) for m in _BYTES]) for case in pair)
        if ours and theirs and (case := pair[0]) in hybrids:
            place = room(case), policy(case), protocol(case)
            extra = ours.value - theirs.value
            cells.append(Mark(extra, ours.source, None, ours.exact, ours.warnings, *place))
    if not cells:
        return
    axis = Axis("extra bytes", "B")
    if len({cell.series for cell in cells}) > 1:
        spec = grids.heat_map(cells, axis, "rotation policy", "", wording.rounded_size)
    else:
        labels = (", ".join(filter(None, [cell.label, cell.panel])) for cell in cells)
        cells = [
            replace(c, label=n, series="", panel="") for c, n in zip(cells, labels, strict=True)
        ]
        spec = plots.dots(cells, axis)
    caption = f"Setup and all rotations of the hybrid, less those of classical Olm.{held}"
    yield figures.drawn(frame, "overhead", "What the hybrid adds", spec, cells, axis, caption)


def _exposure(frame: Frame) -> Iterator[Figure]:
    cases, held = frame.fitting(frame.cases)
    points = [
        (traffic, exposed.value)
        for traffic in frame.each(cases, "rotation_bytes")
        if (exposed := frame.at(traffic.case, "exposed_messages")) and exposed.value
    ]
    if len({exposed for _, exposed in points}) < 2:
        return
    policy = frame.namer(cases, set(cases[0]) - POLICY, always=["policy"])
    protocol = frame.namer(cases, set(cases[0]) - PROTOCOL, always=["mode"])
    room = frame.namer(cases, POLICY | PROTOCOL)
    marks = [
        Mark.of(each, policy(each.case), protocol(each.case), room(each.case), exposed)
        for each, exposed in points
    ]
    policies = (
        f"{name} {low:,.0f}" + (f" to {high:,.0f}" if high > low else "")
        for name, group in grouped(marks, lambda mark: mark.label).items()
        for low, high in [(min(m.x for m in group), max(m.x for m in group))]
    )
    yield from figures.along(
        frame,
        "exposure",
        "Rotation traffic against exposure",
        marks,
        Axis("messages under one room key", "count", log=True),
        Axis("all rotations", "B", log=True),
        f"Lower left is better. Messages under one key: {wording.listing(policies, 8)}.{held}",
        write=lambda exposed: f"{exposed:,.0f} messages",
        colours=_protocol_colours(distinct(mark.series for mark in marks)),
    )


def _protocol_colours(names: Sequence[str]) -> theme.Colours:
    return _MODES if set(names) <= set(_MODES) else theme.COLOURS


def _theft(frame: Frame) -> Iterator[Figure]:
    cases, held = frame.hold(frame.cases, {"mode", "replies", *POLICY})
    if "replies" not in frame.varying(cases):
        return
    cases, cut = frame.fitting(cases, 64)
    name = frame.row_namer(cases, without=["replies"])
    marks = [
        Mark.of(each, name(each.case), str(each.case["replies"]), f"from a {party}")
        for party in ("sender", "recipient")
        for each in frame.each(cases, f"exposed_by_{party}_theft")
    ]
    if marks:
        axis = Axis("messages", "count", log=True)
        spec = plots.dots(marks, axis, legend="Replies")
        caption = (
            f"The most messages that a thief reads after copying a device's sessions.{held}{cut}"
        )
        yield figures.drawn(frame, "theft", "What one theft opens", spec, marks, axis, caption)


def _accounting(frame: Frame) -> Iterator[Figure]:
    cases, held = frame.hold(frame.cases, PROTOCOL)
    cases, cut = frame.fitting(cases, 40)
    name = frame.namer(cases, always=["mode"])
    marks = [
        Mark.of(each, f"{name(each.case)}, {series}", series, panel)
        for metric, panel in _BYTES.items()
        for case in cases
        for prefix, series in (("study_", "the study's count"), ("", "as sent"))
        for each in frame.each([case], prefix + metric)
    ]
    if marks:
        axis = Axis("size", "B", log=False)
        caption = (
            "The study counts no KEM ciphertext, and leaves the PQXDH message out of the setup. "
            f"Here both are sent, since their secrets protect the room keys.{held}{cut}"
        )
        title = "Bytes by the study's accounting, and as sent"
        spec = plots.bars(
            marks, axis, totals=marks, colours=(theme.ORANGE, theme.BLUE), written=True
        )
        yield figures.drawn(frame, "accounting", title, spec, marks, axis, caption)
