"""What an image puts in memory. Emulators load this in place of the boot ROM."""

import struct
from pathlib import Path

from ..images import Image
from .base import EmulatorError

_ESP_HEADER_BYTES = 24


def unpack(image: Image, folder: Path) -> tuple[int, dict[int, Path]]:
    """Writes each segment to a file. Gives the entry point, and the files by address."""
    if not image.build.platform.startswith("bare-metal"):
        raise EmulatorError(f"{image.path} was built with ESP-IDF, which needs a real board")
    data, files = image.path.read_bytes(), {}
    flat = image.build.chip == "rv32"
    at = 0 if flat else _ESP_HEADER_BYTES
    try:
        for index in range(2 if flat else data[1]):
            address, length = struct.unpack_from("<II", data, at)
            (content,) = struct.unpack_from(f"{length}s", data, at + 8)
            files[address] = folder / f"segment-{index}.bin"
            files[address].write_bytes(content)
            at += 8 + length
    except struct.error as error:
        raise EmulatorError(f"{image.path} is damaged: it ends inside a segment") from error
    return (min(files) if flat else int.from_bytes(data[4:8], "little")), files
