"""`catalog` and `preset`."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from pqlab.errors import BadInputError, unknown
from pqlab.reports import numbers, tidy
from pqlab.reports.terminal import table
from pqlab.workloads import presets
from pqlab_spec.catalog import Catalog, FactorEntry, WorkloadEntry

from . import output
from .connection import connect, segment

_LISTED_LEVELS = 12


def preset_text(server: str | None, name: str) -> str:
    if not server:
        return presets.text(name)
    with connect(server) as client:
        return client.send("GET", f"/presets/{segment(name)}").text


def show(server: str | None, workload: str | None, form: str) -> None:
    with connect(server, needs_catalog=True) as client:
        catalog = Catalog.model_validate_json(client.send("GET", "/catalog").content)
    entries = {entry.name: entry for entry in catalog.workloads}
    if workload and workload.lower() not in entries:
        raise BadInputError("", unknown("workload", workload, entries))
    entry = entries[workload.lower()] if workload else None
    if form == "json":
        print((entry or catalog).model_dump_json())
    elif form == "csv":
        rows = [
            {
                "workload": each.name,
                "factor": factor.name,
                "level": level,
                "default": factor.default,
            }
            for each in ([entry] if entry else catalog.workloads)
            for factor in each.factors
            for level in factor.levels or [factor.accepts]
        ]
        print(tidy.as_csv(rows), end="")
    else:
        output.show(_workload(entry) if entry else _overview(catalog))


def _overview(catalog: Catalog) -> Iterator[RenderableType]:
    yield table(
        ["workload", "", "pools"],
        ([w.name, w.summary, ", ".join(w.pools) or "none"] for w in catalog.workloads),
    )
    yield ""
    yield table(["preset", ""], ([preset.name, preset.summary] for preset in catalog.presets))
    yield ""
    yield table(
        ["pool", "workers", "runners"],
        (
            [p.name, "launched" if p.launched else "standing", ", ".join(r.name for r in p.runners)]
            for p in catalog.pools
        ),
    )


def _workload(entry: WorkloadEntry) -> Iterator[RenderableType]:
    yield Text.assemble((entry.name, "bold"), f"  {entry.summary}\n")
    yield table(
        ["factor", "levels", "default", ""],
        ([f.name, _levels(f), _default(f), f.help] for f in entry.factors),
    )
    yield ""
    yield table(
        ["metric", "unit", "better", ""],
        ([m.name, m.unit, m.better, m.help] for m in entry.metrics),
    )
    if entry.algorithms:
        yield ""
        columns = ["name", "kind", "family", "level", "standing", "specification"]
        yield table(
            columns, ([str(getattr(a, c) or "") for c in columns] for a in entry.algorithms)
        )


def _levels(factor: FactorEntry) -> str:
    if not factor.levels or len(factor.levels) > _LISTED_LEVELS:
        return factor.accepts
    return ", ".join(map(numbers.level, factor.levels))


def _default(factor: FactorEntry) -> str:
    if factor.default is None:
        return "required" if factor.required else "see text"
    return numbers.level(factor.default)
