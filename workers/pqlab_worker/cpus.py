"""Which CPU the runners get, and the lock that lets one job at a time use a set of CPUs."""

import fcntl
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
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


def move(pid: int, old: list[int], new: list[int]) -> None:
    """The threads of a process, but for those that it has put elsewhere itself."""
    if sys.platform == "linux":
        for thread in Path(f"/proc/{pid}/task").glob("*"):
            with suppress(ProcessLookupError):
                if os.sched_getaffinity(int(thread.name)) == set(old):
                    os.sched_setaffinity(int(thread.name), new)


@contextmanager
def _never_preempting() -> Iterator[None]:
    """This thread, when it wakes, waits for the one that is running."""
    if sys.platform != "linux" or os.sched_getscheduler(0) != os.SCHED_OTHER:
        yield
        return
    with suppress(OSError):  # some sandboxes have one policy only
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    try:
        yield
    finally:
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))


class Placement:
    """The runners' CPU, which is at first the idlest of the fast ones."""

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
        self.fast = host.fastest(ranked)
        self.runners = self.fast[:1]

    def reserve(self, interrupt: Callable[[], None]) -> None:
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

    @contextmanager
    def beside_runners(self) -> Iterator[None]:
        """Takes turns with them on their CPU, which then never sleeps between two slices."""
        with confined_to(self.runners), _never_preempting():
            yield

    def move_to(self, cpu: int) -> None:
        """This thread, and the runners that are started from now on."""
        self.runners = [cpu]
        if sys.platform == "linux":
            os.sched_setaffinity(0, self.runners)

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
