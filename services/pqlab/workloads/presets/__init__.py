"""Ready-made experiments. Each file's first line is a comment that says what it is for."""

from pathlib import Path

from pqlab.errors import NotFoundError, unknown


def names() -> list[str]:
    return sorted(file.stem for file in Path(__file__).parent.glob("*.yaml"))


def text(name: str) -> str:
    if name.lower() not in names():
        raise NotFoundError(unknown("preset", name, names()))
    return Path(__file__).with_name(f"{name.lower()}.yaml").read_text(encoding="utf-8")


def summary(name: str) -> str:
    return text(name).splitlines()[0].removeprefix("# ")
