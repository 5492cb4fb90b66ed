"""Finding results across the whole store."""

from collections.abc import Collection, Iterator

from pqlab.store import levels
from pqlab.store.database import Database
from pqlab_spec.results import Results

from . import results


def newest(
    database: Database, workload: str, *wanted: Collection[str], limit: int = 50
) -> Iterator[Results]:
    """Finished experiments that have a level from each collection of names, newest first.

    The levels need not be in one case. Results are read one at a time, so stop early.
    """
    with database.reading() as session:
        ids = levels.finished_with(session, workload, wanted, limit)
    for experiment_id in ids:
        yield results.load(database, experiment_id)
