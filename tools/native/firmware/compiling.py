"""Compiling the images. Libraries' objects are shared by the chips of one instruction set."""

import os
import subprocess
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..cache import CHECKOUT, MissingToolError, key, output_of, require
from . import packaging
from .sources import MBEDTLS, MLKEM_NATIVE, PQCLEAN, Source
from .targets import Chip, Toolchain

FIRMWARE = CHECKOUT / "firmware-agent" / "firmware"
WARNINGS = ("-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Wmissing-prototypes")
# Code outside the measured libraries is the same in every image.
OWN_OPTIMIZATION = "Os"

_COMMON = ("-std=gnu11", "-ffunction-sections", "-fdata-sections")
_MBEDTLS_FILES = (
    *("aes", "bignum", "bignum_core", "constant_time", "ecdh", "ecdsa", "ecp", "ecp_curves"),
    *("hkdf", "md", "platform_util", "rsa", "rsa_alt_helpers", "sha256"),
)
_fetch = cache(Source.fetch)


@dataclass(frozen=True)
class Unit:
    """One run of the compiler."""

    toolchain: Toolchain
    source: Path
    options: tuple[str, ...]

    def command(self) -> list[str]:
        folders = (FIRMWARE / "config", _fetch(MBEDTLS) / "include", _fetch(PQCLEAN) / "common")
        return [
            *_compiler(self.toolchain),
            *_COMMON,
            *(f"-I{folder}" for folder in folders),
            '-DMBEDTLS_CONFIG_FILE="pqlab_mbedtls_config.h"',
            *self.options,
            str(self.source),
        ]

    def object_name(self) -> str:
        """Follows content, not the checkout's place. Only pqlab's own code sees its own headers."""
        own = self.source.is_relative_to(FIRMWARE)
        inputs = fingerprint(FIRMWARE if own else FIRMWARE / "config")
        command = " ".join(self.command()).replace(str(FIRMWARE), "")
        return f"{self.source.stem}-{key(version_of(self.toolchain), command, inputs)}.o"


@cache
def version_of(toolchain: Toolchain) -> str:
    """Of the compiler and its C library. Raises MissingToolError if either is missing."""
    require(toolchain.gcc)
    command = [*_compiler(toolchain), "-E", "-P", "-include", "picolibc.h", "-"]
    question = "__VERSION__ __PICOLIBC_VERSION__"
    done = subprocess.run(command, input=question, text=True, capture_output=True, check=False)
    if done.returncode:
        raise MissingToolError(f"{toolchain.gcc} has no picolibc")
    return done.stdout.strip()


@cache
def fingerprint(folder: Path) -> str:
    sources = (file for file in folder.rglob("*") if file.suffix in (".c", ".h", ".S", ".ld"))
    files = sorted(file for file in sources if not file.is_relative_to(FIRMWARE / "ports/idf"))
    return key(*(f"{file.relative_to(folder)}:{file.read_text()}" for file in files))


def library_units(toolchain: Toolchain, optimization: str) -> Iterator[Unit]:
    def unit(source: Path, *options: str) -> Unit:
        return Unit(toolchain, source, (f"-{optimization}", *options))

    pqclean = _fetch(PQCLEAN)
    yield unit(pqclean / "common/fips202.c", "-DPQLAB_REPLACE_MALLOC", "-include", "pqlab_heap.h")
    for pattern in ("crypto_kem/ml-kem-*/clean/*.c", "crypto_sign/ml-dsa-*/clean/*.c"):
        yield from map(unit, sorted(pqclean.glob(pattern)))
    for size in (512, 768, 1024):
        whole_library = _fetch(MLKEM_NATIVE) / "mlkem_native_bcm.c"
        yield unit(whole_library, f"-DMLK_CONFIG_PARAMETER_SET={size}")
    for name in _MBEDTLS_FILES:
        yield unit(_fetch(MBEDTLS) / "library" / f"{name}.c")


def own_units(chip: Chip, optimization: str) -> Iterator[Unit]:
    core, ports = FIRMWARE / "core", [FIRMWARE / "ports" / name for name in chip.ports]
    options = (f"-{OWN_OPTIMIZATION}", *WARNINGS, f"-I{core}", "-isystem", str(_fetch(PQCLEAN)))
    for source in sorted(core.glob("*.c")):
        facts = _description(chip, optimization) if source.stem == "description" else ()
        yield Unit(chip.toolchain, source, (*options, *facts))
    for source in (file for port in ports for file in sorted(port.glob("*.[cS]"))):
        yield Unit(chip.toolchain, source, (*options, *(f"-I{port}" for port in ports)))


def compile_missing(units: Iterable[Unit], objects: Path) -> None:
    def compile_one(name: str, unit: Unit) -> None:
        staged = objects / f"{name}.new"
        output_of(*unit.command(), "-c", "-o", staged)
        staged.replace(objects / name)

    wanted = {unit.object_name(): unit for unit in units}
    missing = {name: unit for name, unit in wanted.items() if not (objects / name).exists()}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(compile_one, missing, missing.values()))


def link(chip: Chip, units: Iterable[Unit], objects: Path, elf: Path) -> None:
    """Writes the ELF file, and beside it the image."""
    ports = FIRMWARE / "ports"
    output_of(
        *_compiler(chip.toolchain),
        *("-nostartfiles", "-DPICOLIBC_INTEGER_PRINTF_SCANF", "-Wl,--gc-sections,--strip-debug"),
        f"-Wl,--defsym=PQLAB_STACK_ROOM={chip.stack_room}",
        *("-T", ports / chip.ports[-1] / "memory.ld", "-T", ports / "bare/sections.ld"),
        *(objects / unit.object_name() for unit in units),
        *("-o", elf),
    )
    program = packaging.stamp(elf.read_bytes())
    elf.write_bytes(program)
    elf.with_suffix(".bin").write_bytes(
        packaging.flat_image(program)
        if chip.image_id is None
        else packaging.espressif_image(program, chip.image_id)
    )


def _compiler(toolchain: Toolchain) -> tuple[str, ...]:
    return (toolchain.gcc, *toolchain.flags, f"--specs={toolchain.specs}")


def _description(chip: Chip, optimization: str) -> tuple[str, ...]:
    picolibc = version_of(chip.toolchain).split('"')[-2]
    texts = {
        "CHIP": chip.name,
        "PLATFORM": f"bare-metal, picolibc {picolibc}",
        "COMPILER": chip.toolchain.gcc,
        "FLAGS": " ".join((f"-{optimization}", *chip.toolchain.flags, *_COMMON)),
        "OPTIMIZATION": optimization,
        "ACCELERATION": "none",
        "PQCLEAN": f"from {PQCLEAN}",
        "MLKEM_NATIVE": f"from {MLKEM_NATIVE}",
    }
    defined = (f'-DPQLAB_{name}="{text}"' for name, text in texts.items())
    return (*defined, f"-DPQLAB_STACK_ROOM={chip.stack_room}")
