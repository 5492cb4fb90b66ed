"""Histories for a terminal, and as tidy rows."""

from collections.abc import Iterator, Sequence

from rich.table import Table

from pqlab_spec.comparing import History

from . import cycles, numbers, terminal, tidy


def rows(histories: Sequence[History]) -> Iterator[tidy.Row]:
    for each in histories:
        common = each.case | each.model_dump(exclude={"case", "runs"})
        for run in each.runs:
            figures = run.model_dump(mode="json", exclude={"ci", "warnings"})
            warnings = " ".join(warning.kind for warning in run.warnings)
            yield {**common, **figures, **tidy.bounds("ci", run.ci), "warnings": warnings}


def table(histories: Sequence[History]) -> Table:
    name = numbers.CaseNames([each.case for each in histories])
    several = len({each.testbed for each in histories}) > 1
    cells = []
    for each, counted in cycles.beside_times(histories):
        newest = counted.runs[-1] if counted else None
        values = [run.value for run in each.runs]
        figures = (min(values), max(values), values[-1])
        cells.append(
            [
                str(each.position),
                name(each.case),
                each.metric + (" (mean)" if each.statistic == "mean" and not each.exact else ""),
                each.testbed if several else "",
                each.source,
                str(len(values)),
                *(numbers.quantity(value, each.unit) for value in figures),
                numbers.cycles(newest.value, newest.ci, brackets=False) if newest else "",
            ]
        )
    headings = ["case>", "", "metric", "testbed", "source", "runs>", "least>", "most>", "newest>"]
    return terminal.table([*headings, "cycles>"], cells)
