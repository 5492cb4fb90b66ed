"""Runners that hold boards. They stay up between rounds, with their ports and emulators."""

import logging
from collections.abc import Callable

from pqlab_spec.runner import Board, Description, Survey

from . import answers
from .process import RunnerProcess
from .runners import Runner

_SURVEY = Survey().model_dump_json().encode()
# Surveying a board that was just plugged in may include saving its flash and writing a new one.
_SURVEY_TIMEOUT = 1800
_EXIT_SECONDS = 5

log = logging.getLogger(__name__)


class Residents:
    def __init__(self, runners: list[Runner]) -> None:
        self._descriptions = {runner: runner.description for runner in runners}
        self._processes: dict[Runner, RunnerProcess] = {}

    def describe(self, interrupt: Callable[[], None]) -> list[Description]:
        """Every runner, with the present state of its boards. Call it between jobs."""
        for runner, last in self._descriptions.items():
            if any(board.port for board in last.boards):
                self._descriptions[runner] = self._ask_again(runner, interrupt)
            else:
                self.end(runner)  # an idle emulator would only hold memory
        return list(self._descriptions.values())

    def has(self, runner: Runner, boards: list[Board]) -> bool:
        return all(board in self._descriptions[runner].boards for board in boards)

    def process(self, runner: Runner) -> RunnerProcess:
        if runner in self._processes and self._processes[runner].owes_answers:
            self.end(runner)
        if runner not in self._processes:
            self._processes[runner] = RunnerProcess(runner.command, runner.environment, heard=True)
        return self._processes[runner]

    def end(self, runner: Runner) -> None:
        if process := self._processes.pop(runner, None):
            process.exits_when_input_closes(0 if process.owes_answers else _EXIT_SECONDS)
            process.close()

    def close(self) -> None:
        for runner in list(self._processes):
            self.end(runner)

    def _ask_again(self, runner: Runner, interrupt: Callable[[], None]) -> Description:
        said = self.process(runner).ask([_SURVEY], _SURVEY_TIMEOUT, interrupt)
        last = self._descriptions[runner]
        try:
            if said.fault:
                raise answers.RunnerError(said.fault)
            return answers.parse(said.lines[0], Description)
        except answers.CaseError as error:
            log.warning("cannot ask %s about its boards: %s", last.name, error)
            self.end(runner)
            lost = {"state": "gone", "reason": str(error)}
            boards = [board.model_copy(update=lost) for board in last.boards]
            return last.model_copy(update={"boards": boards})
