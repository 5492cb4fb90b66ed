"""liboqs, built from the source that its makers ship inside the oqs-sys crate."""

import json
import os
import platform
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .cache import RUNNER_SOURCES, cache_root, key, locked, output_of, require

OPTIONS = (
    "-DCMAKE_BUILD_TYPE=Release",
    "-DOQS_DIST_BUILD=ON",  # every optimised code path, chosen at run time
    "-DOQS_ENABLE_KEM_HQC=ON",
    "-DOQS_USE_OPENSSL=OFF",  # results must not depend on the system's libcrypto
)


@dataclass(frozen=True)
class Liboqs:
    source: Path
    build: Path
    compiler: str

    def environment(self) -> dict[str, str]:
        """What the runners' build scripts need to link it and to report how it was made."""
        return {
            "PQLAB_LIBOQS_BUILD": str(self.build),
            "PQLAB_LIBOQS_SOURCE": str(self.source),
            "PQLAB_LIBOQS_COMPILER": self.compiler,
            "PQLAB_LIBOQS_OPTIONS": " ".join([*OPTIONS, *os.environ.get("CFLAGS", "").split()]),
        }


def build(target: str = "oqs") -> Liboqs:
    """Builds one CMake target: the library, or one of its tools such as speed_kem."""
    return build_from(source(), OPTIONS, target)


def build_from(source: Path, options: Sequence[str], target: str = "oqs") -> Liboqs:
    c_compiler = os.environ.get("CC", "cc")
    require("cmake", "make", c_compiler)
    compiler = output_of(c_compiler, "--version").splitlines()[0]
    flags = os.environ.get("CFLAGS", "")
    name = "liboqs-" + key(str(source), compiler, platform.machine(), flags, *options)
    folder = cache_root() / name
    # What is finished need not wait for the build of another target.
    if not (done := folder / f".built-{target}").exists():
        with locked(name):
            crate = source.parent.name
            print(f"building liboqs ({target}, from {crate}); this happens once", file=sys.stderr)
            # Configuring copies its headers anew, after which everything would be compiled again.
            if not any(folder.glob(".built-*")):
                output_of("cmake", "-S", source, "-B", folder, *options)
            jobs = str(os.cpu_count() or 1)
            output_of("cmake", "--build", folder, "--target", target, "--parallel", jobs)
            done.touch()
    return Liboqs(source, folder, compiler)


def source() -> Path:
    return crate_folder(RUNNER_SOURCES, "oqs-sys") / "liboqs"


def crate_folder(workspace: Path, name: str) -> Path:
    """Where Cargo has unpacked a dependency of this workspace."""
    require("cargo")
    metadata = output_of("cargo", "metadata", "--format-version=1", "--locked", cwd=workspace)
    crate = next(p for p in json.loads(metadata)["packages"] if p["name"] == name)
    return Path(crate["manifest_path"]).parent
