"""What the probes of a core showed, and results that are kept for each version of the analysis."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("blocks", sa.Column("probes", sa.LargeBinary(), nullable=True))
    op.add_column("blocks", sa.Column("slices", sa.LargeBinary(), nullable=True))
    op.add_column("rounds", sa.Column("core", sa.JSON(), nullable=True))
    op.add_column("leases", sa.Column("history", sa.JSON(), nullable=True))
    op.create_table(
        "cores",
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("testbed", sa.Text(), nullable=False),
        sa.Column("floor", sa.Double(), nullable=True),
        sa.Column("ghz", sa.Double(), nullable=False),
        sa.Column("sharing", sa.Double(), nullable=False),
    )
    op.create_index("ix_cores_history", "cores", ["testbed", "number"])

    # Every document so far was made by the first analysis.
    op.add_column("analyses", sa.Column("analysis", sa.Integer(), nullable=True))
    op.execute("UPDATE analyses SET analysis = 1")
    with op.batch_alter_table("analyses", naming_convention={"pk": "analyses_pkey"}) as table:
        table.drop_column("version")
        table.alter_column("analysis", nullable=False)
        table.drop_constraint("analyses_pkey", type_="primary")
        table.create_primary_key("analyses_pkey", ["experiment_id", "analysis"])
