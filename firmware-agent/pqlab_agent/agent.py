"""The runner that stands between a worker and its boards."""

import json
import logging

from pydantic import BaseModel, ValidationError

from pqlab_spec import __version__
from pqlab_spec.runner import Board as BoardEntry
from pqlab_spec.runner import Declined, Description, Measure, Measured, Refusal

from . import channel, emulation, exchange
from .boards import AttachedBoard, Board, EmulatedBoard, Emulation, describe_emulated
from .errors import AgentError, BoardError, CaseError, GlitchError
from .images import Image
from .options import Options
from .readings import Readings
from .shelf import CHIP_OF, Shelf

# Tries of one slice, before the board is tested to see whether it or the case is at fault.
ATTEMPTS = 3

# By workload and operation: what measures it, and on how many boards.
_OPERATIONS = {
    ("embedded", "exchange"): (exchange.measure, 1),
    ("embedded-channel", "session"): (channel.measure, 2),
}

log = logging.getLogger(__name__)


class Agent:
    def __init__(self, options: Options) -> None:
        self._options, self._shelf = options, Shelf(options.firmware)
        self._attached = [AttachedBoard(port, self._shelf, options) for port in options.ports]
        self._emulated: list[Board] = []
        self._round: int | None = None

    def answer(self, line: bytes) -> BaseModel:
        try:
            request = json.loads(line)
            operation = request["op"]
        except (ValueError, KeyError, TypeError, RecursionError):
            return Refusal(error="a request is a JSON object with an `op`")
        try:
            if operation == "survey":
                for board in self._attached:
                    board.survey()
            if operation in ("describe", "survey"):
                return self.describe()
            return self.measure(Measure.model_validate(request))
        except (ValidationError, KeyError) as error:
            return Refusal(error=f"the request is not understood: {error}")
        except AgentError as error:
            return Refusal(error=str(error), board_lost=isinstance(error, BoardError))

    def describe(self) -> Description:
        boards = [board.describe() for board in self._attached] or self._emulators()
        offers = list(self._shelf.offers([board.kind for board in boards]))
        return Description(
            protocol=1,
            name="embedded",
            build={"agent": __version__, **dict(map(_summary, self._shelf.images))},
            offers=[offer for offer in offers if not isinstance(offer, Declined)],
            declines=[offer for offer in offers if isinstance(offer, Declined)],
            boards=boards,
        )

    def measure(self, request: Measure) -> Measured:
        case = request.case
        if (case.workload, request.operation) not in _OPERATIONS:
            raise CaseError(f"the agent has no operation {request.operation} of {case.workload}")
        _, count = _OPERATIONS[case.workload, request.operation]
        boards = self._boards(str(case.factors["board"]), count, case.boards)
        image = self._shelf.image(CHIP_OF[str(case.factors["board"])], case.factors["optimization"])
        try:
            readings = self._persevere(request, boards, image)
        except (GlitchError, BoardError, emulation.EmulatorError) as error:
            self._round = None
            raise self._blame(boards, error) from None
        if readings.details and isinstance(boards[0], EmulatedBoard):
            readings.details.notes.append(f"Emulated by {boards[0].emulation.version}.")
        return Measured(
            id=request.id,
            elapsed_ns=readings.elapsed_ns,
            series=readings.series,
            checks=readings.checks,
            details=readings.details,
        )

    def close(self) -> None:
        for board in (*self._attached, *self._emulated):
            board.close()

    def _emulators(self) -> list[BoardEntry]:
        return [
            describe_emulated(kind, position)
            for kind, chip in emulation.BOARDS.items()
            if self._shelf.of_chip(chip) and not emulation.missing(chip)
            for position in range(2)
        ]

    def _boards(self, kind: str, count: int, leased: list[str]) -> list[Board]:
        if self._attached or kind not in emulation.BOARDS:
            entries = ((board, board.describe()) for board in self._attached)
            found: list[Board] = [b for b, e in entries if e.kind == kind and e.id in leased]
            if len(found) != count:
                raise BoardError(f"the job's {kind} is not on any of the agent's ports")
            return found
        if [board.describe().kind for board in self._emulated] != [kind] * count:
            self.close()
            shared = Emulation(count, self._options)
            self._emulated = [EmulatedBoard(kind, n, shared, self._options) for n in range(count)]
        return self._emulated

    def _persevere(self, request: Measure, boards: list[Board], image: Image) -> Readings:
        """Every attempt has the same seed, so that trying again cannot bias the samples."""
        operation, _ = _OPERATIONS[request.case.workload, request.operation]
        for attempt in range(1, ATTEMPTS + 1):
            try:
                for board in boards:
                    board.run(image)
                if self._round != request.case.round_seed:
                    for board in boards:
                        board.reset()
                # Whatever goes wrong from here leaves the boards in need of a reset.
                self._round = None
                readings = operation(request, boards, self._options)
                self._round = request.case.round_seed
                return readings
            except GlitchError as error:
                self._round, glitch = None, error
                if attempt < ATTEMPTS:
                    log.warning("%s. Resetting it and measuring again", error)
        raise GlitchError(f"{glitch} ({ATTEMPTS} times in a row)")

    def _blame(self, boards: list[Board], error: Exception) -> AgentError:
        """A board that cannot do the simplest thing is at fault. Otherwise the case is."""
        attached = [board for board in self._attached if board in boards]
        if not attached:
            self.close()  # the next case gets a new emulator
            return CaseError(f"the emulator failed: {error}")
        for board in attached:
            board.examine(str(error))
        if trouble := next((board.trouble for board in attached if board.trouble), None):
            return trouble
        return error if isinstance(error, BoardError) else CaseError(str(error))


def _summary(image: Image) -> tuple[str, str]:
    build = image.build
    return f"{build.chip}-{build.optimization}", f"{image.hash[:12]}, {build.compiler}"
