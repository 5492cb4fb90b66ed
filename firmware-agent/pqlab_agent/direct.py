"""Experiments run straight on the boards and firmware that a command names."""

from collections.abc import Sequence

from pydantic import JsonValue

from pqlab_spec.experiment import ExperimentSpec, Factors

from . import emulation
from .images import Image

WORKLOADS = ("embedded", "embedded-channel")


def aim(
    spec: ExperimentSpec, kinds: Sequence[str], own: Sequence[Image], pool: str | None
) -> ExperimentSpec:
    """Puts these kinds of board in place of an emulator's, and builds in place of the default.

    A real board that the experiment names stays, so that it is never quietly run on another.
    """

    def entry(given: Factors) -> Factors:
        named = given.get("board", [])
        levels = named if isinstance(named, list) else [named]
        real = [each for each in levels if str(each).lower() not in emulation.BOARDS]
        builds: list[JsonValue] = [*dict.fromkeys(image.build.optimization for image in own)]
        defaults: Factors = {"optimization": builds} if builds else {}
        return defaults | given | {"board": real or [*dict.fromkeys(kinds)]}

    matrix = [*map(entry, spec.matrix)] if isinstance(spec.matrix, list) else entry(spec.matrix)
    return spec.model_copy(update={"matrix": matrix, "targets": [pool] if pool else spec.targets})
