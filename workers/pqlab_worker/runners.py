"""The runners installed here: those that ship with pqlab, and those named in PQLAB_RUNNERS."""

import logging
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from pqlab_spec.runner import Describe, Description

from . import answers
from .process import RunnerProcess

BUNDLE = Path(__file__).parent / "bin"
_RUST = "Rust (from rustup), CMake, make and a C compiler"
# The runners that a full build has, and what building each needs.
SHIPPED = {
    "primitives": _RUST,
    "kemtls": _RUST,
    "matrix": _RUST,
    "chain-cpp": "a C++20 compiler, a static OpenSSL 3.5 or later, nlohmann/json, Rust and CMake",
    "chain-go": "Go 1.26 or later",
    "chain-python": "the Python package cryptography",
}
DESCRIBE = Describe().model_dump_json().encode()
DESCRIBE_TIMEOUT = 30

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Runner:
    command: tuple[str, ...]
    description: Description


def paths() -> list[Path]:
    """The user's come first, since the first runner that offers a case gets it."""
    own = filter(None, os.environ.get("PQLAB_RUNNERS", "").split(os.pathsep))
    return [*(Path(path).absolute() for path in own), *sorted(BUNDLE.glob("pqlab-*"))]


def load(path: Path) -> Runner:
    command = (sys.executable, str(path)) if path.suffix == ".py" else (str(path),)
    try:
        process = RunnerProcess(command)
    except OSError as error:
        raise answers.RunnerError(f"cannot start it: {error.strerror}") from error
    with closing(process):
        said = process.ask([DESCRIBE], DESCRIBE_TIMEOUT)
    if said.fault:
        raise answers.RunnerError(said.fault)
    return Runner(command, answers.parse(said.lines[0], Description))


def discover() -> list[Runner]:
    """Every runner that works. A broken one is logged and left out."""

    def attempt(path: Path) -> Runner | None:
        try:
            return load(path)
        except answers.CaseError as error:
            log.warning("leaving out the runner %s: %s", path, error)
            return None

    with ThreadPoolExecutor() as threads:
        return [runner for runner in threads.map(attempt, paths()) if runner]
