"""The loops with which the worker probes a core."""

import os
import platform
from pathlib import Path

from .cache import CHECKOUT, MissingToolError, install, locked, output_of, require

SOURCE = CHECKOUT / "workers" / "probe" / "probe.c"
_OPTIONS = ("-O2", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC")


def build(destination: Path) -> None:
    compiler = os.environ.get("CC", "cc")
    require(compiler)
    if platform.machine() not in ("x86_64", "aarch64", "arm64"):
        raise MissingToolError("it is written for x86-64 and arm64")
    with locked("probe") as folder:
        output_of(compiler, *_OPTIONS, SOURCE, "-o", folder / "probe.so")
        install(folder / "probe.so", destination)
