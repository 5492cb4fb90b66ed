"""Emulators load an image's segments in place of the boot ROM."""

from pathlib import Path

from ..images import Image
from .base import EmulatorError


def unpack(image: Image, chip: str, folder: Path) -> tuple[int, dict[int, Path]]:
    """Writes each segment to a file. Gives the entry point, and the files by address."""
    if image.build.chip != chip:
        raise EmulatorError(f"{image.path} is for the {image.build.chip}, not the {chip}")
    if not image.build.is_bare_metal:
        raise EmulatorError(f"{image.path} was built with ESP-IDF, which needs a real board")
    entry, segments = image.segments()
    files = {address: folder / f"{address:x}.bin" for address in segments}
    for address, file in files.items():
        file.write_bytes(segments[address])
    return entry, files
