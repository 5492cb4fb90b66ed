"""Which figure of A each figure of B is set against."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from pqlab.workloads.factors import AlgorithmChoice
from pqlab.workloads.registry import WORKLOADS
from pqlab_spec.common import Level

from .entries import Entry

# These say how a thing was done, and not what.
_MANNER = {"implementation", "key_form", "benchmark"}


def pairs(a: Sequence[Entry], b: Sequence[Entry]) -> list[tuple[Entry, Entry]]:
    """Equal cases first. Of the rest, each of B's meets the most alike of A's, if any is alike."""
    found = list(_nearest(a, b, set()))
    taken = {entry for pair in found for entry in pair}
    for workload in {entry.measure.workload for entry in b}:
        left, right = ([e for e in side if e.measure.workload == workload] for side in (a, b))
        free = _free_factors(workload, left, right)
        left, right = ([e for e in side if e not in taken] for side in (left, right))
        found += _nearest(left, right, free)
    position = {entry: number for number, entry in enumerate(b)}
    return sorted(found, key=lambda pair: position[pair[1]])


def _nearest(
    a: Sequence[Entry], b: Sequence[Entry], free: set[str]
) -> Iterator[tuple[Entry, Entry]]:
    def key(entry: Entry) -> object:
        return entry.measure, frozenset(each for each in entry.levels if each[0] not in free)

    candidates = defaultdict(list)
    for entry in a:
        candidates[key(entry)].append(entry)
    for entry in b:
        distances = {other: _distance(other, entry) for other in candidates.get(key(entry), [])}
        least = min(distances.values(), default=None)
        yield from ((other, entry) for other, each in distances.items() if each == least)


def _distance(one: Entry, other: Entry) -> tuple[int, bool, bool, bool]:
    return (
        len(one.levels ^ other.levels),
        one.result.source != other.result.source,
        one.result.testbed != other.result.testbed,
        one.result.target != other.result.target,
    )


def _free_factors(workload: str, a: Sequence[Entry], b: Sequence[Entry]) -> set[str]:
    """Those in which matched cases may differ. An algorithm is never one of them, nor is where
    an operation begins and ends."""
    free = set(_MANNER)
    left, right = _levels(a), _levels(b)
    for name in left.keys() & right.keys():
        # What was changed between two experiments, such as the link or the board.
        if not left[name] & right[name] and 1 in (len(left[name]), len(right[name])):
            free.add(name)
    for entry in (*a, *b):
        if entry.result.source == "imported":
            free.update(name for name, level in entry.case.items() if level is None)
    factors = WORKLOADS[workload].factors.values() if workload in WORKLOADS else ()
    algorithms = (f.name for f in factors if isinstance(f, AlgorithmChoice))
    return free - {"algorithm", "phases", *algorithms}


def _levels(side: Sequence[Entry]) -> dict[str, set[Level]]:
    found = defaultdict(set)
    for case in {entry.levels: entry.case for entry in side}.values():
        for name, level in case.items():
            found[name].add(level)
    return found
