"""The runs of a figure on its testbed, across experiments."""

from collections import defaultdict
from collections.abc import Iterable

from pqlab.experiments import plan
from pqlab.store import testbeds
from pqlab.store.database import Database
from pqlab.workloads.registry import complete
from pqlab_spec.comparing import History, Run

from . import entries
from .entries import Entry

# How far back to look, in experiments of the workload on the testbed.
SEARCHED = 500
CHARTED_RUNS = 50

Runs = dict[tuple[object, ...], list[Entry]]


def runs(database: Database, wanted: Iterable[Entry], most: int, before: int | None = None) -> Runs:
    """By `Entry.series`, newest first. An experiment counts once, whatever its targets."""
    places: defaultdict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in wanted:
        places[entry.measure.workload, entry.result.testbed].append(entry)
    found: Runs = {}
    for (workload, testbed), there in places.items():
        found |= {entry.series: [] for entry in there}
        lacking = {entry.series: entry.levels for entry in there}
        with database.reading() as session:
            rows = testbeds.finished_on(session, testbed, SEARCHED, workload, before)
        for _, experiment_id, _ in rows:
            if not lacking:
                break
            # A plan is far smaller than its results.
            with database.reading() as session:
                cases = plan.load(session, experiment_id).cases
            planned = {entries.levels_of(complete(workload, case)) for case in cases}
            if planned.isdisjoint(lacking.values()):
                continue
            held = {e.series: e for e in entries.of(entries.load(database, experiment_id))}
            for series in held.keys() & lacking.keys():
                found[series].append(held[series])
                if len(found[series]) == most:
                    del lacking[series]
    return found


def of_experiment(
    database: Database, experiment_id: str, metric: str | None = None, cases: range | None = None
) -> list[History]:
    """For each of its whole figures. `cases` are positions among the cases that have results."""
    every = entries.of(entries.load(database, experiment_id))
    position = {levels: n for n, levels in enumerate({entry.levels: None for entry in every})}
    wanted = {
        entry.series: entry
        for entry in every
        if not entry.result.part and metric in (None, entry.result.metric)
        if cases is None or position[entry.levels] in cases
    }
    found = runs(database, wanted.values(), CHARTED_RUNS)
    return [_history(e, position[e.levels], found[series]) for series, e in wanted.items()]


def _history(entry: Entry, position: int, found: list[Entry]) -> History:
    result = entry.result
    by_number = {each.stored.number: each for each in (*found, entry)}
    return History(
        **result.model_dump(include={"metric", "unit", "source", "testbed", "statistic"}),
        workload=entry.measure.workload,
        case=entry.case,
        position=position,
        exact=result.exact,
        runs=[
            Run(
                experiment=each.stored.results.id,
                name=each.stored.results.name,
                created_at=each.stored.created_at,
                analysis=each.stored.results.analysis,
                value=value,
                ci=each.interval(result.statistic),
                library=each.result.details.library,
                warnings=each.result.warnings,
            )
            for _, each in sorted(by_number.items())
            if (value := each.value(result.statistic)) is not None
        ],
    )
