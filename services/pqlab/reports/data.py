"""An experiment's figures or raw samples as a file, a piece at a time."""

import csv
import io
import json
from collections.abc import Iterator
from itertools import chain
from typing import Literal

from pqlab.errors import BadInputError
from pqlab.experiments import results
from pqlab.store import experiments
from pqlab.store.database import Database
from pqlab_spec.results import Results, Samples

from . import tidy

Format = Literal["json", "csv"]

_PIECE = 1 << 16


def export(database: Database, experiment_id: str, format: Format, samples: bool) -> Iterator[str]:
    """Errors are raised here, before the first piece is asked for."""
    if not samples:
        document = results.as_json(database, experiment_id)
        if format == "json":
            return iter([document, "\n"])
        return in_pieces(_summaries_as_csv(Results.model_validate_json(document)))
    with database.reading() as session:
        row = experiments.get(session, experiment_id)
    about = {"experiment": row.id, "name": row.spec["name"], "workload": row.workload}
    found = results.samples(database, row.id)
    if (first := next(found, None)) is None:
        why = (
            "it was imported without them"
            if "imported" in row.spec["labels"]
            else "no round has ended"
        )
        raise BadInputError("samples", f"the experiment has no raw samples: {why}")
    if format == "json":
        opening = json.dumps(about, separators=(",", ":"), ensure_ascii=False)[:-1]
        return in_pieces(f"{opening},{s.model_dump_json()[1:]}\n" for s in chain([first], found))
    return in_pieces(_samples_as_csv(about, first, found))


def _summaries_as_csv(found: Results) -> Iterator[str]:
    columns = list({column: None for row in tidy.rows(found, in_full=True) for column in row})
    if columns:
        # A row that is cut short then lacks a word, and cannot pass for whole with a digit less.
        columns.append(columns.pop(columns.index("status")))
        yield _line(*columns)
    for row in tidy.rows(found, in_full=True):
        yield _line(*(row.get(column) for column in columns))


def _samples_as_csv(
    about: dict[str, str], first: Samples, rest: Iterator[Samples]
) -> Iterator[str]:
    factors = list(first.case)
    yield _line(
        *about, *factors, "target", "testbed", "round", "metric", "part", "value", "unit", "source"
    )
    for each in chain([first], rest):
        levels = (each.case.get(factor) for factor in factors)
        place = each.target, each.testbed, each.round
        before = _line(*about.values(), *levels, *place, each.metric, tidy.pairs(each.part))[:-1]
        after = _line(each.unit, each.source)
        yield "".join(f"{before},{repr(value).removesuffix('.0')},{after}" for value in each.values)


def _line(*cells: object) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(map(tidy.inert, cells))
    return text.getvalue()


def in_pieces(lines: Iterator[str]) -> Iterator[str]:
    """Each piece that a server sends costs a switch of threads, which a line is too small for."""
    piece, size = [], 0
    for line in lines:
        piece.append(line)
        if (size := size + len(line)) >= _PIECE:
            yield "".join(piece)
            piece, size = [], 0
    yield "".join(piece)
