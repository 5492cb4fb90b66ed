"""The firmware images: one for each chip and optimisation level."""

import subprocess
import sys
from pathlib import Path

from ..cache import CHECKOUT, MissingToolError, install, key, locked
from . import compiling
from .sources import MLKEM_NATIVE, PQCLEAN
from .targets import CHIPS, OPTIMIZATIONS, Chip

# Inside the package, so that a checkout and a wheel find their images the same way.
BUNDLE = CHECKOUT / "firmware-agent" / "pqlab_agent" / "bin"


def build_all(destination: Path) -> list[str]:
    """Builds what this machine can, and returns the chips that it lacked the tools for."""
    left_out = []
    for chip in CHIPS:
        try:
            _build(chip, destination)
        except MissingToolError as error:
            print(f"leaving out the {chip.name} firmware: {error}", file=sys.stderr)
            left_out.append(chip.name)
    return left_out


def lint() -> int:
    """Warnings are errors here only: a newer compiler's must not stop a user's build."""
    units = {unit for chip in CHIPS for unit in compiling.own_units(chip, OPTIMIZATIONS[0])}
    checks = ([*unit.command(), "-Werror", "-c", "-o", "/dev/null"] for unit in units)
    return max(subprocess.call(command) for command in checks)


def print_sources() -> None:
    """For the ESP-IDF component: the folder and the origin of each library that it compiles."""
    for source in (PQCLEAN, MLKEM_NATIVE):
        print(source.fetch(), f"from {source}", sep="\n")


def _build(chip: Chip, destination: Path) -> None:
    recipe = [file.read_text() for file in sorted(Path(__file__).parent.glob("*.py"))]
    inputs = compiling.version_of(chip.toolchain), compiling.fingerprint(compiling.FIRMWARE)
    with locked(f"firmware/{chip.name}-{key(*recipe, *inputs)}") as images:
        if not (images / ".built").exists():
            print(f"building the {chip.name} firmware", file=sys.stderr)
            for optimization in OPTIMIZATIONS:
                units = [
                    *compiling.own_units(chip, optimization),
                    *compiling.library_units(chip.toolchain, optimization),
                ]
                with locked("firmware/objects") as objects:
                    compiling.compile_missing(units, objects)
                compiling.link(chip, units, objects, images / f"{chip.name}-{optimization}.elf")
            (images / ".built").touch()
        for file in images.glob(f"{chip.name}-*"):
            install(file, destination)
