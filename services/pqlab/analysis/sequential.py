"""Whether a ratio is past a limit, tested at planned looks as the rounds come in.

Each of the two errors, a wrong pass and a wrong failure, has one tail of a 95% interval to spend.
The looks share it equally (Bonferroni), so their bounds hold together whenever the test stops.
"""

from collections.abc import Sequence
from typing import NamedTuple

import scipy  # its submodules are slow to import, and load when first used

from pqlab_spec.experiment import MAX_ROUNDS
from pqlab_spec.results import Interval

from .intervals import ALPHA, t_critical

MAX_LOOKS = 4


class Look(NamedTuple):
    """A ratio, its 95% interval, and the degrees of freedom of that."""

    ratio: float
    interval: Interval
    degrees: int


def schedule(rounds: int) -> list[int]:
    """The number of rounds at each look."""
    return [rounds * 2**look for look in range(MAX_LOOKS) if rounds * 2**look <= MAX_ROUNDS]


def is_past(
    looks: Sequence[Look], limit: float, upwards: bool, planned: int, family: int
) -> bool | None:
    """True if some look shows the ratio past the limit, false if one shows it within, else None.

    Any of a family's ratios can fail a gate, so they share that error. All of them must pass, so
    a pass needs no such correction: it is an intersection-union test.
    """
    strict = [_widened(look, planned * family) for look in looks]
    if any(low > limit if upwards else high < limit for low, high in strict):
        return True
    plain = [_widened(look, planned) for look in looks]
    if any(high <= limit if upwards else low >= limit for low, high in plain):
        return False
    return None


def _widened(look: Look, shares: int) -> Interval:
    """Student's interval of the logarithm, with an error rate that many times smaller."""
    ratio, (low, high), degrees = look
    factor = float(scipy.special.stdtrit(degrees, 1 - ALPHA / 2 / shares)) / t_critical(degrees)
    if ratio <= 0:
        return 0, high * factor
    return ratio * _power(low / ratio, factor), ratio * _power(high / ratio, factor)


def _power(base: float, exponent: float) -> float:
    try:
        return float(max(base, 0) ** exponent)
    except OverflowError:
        return float("inf")
