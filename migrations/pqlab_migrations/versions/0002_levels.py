"""Experiments can be found by the names among their levels."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    levels = op.create_table(
        "levels",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("experiment_id", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["experiment_id"], ["experiments.id"]),
        sa.PrimaryKeyConstraint("name", "experiment_id"),
    )
    connection = op.get_bind()
    one_plan = sa.text("SELECT document FROM plans WHERE experiment_id = :id")
    for experiment_id in connection.scalars(sa.text("SELECT experiment_id FROM plans")).all():
        cases = json.loads(connection.execute(one_plan, {"id": experiment_id}).scalar_one())[
            "cases"
        ]
        names = {level for case in cases for level in case.values() if isinstance(level, str)}
        op.bulk_insert(levels, [{"name": name, "experiment_id": experiment_id} for name in names])
