"""Signature chains: size against the packet, time, languages, and the cost of checking."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pqlab.reports import wording
from pqlab.reports.charts import grids, plots
from pqlab.reports.charts.axes import Axis
from pqlab.reports.charts.marks import Mark, distinct
from pqlab.reports.document import Figure
from pqlab_spec.common import Case

from . import chains, figures
from .frame import Frame, View

_LENGTH = Axis("processes", "count", zero=False)
_WORK = ("sign", "verify", "encrypt", "decrypt")
_MOST_PANELS = 9
_MOST_COMPARED = 60


def view(frame: Frame) -> View:
    cases, held = frame.cases, ""
    if len(cases) > _MOST_COMPARED:
        cases, held = chains.longest(frame, set(cases[0]) - {"payload", "encryption"})
    table = {
        metric: metric.replace("_", " ") for metric in ("total", "sign", "verify", "message_size")
    }
    sections = [
        *figures.section("Size against the MTU", _sizes(frame)),
        *figures.section(
            "Latency",
            _heat_map(frame),
            _work(frame),
            figures.ratios(frame, cases, {"total": "whole chain"}, held),
            figures.numbers_of(frame, cases, table, caption=held),
        ),
        *figures.section("Languages", _languages(frame)),
        *figures.section("One link checked, against all", _checking(frame)),
        *figures.section("Topologies and delivery", _delivery(frame)),
    ]
    return View(list(chains.findings(frame)), sections)


def _processes(length: float) -> str:
    return wording.count(int(length), "process")


def _length(case: Case) -> float:
    return float(case["length"] or 0)


def _sizes(frame: Frame) -> Iterator[Figure]:
    cases, held = frame.hold(frame.cases, {"signature", "format", "length", "payload"})
    payloads = sorted({int(case["payload"] or 0) for case in cases})
    cases = [case for case in cases if case["payload"] in (payloads[0], payloads[-1])]
    scheme = frame.namer(cases, ["length", "payload"], always=["signature"])
    payload = frame.namer(cases, ["signature", "format", "length"])
    marks = [
        Mark.of(each, "", scheme(each.case), payload(each.case), _length(each.case))
        for each in frame.each(cases, "message_size")
    ]
    mtu = int(cases[0]["mtu"] or 0)
    ends = " The smallest and the largest payload." if len(payloads) > 2 else ""
    yield from figures.along(
        frame,
        "size",
        "Size of the last message",
        marks,
        _LENGTH,
        Axis("size", "B"),
        f"A message beyond the MTU of {mtu:,} B takes several packets.{ends}{held}",
        write=_processes,
        rules={mtu: "MTU"},
    )


def _heat_map(frame: Frame) -> Iterator[Figure]:
    varying = frame.varying(frame.cases)
    down = next((name for name in ("payload", "signature", "language") if name in varying), None)
    if "length" not in varying or down is None:
        return
    # A panel for each language and signature, if there are few enough.
    for kept in ({"language", "signature"}, {"signature"}, set()):
        cases, held = frame.hold(frame.cases, {"length", down, *kept})
        panel = frame.namer(cases, ["length", down])
        if len(set(map(panel, cases))) <= _MOST_PANELS:
            break
    results = frame.each(sorted(cases, key=lambda case: int(case["payload"] or 0)), "total")
    signatures = distinct(str(case["signature"]) for case in cases)
    results.sort(key=lambda each: signatures.index(str(each.case["signature"])))
    row = (
        (lambda case: f"{case['payload']:,} B")
        if down == "payload"
        else frame.namer(cases, set(cases[0]) - {down}, [down])
    )
    cells = [
        Mark.of(each, row(each.case), str(each.case["length"]), panel(each.case))
        for each in results
    ]
    if not cells:
        return
    axis = Axis(figures.with_statistic("time of a whole chain", results), "ns", log=True)
    columns = [str(int(length)) for length in sorted(set(map(_length, cases)))]
    spec = grids.heat_map(
        cells,
        axis,
        "processes",
        "payload" * (down == "payload"),
        lambda ns: wording.amount(ns, "ns"),
        columns,
    )
    caption = f"Signing, verifying, encrypting and decrypting, summed over the chain.{held}"
    yield figures.drawn(frame, "latency", "Latency", spec, cells, axis, caption, _widths(cells))


def _widths(cells: Sequence[Mark]) -> str:
    """Colour cannot show an interval."""
    halves = sorted(
        (c.interval[1] - c.interval[0]) / 2 / c.value for c in cells if c.interval and c.value
    )
    if not halves:
        return "No interval is known."
    usual, widest = map(wording.percent, (halves[len(halves) // 2], halves[-1]))
    return f"Half of the 95% intervals are within ±{usual}, and the widest is ±{widest}."


def _work(frame: Frame) -> Iterator[Figure]:
    cases, held = chains.longest(
        frame, {"language", "signature", "encryption", "verify", "format", "topology"}
    )
    cases, cut = frame.fitting(cases, 40)
    cases.sort(key=lambda case: str(case["signature"]))
    name = frame.row_namer(cases)
    joined = frame.joining({*_WORK, "total"})
    totals = [Mark.of(each, name(each.case)) for each in joined.each(cases, "total")]
    parts = [
        Mark.of(each, name(each.case), work)
        for work in _WORK
        for each in joined.each(cases, work)
        if each.value
    ]
    if not parts or not totals:
        return
    times = [mark.value for mark in totals]
    title, caption = "Where the time goes", f"Summed over the chain.{held}{cut}"
    if max(times) < 100 * min(times):
        axis = Axis("time", "ns", log=False)
        spec = plots.bars(parts, axis, totals=totals, written=True, rows=distinct(map(name, cases)))
        yield figures.drawn(
            frame, "work", title, spec, totals, axis, caption, figures.of_bars(totals)
        )
    else:
        axis = Axis("time", "ns", log=True)
        spec = plots.dots(parts, axis, rows=distinct(map(name, cases)))
        yield figures.drawn(frame, "work", title, spec, parts, axis, caption)


def _languages(frame: Frame) -> Iterator[Figure]:
    if "language" not in frame.varying(frame.cases):
        return
    cases, held = frame.hold(frame.cases, {"language", "signature", "length"})
    scheme = frame.namer(cases, ["language", "length"], always=["signature"])
    results = frame.each(cases, "total")
    marks = [
        Mark.of(each, "", str(each.case["language"]), scheme(each.case), _length(each.case))
        for each in results
    ]
    yield from figures.along(
        frame,
        "languages",
        "Time by language",
        marks,
        _LENGTH,
        Axis(figures.with_statistic("whole chain", results), "ns"),
        "Each language has libraries of its own, so a gap is mostly one between those." + held,
        write=_processes,
        legend="Language",
    )


def _checking(frame: Frame) -> Iterator[Figure]:
    cases, held = frame.hold(frame.cases, {"signature", "verify", "length"})
    scheme = frame.namer(cases, ["verify", "length"], always=["signature"])
    policies = {case["verify"] for case in cases}
    marks, caption = [], "Verification, summed over the chain."
    for each in frame.each(cases, "verify"):
        if not each.value:
            continue
        marks.append(
            mark := Mark.of(
                each,
                "",
                chains.POLICIES[str(each.case["verify"])],
                scheme(each.case),
                _length(each.case),
            )
        )
        if len(policies) == 1 and (other := chains.other_policy(each.case)):
            name, factor = other
            interval = mark.interval and (mark.interval[0] * factor, mark.interval[1] * factor)
            marks.append(
                replace(
                    mark,
                    value=mark.value * factor,
                    interval=interval,
                    source="modelled",
                    series=name,
                )
            )
    if any(mark.source == "modelled" for mark in marks):
        caption += (
            " One policy was run. The other is modelled from it, as N - 1 verifications against "
            "N(N - 1)/2; give verify both levels to measure it."
        )
    yield from figures.along(
        frame,
        "checking",
        "Time to verify, by what each process checks",
        marks,
        _LENGTH,
        Axis("verification", "ns"),
        caption + held,
        write=_processes,
    )


def _delivery(frame: Frame) -> Iterator[Figure]:
    network = {"topology", "fanout", "crashed", "rtt_ms", "bandwidth_kbps", "loss"}
    cases, held = chains.longest(frame, {"signature", *network})
    has_link = any(case["rtt_ms"] or case["bandwidth_kbps"] for case in cases)
    spreads = any(case["topology"] != "line" or case["crashed"] for case in cases)
    wanted = [
        (
            has_link,
            "delivery_time",
            "Time until the last process accepts",
            Axis("time", "ns"),
            "Measured processing, and a model of the link.",
        ),
        (spreads, "verifications", "Verifications", Axis("calls, over all processes", "count"), ""),
        (spreads, "total_bytes", "Bytes of all messages", Axis("size", "B"), ""),
        (
            spreads,
            "coverage",
            "Live processes reached",
            Axis("share", "share", log=False),
            "Higher is better.",
        ),
    ]
    for is_wanted, metric, title, axis, caption in wanted:
        if is_wanted:
            yield from figures.by_case(
                frame, metric, title, cases, {metric: ""}, axis, caption + held
            )
