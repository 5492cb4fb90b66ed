"""A private machine: its own processes, network and small disks, all gone when the run ends."""

import errno
import itertools
import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress

import psutil

ISOLATED = ["unshare", "--map-root-user", "--mount", "--net", "--ipc", "--pid", "--mount-proc"]
ISOLATED += ["--kill-child"]
_MARK = "PQLAB_CHAOS_ISOLATED"


def why_not_here():
    if not all(map(shutil.which, ("unshare", "ip", "mount"))):
        return "the storm needs Linux, with unshare, mount and ip"
    trial = subprocess.run([*ISOLATED, "true"], capture_output=True, text=True)
    return trial.returncode and f"the storm needs user namespaces: {trial.stderr.strip()}"


def enter():
    """Starts this program again in new namespaces, unless it is in them."""
    if os.environ.pop(_MARK, None):
        return
    if reason := why_not_here():
        sys.exit(reason)
    # The shell stays, as the first process, to reap orphans.
    script = 'ip link set lo up && mount -t tmpfs shm /dev/shm && "$@"; exit $?'
    command = [*ISOLATED, "sh", "-c", script, "sh", sys.executable, *sys.orig_argv[1:]]
    os.execvpe(command[0], command, os.environ | {_MARK: "1"})


class Disk:
    def __init__(self, path, megabytes):
        self.path, self._lock = path, threading.Lock()
        path.mkdir()
        options = f"size={megabytes}m,nr_inodes=3000"
        subprocess.run(["mount", "-t", "tmpfs", "-o", options, "chaos", path], check=True)

    @contextmanager
    def full(self):
        """With no room for a byte or a file."""
        ballast = self.path / "ballast"
        with self._lock:
            assert self.path.is_mount()
            ballast.mkdir()
            with _until_full(), (ballast / "bytes").open("wb", buffering=0) as file:
                while True:
                    file.write(bytes(1 << 20))
            with _until_full():
                for number in itertools.count():
                    (ballast / str(number)).touch()
            try:
                yield
            finally:
                shutil.rmtree(ballast)

    def close(self):
        subprocess.run(["umount", "--lazy", self.path], check=True)


@contextmanager
def _until_full():
    try:
        yield
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise


class Daemon:
    """A process that is started again when it ends, as systemd or Kubernetes would."""

    def __init__(self, kind, command, environment, log, may_exit=False):
        self.kind, self.log, self._may_exit = kind, log, may_exit
        self._command, self._environment = list(map(str, command)), environment
        self.process = None

    def use(self, **settings):
        """From its next start."""
        self._environment = self._environment | settings

    def revive(self):
        """Says so if it had ended unprovoked."""
        status = self.process and self.process.poll()
        if self.process and status is None:
            return None
        with self.log.open("a") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.process = subprocess.Popen(
                self._command, env=self._environment, start_new_session=True, **streams
            )
        if status in (None, -signal.SIGKILL) or self._may_exit:
            return None
        return f"{self.log.stem} exited with status {status}"

    def family(self):
        """Its process and all below it."""
        with suppress(psutil.NoSuchProcess):
            if self.process and self.process.returncode is None:
                head = psutil.Process(self.process.pid)
                return [head, *head.children(recursive=True)]
        return []

    def kill(self):
        for process in self.family():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        if self.process:
            self.process.wait()
