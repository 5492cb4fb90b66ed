"""Imported experiments."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "imports",
        sa.Column("experiment_id", sa.Text(), sa.ForeignKey("experiments.id"), primary_key=True),
        sa.Column("testbeds", sa.Text(), nullable=False),
        sa.Column("document", sa.Text(), nullable=False),
    )
    op.create_table(
        "imported_samples",
        sa.Column("experiment_id", sa.Text(), sa.ForeignKey("experiments.id"), primary_key=True),
        sa.Column("page", sa.Integer(), primary_key=True),
        sa.Column("lines", sa.LargeBinary(), nullable=False),
    )
