"""Where background tasks run: the seam between a thread of this process and Celery."""

import logging
import queue
import threading
import time
from typing import Literal, Protocol

from .background import Background

Task = Literal["dispatch", "analyse"]

log = logging.getLogger(__name__)


class QueueUnavailableError(Exception):
    pass


class Tasks(Protocol):
    def enqueue(self, task: Task, experiment_id: str) -> None:
        """Call only after the commit that the task must see."""

    def close(self) -> None: ...


class ThreadTasks:
    """A server looks after every experiment of its database. A single command that shares the
    database looks after only those it submitted, and does not revive others' work."""

    def __init__(self, background: Background, reconcile_seconds: float, is_server: bool) -> None:
        self._background, self._period, self._is_server = background, reconcile_seconds, is_server
        self._queue: queue.SimpleQueue[tuple[Task, str] | None] = queue.SimpleQueue()
        self._own: set[str] = set()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def enqueue(self, task: Task, experiment_id: str) -> None:
        # A single command asks for its results at once, so analysing ahead would do it twice.
        if self._is_server or task != "analyse":
            self._queue.put((task, experiment_id))

    def close(self) -> None:
        self._queue.put(None)
        self._thread.join()
        self._background.launcher.close()

    def _work(self) -> None:
        due = time.monotonic() + self._period
        while True:
            try:
                if time.monotonic() >= due:
                    due = time.monotonic() + self._period
                    self._reconcile()
                if (item := self._queue.get(timeout=max(due - time.monotonic(), 0))) is None:
                    return
                task, experiment_id = item
                if not self._is_server:
                    self._own.add(experiment_id)
                getattr(self._background, task)(experiment_id)
            except queue.Empty:
                continue
            except Exception:
                log.exception("a background task failed; reconciling will make up for it")

    def _reconcile(self) -> None:
        if self._is_server:
            self._background.reconcile()
        for experiment_id in self._own:
            self._background.dispatch(experiment_id)
