"""Printing to standard output in the format that was asked for."""

import json
import sys
from collections.abc import Iterable, Sequence

from rich.console import Console, RenderableType

from pqlab.reports import terminal, tidy
from pqlab_spec.results import Results


def show(parts: Iterable[RenderableType]) -> None:
    # Into a file or a pipe, rows are never wrapped.
    console = Console(width=None if sys.stdout.isatty() else 1000, markup=False, highlight=False)
    for part in parts:
        with console.capture() as captured:
            console.print(part)
        print("\n".join(line.rstrip() for line in captured.get().splitlines()), flush=True)


def records(rows: Sequence[tidy.Row], output: str, columns: Sequence[str]) -> None:
    """JSON has every field; the table and the CSV have `columns`."""
    if output == "json":
        for row in rows:
            print(json.dumps(row))
    elif output == "csv":
        print(tidy.as_csv([{name: row[name] for name in columns} for row in rows]), end="")
    else:
        cells = [["" if row[name] is None else str(row[name]) for name in columns] for row in rows]
        show([terminal.table([name.replace("_", " ") for name in columns], cells)])


class ResultPrinter:
    """Prints each experiment as it comes, except that CSV waits to know all its columns.

    Markdown is the gate's to print.
    """

    def __init__(self, output: str) -> None:
        self.form = output
        self._rows: list[tidy.Row] = []
        self._printed = False

    def add(self, document: str) -> Results:
        results = Results.model_validate_json(document)
        if self.form == "json":
            print(document, flush=True)
        elif self.form == "csv":
            self._rows += tidy.rows(results)
        elif self.form == "table":
            show([*([""] if self._printed else []), *terminal.render(results)])
        self._printed = True
        return results

    def close(self) -> None:
        print(tidy.as_csv(self._rows), end="")
