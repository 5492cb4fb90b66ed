"""The launcher of one machine: each worker is a child process."""

import fcntl
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from pqlab.settings import Settings
from pqlab_worker.cpus import try_lock

from .launcher import LaunchedJob, LauncherUnavailableError, LaunchState

_SECRETS = ("PQLAB_ADMIN_TOKEN", "PQLAB_DATABASE_URL", "PQLAB_REDIS_URL")


class LocalLauncher:
    """The workers inherit a lock on a file, by which any process can tell that they live."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._folder = settings.home.expanduser() / "launches"
        self._children: dict[str, list[subprocess.Popen[bytes]]] = {}

    def launch(self, name: str, experiment_id: str, jobs: list[LaunchedJob]) -> None:
        environment = {key: value for key, value in os.environ.items() if key not in _SECRETS}
        environment["PQLAB_SERVER"] = self._settings.worker_url
        children = self._children.setdefault(name, [])
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with self._lock_file(name).open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                children.extend(
                    subprocess.Popen(
                        # -P: a file in the current folder must not stand in for a module.
                        [sys.executable, "-P", "-m", "pqlab_worker", "--child"],
                        env=environment | {"PQLAB_TOKEN": job.token},
                        stdin=subprocess.PIPE,
                        stdout=subprocess.DEVNULL,
                        pass_fds=[lock.fileno()],
                        start_new_session=True,  # Ctrl-C is ours to handle
                    )
                    for job in jobs
                )
        except OSError as error:
            raise LauncherUnavailableError(f"cannot start a worker: {error}") from error
        finally:
            threading.Thread(target=self._reap, args=[name], daemon=True).start()

    def state(self, name: str) -> LaunchState:
        with suppress(FileNotFoundError), self._lock_file(name).open() as lock:
            if not try_lock(lock.fileno()):
                return LaunchState("active")
            self._lock_file(name).unlink()
        return LaunchState("gone", "the worker's process ended")

    def stop(self, name: str) -> None:
        """Another process's children learn from their next heartbeat that the job has ended."""
        children = self._children.get(name, [])
        for child in children:
            child.terminate()
            child.send_signal(signal.SIGCONT)  # a frozen one can still hand in its rounds
        for child in children:
            try:
                child.wait(20)
            except subprocess.TimeoutExpired:
                child.kill()
        self._lock_file(name).unlink(missing_ok=True)

    def close(self) -> None:
        for name in list(self._children):
            self.stop(name)

    def _reap(self, name: str) -> None:
        for child in self._children[name]:
            child.wait()
            assert child.stdin
            child.stdin.close()
        self._lock_file(name).unlink(missing_ok=True)
        del self._children[name]

    def _lock_file(self, name: str) -> Path:
        return self._folder / name
