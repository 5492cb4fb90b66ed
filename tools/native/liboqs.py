"""liboqs, built from the source that its makers ship inside the oqs-sys crate."""

import json
import os
import platform
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from .cache import RUNNER_SOURCES, key, locked, output_of, require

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
            "PQLAB_LIBOQS_OPTIONS": " ".join(OPTIONS),
        }


def build(target: str = "oqs") -> Liboqs:
    """Builds one CMake target: the library, or one of its tools such as speed_kem."""
    c_compiler = os.environ.get("CC", "cc")
    require("cargo", "cmake", "make", c_compiler)
    source = _source()
    compiler = output_of(c_compiler, "--version").splitlines()[0]
    flags = os.environ.get("CFLAGS", "")
    name = "liboqs-" + key(str(source), compiler, platform.machine(), flags, *OPTIONS)
    with locked(name) as folder:
        done = folder / f".built-{target}"
        if not done.exists():
            print(f"building liboqs ({target}); this happens once", file=sys.stderr)
            jobs = str(os.cpu_count() or 1)
            for arguments in (
                ["-S", str(source), "-B", str(folder), *OPTIONS],
                ["--build", str(folder), "--target", target, "--parallel", jobs],
            ):
                subprocess.run(["cmake", *arguments], check=True, stdout=subprocess.DEVNULL)
            done.touch()
    return Liboqs(source, folder, compiler)


def _source() -> Path:
    metadata = output_of("cargo", "metadata", "--format-version=1", "--locked", cwd=RUNNER_SOURCES)
    crate = next(p for p in json.loads(metadata)["packages"] if p["name"] == "oqs-sys")
    return Path(crate["manifest_path"]).parent / "liboqs"
