"""Emulated boards: QEMU for the generic RISC-V one, and Renode for the ESP32 and ESP32-C3."""

from ..images import Image
from ..messages import Chip
from . import programs
from .base import Emulator, EmulatorError, PowerTrace
from .qemu import Qemu
from .renode import Renode

__all__ = ["BOARDS", "Emulator", "EmulatorError", "PowerTrace", "missing", "start"]

BOARDS: dict[str, Chip] = {
    "emulated-rv32": "rv32",
    "emulated-esp32": "esp32",
    "emulated-esp32c3": "esp32c3",
}


def missing(chip: str) -> str | None:
    """What this chip's emulator lacks and how to get it, or None if it can start."""
    if chip not in BOARDS.values():
        return f"pqlab has no emulator for the {chip}"
    program = programs.for_chip(chip)
    if programs.find(program):
        return None
    return f"{program} is not installed: {programs.REMEDIES[program]}"


def start(image: Image, *, pair: bool = False) -> Emulator:
    """Runs the image on one board, or on a wired pair. Either board of a pair also works alone."""
    if reason := missing(image.build.chip):
        raise EmulatorError(reason)
    program = programs.find(programs.for_chip(image.build.chip))
    assert program
    kind = Qemu if image.build.chip == "rv32" else Renode
    return kind(program, image, 2 if pair else 1)
