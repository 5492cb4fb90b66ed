"""The core under the runners: whether a slice had it to itself, and where to find a free one."""

import logging
import time
from collections.abc import Callable
from itertools import cycle
from typing import NamedTuple

from pqlab_spec.jobs import CLOCK_TOLERANCE

from . import cpus
from .floor import Floor
from .probe import Probe, Reading, UnusableProbeError

# Readings of each CPU before the first round: about 10 ms.
_SURVEY = 400
_SURVEYED_CPUS = 8
# Moving or sleeping cools the caches, so a short wait does neither.
_SPIN_SECONDS = 0.005
_PAUSE_SECONDS = 0.002
# A core that flickers would be taken again before a slice is over.
_STEADY_READINGS = 10
# Handing the CPU over takes up to this long. A longer wait is for another program.
_HANDOVER_SECONDS = 200e-6

log = logging.getLogger(__name__)


class Probes(NamedTuple):
    """What was seen around one slice."""

    before: Reading
    after: Reading
    seconds: float
    seconds_preempted: float

    @property
    def ghz(self) -> float:
        return (self.before.ghz + self.after.ghz) / 2

    @property
    def sharing(self) -> float:
        return (self.before.sharing + self.after.sharing) / 2

    @property
    def preempted(self) -> float:
        lost = self.seconds_preempted if self.seconds_preempted > _HANDOVER_SECONDS else 0
        return min(lost / self.seconds, 1)


class Core:
    """Its methods are for a thread that is on the runners' CPU."""

    def __init__(self, probe: Probe, placement: cpus.Placement, known_floor: float | None) -> None:
        self._probe, self._placement = probe, placement
        self.floor = Floor(known_floor)
        self._cpus = cycle(placement.fast)  # a short wait goes on where the last one stopped

    def read(self) -> Reading:
        reading = self._probe.read()
        self.floor.add(reading.sharing)
        return reading

    def survey(self) -> None:
        for cpu in self._placement.fast[:_SURVEYED_CPUS]:
            with cpus.confined_to([cpu]):
                for _ in range(_SURVEY):
                    self.read()
        self.floor.update()

    def was_undisturbed(self, probes: Probes) -> bool:
        """The samples play no part in this, so a long tail survives it."""
        before, after = probes.before, probes.after
        return (
            self.floor.is_reached(before.sharing)
            and self.floor.is_reached(after.sharing)
            and abs(after.ghz / before.ghz - 1) <= CLOCK_TOLERANCE
            and probes.preempted <= CLOCK_TOLERANCE
        )

    def is_free(self) -> bool:
        return all(self.floor.is_reached(self.read().sharing) for _ in range(_STEADY_READINGS))

    def comes_free(self) -> bool:
        """Within a wait that is too short to cool the caches."""
        deadline = time.monotonic() + _SPIN_SECONDS
        while not self.is_free():
            if time.monotonic() > deadline:
                return False
        return True

    def find_free(self, seconds: float, interrupt: Callable[[], None]) -> int | None:
        """The first CPU that is free within that time."""
        deadline = time.monotonic() + seconds
        for cpu in self._cpus:
            interrupt()
            with cpus.confined_to([cpu]):
                if self.comes_free():
                    return cpu
            if time.monotonic() >= deadline:
                break
            self.floor.update()
            # A hypervisor may put a CPU that has slept on another core.
            time.sleep(_PAUSE_SECONDS)
        return None


def attach(placement: cpus.Placement, known_floor: float | None) -> Core | None:
    """Null where the runners cannot be pinned, since the probe would read some other core."""
    if not placement.runners:
        return None
    try:
        return Core(Probe(), placement, known_floor)
    except UnusableProbeError as error:
        log.warning("intervals will be wide, because the core cannot be probed: %s", error)
        return None
