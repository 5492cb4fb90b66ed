"""Programs made from the cached liboqs, each with one call of the compiler.

Asking CMake for another target would compile all of liboqs again.
"""

import subprocess
from pathlib import Path

from tests.support.tools import program
from tools.native import liboqs


def speed_test(name, folder):
    """liboqs's own speed_kem or speed_sig."""
    built = liboqs.build()
    source = built.source / f"tests/{name}.c"
    return _compile(built, Path(folder, name), f"-I{built.source}/src", source, _archive(built))


def build(path, slower_by=0):
    """A runner of liboqs's ML-KEM-768, which it calls `bare`, made this many percent slower."""
    built, here = liboqs.build(), Path(__file__).parent
    arguments = [here.parent / "benchmarks/bare_runner.c"]
    if slower_by:
        arguments += [f"-DPERCENT={slower_by}", here / "slower_liboqs.c"]
        arguments += [
            f"-Wl,--wrap=OQS_KEM_ml_kem_768_{op}" for op in ("keypair", "encaps", "decaps")
        ]
    return _compile(built, path, *arguments, _archive(built))


def _archive(built):
    return built.build / "lib/liboqs.a"


def _compile(built, output, *arguments):
    command = [program("cc"), "-O3", f"-I{built.build}/include", "-o", output, *arguments]
    subprocess.run([*command, "-lm", "-pthread"], check=True)
    return output
