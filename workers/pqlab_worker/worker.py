"""The lease loop."""

import logging
import math
import os
import signal
import socket
import tempfile
import time
from contextlib import closing
from http import HTTPStatus
from pathlib import Path

from pqlab_spec import __version__
from pqlab_spec.client import Client, RefusedError, UnavailableError
from pqlab_spec.jobs import Claim, Lease
from pqlab_spec.runner import Board

from . import cpus, disk, host, runners
from .answers import BoardLostError
from .residents import Residents
from .rounds import Bench
from .uplink import Uplink

POLL_SECONDS = 1.0
# Measuring goes on through an outage until this many rounds are held in memory.
MAX_PENDING_ROUNDS = 8
# How long a worker that was told to stop goes on trying to upload. Kubernetes allows 30 s.
FAREWELL_SECONDS = 15
# A job that has yielded is rehearsed again, which must not take much of its time.
REHEARSALS_PER_TURN = 4
# Once its turn has passed, a standing worker offers its job back this often.
OFFER_SECONDS = 2

log = logging.getLogger(__name__)


class StoppedError(Exception):
    """The worker was told to stop."""


class Worker:
    """With a pool it stands and takes that pool's jobs. Without, its token names its one job."""

    def __init__(
        self,
        client: Client,
        pool: str | None,
        only: runners.Runner | None = None,
        label: str = "",
    ) -> None:
        """`only` replaces the installed runners. `label` tells one process's workers apart."""
        self._client = client
        self._runners = [only] if only else runners.discover()
        self._residents = Residents(self._runners)
        self._claim = Claim(
            pool=pool,
            worker=f"{socket.gethostname()}:{os.getpid()} {label}".strip(),
            pqlab_version=__version__,
            host=host.probe(cpus.allowed()),
            runners=[runner.description for runner in self._runners],
        )
        self._stopping = False
        self.has_asked = False  # for a job, which also describes its pool to the server

    def boards(self) -> list[Board]:
        return self._claim.boards()

    def stop(self, *_: object) -> None:
        self._stopping = True

    def stop_on_signals(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, self.stop)

    def run(self) -> None:
        """Returns when its one job has ended. Raises StoppedError, or the server's refusal."""
        with closing(self._residents):
            self._ask_for_jobs()

    def _ask_for_jobs(self) -> None:
        while True:
            self._check_stop()
            self._claim.runners = self._residents.describe(self._check_stop)
            try:
                disk.check_room()
                response = self._client.send("POST", "/leases", self._claim)
            except OSError as error:
                log.warning("taking no job until the temporary folder has room: %s", error)
            except UnavailableError as error:
                log.warning("%s", error)
            except RefusedError as refusal:
                if refusal.problem.status == HTTPStatus.GONE:
                    return
                raise
            else:
                if response.status_code != HTTPStatus.NO_CONTENT:
                    self.has_asked = True
                    self._hold(Lease.model_validate_json(response.content))
                    continue
            self.has_asked = True
            time.sleep(POLL_SECONDS)

    def _hold(self, lease: Lease) -> None:
        uplink = Uplink(self._client, lease)
        uplink.log.info("measuring %d cases for %d rounds", len(lease.cases), len(lease.rounds))
        try:
            with uplink.beating(), tempfile.TemporaryDirectory(prefix="pqlab-job-") as scratch:
                try:
                    self._measure(lease, uplink, Path(scratch))
                except (StoppedError, BoardLostError, OSError):
                    deadline = time.monotonic() + FAREWELL_SECONDS
                    while not uplink.flush() and time.monotonic() < deadline:
                        time.sleep(POLL_SECONDS)
                    raise
        except RefusedError as refusal:
            uplink.log.info("leaving the job: %s", refusal)
        except BoardLostError as loss:
            uplink.log.warning("giving the job back: %s", loss)
        except OSError as error:
            if error.errno not in disk.FULL:
                raise
            uplink.log.warning("giving the job back: %s", error)
        finally:
            uplink.release()

    def _measure(self, lease: Lease, uplink: Uplink, scratch: Path) -> None:
        def interrupt() -> None:
            self._check_stop()
            if uplink.refusal:
                raise uplink.refusal

        def wait_until(moment: float) -> None:
            while (left := moment - time.monotonic()) > 0:
                bench.vacate()
                interrupt()
                time.sleep(min(left, 0.1))

        next_offer = math.inf  # a launched worker has no other job to turn to

        def yields_before(moment: float) -> bool:
            nonlocal next_offer
            while next_offer <= max(moment, time.monotonic()):
                wait_until(next_offer)
                if uplink.yields():
                    return True
                next_offer = time.monotonic() + OFFER_SECONDS
            return False

        bench = Bench(lease, self._runners, self._residents, scratch, interrupt, uplink.announce)
        first_due = time.monotonic() + lease.first_round_in_seconds
        try:
            began = time.monotonic()
            bench.rehearse()
            start = time.monotonic()
            turn = max(lease.turn_seconds, REHEARSALS_PER_TURN * (start - began))
            if self._claim.pool:
                next_offer = start + turn
            for position, number in enumerate(lease.rounds):
                if bench.has_cases():
                    due = max(start, first_due) + position * lease.round_interval_seconds
                    if (position or due > start) and yields_before(due):
                        uplink.log.info("yielding to a job that waits")
                        return
                    wait_until(due)
                uplink.pending.append(bench.measure(number))
                # Between rounds, so that a server on this machine never works beside a timer.
                may_keep = MAX_PENDING_ROUNDS if number != lease.rounds[-1] else 0
                while not uplink.flush() and len(uplink.pending) > may_keep:
                    wait_until(time.monotonic() + POLL_SECONDS)
        finally:
            bench.vacate()

    def _check_stop(self) -> None:
        if self._stopping:
            raise StoppedError
