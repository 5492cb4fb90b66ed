"""Jobs that need boards, and the workers that have them."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column(
        "experiments", sa.Column("placements", sa.Integer(), nullable=False, server_default="1")
    )
    op.add_column("jobs", sa.Column("board", sa.Text(), nullable=True))
    op.add_column("jobs", sa.Column("boards", sa.Integer(), nullable=False, server_default="0"))
    op.create_table(
        "workers",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("pool", sa.Text(), nullable=False),
        sa.Column("launched", sa.Boolean(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("boards", sa.JSON(), nullable=False),
        sa.Column("last_seen", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
