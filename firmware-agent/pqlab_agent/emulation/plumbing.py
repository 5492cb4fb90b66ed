"""The ptys and child processes that emulators are made of."""

import os
import subprocess
import tempfile
import tty
from collections.abc import Mapping, Sequence


class Terminal:
    """A pty whose `path` stands for a board's serial port, and whose `far_end` is the board's."""

    def __init__(self) -> None:
        # The near end stays open here too, or the far end would fail between two users of the port.
        self.far_end, self.near_end = os.openpty()
        tty.setraw(self.near_end)
        self.path = os.ttyname(self.near_end)

    def close(self) -> None:
        os.close(self.far_end)
        os.close(self.near_end)


class Child:
    """A program that does not outlive this process, however that ends."""

    def __init__(
        self,
        command: Sequence[str],
        descriptors: Sequence[int] = (),
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `stop`)
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=self._log,
            stderr=subprocess.STDOUT,
            pass_fds=descriptors,
            env=environment,
        )
        # Its input ends when this process does.
        watch = ["/bin/sh", "-c", 'trap "" INT TERM; read _; kill -9 "$0"', str(self._process.pid)]
        self._watcher = subprocess.Popen(
            watch, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )

    @property
    def running(self) -> bool:
        if self._process.poll() is None:
            return True
        self._watcher.kill()  # the process id is free for another to take now
        return False

    def tell(self, line: str) -> None:
        assert self._process.stdin
        os.write(self._process.stdin.fileno(), f"{line}\n".encode())

    def output(self) -> str:
        size = os.fstat(self._log.fileno()).st_size
        return os.pread(self._log.fileno(), size, 0).decode(errors="replace")

    def stop(self) -> None:
        for process in (self._watcher, self._process):
            process.kill()
            process.communicate()
        self._log.close()
