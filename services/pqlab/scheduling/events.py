"""Word that an experiment has changed. It only shortens a wait: followers also poll."""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Events:
    """Within one process."""

    def __init__(self) -> None:
        self._followers: defaultdict[str, set[Callable[[], object]]] = defaultdict(set)
        self._lock = threading.Lock()

    def announce(self, experiment_id: str) -> None:
        self.deliver(experiment_id)

    def deliver(self, experiment_id: str) -> None:
        with self._lock:
            for wake in self._followers.get(experiment_id, ()):
                wake()

    @contextmanager
    def following(self, experiment_id: str) -> Iterator[asyncio.Event]:
        changed, loop = asyncio.Event(), asyncio.get_running_loop()

        def wake() -> None:
            loop.call_soon_threadsafe(changed.set)

        with self._lock:
            self._followers[experiment_id].add(wake)
        try:
            yield changed
        finally:
            with self._lock:
                self._followers[experiment_id].remove(wake)
                if not self._followers[experiment_id]:
                    del self._followers[experiment_id]

    def close(self) -> None:
        pass
