"""The levels of a case."""

from dataclasses import dataclass, fields
from typing import Any

from . import RefusedError

_RANGES = {"payload": (0, 16 << 20), "length": (1, 4096), "mtu": (1, 65535), "loss": (0, 0.9)}


@dataclass(frozen=True)
class Factors:
    signature: str
    encryption: str
    payload: int
    length: int
    format: str
    verify: str
    topology: str
    fanout: int | None
    crashed: int
    mtu: int
    rtt_ms: float
    bandwidth_kbps: float | None
    loss: float


def read(levels: dict[str, Any]) -> Factors:
    for name, (least, most) in (_RANGES | {"crashed": (0, levels["length"] - 1)}).items():
        if not least <= levels[name] <= most:
            raise RefusedError(f"{name} must be from {least} to {most}")
    if levels["verify"] not in ("previous", "all", "final"):
        raise RefusedError(f"unknown verify {levels['verify']}")
    return Factors(**{field.name: levels[field.name] for field in fields(Factors)})
