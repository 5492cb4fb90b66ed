"""The Go runners: each is one static executable."""

import os
import subprocess
import tempfile
from pathlib import Path

from .cache import RUNNER_SOURCES, MissingToolError, cache_root, install, require

RUNNERS = ("chain-go", "primitives-go")


def build(destination: Path) -> None:
    require("go")
    # This is what fails if Go is too old, or if the modules cannot be fetched.
    if go(["mod", "download"]):
        raise MissingToolError("it needs the Go and the modules that its go.mod names")
    with tempfile.TemporaryDirectory() as folder:
        command = ["go", "build", "-ldflags=-s -w", "-o", folder, *(f"./{n}" for n in RUNNERS)]
        subprocess.run(command, cwd=RUNNER_SOURCES, env=environment(), check=True)
        for name in RUNNERS:
            install(Path(folder, name), destination, f"pqlab-{name}")


def go(arguments: list[str]) -> int:
    """Runs a Go command, such as test or vet, on the cached build."""
    return subprocess.call(["go", *arguments], cwd=RUNNER_SOURCES, env=environment())


def environment() -> dict[str, str]:
    # Go's cache goes by content, and with -trimpath by content alone, so checkouts share it.
    return os.environ | {
        "CGO_ENABLED": "0",
        "GOCACHE": str(cache_root().absolute() / "go"),
        "GOFLAGS": "-trimpath -buildvcs=false",
        "GOWORK": "off",
    }
