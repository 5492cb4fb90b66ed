"""A testbed's history: what the probes of its cores showed in earlier jobs.

It holds no figure of any case, so a real change in one never counts as noise.
"""

import statistics

from sqlalchemy import select
from sqlalchemy.orm import Session

from pqlab.analysis.drift import History
from pqlab_spec.jobs import CoreState

from .tables import CoreRow, JobRow, LeaseRow, RoundRow

# The floor belongs to the chip, so it is remembered for longer than clocks and neighbours are.
_JOBS_FOR_FLOOR = 200
_JOBS_FOR_DRIFT = 30
# After this many jobs without one, waiting for a floor is taken to be of no use.
_FRUITLESS_JOBS = 3


def history(session: Session, testbed: str) -> History:
    query = select(CoreRow.floor, CoreRow.ghz, CoreRow.sharing).where(CoreRow.testbed == testbed)
    rows = session.execute(query.order_by(CoreRow.number.desc()).limit(_JOBS_FOR_FLOOR)).all()
    floor = min((row.floor for row in rows if row.floor), default=None)
    return History(
        floor=floor,
        shows_no_floor=floor is None and len(rows) >= _FRUITLESS_JOBS,
        ghz=[row.ghz for row in rows[:_JOBS_FOR_DRIFT]],
        sharing=[row.sharing for row in rows[:_JOBS_FOR_DRIFT]],
    )


def record(session: Session, job: JobRow) -> None:
    """From the rounds of the lease that finished the job."""
    query = select(RoundRow.core).where(RoundRow.job_id == job.id, RoundRow.fence == job.fence)
    stored = session.scalars(query.order_by(RoundRow.number))
    if states := [CoreState.model_validate(each) for each in stored if each]:
        session.add(
            CoreRow(
                testbed=session.get_one(LeaseRow, (job.id, job.fence)).testbed,
                floor=states[-1].floor,
                ghz=statistics.median(each.ghz for each in states),
                sharing=statistics.fmean(each.sharing for each in states),
            )
        )
