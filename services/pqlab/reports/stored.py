"""The reports of stored experiments."""

import logging
from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import lru_cache

from pqlab.errors import NotFoundError, unknown
from pqlab.experiments import results
from pqlab.store import experiments
from pqlab.store.database import UNAVAILABLE, Database, upsert
from pqlab.store.tables import ReportRow
from pqlab_spec.experiment import UNFINISHED
from pqlab_spec.results import Results

from . import compose, reproduction, versions
from .document import Figure, Report

MOST_EXPERIMENTS = 50
_LARGE = 2_000_000

log = logging.getLogger(__name__)


def report(database: Database, experiment_ids: Sequence[str]) -> Report:
    """The caller must not change it, since later callers may get the same one."""
    states = {}
    with database.reading() as session:
        rows = [experiments.get(session, each) for each in experiment_ids]
        for row in rows:
            jobs = experiments.jobs(session, row.id)
            states[row.id] = (
                row.status,
                row.finished_at,
                *((job.status, job.rounds_done) for job in jobs),
            )
    if len(states) > 1 and all(reproduction.is_meant(row.spec["labels"]) for row in rows):
        return reproduction.of_experiments([results.load(database, id) for id in states])
    return compose.joined([_report(database, id, state) for id, state in states.items()])


def figure(database: Database, experiment_id: str, figure_id: str) -> Figure:
    figures = {each.id: each for each in report(database, [experiment_id]).figures()}
    if figure_id not in figures:
        raise NotFoundError(unknown("figure", figure_id, figures))
    return figures[figure_id]


def prepare(database: Database, experiment_id: str, document: str) -> None:
    """Given its results. Large ones take seconds to read, so their report is made in advance."""
    if len(document) < _LARGE:
        return
    with database.reading() as session:
        status = experiments.get(session, experiment_id).status
    if status not in UNFINISHED and _kept(database, experiment_id) is None:
        try:
            _make(database, Results.model_validate_json(document))
        except Exception:
            # Whoever asked for the results must still get them.
            log.exception("cannot make the report", extra={"experiment_id": experiment_id})


# A page asks for its report, and then for each of its figures.
@lru_cache(maxsize=64)
def _report(database: Database, experiment_id: str, state: Hashable) -> Report:
    if kept := _kept(database, experiment_id):
        return Report.model_validate_json(kept)
    return _make(database, results.load(database, experiment_id))


def _kept(database: Database, experiment_id: str) -> str | None:
    with database.reading() as session:
        row = session.get(ReportRow, experiment_id)
        return row.document if row and row.version == versions.of_code() else None


def _make(database: Database, of: Results) -> Report:
    made = compose.report_of([of])
    if of.status not in UNFINISHED:
        row = {
            "experiment_id": of.id,
            "version": versions.of_code(),
            "document": made.model_dump_json(),
        }
        with suppress(*UNAVAILABLE), database.writing() as session:
            upsert(session, ReportRow, [row])
    return made
