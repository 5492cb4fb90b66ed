"""Firmware on boards and emulators: phases, memory and energy, and the secure channel."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pqlab.reports import wording
from pqlab.reports.charts import plots, theme
from pqlab.reports.charts.axes import Axis
from pqlab.reports.charts.marks import Mark
from pqlab.reports.document import Block, Figure
from pqlab_spec.common import Unit

from . import figures
from .frame import Frame, View

_PHASES = {
    "keygen": theme.SKY,
    "encaps": theme.ORANGE,
    "decaps": theme.GREEN,
    "sign": theme.PINK,
    "verify": theme.YELLOW,
}
_ECDH_PHASES = {
    "kem": "ECDH's encaps makes the ephemeral key and derives the secret.",
    "study": "In the study's phases, ECDH's keygen and decaps cover both parties, and its encaps "
    "only exports their keys.",
}
_NO_ENERGY = "Energy was not measured. It needs a real board with an INA226 sensor."
_INSTRUCTIONS = "An emulator counts instructions, which are neither cycles nor time."


def view(frame: Frame) -> View:
    units, cases = _units(frame, "total"), frame.cases
    work = {phase: phase for phase in (*_PHASES, "total")}
    energy = [*_energy(frame)]
    sections = [
        *figures.section(
            "Work and its phases",
            *(_total(frame, unit) for unit in units),
            *(_shares(frame, unit) for unit in units[:1]),
            *(figures.ratios(frame, cases, {"total": "total"}, unit=unit) for unit in units[:1]),
            *(figures.numbers_of(frame, cases, work, unit) for unit in units),
        ),
        *figures.section(
            "Stack and heap",
            _memory(frame, "share"),
            figures.numbers_of(frame, cases, {"stack": "stack", "heap": "heap"}),
        ),
        *figures.section("Energy", energy or [_NO_ENERGY]),
    ]
    findings = [
        *_ranges(frame, {"total": "The cost of all three phases"}, *units[:1]),
        *_against_baseline(frame, "total", units[:1]),
        *_largest_phase(frame, units[:1]),
        *_ranges(frame, {"stack": "Peak stack, with key buffers,", "heap": "Peak heap"}, "B"),
        *(_ranges(frame, {"energy": "Energy above idle"}, "J") if energy else [_NO_ENERGY]),
        *([_INSTRUCTIONS] if "instructions" in units else []),
    ]
    return View(findings, sections)


def channel_view(frame: Frame) -> View:
    units, cases = _units(frame, "handshake_compute"), frame.cases

    def both(what: str) -> dict[str, str]:
        return {f"handshake_{what}": "handshake", f"message_{what}": "one message"}

    def computing(unit: Unit) -> list[Figure]:
        caption = "Both sides' work together."
        title = f"Computing, in {_measure(unit)}"
        return figures.by_case(
            frame, f"compute-{unit}", title, cases, both("compute"), Axis("work", unit), caption
        )

    line = Axis("time", "ns", log=False)
    columns = {
        m: m.replace("_", " ") for what in ("compute", "transfer", "bytes") for m in both(what)
    }
    sections = [
        *figures.section(
            "The channel",
            *map(computing, units),
            figures.by_case(
                frame, "transfer", "Time on the serial line", cases, both("transfer"), line
            ),
            figures.by_case(
                frame,
                "bytes",
                "Bytes sent, with framing",
                cases,
                both("bytes"),
                Axis("size", "B", log=False),
            ),
            *(figures.numbers_of(frame, cases, columns, unit) for unit in units[:1]),
        ),
        *figures.section("Stack and heap", _memory(frame, "")),
    ]
    findings = [
        *_ranges(frame, {"handshake_compute": "Computing a handshake"}, *units[:1]),
        *_against_baseline(frame, "handshake_compute", units[:1]),
        *_ranges(frame, {"handshake_bytes": "What a handshake sends"}, "B"),
        *_ranges(
            frame,
            {
                "handshake_transfer": "A handshake's time on the line",
                "message_transfer": "A message's time on the line",
            },
            "ns",
        ),
        *_ranges(frame, {"message_compute": "Computing a message"}, *units[:1]),
        *_ranges(frame, {"stack": "Peak stack"}, "B"),
        *([_INSTRUCTIONS] if "instructions" in units else []),
    ]
    return View(findings, sections)


def _units(frame: Frame, metric: str) -> list[Unit]:
    """A board gives time and cycles, and an emulator instructions. Time comes first."""
    found = {result.unit for result in frame.results if result.metric == metric}
    return sorted(found, key=lambda unit: (unit != "ns", unit))


def _measure(unit: Unit) -> str:
    return "time" if unit == "ns" else unit


def _total(frame: Frame, unit: Unit) -> list[Figure]:
    title = f"All three phases, in {_measure(unit)}"
    caption = "ECDH's total covers both parties."
    return figures.by_case(
        frame, f"total-{unit}", title, frame.cases, {"total": ""}, Axis("work", unit), caption
    )


def _phase_shares(frame: Frame, unit: Unit) -> tuple[list[Mark], str]:
    cases, held = frame.fitting(frame.cases)
    name = frame.row_namer(cases)
    joined, shares = frame.joining(_PHASES), []
    for case in cases:
        phases = [
            Mark.of(r, name(case), phase)
            for phase in _PHASES
            for r in joined.each([case], phase, unit)
        ]
        if len(phases) == 3 and (whole := sum(phase.value for phase in phases)):
            shares += [replace(each, value=each.value / whole, interval=None) for each in phases]
    return shares, held


def _ecdh_phases(frame: Frame) -> str:
    cuts = {case.get("phases") for case in frame.cases}
    said = [sentence for cut, sentence in _ECDH_PHASES.items() if cut in cuts]
    return " ".join(["Each phase's share of all three.", *said])


def _shares(frame: Frame, unit: Unit) -> Iterator[Figure]:
    shares, held = _phase_shares(frame, unit)
    if shares:
        axis = Axis(f"share of the {_measure(unit)}", "share", log=False)
        spec = plots.bars(shares, axis, legend="Phase", colours=_PHASES, written=True)
        caption = _ecdh_phases(frame) + held
        intervals = "The phases' 95% intervals are in the table of numbers."
        yield figures.drawn(
            frame, "phases", "Shares of the phases", spec, shares, axis, caption, intervals
        )


def _memory(frame: Frame, by: str) -> Iterator[Figure]:
    cases, held = frame.fitting(frame.cases)
    name = frame.row_namer(cases)
    parts, totals = [], []
    for metric in ("stack", "heap"):
        for whole in frame.each(cases, metric):
            totals.append(Mark.of(whole, name(whole.case), metric, metric))
            parts += [
                Mark.of(part, name(whole.case), f"{metric}: {part.part[by]}", metric)
                for part in frame.parts(whole.case, metric, by)
            ] or totals[-1:]
    if totals:
        axis = Axis("size", "B", log=False)
        spec = plots.bars(parts, axis, totals=totals, written=True)
        caption = "The peak over all phases." if by else "The larger of the two sides' peaks."
        yield figures.drawn(
            frame,
            "memory",
            "Peak memory",
            spec,
            totals,
            axis,
            caption + held,
            figures.of_bars(totals),
        )


def _energy(frame: Frame) -> Iterator[Block]:
    cases = frame.cases
    yield from figures.by_case(
        frame,
        "energy",
        "Energy above idle",
        cases,
        {"energy": ""},
        Axis("energy", "J"),
        "For all three phases.",
    )
    power = {"power": "computing", "idle_power": "at rest"}
    yield from figures.by_case(
        frame, "power", "The board's power", cases, power, Axis("power", "W")
    )


def _ranges(frame: Frame, metrics: Mapping[str, str], unit: Unit | None = None) -> Iterator[str]:
    name = frame.row_namer(frame.cases)
    for metric, subject in metrics.items():
        if results := frame.each(frame.cases, metric, unit):
            yield f"{subject} {figures.extremes(results, name)}."


def _against_baseline(frame: Frame, metric: str, units: Sequence[Unit]) -> Iterator[str]:
    name = frame.row_namer(frame.cases)
    results = (result for unit in units for result in frame.each(frame.cases, metric, unit))
    compared = [each for result in results for each in frame.compared(result) if each.ratio]
    for each in compared[:3]:
        source = "" if each.source == "measured" else f" ({each.source})"
        yield (
            f"Against {figures.baseline_name(frame, each)}: {name(each.case)} takes "
            f"{wording.verdict(each, f'the {_measure(each.unit)}')}{source}."
        )


def _largest_phase(frame: Frame, units: Sequence[Unit]) -> Iterator[str]:
    shares = [share for unit in units for share in _phase_shares(frame, unit)[0]]
    if most := max(shares, key=lambda share: share.value, default=None):
        source = "" if most.source == "measured" else f" ({most.source})"
        yield (
            f"The largest share of one phase is {wording.percent(most.value)}{source}, "
            f"that of {most.series} in {most.label}."
        )
