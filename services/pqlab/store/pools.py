"""What each pool's runners last described."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from pqlab.settings import Settings
from pqlab_spec.catalog import Pool
from pqlab_spec.runner import Description

from .database import upsert
from .tables import PoolRow, now

# Idle workers ask every second; this spares the database most of those writes.
FRESH = timedelta(seconds=10)


def is_current(session: Session, name: str, runners: Sequence[Description]) -> bool:
    row = session.get(PoolRow, name)
    return bool(row and now() - row.last_seen < FRESH and row.runners == _documents(runners))


def describe(session: Session, name: str, runners: Sequence[Description], launched: bool) -> None:
    row = {"name": name, "launched": launched, "runners": _documents(runners), "last_seen": now()}
    upsert(session, PoolRow, [row])


def by_name(session: Session, settings: Settings) -> dict[str, Pool]:
    """The launched pools first, in their configured order."""
    pools = {n: Pool(name=n, launched=True, last_seen=None, runners=[]) for n in settings.pools}
    for row in session.scalars(select(PoolRow).order_by(PoolRow.name)):
        if row.launched and row.name not in pools:
            continue  # it was taken out of the configuration
        pools[row.name] = Pool(
            name=row.name,
            launched=row.name in settings.pools,
            last_seen=row.last_seen,
            runners=[Description.model_validate(runner) for runner in row.runners],
        )
    return pools


def _documents(runners: Sequence[Description]) -> list[dict[str, object]]:
    # Boards belong to one worker, and the catalog to the whole pool.
    return [runner.model_dump(exclude={"boards"}) for runner in runners]
