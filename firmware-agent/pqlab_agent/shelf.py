"""The images that an agent may run, and the cases that they offer."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from pqlab_spec.common import Level
from pqlab_spec.runner import Declined, Offer

from . import emulation, images
from .errors import CaseError
from .images import Image
from .messages import Build

Levels = dict[str, list[Level]]

# Each level of the factor `board`, with its chip.
CHIP_OF: dict[str, str] = {"esp32": "esp32", "esp32c3": "esp32c3", **emulation.BOARDS}
CHIP_NAMES = {"esp32": "ESP32", "esp32c3": "ESP32-C3", "rv32": "generic RISC-V"}


def implementation_of(build: Build, algorithm: Level, chosen: Level) -> str:
    """Only ML-KEM has a choice."""
    held = (each.implementation for each in build.algorithms if each.name == algorithm)
    return str(chosen or next(held, "any library"))


class Shelf:
    """A user's own image displaces all bundled ones for its chip, so that no result mixes them."""

    def __init__(self, own: Sequence[Path] = ()) -> None:
        self.own = [images.read(path) for path in own]
        builds = [(image.build.chip, image.build.optimization) for image in self.own]
        for image, (chip, optimization) in zip(self.own, builds, strict=True):
            if chip not in CHIP_NAMES:
                raise images.ImageError(f"{image.path} is for the {chip}, which is not a `board`")
            if optimization not in images.OPTIMIZATIONS:
                levels = ", ".join(images.OPTIMIZATIONS)
                raise images.ImageError(f"{image.path} is built with {optimization}, not {levels}")
            if builds.count((chip, optimization)) > 1:
                raise images.ImageError(f"two of the images are for the {chip} at {optimization}")
        displaced = {chip for chip, _ in builds}
        self.images = self.own + [i for i in images.all_bundled() if i.build.chip not in displaced]

    def of_chip(self, chip: str) -> list[Image]:
        """The study's optimisation first."""
        fitting = (image for image in self.images if image.build.chip == chip)
        return sorted(fitting, key=lambda image: image.build.optimization != "Og")

    def image(self, chip: str, optimization: Level) -> Image:
        for image in self.of_chip(chip):
            if image.build.optimization == optimization:
                return image
        raise CaseError(self._no_image(chip, optimization))

    def offers(self, attached: Collection[str | None]) -> Iterator[Offer]:
        """What it could measure, given the board. `attached` kinds need no emulator of ours."""
        for kind, chip in CHIP_OF.items():
            needs_emulator = kind in emulation.BOARDS and kind not in attached
            if needs_emulator and (reason := emulation.missing(chip)):
                yield from _declined(reason, board=[kind])
                continue
            held = {image.build.optimization: image.build for image in self.of_chip(chip)}
            for level in images.OPTIMIZATIONS:
                place: Levels = {"board": [kind], "optimization": [level]}
                if level in held:
                    yield from _offers(held[level], place)
                else:
                    yield from _declined(self._no_image(chip, level), **place)

    def _no_image(self, chip: str, optimization: Level) -> str:
        if held := ", ".join(image.build.optimization for image in self.of_chip(chip)):
            return f"the {chip}'s firmware is built with optimization {held}, not {optimization}"
        return f"pqlab was built without firmware for the {chip}; see `pqlab doctor`"


def _declined(reason: str, **levels: list[Level]) -> Iterator[Declined]:
    for workload in ("embedded", "embedded-channel"):
        yield Declined(workload=workload, levels=levels, reason=reason)


def _offers(build: Build, place: Levels) -> Iterator[Offer]:
    signers = [None, *(each.name for each in build.algorithms if each.name.startswith("ML-DSA"))]
    # By workload, library, authentication and the reason for refusing, if there is one.
    names: defaultdict[tuple[str, str, str | None, str | None], list[Level]] = defaultdict(list)
    for each in build.algorithms:
        name, library = each.name, each.implementation
        names["embedded", library, None, build.refusal(name, library)].append(name)
        for signer in signers if name.startswith("ML-KEM") else []:
            reason = build.channel_refusal(name, library, signer)
            names["embedded-channel", library, signer or "none", reason].append(name)
    for (workload, library, signer, reason), algorithms in names.items():
        levels = place | {"algorithm": algorithms, "implementation": [library]}
        if signer:
            levels["authentication"] = [signer]
        offer = Offer(workload=workload, levels=levels)
        yield Declined(**dict(offer), reason=reason) if reason else offer
