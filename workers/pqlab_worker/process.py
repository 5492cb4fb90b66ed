"""A runner's process, which may crash, hang or print anything."""

import os
import selectors
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

from . import host

MAX_LINE_BYTES = 16 << 20
# How often to try what a signal from outside has spoilt. A runner that is killed every time,
# as for its memory, is at fault itself.
TRIES = 3
_FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
_TICK_SECONDS = 0.1


@dataclass(frozen=True)
class Answers:
    lines: list[bytes]
    # Why the request after the last line got no answer.
    fault: str | None = None
    # The fault was a signal from outside, so a new process may do better.
    disturbed: bool = False


class RunnerProcess:
    def __init__(
        self,
        command: Sequence[str],
        environment: Mapping[str, str] | None = None,
        *,
        heard: bool = False,
    ) -> None:
        """A runner that is `heard` shares our standard error. Others' is shown if they die."""
        self._errors = _file_for_errors()
        inherited = {name: value for name, value in os.environ.items() if name != "PQLAB_TOKEN"}
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if heard else self._errors,
            env=inherited | dict(environment or {}),
            start_new_session=True,
        )
        assert self._process.stdin
        assert self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        os.set_blocking(self._input.fileno(), False)
        self._unread = b""
        # Whether `ask` was cut short, so that a later one would read the wrong answers.
        self.owes_answers = False

    def ask(
        self,
        requests: Sequence[bytes],
        timeout: float,
        interrupt: Callable[[], None] = lambda: None,
    ) -> Answers:
        """Sends all requests at once and collects a line for each, unparsed: this runs while the
        runner measures. `timeout` is for each line; `interrupt` may raise to give up."""
        unsent = memoryview(b"".join(request + b"\n" for request in requests))
        lines: list[bytes] = []
        self.owes_answers = True
        silence = 0.0
        with selectors.DefaultSelector() as selector:
            selector.register(self._input, selectors.EVENT_WRITE)
            selector.register(self._output, selectors.EVENT_READ)
            while len(lines) < len(requests):
                interrupt()
                if silence > timeout:
                    return Answers(
                        lines, f"the runner gave no answer within {round(timeout, 1):g} s"
                    )
                if len(self._unread) > MAX_LINE_BYTES:
                    return Answers(lines, "the runner printed a line of more than 16 MB")
                began = time.monotonic()
                events = selector.select(_TICK_SECONDS)
                # Time during which this process was frozen does not count against the runner.
                silence += min(time.monotonic() - began, 2 * _TICK_SECONDS)
                for ready, _ in events:
                    if ready.fileobj is self._input:
                        unsent = self._write(unsent)
                        if not unsent:
                            selector.unregister(self._input)
                    elif data := os.read(self._output.fileno(), 1 << 16):
                        *complete, self._unread = (self._unread + data).split(b"\n")
                        lines += complete
                        if complete:
                            silence = 0.0
                    else:
                        fault = self._last_words()
                        return Answers(lines, fault, -(self._process.poll() or 0) in _FROM_OUTSIDE)
                if self._was_stopped():
                    # Any of its timings may include the pause.
                    return Answers([], "the runner was stopped by a signal", disturbed=True)
        self.owes_answers = False
        return Answers(lines)

    def seconds_waited(self) -> float:
        return host.seconds_waited(self._process.pid)

    @property
    def pid(self) -> int:
        return self._process.pid

    def exits_when_input_closes(self, timeout: float) -> bool:
        self._input.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout)
        return self._process.returncode is not None

    def close(self) -> None:
        """Ends the runner and whatever it started."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        for file in (self._input, self._output, self._errors):
            file.close()

    def _was_stopped(self) -> bool:
        """At any time since it started, even if it has been continued."""
        if sys.platform == "linux":
            changes = os.WSTOPPED | os.WCONTINUED | os.WNOHANG | os.WNOWAIT
            with suppress(ChildProcessError):
                return os.waitid(os.P_PID, self._process.pid, changes) is not None
        return False

    def _write(self, unsent: memoryview) -> memoryview:
        try:
            return unsent[os.write(self._input.fileno(), unsent) :]
        except BlockingIOError:
            return unsent
        except BrokenPipeError:
            return unsent[:0]  # the end of its output will say why

    def _last_words(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        code = self._process.returncode
        if code is None:
            ending = "closed its output"
        elif code < 0:
            ending = f"was killed by signal {-code} ({signal.strsignal(-code)})"
        else:
            ending = f"exited with status {code}"
        self._errors.seek(max(0, self._errors.seek(0, os.SEEK_END) - 500))
        said = self._errors.read().decode(errors="replace").strip()
        return f"the runner {ending}: {said}" if said else f"the runner {ending}"


def _file_for_errors() -> IO[bytes]:
    try:
        return tempfile.TemporaryFile()
    except OSError:
        # A full disk costs its last words, and must not make a good runner look broken.
        return open(os.devnull, "r+b")  # noqa: PTH123
