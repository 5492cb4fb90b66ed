"""The database's migrations: a package, so that they ship in the wheel."""

from pathlib import Path

from sqlalchemy import Connection

_FOLDER = Path(__file__).parent


def revisions() -> list[str]:
    """Oldest first. Read from file names, so that most commands skip Alembic's slow import."""
    return sorted(file.name[:4] for file in _FOLDER.glob("versions/[0-9]*.py"))


def upgrade(connection: Connection, revision: str = "head") -> None:
    from alembic import command, config

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    command.upgrade(settings, revision)
