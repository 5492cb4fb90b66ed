"""Which CPU the runners get, and the lock that lets one job at a time use a set of CPUs."""

import fcntl
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from . import host

_POLL_SECONDS = 0.005


def allowed() -> list[int]:
    """The CPUs that this process may use. Empty where the system cannot pin."""
    if sys.platform != "linux":
        return []
    return sorted(os.sched_getaffinity(0))


@contextmanager
def confined_to(cpus: list[int]) -> Iterator[None]:
    """Moves this thread, and so the processes that it starts, to `cpus`."""
    before = allowed()
    if sys.platform == "linux" and cpus:
        os.sched_setaffinity(0, cpus)
    try:
        yield
    finally:
        if sys.platform == "linux":
            os.sched_setaffinity(0, before)


class Placement:
    """The idlest fast CPU for the runners, and the others for the worker."""

    def __init__(self, turn_seconds: float) -> None:
        self._turn_seconds = turn_seconds
        self._locks = ExitStack()
        self._turn_ends: float | None = None  # while the CPUs are ours
        self.allowed = allowed()
        before = host.cpu_times()
        time.sleep(0.05)
        busy = {cpu: now.busy - before[cpu].busy for cpu, now in host.cpu_times().items()}
        # On a tie the last wins, since the first handles most interrupts.
        ranked = sorted(self.allowed, key=lambda cpu: (round(busy.get(cpu, 0), 2), -cpu))
        self.runners = host.fastest(ranked)[:1]
        # Under a quota of one CPU, a worker that ran beside its runner would get both throttled.
        limit = host.cpu_limit()
        others = [cpu for cpu in ranked if cpu not in self.runners]
        self.worker = self.runners if limit is not None and limit < 2 else others

    @contextmanager
    def reserved(self, interrupt: Callable[[], None]) -> Iterator[None]:
        """Waits until no other worker of this machine measures on any of our CPUs.

        They stay ours for a turn, or until `vacate`. If they changed hands after every round, a
        job of short rounds would wait for one long round of its neighbour's for each of its own.
        """
        if self._turn_ends is not None and time.monotonic() >= self._turn_ends:
            self.vacate()
            time.sleep(4 * _POLL_SECONDS)  # so that one who waits gets in
        if self._turn_ends is None:
            for cpu in self.allowed or [0]:
                lock = _open_lock(Path(tempfile.gettempdir()) / f"pqlab-cpu-{cpu}.lock")
                self._locks.callback(os.close, lock)
                while not try_lock(lock):
                    interrupt()
                    time.sleep(_POLL_SECONDS)
            self._turn_ends = time.monotonic() + self._turn_seconds
        with confined_to(self.worker):
            yield

    def vacate(self) -> None:
        self._locks.close()
        self._turn_ends = None


def try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _open_lock(path: Path) -> int:
    # The file may be another user's, which Linux lets us open but not create again.
    try:
        return os.open(path, os.O_RDONLY | os.O_NOFOLLOW)
    except FileNotFoundError:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_CREAT)
        os.fchmod(descriptor, 0o444)
        return descriptor
