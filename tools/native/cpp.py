"""The C++ runner of signature chains, with OpenSSL and liboqs linked in."""

import os
import platform
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import liboqs
from .cache import (
    RUNNER_SOURCES,
    MissingToolError,
    cache_root,
    install,
    key,
    locked,
    mirror,
    output_of,
    require,
)

RUNNER = "pqlab-chain-cpp"
_RELEASE = ("-DCMAKE_BUILD_TYPE=Release",)
# Warnings are errors here only: a newer compiler's new warning must not stop a user's build.
_CHECKED = ("-DCMAKE_CXX_FLAGS=-Werror -D_GLIBCXX_ASSERTIONS",)


def build(destination: Path) -> None:
    with _built(_RELEASE, RUNNER) as folder:
        install(folder / RUNNER, destination)


def lint() -> int:
    with _built(_CHECKED, RUNNER, "chain-tests"):
        return 0


def test() -> int:
    with _built(_CHECKED, "chain-tests") as folder:
        return subprocess.call([folder / "chain-tests"])


def library_prefix() -> Path:
    """Where tools/install-compilers.sh puts OpenSSL. The system's is used if nothing is there."""
    return cache_root() / "conda" / "chain-libraries"


@contextmanager
def _built(options: tuple[str, ...], *targets: str) -> Iterator[Path]:
    compiler = os.environ.get("CXX", "c++")
    require("cmake", "make", compiler)
    prefix = library_prefix()
    options += (f"-DCMAKE_PREFIX_PATH={prefix}", f"-DLIBOQS_BUILD={liboqs.build().build}")
    packages = sorted(file.name for file in prefix.glob("conda-meta/*.json"))
    toolchain = output_of(compiler, "--version"), platform.machine(), os.environ.get("CXXFLAGS", "")
    with locked("chain-cpp-" + key(*toolchain, *packages, *options)) as folder:
        sources, output = folder / "src", folder / "build"
        mirror(RUNNER_SOURCES / "chain-cpp", sources)
        _configure(sources, output, options)
        jobs = str(os.cpu_count() or 1)
        output_of("cmake", "--build", output, "--parallel", jobs, "--target", *targets)
        yield output


def _configure(sources: Path, output: Path, options: tuple[str, ...]) -> None:
    command = ["cmake", "-S", str(sources), "-B", str(output), *options]
    done = subprocess.run(command, check=False, capture_output=True, text=True)
    if done.returncode:
        # Or CMake would keep the unsuitable library that it found, after a better one is installed.
        (output / "CMakeCache.txt").unlink(missing_ok=True)
        needs = "it needs a static OpenSSL 3.5 or later and nlohmann/json"
        raise MissingToolError(f"{needs}, which tools/install-compilers.sh gets\n{done.stderr}")
