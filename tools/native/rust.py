"""The Cargo workspace of runners."""

import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import liboqs
from .cache import RUNNER_SOURCES, install, locked, mirror


def build(destination: Path, *selection: str) -> None:
    """Builds the workspace's binaries, or what Cargo's options select, into `destination`."""
    options = ["--release", "--locked", "--message-format=json-render-diagnostics", *selection]
    with _workspace() as (sources, environment):
        messages = subprocess.run(
            ["cargo", "build", *options],
            cwd=sources,
            env=environment,
            check=True,
            stdout=subprocess.PIPE,
        ).stdout
        for line in messages.splitlines():
            if executable := json.loads(line).get("executable"):
                install(Path(executable), destination)


def cargo(arguments: list[str]) -> int:
    """Runs a Cargo command that changes no source, such as test or clippy, on the cached build."""
    with _workspace() as (sources, environment):
        return subprocess.call(["cargo", *arguments], cwd=sources, env=environment)


@contextmanager
def _workspace() -> Iterator[tuple[Path, dict[str, str]]]:
    environment = os.environ | liboqs.build().environment()
    with locked("cargo") as folder:
        mirror(RUNNER_SOURCES, folder / "src")
        yield folder / "src", environment | {"CARGO_TARGET_DIR": str(folder / "target")}
