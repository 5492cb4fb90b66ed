"""A user's builds of a library, which the worker's environment names and the API never does."""

import atexit
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from .answers import RunnerError

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,39}")
# In a prefix, the first of these that exists is what is meant.
_LIBRARIES = ("liboqs.so", "liboqs.dylib", "liboqs.a", "libcrypto.so", "libcrypto.dylib")


class ConfigurationError(Exception):
    """A build was asked for and cannot be had. Going on would measure something else."""


def named() -> dict[str, Path]:
    """PQLAB_BUILDS: `old=/opt/liboqs-0.13:new=build`."""
    found: dict[str, Path] = {}
    for entry in filter(None, os.environ.get("PQLAB_BUILDS", "").split(os.pathsep)):
        name, _, path = entry.strip().partition("=")
        if not path or not _NAME.fullmatch(name):
            rule = "NAME=PATH, with a name of up to 40 letters, digits, dots and hyphens"
            raise ConfigurationError(f"PQLAB_BUILDS: {entry[:200]!r} is not {rule}")
        if name in found:
            raise ConfigurationError(f"PQLAB_BUILDS: {name} is named twice")
        found[name] = Path(path).expanduser().absolute()
    return found


def liboqs_prefix() -> Path | None:
    prefix = os.environ.get("PQLAB_LIBOQS_PREFIX")
    return Path(prefix).expanduser().absolute() if prefix else None


def is_library(path: Path) -> bool:
    return path.is_dir() or bool(re.search(r"\.(a|dylib|so(\.\d+)*)$", path.name))


def shared_object(path: Path) -> Path:
    """What can be loaded, from a library's file, its installation prefix or its build folder."""
    if path.is_dir():
        folders = (path / "lib", path / "lib64", *sorted(path.glob("lib/*-linux-*")), path)
        candidates = (folder / name for name in _LIBRARIES for folder in folders)
        if (found := next(filter(Path.is_file, candidates), None)) is None:
            raise RunnerError(f"neither it nor its lib folder holds any of {', '.join(_LIBRARIES)}")
        path = found
    return _linked(path) if path.suffix == ".a" else path


@cache
def _linked(archive: Path) -> Path:
    """liboqs installs only a static library unless told otherwise."""
    folder = tempfile.mkdtemp(prefix="pqlab-build-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    linked = Path(folder, "liboqs.so")
    whole = ["-Wl,--whole-archive", str(archive), "-Wl,--no-whole-archive"]
    whole += ["-Wl,-Bsymbolic", "-Wl,--no-undefined", "-Wl,-z,noexecstack"]
    if sys.platform == "darwin":
        whole = ["-Wl,-force_load", str(archive)]
    command = [os.environ.get("CC", "cc"), "-shared", "-pthread", "-o", str(linked), *whole]
    command += shlex.split(os.environ.get("LDFLAGS", ""))
    advice = "build it with -DBUILD_SHARED_LIBS=ON"
    # By default it takes its hashes from OpenSSL.
    for libraries in (["-lm"], ["-lm", "-lcrypto"]):
        try:
            done = subprocess.run(command + libraries, capture_output=True, text=True, check=False)
        except OSError as error:
            raise RunnerError(f"a static library needs a C compiler; {advice}") from error
        if done.returncode == 0:
            return linked
    raise RunnerError(f"cannot link {archive.name}; {advice}\n{done.stderr[:500].strip()}")
