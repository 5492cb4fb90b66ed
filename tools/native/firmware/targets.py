"""The chips, and the compilers that build for them."""

from dataclasses import dataclass

OPTIMIZATIONS = ("Og", "Os", "O2")


@dataclass(frozen=True)
class Toolchain:
    prefix: str
    flags: tuple[str, ...]
    specs: str

    @property
    def gcc(self) -> str:
        return f"{self.prefix}-gcc"


@dataclass(frozen=True)
class Chip:
    name: str
    toolchain: Toolchain
    ports: tuple[str, ...]  # folders of ports/; the last has the memory map
    stack_room: int
    image_id: int | None  # in the header of Espressif's images; None for a flat binary


# Naming zicsr in -march would select the wrong C library, so an older specification implies it.
RISCV = Toolchain(
    "riscv64-unknown-elf", ("-march=rv32imc", "-misa-spec=2.2", "-mabi=ilp32"), "picolibc.specs"
)
# The ESP8266's compiler, whose call0 code the ESP32 runs. Debian packages no other for Xtensa.
XTENSA = Toolchain(
    "xtensa-lx106-elf",
    ("-mlongcalls", "-mtext-section-literals"),
    "/usr/lib/xtensa-lx106-elf/picolibc.specs",
)

CHIPS = (
    Chip("rv32", RISCV, ("bare", "riscv", "rv32"), 256 * 1024, None),
    Chip("esp32c3", RISCV, ("bare", "riscv", "espressif", "esp32c3"), 176 * 1024, 5),
    Chip("esp32", XTENSA, ("bare", "espressif", "esp32"), 176 * 1024, 0),
)
