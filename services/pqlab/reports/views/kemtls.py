"""Handshakes: how soon a client can send, where the time and bytes go, and what the link does."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pqlab.algorithms import registry
from pqlab.reports.charts import plots, theme
from pqlab.reports.charts.axes import Axis
from pqlab.reports.charts.layout import Rules
from pqlab.reports.charts.marks import Mark, distinct
from pqlab.reports.document import Figure
from pqlab_spec.common import Case

from . import figures, handshakes
from .frame import Frame, View
from .handshakes import LINK, SEGMENT

_PROTOCOLS = {
    "pqtls": theme.ORANGE,
    "pqtls-cached": theme.RED,
    "kemtls": theme.BLUE,
    "kemtls-pdk": theme.SKY,
    "rustls": theme.GREEN,
    "rustls-resumed": theme.PINK,
}
_WORK = {
    "key exchange": theme.BLUE,
    "server authentication": theme.ORANGE,
    "client authentication": theme.RED,
    "chain": theme.GREEN,
    "symmetric": theme.PINK,
    "not divided": theme.GREY,
    "everything else": theme.BLUE,
}
_TIMES = {"time_to_send": "time to send", "time_to_response": "time to response"}
_CPU = {"client_cpu": "client's CPU", "server_cpu": "server's CPU"}
_BYTES = {"bytes_up": "from the client", "bytes_down": "from the server"}


def view(frame: Frame) -> View:
    cases = sorted(frame.cases, key=_order)
    # Links differ so much that a second one would hide what sets the handshakes apart.
    on_one_link, held = frame.hold(cases, set(cases[0]) - LINK, {"link": "broadband", "rtt_ms": 50})
    on_one_link, cut = frame.fitting(on_one_link, 60)
    chosen = _Chosen(frame, on_one_link, held + cut)
    sections = [
        *figures.section(
            "Time to send",
            chosen.time_to_send(),
            chosen.ratios(),
            figures.numbers_of(frame, cases, _TIMES | {"link_trips_to_send": "round trips"}),
        ),
        *figures.section(
            "Where the time and bytes go",
            chosen.work(),
            chosen.traffic(),
            figures.numbers_of(frame, cases, _CPU | _BYTES),
        ),
        *figures.section("The effect of the link", _links(frame, cases), _failures(frame, cases)),
        *figures.section("Under load", _load(frame, cases)),
    ]
    return View(list(handshakes.findings(frame, on_one_link, held + cut)), sections)


def _level(case: Case) -> int:
    """That of the key exchange, since one pair of CAs usually serves every level."""
    return registry.identify("kem", str(case["key_exchange"])).level or 0


def _order(case: Case) -> tuple[int, str, str]:
    return _level(case), str(case["key_exchange"]), str(case["protocol"])


class _Chosen:
    """The handshakes on one link."""

    def __init__(self, frame: Frame, cases: Sequence[Case], held: str) -> None:
        self._frame, self._cases = frame, cases
        self._name, about_names = handshakes.namer(frame, cases)
        self._held = held + about_names

    def time_to_send(self) -> Iterator[Figure]:
        results = self._frame.each(self._cases, "time_to_send")
        if not results:
            return
        marks = [
            Mark.of(
                each,
                self._name(each.case),
                str(each.case["protocol"]),
                f"Key exchange at level {level}"
                if (level := _level(each.case))
                else "Classical or unknown key exchange",
            )
            for each in results
        ]
        axis = Axis(figures.with_statistic("time to send", results), "ns")
        spec = plots.dots(marks, axis, legend="Protocol", colours=_PROTOCOLS, stacked=True)
        caption = "From TCP's connecting until the client may send data." + self._held
        title = "Time to send, by protocol and level"
        yield figures.drawn(self._frame, "time-to-send", title, spec, marks, axis, caption)

    def ratios(self) -> list[Figure]:
        metric = {"time_to_send": "time to send"}
        return figures.ratios(self._frame, self._cases, metric, self._held, name=self._name)

    def work(self) -> Iterator[Figure]:
        parts, totals = [], []
        for metric, side in _CPU.items():
            for whole in self._frame.each(self._cases, metric):
                label = self._name(whole.case)
                totals.append(Mark.of(whole, label, "", side))
                parts += [
                    Mark.of(part, label, part.part["work"], side)
                    for part in self._frame.parts(whole.case, metric, "work")
                ] or [Mark.of(whole, label, "not divided", side)]
        caption = "Time on the CPU for one handshake; the rest of the time is spent waiting."
        yield from self._bars(
            "cpu", "Where the time goes", parts, totals, Axis("time", "ns", False), caption
        )

    def traffic(self) -> Iterator[Figure]:
        parts, totals = [], []
        for metric, side in _BYTES.items():
            for whole in self._frame.each(self._cases, metric):
                totals.append(total := Mark.of(whole, self._name(whole.case), "", side))
                # Only KEMTLS-PDK's client sends what authenticates the server: a ciphertext.
                sends_it = (metric == "bytes_up") == (whole.case["protocol"] == "kemtls-pdk")
                proof = self._frame.at(whole.case, "auth_bytes") if sends_it else None
                size = (proof and proof.value) or 0
                parts.append(replace(total, value=size, series="server authentication"))
                parts.append(replace(total, value=total.value - size, series="everything else"))
        windows = {case.get("initcwnd") for case in self._cases}
        window = windows.pop() if len(windows) == 1 else None
        rules = {float(window) * SEGMENT: "initial window"} if window else {}
        caption = (
            "Handshake records. Server authentication is the certified key, signature or "
            "ciphertext; everything else includes the key exchange and the CAs' signatures."
        )
        if rules:
            caption += " A flight beyond TCP's initial window waits a further round trip."
        axis = Axis("size", "B", False)
        yield from self._bars("bytes", "Where the bytes go", parts, totals, axis, caption, rules)

    def _bars(
        self,
        id: str,
        title: str,
        parts: list[Mark],
        totals: list[Mark],
        axis: Axis,
        caption: str,
        rules: Rules | None = None,
    ) -> Iterator[Figure]:
        if parts:
            spec = plots.bars(
                parts, axis, totals=totals, colours=_WORK, rules=rules, written=len(totals) <= 24
            )
            caption += self._held
            yield figures.drawn(
                self._frame, id, title, spec, totals, axis, caption, figures.of_bars(totals)
            )


def _links(frame: Frame, cases: Sequence[Case]) -> Iterator[Figure]:
    varying = [name for name in frame.varying(cases) if name in LINK]
    if not varying:
        return
    cases, held = frame.fitting(cases)
    name, about_names = handshakes.namer(frame, cases, LINK)
    link = frame.namer(cases, without=set(cases[0]) - LINK)
    results = [(each, panel) for m, panel in _TIMES.items() for each in frame.each(cases, m)]
    title, caption = "Time by link", f"The response includes the page.{held}{about_names}"
    y = Axis("time", "ns")
    levels = [case[varying[0]] for case in cases]
    if len(varying) == 1 and all(isinstance(level, int | float) for level in levels):
        (factor,) = varying
        x, scale = _SWEEPS[factor]
        marks = [
            Mark.of(each, "", name(each.case), panel, float(each.case[factor] or 0) * scale)
            for each, panel in results
        ]
        written = {float(case[factor] or 0) * scale: link(case) for case in cases}
        yield from figures.along(
            frame,
            "links",
            title,
            marks,
            x,
            y,
            caption,
            write=written.__getitem__,
            colours=_PROTOCOLS,
        )
    elif results:
        marks = [
            Mark.of(each, name(each.case), link(each.case) or "no link", panel)
            for each, panel in results
        ]
        if len(distinct(mark.series for mark in marks)) > len(theme.COLOURS):
            marks = [replace(m, label=f"{m.label}, {m.series}", series="") for m in marks]
        yield figures.drawn(frame, "links", title, plots.dots(marks, y), marks, y, caption)


# An axis for each number of a link, and what turns its levels into that axis's unit.
_SWEEPS = {
    "rtt_ms": (Axis("round-trip time", "ns"), 1e6),
    "bandwidth_kbps": (Axis("bandwidth, kbit/s", "count", log=True), 1.0),
    "loss": (Axis("packet loss", "share"), 1.0),
    "initcwnd": (Axis("initial window, segments", "count"), 1.0),
}


def _failures(frame: Frame, cases: Sequence[Case]) -> list[Figure]:
    single = [case for case in cases if case.get("duration") is None]
    if not any(result.value for result in frame.each(single, "failures")):
        return []
    axis = Axis("share of connections", "count", log=False)
    caption = "Timeouts and broken connections. They give no timing, and are not retried."
    return figures.by_case(
        frame, "failures", "Failed connections", single, {"failures": ""}, axis, caption
    )


def _load(frame: Frame, cases: Sequence[Case]) -> Iterator[Figure]:
    for metric, title, axis, caption in (
        (
            "handshakes_per_second",
            "Handshakes a second",
            Axis("handshakes", "1/s"),
            "Higher is better.",
        ),
        ("server_memory", "The server's memory", Axis("peak resident size", "B"), ""),
    ):
        name, about_names = handshakes.namer(frame, cases)
        yield from figures.by_case(
            frame,
            metric,
            title,
            cases,
            {metric: ""},
            axis,
            caption + about_names,
            name=name,
            series=lambda case: str(case["protocol"]),
            legend="Protocol",
            colours=_PROTOCOLS,
        )
