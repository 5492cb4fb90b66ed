"""The reports of stored experiments."""

from collections.abc import Hashable, Sequence
from functools import lru_cache

from pqlab.errors import NotFoundError, unknown
from pqlab.experiments import results
from pqlab.store import experiments
from pqlab.store.database import Database
from pqlab_spec.results import Results

from . import compose, reproduction
from .document import Figure, Report

MOST_EXPERIMENTS = 50


def report(database: Database, experiment_ids: Sequence[str]) -> Report:
    """The caller must not change it, since later callers may get the same one."""
    states = {}
    with database.reading() as session:
        rows = [experiments.get(session, each) for each in experiment_ids]
        for row in rows:
            jobs = experiments.jobs(session, row.id)
            states[row.id] = row.status, *((job.status, job.rounds_done) for job in jobs)
    if len(states) > 1 and all(reproduction.is_meant(row.spec["labels"]) for row in rows):
        return reproduction.of_experiments([_results(database, id) for id in states])
    return compose.joined([_report(database, id, state) for id, state in states.items()])


def figure(database: Database, experiment_id: str, figure_id: str) -> Figure:
    figures = {each.id: each for each in report(database, [experiment_id]).figures()}
    if figure_id not in figures:
        raise NotFoundError(unknown("figure", figure_id, figures))
    return figures[figure_id]


# A page asks for its report, and then for each of its figures.
@lru_cache(maxsize=64)
def _report(database: Database, experiment_id: str, state: Hashable) -> Report:
    return compose.report_of([_results(database, experiment_id)])


def _results(database: Database, experiment_id: str) -> Results:
    return Results.model_validate_json(results.as_json(database, experiment_id))
