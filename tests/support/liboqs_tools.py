"""Programs and libraries made from the cached liboqs, each with one call of the compiler.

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


def prefix(folder, slower_by=0):
    """An installation of liboqs whose KEMs take this many percent longer over every operation."""
    built = liboqs.build()
    library = Path(folder, "lib/liboqs.so")
    library.parent.mkdir(parents=True)
    whole = ["-Wl,--whole-archive", _archive(built), "-Wl,--no-whole-archive", "-Wl,-Bsymbolic"]
    whole += ["-shared", "-fPIC", "-Wl,-z,noexecstack"]
    if not slower_by:
        return _compile(built, library, *whole).parents[1]
    real = _compile(built, library.with_name("real.so"), *whole)
    source = Path(__file__).with_name("slower_liboqs.c")
    settings = [f"-DPERCENT={slower_by}", f'-DREAL="{real}"', "-shared", "-fPIC"]
    return _compile(built, library, *settings, source, "-Wl,--no-as-needed", real).parents[1]


def _archive(built):
    return built.build / "lib/liboqs.a"


def _compile(built, output, *arguments):
    command = [program("cc"), "-O3", f"-I{built.build}/include", "-o", output, *arguments]
    subprocess.run([*command, "-lm", "-ldl", "-pthread"], check=True)
    return output
