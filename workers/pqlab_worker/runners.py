"""The runners installed here: those that ship with pqlab, and those that its user names."""

import logging
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from pqlab_spec.common import Case
from pqlab_spec.runner import Describe, Description

from . import answers, builds, naming
from .naming import IMPLEMENTATION
from .process import TRIES, RunnerProcess

BUNDLE = Path(__file__).parent / "bin"
_RUST = "Rust (from rustup), CMake, make and a C compiler"
_GO = "Go 1.26 or later"
# The runners that a full build has, in order of preference, and what building each needs.
SHIPPED = {
    "primitives": _RUST,
    "liboqs-0.7": _RUST,
    "pqclean": _RUST,
    "openssl": "OpenSSL 3.5 or later, and pkg-config",
    "rivals": _RUST,
    "primitives-go": _GO,
    "liboqs-portable": _RUST,
    "kemtls": _RUST,
    "matrix": _RUST,
    "chain-cpp": "a C++20 compiler, a static OpenSSL 3.5 or later, nlohmann/json, Rust and CMake",
    "chain-go": _GO,
    "chain-python": "the Python package cryptography",
}
DESCRIBE = Describe().model_dump_json().encode()
DESCRIBE_TIMEOUT = 30

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Runner:
    command: tuple[str, ...]
    description: Description
    # What it said itself, if the worker's configuration has given it another name.
    own: Description | None = None
    environment: dict[str, str] = field(default_factory=dict)

    def in_its_terms(self, workload: str, case: Case) -> Case:
        """A named build does not know the name that it was given."""
        for offer in self.own.offers if self.own else ():
            if offer.covers(workload, case | {IMPLEMENTATION: None}):
                return case | {IMPLEMENTATION: offer.levels.get(IMPLEMENTATION, [None])[0]}
        return case


def paths() -> list[Path]:
    """The user's come first, since the first runner that offers a case gets it."""
    own = filter(None, os.environ.get("PQLAB_RUNNERS", "").split(os.pathsep))
    rank = {f"pqlab-{name}": position for position, name in enumerate(SHIPPED)}
    shipped = sorted(
        BUNDLE.glob("pqlab-*"),
        key=lambda path: (rank.get(re.sub(r"\.(py|so)$", "", path.name), len(rank)), path),
    )
    return [*(Path(path).absolute() for path in own), *shipped, *_agent()]


def _agent() -> list[Path]:
    """The runner of boards is a package of its own, which lies above this one."""
    package = find_spec("pqlab_agent")
    return [Path(package.origin).with_name("__main__.py")] if package and package.origin else []


def load(path: Path) -> Runner:
    command: tuple[str, ...] = (sys.executable, str(path)) if path.suffix == ".py" else (str(path),)
    if builds.is_library(path):
        command = (str(BUNDLE / "pqlab-primitives"), str(builds.shared_object(path)), str(path))
    for _ in range(TRIES):
        try:
            process = RunnerProcess(command)
        except OSError as error:
            raise answers.RunnerError(f"cannot start it: {error.strerror}") from error
        with closing(process):
            said = process.ask([DESCRIBE], DESCRIBE_TIMEOUT)
        if not said.disturbed:
            break
    if said.fault:
        raise answers.RunnerError(said.fault)
    return Runner(command, naming.explicit(answers.parse(said.lines[0], Description)))


def discover() -> list[Runner]:
    """Every runner that works, in order of preference. A broken one is logged and left out,
    unless it is a build that the user asked for."""

    def attempt(path: Path) -> Runner | None:
        try:
            return load(path)
        except answers.CaseError as error:
            log.warning("leaving out the runner %s: %s", path, error)
            return None

    prefix, named = builds.liboqs_prefix(), builds.named()
    with ThreadPoolExecutor(16) as threads:
        attempts = threads.map(attempt, paths())
        of_builds = threads.map(_named_build, named, named.values())
        found = [runner for runner in attempts if runner]
    if prefix:
        found = _with_users_liboqs(found, prefix)
    for build in of_builds:
        naming.refuse_if_taken(build.description.name, [runner.description for runner in found])
        found.append(build)
    return found


def _named_build(name: str, path: Path) -> Runner:
    runner = _required("PQLAB_BUILDS", path)
    renamed = naming.renamed(runner.description, name)
    if not renamed.offers:
        raise builds.ConfigurationError(f"PQLAB_BUILDS: {path} offers no KEM and no signature")
    return Runner(runner.command, renamed, own=runner.description)


def _with_users_liboqs(found: list[Runner], prefix: Path) -> list[Runner]:
    """It takes the place of ours, even for algorithms that it lacks."""
    theirs = _required("PQLAB_LIBOQS_PREFIX", prefix)
    if "liboqs" not in theirs.description.build:
        raise builds.ConfigurationError(f"PQLAB_LIBOQS_PREFIX: {prefix} holds no liboqs")
    others = [Runner(each.command, naming.without(each.description, "liboqs")) for each in found]
    return [theirs, *others]


def _required(variable: str, path: Path) -> Runner:
    try:
        if not path.exists():
            raise answers.RunnerError("it does not exist")
        return load(path)
    except answers.CaseError as error:
        raise builds.ConfigurationError(f"{variable}: {path}: {error}") from None
