"""`agent`, `agent restore`, and the boards of `run`."""

import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import typer

from pqlab.errors import BadInputError
from pqlab.workloads.registry import WORKLOADS
from pqlab_agent import direct, discovery, flashing
from pqlab_agent.boards import AttachedBoard
from pqlab_agent.errors import AgentError, FirmwareError
from pqlab_agent.images import ImageError
from pqlab_agent.options import Options
from pqlab_agent.rack import Rack
from pqlab_agent.shelf import Shelf
from pqlab_spec.client import Client
from pqlab_spec.experiment import ExperimentSpec, Preview
from pqlab_worker import logs

from . import exits
from .connection import connect
from .standing import pool_name

_SCAN_SECONDS = 2


def stand(
    server: str | None, pool: str, ports: list[str], firmware: list[Path], flash: bool, scan: bool
) -> int:
    pool = pool_name(pool)
    logs.configure()
    options, shelf = _set_up(ports, firmware, flash)
    stations = [replace(options, ports=tuple(port.split(","))) for port in ports]
    scan = scan or not ports
    stop = threading.Event()
    with connect(server) as client, closing(Rack(client, pool)) as rack:
        if _can_ask() and not flash:
            named = {str(Path(port).resolve()) for port in options.ports}
            found = [port for port in discovery.ports() if scan and port not in named]
            stations += [replace(options, ports=(port,)) for port in found]
            stations = [_with_consent(each, shelf) for each in stations]
        for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(ending, lambda *_: stop.set())
        for station in (replace(options, ports=()), *stations):
            rack.add(station)
        logging.info("standing by for the pool %s", pool)
        while not stop.is_set():
            rack.check()
            if scan:
                rack.add_newcomers(options)
            stop.wait(_SCAN_SECONDS)
    return exits.FAILED  # a standing worker is never done


def restore(port: str, backup: Path | None) -> None:
    logs.configure()
    if backup and not backup.is_file():
        raise BadInputError("--from", f"{backup} is not a file")
    with _as_bad_input(), flashing.boot_rom(port, Options().home) as rom:
        written = rom.restore(backup)
    print(f"restored {written} to the {rom.chip} {rom.chip_id}")


class OwnBoards:
    """What `run` was given: it stands an agent of its own for as long as it runs."""

    def __init__(
        self, server: str | None, ports: list[str], firmware: list[Path], flash: bool, dry_run: bool
    ) -> None:
        if flash and not ports:
            raise BadInputError("--flash", "name the board with --port")
        if server and not ports:
            raise BadInputError("--firmware", "a server cannot use it; give it to `pqlab agent`")
        logs.configure("WARNING")
        self._options, self._shelf = _set_up(ports, firmware, flash and not dry_run)
        self._dry_run = dry_run
        self._boards: list[AttachedBoard] = []
        self._rack: Rack | None = None
        # The worker that is launched for an emulator inherits these.
        os.environ["PQLAB_FIRMWARE"] = self._options.as_environment()["PQLAB_FIRMWARE"]

    @contextmanager
    def serving(self, client: Client) -> Iterator[None]:
        if not self._options.ports:
            yield
            return
        with _as_bad_input():
            self._options, self._boards = _attach(self._options, self._shelf, not self._dry_run)
        for board in self._boards:
            print(f"measuring on {board.port}: {board.describe().model}", file=sys.stderr)
        with closing(Rack(client, self._pool())) as self._rack:
            self._rack.add(self._options)
            self._rack.wait_until_heard()
            yield

    def aim(self, spec: ExperimentSpec) -> ExperimentSpec:
        if spec.workload.strip().lower() not in direct.WORKLOADS:
            raise BadInputError("", f"--port and --firmware do not apply to {spec.workload}")
        if self._boards:
            kinds = [str(board.describe().kind) for board in self._boards]
            return direct.aim(spec, kinds, self._shelf.own, self._pool())
        kinds = [f"emulated-{image.build.chip}" for image in self._shelf.own]
        return direct.aim(spec, kinds, self._shelf.own, None)

    def check_cases(self, preview: Preview) -> None:
        """Refuses now what would otherwise wait for ever, or fail later."""
        needed = WORKLOADS[preview.workload].boards
        for case in preview.cases if self._boards else []:
            fitting = [board for board in self._boards if board.describe().kind == case["board"]]
            if len(fitting) < needed:
                message = f"{preview.workload} needs {needed} {case['board']}, not {len(fitting)}"
                raise BadInputError("--port", message)
            for board in [] if self._options.may_flash or self._dry_run else fitting[:needed]:
                if board.identity.build.optimization != case["optimization"]:
                    raise BadInputError("", board.lacks(case["optimization"]))

    def dead_end(self) -> str | None:
        """Why no more can be measured. An unplugged board may come back, so it is waited for."""
        if self._rack is None:
            return None
        self._rack.check()
        return next((b.reason for b in self._rack.boards() if b.state == "quarantined"), None)

    def _pool(self) -> str:
        """Named after the chip, so that another command's board cannot take our jobs."""
        chip_id = "".join(filter(str.isalnum, self._boards[0].identity.chip_id))
        return pool_name(f"board-{chip_id}")


def _set_up(ports: list[str], firmware: list[Path], flash: bool) -> tuple[Options, Shelf]:
    each = [port for group in ports for port in group.split(",")]
    if not all(each) or len({Path(port).resolve() for port in each}) < len(each):
        raise BadInputError("--port", "name each port once, as PORT or PORT,PORT")
    if any("," in str(path.absolute()) for path in firmware):
        raise BadInputError("--firmware", "its path must not hold a comma")
    try:
        given = Options.from_environment()
        options = replace(
            given, ports=tuple(each), firmware=tuple(firmware) or given.firmware, may_flash=flash
        )
        return options, Shelf(options.firmware)
    except (ImageError, ValueError) as error:
        raise BadInputError("", str(error)) from None


def _attach(options: Options, shelf: Shelf, may_ask: bool) -> tuple[Options, list[AttachedBoard]]:
    """Finds out who is on each port, and asks before anything is flashed."""
    boards = [AttachedBoard(port, shelf, options) for port in options.ports]
    try:
        for board in boards:
            with closing(board):
                board.attach()
    except FirmwareError as error:
        if options.may_flash or not (may_ask and _can_ask()):
            raise
        print(error, file=sys.stderr)
        if not typer.confirm(f"Flash {' and '.join(options.ports)}?", err=True):
            raise BadInputError("", "nothing was flashed") from None
        return _attach(replace(options, may_flash=True), shelf, may_ask)
    return options, boards


def _with_consent(options: Options, shelf: Shelf) -> Options:
    try:
        return _attach(options, shelf, may_ask=True)[0]
    except (AgentError, BadInputError):
        return options  # the standing agent will report it, and keep watch


def _can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


@contextmanager
def _as_bad_input() -> Iterator[None]:
    try:
        yield
    except AgentError as error:
        raise BadInputError("", str(error)) from None
