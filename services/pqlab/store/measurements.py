"""Queries on rounds, blocks and what workers noted about cases."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, Select, and_, delete, func, select
from sqlalchemy.orm import Session

from pqlab_spec.jobs import Block, CaseNote

from . import packing
from .database import upsert
from .tables import BlockRow, JobRow, LeaseRow, NoteRow, RoundRow

# The blocks that an export holds at a time.
PAGE = 200

# Target, testbed, case, round, series and packed summaries.
Summary = tuple[str, str, int, int, str, bytes]


def put_blocks(session: Session, job: JobRow, number: int, blocks: Sequence[Block]) -> int:
    """Stores a chunk of a round, and returns how many blocks that round has now."""
    of_round = and_(BlockRow.job_id == job.id, BlockRow.round == number)
    # A round never mixes two workers' blocks.
    session.execute(delete(BlockRow).where(of_round, BlockRow.fence != job.fence))
    common = {"job_id": job.id, "round": number, "fence": job.fence}
    rows = {b.case: {**common, "case_index": b.case, **packing.pack(b.series)} for b in blocks}
    upsert(session, BlockRow, list(rows.values()))
    return session.scalar(select(func.count()).where(of_round)) or 0


def put_notes(session: Session, job: JobRow, notes: Sequence[CaseNote]) -> None:
    rows = {
        note.case: {
            "job_id": job.id,
            "fence": job.fence,
            "case_index": note.case,
            "details": note.details.model_dump() if note.details else {},
            "failure": note.failure,
        }
        for note in notes
    }
    upsert(session, NoteRow, list(rows.values()))


def round_numbers(session: Session, job_id: str) -> set[int]:
    return set(session.scalars(select(RoundRow.number).where(RoundRow.job_id == job_id)))


def last_round_at(session: Session, job_id: str) -> datetime:
    query = select(func.max(RoundRow.stored_at)).where(RoundRow.job_id == job_id)
    return session.scalars(query).one()


def failures(session: Session, experiment_id: str) -> dict[tuple[str, int], str]:
    """Why cases failed, by target and case."""
    query = (
        select(JobRow.pool, NoteRow.case_index, NoteRow.failure)
        .join(NoteRow, NoteRow.job_id == JobRow.id)
        .where(JobRow.experiment_id == experiment_id, NoteRow.failure.is_not(None))
        .order_by(JobRow.number, NoteRow.case_index)
    )
    return {(pool, case): str(reason) for pool, case, reason in session.execute(query)}


def notes(session: Session, experiment_id: str) -> Iterable[tuple[str, str, NoteRow]]:
    """With their target and testbed."""
    query = _leases(experiment_id).add_columns(NoteRow).join(NoteRow, _under_lease(NoteRow))
    return ((pool, testbed, note) for pool, testbed, note in session.execute(query))


def rounds(session: Session, experiment_id: str) -> list[tuple[str, LeaseRow, RoundRow]]:
    """With their target and lease."""
    query = _whole_rounds(experiment_id).add_columns(LeaseRow, RoundRow)
    rows = session.execute(query.order_by(JobRow.number, RoundRow.number))
    return [(pool, lease, whole) for pool, _, lease, whole in rows]


def summaries(session: Session, experiment_id: str) -> Iterable[Summary]:
    """Ordered by their first four fields."""
    columns = (BlockRow.case_index, BlockRow.round, BlockRow.series, BlockRow.summaries)
    query = _blocks(experiment_id).add_columns(*columns)
    ordered = query.order_by(JobRow.pool, LeaseRow.testbed, *columns[:2])
    found = session.connection().execute(ordered.execution_options(yield_per=2000))
    return (tuple(row) for page in found.partitions() for row in page)


def blocks_of_round(session: Session, whole: RoundRow, after_case: int) -> Sequence[BlockRow]:
    """A page of them."""
    query = select(BlockRow).where(BlockRow.job_id == whole.job_id, BlockRow.round == whole.number)
    page = query.where(BlockRow.case_index > after_case).order_by(BlockRow.case_index).limit(PAGE)
    return session.scalars(page).all()


def _leases(experiment_id: str) -> Select[str, str]:
    query = select(JobRow.pool, LeaseRow.testbed).join(LeaseRow, LeaseRow.job_id == JobRow.id)
    return query.where(JobRow.experiment_id == experiment_id)


def _under_lease(table: type[RoundRow | NoteRow]) -> ColumnElement[bool]:
    return and_(table.job_id == LeaseRow.job_id, table.fence == LeaseRow.fence)


def _whole_rounds(experiment_id: str) -> Select[str, str]:
    return _leases(experiment_id).join(RoundRow, _under_lease(RoundRow))


def _blocks(experiment_id: str) -> Select[str, str]:
    of_round = and_(BlockRow.job_id == RoundRow.job_id, BlockRow.round == RoundRow.number)
    return _whole_rounds(experiment_id).join(BlockRow, of_round)
