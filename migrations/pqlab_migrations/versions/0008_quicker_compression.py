"""LZ4 for the cached results, which PostgreSQL's own method takes several times as long to pack."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

# It came with PostgreSQL 14, and a build may leave it out.
_HAS_LZ4 = "SELECT 'lz4' = ANY(enumvals) FROM pg_settings WHERE name = 'default_toast_compression'"


def upgrade() -> None:
    connection = op.get_bind()
    if connection.dialect.name == "postgresql" and connection.scalar(sa.text(_HAS_LZ4)):
        op.execute("ALTER TABLE analyses ALTER COLUMN document SET COMPRESSION lz4")
