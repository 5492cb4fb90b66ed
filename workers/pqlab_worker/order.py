"""The order of a round: which cases alternate, and how their blocks are cut into slices."""

import random
import statistics
from collections import defaultdict
from dataclasses import dataclass

from pqlab_spec.common import MAX_SAMPLES_PER_BLOCK
from pqlab_spec.jobs import LeasedCase, Operation

PASSES = 10
SLICE_NS = 1_000_000
# Cases that are set up at the same time, unless more than this are compared with one another.
BATCH_SIZE = 16
# A sample this long hides a cold cache, and warming up for it would double its cost.
SLOW_NS = 20_000_000
# A neighbour may come and go within a longer slice, and retakes would favour its quick samples.
SHORT_NS = 100_000_000
# Compared cases whose costs are within this factor take the same number of samples.
ALIKE = 1.5


@dataclass(frozen=True)
class Slice:
    case: LeasedCase
    operation: Operation
    warmup: int
    samples: int
    # The probes before and after it can tell whether it was disturbed.
    short: bool = False

    @property
    def step(self) -> int:
        return self.case.operations.index(self.operation)


# Nanoseconds that one sample took lately, by case index and operation name.
Costs = dict[tuple[int, str], float]


def batches(cases: list[LeasedCase], shuffler: random.Random) -> list[list[LeasedCase]]:
    """Whole groups in a random order, so that compared cases are always in one batch."""
    by_group = defaultdict(list)
    for case in cases:
        by_group[case.group].append(case)
    packed: list[list[LeasedCase]] = []
    for group in shuffler.sample(list(by_group.values()), len(by_group)):
        if not packed or len(packed[-1]) + len(group) > BATCH_SIZE:
            packed.append([])
        packed[-1] += group
    return packed


def levelled(batch: list[LeasedCase], costs: Costs) -> Costs:
    """One cost for compared cases that cost about the same.

    With equal slices and equal seeds, two builds of ML-DSA sign the very same messages, and the
    luck of its rejection sampling drops out of their ratio.
    """
    compared = defaultdict(list)
    for case in batch:
        for key in ((case.index, operation.name) for operation in case.operations):
            if key in costs:
                compared[case.group, key[1]].append(key)
    shared: Costs = {}
    for keys in compared.values():
        while keys:
            cheapest = min(map(costs.__getitem__, keys))
            alike = [key for key in keys if costs[key] <= ALIKE * cheapest]
            shared |= dict.fromkeys(alike, statistics.fmean(costs[key] for key in alike))
            keys = [key for key in keys if key not in shared]
    return shared


def interleave(batch: list[LeasedCase], costs: Costs, shuffler: random.Random) -> list[Slice]:
    """Operation by operation, in the workload's order; within one, passes over shuffled cases."""
    costs = levelled(batch, costs)
    passes: defaultdict[tuple[int, int], list[Slice]] = defaultdict(list)
    for case in batch:
        for step, operation in enumerate(case.operations):
            slices = [Slice(case, operation, 0, 1)]
            if not operation.extra:
                slices = cut(case, operation, costs[case.index, operation.name])
            for position, piece in enumerate(slices):
                # A slow case has fewer slices than there are passes; they are spread evenly.
                passes[step, int((position + 0.5) * PASSES / len(slices))].append(piece)
    return [
        piece for _, each in sorted(passes.items()) for piece in shuffler.sample(each, len(each))
    ]


def cut(case: LeasedCase, operation: Operation, cost_ns: float) -> list[Slice]:
    """The number of samples is fixed beforehand: stopping on the clock would bias the mean of an
    operation whose time varies."""
    affordable = round(operation.budget_ns / max(cost_ns, 1))
    most = min(max(operation.budget_ns // SLICE_NS, 3), PASSES)
    # Another case ran just before each slice. Where it is cheap, one call brings ours back.
    rewarm = int(affordable >= 5 * most)
    # The first slice of a new process needs more than that.
    first_warmup = max(affordable // 20, 1) if cost_ns < SLOW_NS else 0
    timed = affordable - first_warmup - rewarm * (most - 1)
    total = min(max(timed, operation.min_samples), MAX_SAMPLES_PER_BLOCK)
    count = min(most, total)
    short = operation.one_core and cost_ns * total / count < SHORT_NS
    warmups = [first_warmup] + [rewarm] * (count - 1)
    return [
        Slice(case, operation, warmup, (total + position) // count, short)
        for position, warmup in enumerate(warmups)
    ]
