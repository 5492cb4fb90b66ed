"""What the benchmarks share."""

import math
import tempfile
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass

from tests.support.cli import Pqlab


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    at_least: float = -math.inf
    at_most: float = math.inf

    @property
    def met(self):
        return self.at_least <= self.value <= self.at_most

    def __str__(self):
        bounds = {"at least": self.at_least, "at most": self.at_most}
        target = ", ".join(f"{word} {n:g}" for word, n in bounds.items() if math.isfinite(n))
        grade = "" if not target else "met" if self.met else "MISSED"
        return f"{grade:7}{self.what}: {self.value:.3g}" + (f" ({target})" if target else "")


@contextmanager
def fresh_pqlab():
    with tempfile.TemporaryDirectory() as folder, closing(Pqlab(folder)) as pqlab:
        yield pqlab


def timed(action):
    """Its outcome, and the seconds it took."""
    start = time.perf_counter()
    return action(), time.perf_counter() - start
