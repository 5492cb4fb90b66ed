"""Espressif's register descriptions, read from the crates that svd2rust made of them."""

import re

from tools.native.firmware.sources import Source

CRATES = {
    "esp32": Source(
        "esp32", "0.42.0", "8e31e10b4c4f5fc2445896b46a7dabd689572d1e52dada21703659d97a373aa4", "src"
    ),
    "esp32c3": Source(
        "esp32c3",
        "0.34.0",
        "569e03d871eac998bc62ef95a9a6d31a91fc0aaef0e0017a6b5a6a9c4759768a",
        "src",
    ),
}


class Descriptions:
    def __init__(self, chip):
        self._folder = CRATES[chip].fetch()
        self._peripherals = {
            name: (module, int(base.replace("_", ""), 16))
            for name, module, base in re.findall(
                r"pub type (\w+) =\s*crate::Periph<(\w+)::RegisterBlock, (0x\w+)>",
                (self._folder / "lib.rs").read_text(),
            )
        }

    def value(self, source):
        """Of a register, a `register:field`, or `interrupt NAME`."""
        if source.startswith("interrupt "):
            text = "".join(file.read_text() for file in self._folder.glob("*.rs"))
            return int(re.search(rf"{source.split()[1]} *= (\d+),", text)[1])
        register, _, field = source.partition(":")
        return self._fields(register)[field] if field else self._address(register)

    def _address(self, path):
        """Of `PERIPHERAL.register`, or `PERIPHERAL.cluster.register`. An array gives its first."""
        peripheral, *names = path.split(".")
        module, address = self._peripherals[peripheral]
        for name in names:
            text = (self._folder / f"{module}.rs").read_text()
            accessor = rf'"(0x[0-9a-f]+)[^"\n]*"\]\s*#\[inline\(always\)\]\s*pub const fn {name}\('
            address += int(re.search(accessor, text)[1], 16)
            module += f"/{name}"
        return address

    def _fields(self, path):
        """Each field's mask."""
        peripheral, *names = path.split(".")
        file = "/".join([self._peripherals[peripheral][0], *names])
        text = (self._folder / f"{file}.rs").read_text()
        accessor = r'"Bits? (\d+)(?::(\d+))?[^\n]*\]\s*#\[inline\(always\)\]\s*pub fn (\w+)\('
        return {
            name: (2 << int(high or low)) - (1 << int(low))
            for low, high, name in re.findall(accessor, text)
        }
