"""Jobs that take turns, and experiments whose raw samples are gone."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    moment = sa.DateTime(timezone=True)
    long_ago = "2000-01-01 00:00:00"
    op.add_column("jobs", sa.Column("due_at", moment, nullable=False, server_default=long_ago))
    op.add_column("jobs", sa.Column("yielded_by", sa.Text(), nullable=True))
    op.add_column("experiments", sa.Column("pruned_at", moment, nullable=True))
