"""Ready-made experiments. Each file's first line is a comment that says what it is for.

A file with `include` is made of other presets. Its other keys, and then those of each entry,
replace theirs; an entry's `narrow` replaces levels in their matrix.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from pqlab.errors import NotFoundError, unknown


def names() -> list[str]:
    return sorted(file.stem for file in Path(__file__).parent.glob("*.yaml"))


def text(name: str) -> str:
    written = _written(name)
    if "\ninclude:\n" not in written:
        return written
    experiments = _included(yaml.safe_load(written))
    dumped = yaml.safe_dump_all(experiments, sort_keys=False, default_flow_style=None, width=100)
    return f"# {summary(name)}\n{dumped}"


def summary(name: str) -> str:
    return _written(name).splitlines()[0].removeprefix("# ")


def _written(name: str) -> str:
    if name.lower() not in names():
        raise NotFoundError(unknown("preset", name, names()))
    return Path(__file__).with_name(f"{name.lower()}.yaml").read_text(encoding="utf-8")


def _included(outer: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for entry in outer.pop("include"):
        narrowed = entry.pop("narrow", None)
        for experiment in yaml.safe_load_all(_written(entry.pop("preset"))):
            if narrowed:
                experiment["matrix"] |= narrowed
            yield experiment | outer | entry
