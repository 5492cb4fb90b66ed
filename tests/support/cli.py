"""pqlab's command line, as a user runs it."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path


def until(condition, what="the condition", patience=120):
    """The first true value of `condition`. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.1)
    return value


class Pqlab:
    def __init__(self, folder, executable=None, **environment):
        self.folder = Path(folder)
        self.executable = executable or Path(sys.executable).with_name("pqlab")
        inherited = {
            key: value for key, value in os.environ.items() if not key.startswith("PQLAB_")
        }
        # Its own TMPDIR also gives it its own CPU locks.
        own = {"PQLAB_HOME": str(self.folder / "home"), "TMPDIR": str(self.folder)}
        own["PQLAB_WAIT_SECONDS"] = os.environ.get("PQLAB_WAIT_SECONDS", "")
        self.environment = inherited | own | environment
        self._started = []

    def __call__(self, *arguments, stdin=None, status=0):
        """Runs a command to its end, and checks its exit status unless that is None."""
        process = self.start(*arguments, stdin=subprocess.PIPE)
        out, err = process.communicate(stdin)
        assert status in (None, process.returncode), f"exit {process.returncode}\n{out}\n{err}"
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def start(self, *arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen(
            [self.executable, *map(str, arguments)],
            env=self.environment,
            cwd=self.folder,
            text=True,
            **pipes | options,
        )
        self._started.append(process)
        return process

    def run(self, status=0, **experiment):
        """The results of one experiment."""
        done = self("run", "-", "--format=json", stdin=json.dumps(experiment), status=status)
        return json.loads(done.stdout)

    def close(self):
        for process in self._started:
            process.terminate()
            process.wait(60)


def pick(rows, metric, part=None, unit=None, **levels):
    """The one result or comparison of this metric whose case has these levels.

    Without a unit, a time is taken before the same in cycles.
    """
    found = [
        row
        for row in rows
        if row["metric"] == metric
        and row["part"] == (part or {})
        and unit in (None, row["unit"])
        and levels.items() <= row["case"].items()
    ]
    (row,) = [row for row in found if row["unit"] != "cycles"] or found
    return row
