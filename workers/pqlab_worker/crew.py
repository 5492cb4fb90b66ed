"""The runner processes of a round: starting them, asking them, and replacing the disturbed."""

import logging
from collections.abc import Callable
from typing import TypeVar

from . import cpus
from .process import TRIES, Answers, RunnerProcess
from .residents import Residents
from .runners import DESCRIBE, DESCRIBE_TIMEOUT, Runner

Outcome = TypeVar("Outcome")

_EXIT_SECONDS = 0.1

log = logging.getLogger(__name__)


class _DisturbedError(Exception):
    """A signal from outside reached a runner, and the step may start again."""


class Crew:
    """A job on boards has `residents`, which outlive its rounds. Other runners are started anew."""

    def __init__(
        self, placement: cpus.Placement, residents: Residents | None, interrupt: Callable[[], None]
    ) -> None:
        self._placement, self._residents, self._interrupt = placement, residents, interrupt
        self._processes: dict[Runner, RunnerProcess] = {}
        self._tries_left = TRIES
        # How long the runners that were dismissed had waited for their CPU.
        self.seconds_waited = 0.0

    def despite_signals(self, step: Callable[[], Outcome]) -> Outcome:
        self._tries_left = TRIES
        while True:
            self._tries_left -= 1
            try:
                return step()
            except _DisturbedError as disturbance:
                log.warning("starting again with new runners: %s", disturbance)
                self.dismiss()

    def ask(self, runner: Runner, lines: list[bytes], timeout: float) -> Answers:
        said = self.start(runner).ask(lines, timeout, self._interrupt)
        if said.disturbed and self._tries_left:
            self._interrupt()
            self.drop(runner)
            raise _DisturbedError(said.fault)
        return said

    def start(self, runner: Runner) -> RunnerProcess:
        if self._residents:
            with cpus.confined_to(self._placement.allowed):
                return self._residents.process(runner)
        if runner not in self._processes:
            allowed = {"PQLAB_CPUS": ",".join(map(str, self._placement.allowed))}
            with cpus.confined_to(self._placement.runners):
                process = RunnerProcess(runner.command, runner.environment | allowed)
            self._processes[runner] = process
            # Its start-up must be over before another runner's slice is timed on the same CPU.
            process.ask([DESCRIBE], DESCRIBE_TIMEOUT, self._interrupt)
        return self._processes[runner]

    def move_to(self, cpu: int) -> None:
        for process in self._processes.values():
            cpus.move(process.pid, self._placement.runners, [cpu])
        self._placement.move_to(cpu)

    def drop(self, runner: Runner) -> None:
        """Ends one runner, even a resident."""
        if self._residents:
            self._residents.end(runner)
        elif process := self._processes.pop(runner, None):
            self.seconds_waited += process.seconds_waited()
            # One that exits by itself collects its children, whose CPU time then counts as ours.
            process.exits_when_input_closes(0 if process.owes_answers else _EXIT_SECONDS)
            process.close()

    def dismiss(self) -> None:
        """Ends all but the residents."""
        for runner in list(self._processes):
            self.drop(runner)
