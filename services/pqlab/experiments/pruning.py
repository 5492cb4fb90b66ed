"""Removing old raw samples. The blocks' summaries stay, so every result can still be computed."""

from datetime import timedelta

from sqlalchemy.exc import OperationalError

from pqlab.errors import BadInputError, ConflictError
from pqlab.store import experiments, samples, space
from pqlab.store.database import Database
from pqlab.store.tables import now
from pqlab_spec.experiment import seconds
from pqlab_spec.pruning import Pruned, PruneRequest

_LONGEST = timedelta(days=36_500)


def prune(database: Database, request: PruneRequest) -> Pruned:
    """Each experiment is pruned whole or not at all, so this may be interrupted and repeated."""
    try:
        age = timedelta(seconds=min(seconds(request.older_than), _LONGEST.total_seconds()))
    except ValueError:
        raise BadInputError("older_than", "must be a duration, such as 90d or 12h") from None
    before = space.used(database)
    with database.reading() as session:
        # A mistyped id must not cost the experiment that it was meant to spare.
        spared = {experiments.get(session, each.strip()).id for each in request.keep}
        old = samples.bytes_by_experiment(session, ended_before=now() - age)
    chosen = {each: size for each, size in old.items() if each not in spared}
    if not request.dry_run:
        for experiment_id in chosen:
            with database.writing() as session:
                samples.remove(session, experiments.get(session, experiment_id, lock=True))
        try:
            space.reclaim(database, request.shrink)
        except OperationalError as error:
            raise ConflictError(
                f"the samples of {len(chosen)} experiments are gone, but their room was not freed "
                f"({error.orig}); prune again when the store is idle and has room for a copy"
            ) from None
    return Pruned(
        experiments=list(chosen),
        sample_bytes=sum(chosen.values()),
        store_bytes_before=before,
        store_bytes_after=space.used(database),
        dry_run=request.dry_run,
    )
