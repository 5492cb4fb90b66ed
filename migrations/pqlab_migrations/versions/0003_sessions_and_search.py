"""The dashboard's sessions, and the keywords by which experiments are found."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_EXPERIMENTS = sa.table(
    "experiments", sa.column("id"), sa.column("spec", sa.JSON), sa.column("keywords")
)
_PLANS = sa.table("plans", sa.column("experiment_id"), sa.column("document"))
# What search ignores in a name.
_IGNORED = str.maketrans("", "", " _./()-+")


def upgrade() -> None:
    op.create_table(
        "sessions",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("digest"),
    )
    keywords = sa.Column("keywords", sa.Text(), nullable=False, server_default="")
    op.add_column("experiments", keywords)
    connection = op.get_bind()
    for key, spec in connection.execute(sa.select(_EXPERIMENTS.c.id, _EXPERIMENTS.c.spec)).all():
        plan = connection.scalar(sa.select(_PLANS.c.document).where(_PLANS.c.experiment_id == key))
        cases = json.loads(plan)["cases"] if plan else []
        levels = {level for case in cases for level in case.values() if isinstance(level, str)}
        labels = [f"{name}={value}" for name, value in spec["labels"].items()]
        words = [key, spec["name"], spec["workload"], *spec["targets"], *labels, *sorted(levels)]
        lines = [word.translate(_IGNORED) for word in words]
        lines += [f"@{target}" for target in spec["targets"]] + [f"#{each}" for each in labels]
        text = "\n".join(["", *lines, ""]).lower()
        connection.execute(
            sa.update(_EXPERIMENTS).where(_EXPERIMENTS.c.id == key).values(keywords=text)
        )
