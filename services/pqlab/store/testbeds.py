"""Queries on what was measured on a testbed."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from pqlab_spec.common import printable
from pqlab_spec.experiment import UNFINISHED

from . import imports
from .tables import ExperimentRow, JobRow, LeaseRow


def finished_on(
    session: Session,
    testbed: str,
    limit: int,
    workload: str | None = None,
    before: int | None = None,
) -> Sequence[tuple[int, str, datetime]]:
    """The number, id and time of submission of its newest experiments, measured or imported."""
    testbed, row = printable(testbed), ExperimentRow
    leased = select(JobRow.experiment_id).join(LeaseRow).where(LeaseRow.testbed == testbed)
    query = select(row.number, row.id, row.created_at).where(
        or_(row.id.in_(leased), row.id.in_(imports.on_testbed(testbed))),
        row.status.not_in(UNFINISHED),
    )
    if workload:
        query = query.where(row.workload == workload)
    if before is not None:
        query = query.where(row.number < before)
    found = session.execute(query.order_by(row.number.desc()).limit(limit))
    return [(number, identifier, created) for number, identifier, created in found]
