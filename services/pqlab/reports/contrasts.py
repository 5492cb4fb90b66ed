"""Two sides of a comparison, for a terminal, for a pull request and as tidy rows."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rich.console import RenderableType
from rich.text import Text

from pqlab_spec.common import Source, Unit, printable
from pqlab_spec.comparing import Contrast, Outcome, Side, SideBySide
from pqlab_spec.results import Doubt, Interval, Quantity

from . import numbers, terminal, tidy

# GitHub refuses a comment of over 65,536 characters.
_MARKDOWN_ROWS = 100
_GATE_VERDICTS: dict[Outcome | None, str] = {"failed": "regression", "undecided": "undecided"}


class Line(NamedTuple):
    """One row of the table, as text. A side without the figure is empty."""

    metric: str
    case: str
    a: str
    b: str
    ratio: str
    verdict: str
    warnings: list[Doubt]
    sources: tuple[Source, ...]
    unit: Unit
    gate: Outcome | None = None

    @property
    def regression(self) -> bool:
        return self.gate == "failed"


def lines(compared: SideBySide) -> list[Line]:
    """The comparisons, then what only one side has."""
    found, alone = compared.comparisons, [*compared.a.unmatched, *compared.b.unmatched]
    # What differs between the sides is named in each row, after what tells the rows apart.
    changing = {name for each in found for name in _changed(each)}
    name = numbers.CaseNames([each.case for each in found], changing)
    several = any(len(side.testbeds) > 1 for side in (compared.a, compared.b))
    mixed = any(len(each) > 1 for each in _sources(compared))
    made = [_compared(each, name(each.case), several, mixed) for each in found]
    name = numbers.CaseNames([each.case for each in alone])
    for side in (compared.a, compared.b):
        for result in side.unmatched:
            interval = None if result.exact else result.ci
            value = _figure(result.value or 0, result.unit, interval, result.source, mixed)
            a, b = (value, "") if side is compared.a else ("", value)
            case = name(result.case) + (f" on {result.testbed}" if several else "")
            metric = _metric(result, result.exact)
            sources = (result.source,)
            made.append(Line(metric, case, a, b, "", "", result.warnings, sources, result.unit))
    return made


def headings(compared: SideBySide) -> list[str]:
    """Of the two sides' columns. Each figure names its own source unless these can."""
    sources = _sources(compared)
    if any(len(each) > 1 for each in sources):
        return ["A>", "B>"]
    return [", ".join([side, *each]) + ">" for side, each in zip("AB", sources, strict=True)]


def render(compared: SideBySide) -> Iterator[RenderableType]:
    for label, side in (("A", compared.a), ("B", compared.b)):
        yield Text.assemble((f"{label}  {side.name}", "bold"), f"  {whereabouts(side)}")
    found = lines(compared)
    marks = _marks(found)
    groups = defaultdict(list)
    for line in found:
        counter = f", in {line.unit}" if line.unit in ("cycles", "ticks") else ""
        groups[line.metric + counter].append(line)
    rows: list[list[str | Text]] = []
    for metric, group in groups.items():
        rows.append([Text(metric, "bold"), *[""] * 5])
        for line in group:
            verdict = Text(line.verdict, "bold red" if line.regression else "")
            rows.append([f" {line.case}", line.a, line.b, line.ratio, verdict, _mark(line, marks)])
    if rows:
        titles = ["", *headings(compared), "B over A>", "verdict", ""]
        yield from ("", terminal.table(titles, rows), "")
    yield from map(Text, _footnotes(compared, marks))


def as_markdown(compared: SideBySide) -> str:
    """Regressions first, then what is undecided, and constants that did not change left out."""
    steady = [each for each in compared.comparisons if each.exact and each.verdict == "same"]
    every = lines(compared)
    hidden = {
        n
        for n, each in enumerate(compared.comparisons)
        # Under a gate, a timing is shown only in the unit that was judged.
        if (each.exact and not each.difference) or (compared.gate and not (each.gate or each.part))
    }
    found = [line for n, line in enumerate(every) if n not in hidden]
    found.sort(key=lambda line: (not line.regression, line.gate != "undecided"))
    shown = found[:_MARKDOWN_ROWS]
    marks = _marks(shown)
    parts = [f"### {_escape(compared.gate.message if compared.gate else 'pqlab')}"]
    if compared.a.reference == compared.b.reference:
        about = f"{compared.b.name} ({whereabouts(compared.b)}): each case, B, against its twin, A."
        parts.append(_escape(about))
    else:
        sides = (("A", compared.a), ("B", compared.b))
        parts.append(_bullets(f"{k}: {side.name} ({whereabouts(side)})" for k, side in sides))
    if shown:
        a, b = (heading.removesuffix(">") for heading in headings(compared))
        table = [f"| case | metric | {a} | {b} | B over A | verdict |", "|---|---|--:|--:|--:|---|"]
        for line in shown:
            verdict = f"{line.verdict} {_mark(line, marks)}".strip()
            cells = [*map(_escape, (line.case, line.metric, line.a, line.b, line.ratio, verdict))]
            table.append(
                "| " + " | ".join(f"**{c}**" if line.regression else c for c in cells) + " |"
            )
        parts.append("\n".join(table))
    notes = list(_footnotes(compared, marks))[:_MARKDOWN_ROWS]
    if steady:
        notes.insert(0, f"Constants that are the same on both sides: {len(steady):,}.")
    if len(found) > len(shown):
        notes.insert(0, f"{len(found) - len(shown):,} more rows are in the JSON and the CSV.")
    return "\n\n".join(filter(None, [*parts, _bullets(notes)])) + "\n"


def rows(compared: SideBySide) -> Iterator[tidy.Row]:
    """One for each comparison."""
    for each in compared.comparisons:
        fields = each.model_dump(exclude={"case", "study"})
        bounds = {"ci": "ratio", "value_ci": "value", "baseline_value_ci": "baseline_value"}
        for field, name in bounds.items():
            fields |= tidy.bounds(name, fields.pop(field))
        yield {
            **each.case,
            **fields,
            "part": tidy.pairs(each.part),
            "baseline": tidy.pairs(each.baseline),
            "warnings": " ".join(warning.kind for warning in each.warnings),
        }


def _changed(contrast: Contrast) -> list[str]:
    names = {**contrast.baseline, **contrast.case}
    return [name for name in names if contrast.case.get(name) != contrast.baseline.get(name)]


def _compared(each: Contrast, case: str, with_testbed: bool, mixed: bool) -> Line:
    changes = [
        f"{name} " * (not isinstance(each.case.get(name) or each.baseline.get(name), str))
        + " → ".join(
            "not stated" if side.get(name) is None else numbers.level(side[name])
            for side in (each.baseline, each.case)
        )
        for name in _changed(each)
    ]
    if with_testbed:
        changes.append("on " + " → ".join({each.baseline_testbed: 0, each.testbed: 0}))
    if "algorithm" in _changed(each) and case == each.case["algorithm"]:
        case = ""
    verdict: str = each.verdict or "no verdict"
    a, b, ratio = (None,) * 3 if each.exact else (each.baseline_value_ci, each.value_ci, each.ci)
    return Line(
        metric=_metric(each, each.exact),
        case=", ".join(filter(None, [case, *changes])),
        a=_figure(each.baseline_value, each.unit, a, each.baseline_source, mixed),
        b=_figure(each.value, each.unit, b, each.source, mixed),
        ratio=numbers.ratio(each.ratio, ratio),
        verdict=_GATE_VERDICTS.get(each.gate, verdict),
        warnings=each.warnings,
        sources=(each.baseline_source, each.source),
        unit=each.unit,
        gate=each.gate,
    )


def _metric(quantity: Quantity, exact: bool) -> str:
    qualities = [*quantity.part.values(), *([] if exact else [quantity.statistic])]
    return quantity.metric + (f" ({', '.join(qualities)})" if qualities else "")


def _figure(
    value: float, unit: Unit, interval: Interval | None, source: Source, named: bool
) -> str:
    return numbers.quantity(value, unit, interval) + (f" {source}" if named else "")


def _sources(compared: SideBySide) -> tuple[set[Source], set[Source]]:
    return (
        {c.baseline_source for c in compared.comparisons}
        | {r.source for r in compared.a.unmatched},
        {c.source for c in compared.comparisons} | {r.source for r in compared.b.unmatched},
    )


def whereabouts(side: Side) -> str:
    count = len(side.experiments)
    experiments = side.experiments[0] if count == 1 else f"the newest of {count} experiments"
    return ", ".join([experiments, *(f"testbed {testbed}" for testbed in side.testbeds)])


def _marks(found: Sequence[Line]) -> dict[str, int]:
    texts = {f"{w.message} {w.advice}": None for line in found for w in line.warnings}
    return {text: number for number, text in enumerate(texts, 1)}


def _mark(line: Line, marks: dict[str, int]) -> str:
    found = {marks[f"{warning.message} {warning.advice}"] for warning in line.warnings}
    return " ".join(f"!{number}" for number in sorted(found))


def _footnotes(compared: SideBySide, marks: dict[str, int]) -> Iterator[str]:
    for label, side in (("A", compared.a), ("B", compared.b)):
        for failure in side.failures:
            yield f"{label}: {tidy.pairs(failure.case) or 'a job'} failed: {failure.reason}"
    yield from compared.notes
    yield from (f"!{mark} {text}" for text, mark in marks.items())


def _bullets(texts: Iterable[str]) -> str:
    return "\n".join(f"- {_escape(text)}" for text in texts)


def _escape(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~#$@])", r"\\\1", printable(text))
