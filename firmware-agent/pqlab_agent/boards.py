"""Boards: one on a serial port, or one in an emulator that the agent started."""

import logging
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pqlab_spec import runner

from . import emulation, flashing
from .errors import BoardError, CaseError, FirmwareError, GlitchError, PortError
from .images import Image
from .line import Line
from .messages import Identity, Measure, Sample
from .options import Options
from .shelf import CHIP_NAMES, Shelf

# How much slower than a chip an emulator may be, on a busy machine.
_EMULATOR_SLOWNESS = 6
# A chip's own USB port may leave the bus for this long when the chip resets.
_REAPPEAR_SECONDS = 3
_ARCHITECTURES = {"esp32": "xtensa", "esp32c3": "rv32imc", "rv32": "rv32imc"}

log = logging.getLogger(__name__)


class Board(ABC):
    line: Line
    identity: Identity

    def __init__(self, options: Options) -> None:
        self._options = options

    @abstractmethod
    def describe(self) -> runner.Board: ...

    @abstractmethod
    def run(self, image: Image) -> None:
        """Has the board running this image. It does nothing if that is so already."""

    @abstractmethod
    def reset(self) -> None: ...

    @abstractmethod
    def close(self) -> None: ...

    def patience(self, algorithm: str = "") -> float:
        """Seconds of silence that mean a hang. RSA's search for primes gives signs of life."""
        slow = 60 if algorithm == "RSA-7680" else 6 if algorithm.startswith("RSA") else 1
        return self._options.patience * slow * (_EMULATOR_SLOWNESS if self.identity.emulated else 1)


class AttachedBoard(Board):
    """Whatever is on one port. The port stays open, since opening it may reset the board."""

    def __init__(self, port: str, shelf: Shelf, options: Options) -> None:
        super().__init__(options)
        self.port, self._shelf = port, shelf
        self.trouble: BoardError | None = PortError(f"the port {port} has not been opened yet")
        self._is_open = self._is_known = False
        self._quarantined_node: tuple[int, int] | None = None

    def describe(self) -> runner.Board:
        state: Literal["ready", "gone", "quarantined"] = "ready"
        if self.trouble:
            state = "gone" if isinstance(self.trouble, PortError) else "quarantined"
        reason = str(self.trouble) if self.trouble else None
        if not self._is_known:
            return runner.Board(id=self.port, kind=None, state=state, reason=reason, port=self.port)
        identity, build = self.identity, self.identity.build
        chip = f"{CHIP_NAMES.get(build.chip, build.chip)} {identity.chip_id}"
        clocked = f"{chip}, revision {identity.revision}, at {identity.clock_hz / 1e6:g} MHz"
        return runner.Board(
            id=identity.chip_id,
            kind=f"emulated-{build.chip}" if identity.emulated else build.chip,
            state=state,
            reason=reason,
            port=self.port,
            emulated=identity.emulated,
            architecture=_ARCHITECTURES.get(build.chip, build.chip),
            model=f"emulated {chip}" if identity.emulated else clocked,
            features=[] if build.acceleration == "none" else [build.acceleration],
        )

    def survey(self) -> None:
        """Notices plugging and unplugging. Plugging a board in again ends its quarantine."""
        if self._quarantined_node and self._quarantined_node == self._node():
            return
        try:
            if self.trouble:
                self.attach()
                log.info("%s is ready on %s", self.describe().model, self.port)
            else:
                self.line.discard_input()
        except BoardError as error:
            self._retire(error)

    def attach(self) -> None:
        """Opens the port and learns who is there. If it may, it flashes a board that needs it."""
        self._open()
        self._is_known = False
        try:
            self._recognise()
        except FirmwareError as error:
            if not self._options.may_flash:
                advice = "--flash writes pqlab's, after saving the old"
                raise FirmwareError(f"{error}; {advice}") from None
            self._flash(None)
        self.trouble = None

    def run(self, image: Image) -> None:
        if self.trouble:
            raise self.trouble
        if self.identity.hash == image.hash:
            return
        if not self._options.may_flash:
            raise CaseError(self.lacks(image.build.optimization))
        try:
            self._flash(image)
        except BoardError as error:
            self._retire(error)
            raise

    def lacks(self, optimization: object) -> str:
        return (
            f"the board on {self.port} runs the {self.identity.build.optimization} firmware, "
            f"and writing the {optimization} one needs --flash"
        )

    def reset(self) -> None:
        before = self.identity
        after = self._restart()
        if (after.chip_id, after.hash) != (before.chip_id, before.hash):
            raise PortError(f"the board on {self.port} was swapped or flashed meanwhile")

    def examine(self, symptom: str) -> None:
        """Quarantines the board unless, after a reset, it can run its first algorithm."""
        if self.trouble:
            return
        first = self.identity.build.algorithms[0]
        try:
            self.reset()
            self.line.send(Measure(algorithm=first.name, implementation=first.implementation))
            self.line.expect(Sample, self.patience(first.name))
        except BoardError as error:
            self._retire(error)
        except (GlitchError, CaseError):
            remedy = "plug it in again, or restart the agent"
            self._retire(BoardError(f"{symptom}. It is quarantined: {remedy}"))

    def close(self) -> None:
        if self._is_open:
            self.line.close()
        self._is_open = False

    def _retire(self, error: BoardError) -> None:
        if str(error) != str(self.trouble):
            log.warning("%s", error)
        self.trouble = error
        self.close()
        self._quarantined_node = None if isinstance(error, PortError) else self._node()

    def _open(self, seconds: float = 0) -> None:
        self.close()
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and not Path(self.port).exists():
            time.sleep(0.1)
        self.line, self._is_open = Line(self.port), True

    def _restart(self) -> Identity:
        with suppress(PortError):
            self.line.pulse_reset()
            return self.line.greet(self._options.patience)
        self._open(_REAPPEAR_SECONDS)
        return self.line.greet(self._options.patience)

    def _recognise(self) -> None:
        try:
            self.identity, self._is_known = self._restart(), True
        except GlitchError:
            raise FirmwareError(f"no pqlab firmware answers on {self.port}") from None
        if all(image.hash != self.identity.hash for image in self._shelf.images):
            raise FirmwareError(
                f"the board on {self.port} has stale firmware: its hash {self.identity.hash[:12]} "
                "is that of no image here (name your own with --firmware)"
            )

    def _flash(self, image: Image | None) -> None:
        self.close()
        with flashing.boot_rom(self.port, self._options.home) as rom:
            if image and rom.chip_id != self.identity.chip_id:
                raise PortError(f"the board on {self.port} was swapped meanwhile")
            if not (image := image or next(iter(self._shelf.of_chip(rom.chip)), None)):
                raise BoardError(f"the chip on {self.port} is an {rom.chip}, which has no image")
            rom.flash(image)
        self._open(_REAPPEAR_SECONDS)
        with suppress(FirmwareError):
            self._recognise()
            if self.identity.hash == image.hash:
                return
        raise BoardError(
            f"the board on {self.port} does not start {image.path.name}, which was written to it; "
            "press its reset button, or undo the writing with `pqlab agent restore`"
        )

    def _node(self) -> tuple[int, int] | None:
        """The device file is made anew each time the board is plugged in."""
        try:
            status = Path(self.port).stat()
        except OSError:
            return None
        return status.st_ino, status.st_ctime_ns


class Emulation:
    """An emulator and its one or two boards. It starts with the first image that is wanted."""

    def __init__(self, count: int, options: Options) -> None:
        self._count, self._options = count, options
        self._emulator: emulation.Emulator | None = None
        self._image: Image | None = None
        self.lines: list[Line] = []
        self.identities: list[Identity] = []
        self.version = ""

    def run(self, image: Image) -> None:
        if self._emulator is None:
            self._emulator = emulation.start(image, pair=self._count == 2)
            self.version = self._emulator.version
            self.lines = [Line(port) for port in self._emulator.ports]
        elif image != self._image:
            self._emulator.load(image)
        else:
            return
        self._image = image
        self._greet()

    def reset(self) -> None:
        if self._emulator:
            self._emulator.reset()
            self._greet()

    def close(self) -> None:
        while self.lines:
            self.lines.pop().close()
        if self._emulator:
            self._emulator.close()
        self._emulator = None

    def _greet(self) -> None:
        seconds = self._options.patience * _EMULATOR_SLOWNESS
        self.identities = [line.greet(seconds) for line in self.lines]


class EmulatedBoard(Board):
    def __init__(self, kind: str, position: int, shared: Emulation, options: Options) -> None:
        super().__init__(options)
        self._kind, self._position, self.emulation = kind, position, shared

    def describe(self) -> runner.Board:
        return describe_emulated(self._kind, self._position)

    def run(self, image: Image) -> None:
        self.emulation.run(image)
        self.line = self.emulation.lines[self._position]
        self.identity = self.emulation.identities[self._position]

    def reset(self) -> None:
        if self._position == 0:  # which resets the other too
            self.emulation.reset()

    def close(self) -> None:
        self.emulation.close()


def describe_emulated(kind: str, position: int) -> runner.Board:
    chip = emulation.BOARDS[kind]
    return runner.Board(
        id=f"{kind}/{position + 1}",
        kind=kind,
        emulated=True,
        architecture=_ARCHITECTURES[chip],
        model=f"emulated {CHIP_NAMES[chip]}",
    )
