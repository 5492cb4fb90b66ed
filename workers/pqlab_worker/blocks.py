"""From the takes of a case's slices to its block."""

import statistics
from collections import defaultdict

from pqlab_spec.common import TIMING_UNITS
from pqlab_spec.jobs import BlockSeries, CoreState, ProbedSlice

from . import answers
from .core import Core
from .retakes import Take


def join(takes: list[Take], core: Core | None) -> list[BlockSeries]:
    """A retake adds to timings alone: a size or a count is right on a busy core, too."""
    first = answers.join([take.answer for take in takes if not take.is_retake])
    values: dict[object, list[float]] = {series.key(): [] for series in first}
    slices: defaultdict[object, list[ProbedSlice]] = defaultdict(list)
    for take in takes:
        for series in take.answer.series:
            key, is_timing = series.key(), series.unit in TIMING_UNITS
            if key not in values or (take.is_retake and not is_timing):
                continue
            values[key] += series.values
            if core and take.probes and is_timing:
                probed = ProbedSlice(
                    samples=len(series.values),
                    disturbed=not core.was_undisturbed(take.probes) if take.piece.short else None,
                    ghz=_rounded(take.probes.ghz),
                    sharing=_rounded(take.probes.sharing),
                    preempted=round(take.probes.preempted, 3),
                )
                slices[key].append(probed)
    floor = _rounded(core.floor.value) if core and core.floor.value else None
    return [
        BlockSeries(
            **dict(series) | {"values": values[series.key()]},
            slices=slices[series.key()],
            floor=floor if slices[series.key()] else None,
        )
        for series in first
    ]


def core_state(takes: list[Take], core: Core, seconds_waited: float) -> CoreState | None:
    probes = [take.probes for take in takes if take.probes and not take.is_retake]
    if not probes:
        return None
    return CoreState(
        floor=core.floor.found,
        ghz=statistics.median(each.ghz for each in probes),
        sharing=statistics.fmean(each.sharing for each in probes),
        seconds_waited=seconds_waited,
    )


def _rounded(reading: float) -> float:
    return float(f"{reading:.5g}")
