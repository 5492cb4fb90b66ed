"""Measuring a job's rounds: fresh runners, slices in order, and what to do when a case fails."""

import hashlib
import math
import random
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from itertools import count, groupby
from pathlib import Path

from pqlab_spec.jobs import Block, CaseNote, Conditions, Lease, LeasedCase, RoundEnd
from pqlab_spec.runner import Details, Exchange, Exchanged, Measure, RunnerCase

from . import agreement, answers, blocks, core, cpus, disk, host, order
from .core import Probes
from .crew import Crew
from .order import Slice
from .process import Answers
from .residents import Residents
from .retakes import Retakes, Take
from .runners import Runner

# A label for seeds. No real round has this number.
_REHEARSAL = -1
# A first call that takes longer than this is taken to be slow, and not merely first.
_LONGEST_SET_UP_NS = 500_000_000
# Extras, such as peak memory, hardly vary. This many rounds are enough for an interval.
_ROUNDS_WITH_EXTRAS = 5

Taken = list[Take]


@dataclass(frozen=True)
class Round:
    number: int
    blocks: list[Block]
    end: RoundEnd


def derive_seed(*labels: object) -> int:
    """48 bits, which every language's JSON reads exactly."""
    return int.from_bytes(hashlib.sha256(repr(labels).encode()).digest()[:6])


class Bench:
    """The state that a job's rounds share: what each sample costs, and which cases have failed."""

    def __init__(
        self,
        lease: Lease,
        runners: list[Runner],
        residents: Residents,
        scratch: Path,
        interrupt: Callable[[], None],
        announce_wait: Callable[[bool], None],
    ) -> None:
        if lease.boards:
            runners = [r for r in runners if residents.has(r, lease.boards)]
        self._lease, self._scratch, self._interrupt = lease, scratch, interrupt
        self._placement = cpus.Placement(lease.turn_seconds)
        self._costs: order.Costs = {}
        self._notes: dict[int, CaseNote] = {}  # those not yet handed over with a round
        self._runner_of: dict[int, Runner] = {}  # of the cases that have not failed
        self._crew = Crew(self._placement, residents if lease.boards else None, interrupt)
        self._core = None if lease.boards else core.attach(self._placement, lease.floor)
        self._retakes = self._core and Retakes(
            self._core, lease, interrupt, announce_wait, self._crew.move_to
        )
        self._slice_ids = count()
        for case in lease.cases:
            able = (r for r in runners if r.description.covers(lease.workload, case.factors))
            if runner := next(able, None):
                self._runner_of[case.index] = runner
            else:
                self._fail(case, "this worker has no runner for the case; see `pqlab doctor`")

    def has_cases(self) -> bool:
        return bool(self._runner_of)

    def vacate(self) -> None:
        """Lets the machine's other workers measure, until the next round."""
        self._placement.vacate()

    def rehearse(self) -> None:
        """Checks each case's known answers, learns its costs, and checks rival implementations
        against one another. No sample is kept."""
        with self._fresh_runners():
            if self._core:
                self._core.survey()
            for case in self._to_measure(with_extras=False):
                first = [Slice(case, operation, 0, 1) for operation in case.operations]
                taken = self._take(first, _REHEARSAL, inspect=True, release=False) or []
                if not self._alive([case]):
                    continue
                self._notes[case.index] = CaseNote(case=case.index, details=taken[0].answer.details)
                self._learn_costs(taken)
                # The first call was cold, and may have included set-up.
                again = [piece for take in taken for piece in _warm_slices(take)]
                self._learn_costs(self._take(again, _REHEARSAL) or [])
                if not again:
                    self._crew.dismiss()  # no last slice told it to let go of the case
            able = [c for c in self._alive(self._lease.cases) if self._has(c, "exchange")]
            for rivals in agreement.rivals(able):
                self._cross_check(rivals)

    def measure(self, number: int) -> Round:
        shuffler = random.Random(derive_seed(self._lease.seed, number))
        made: list[Block] = []
        every: Taken = []
        with self._fresh_runners():
            watch = host.Watch()
            cases = self._to_measure(number in self._lease.rounds[:_ROUNDS_WITH_EXTRAS])
            for batch in order.batches(cases, shuffler):
                taken = None
                # If a runner breaks, the batch starts again without the case that broke it.
                while taken is None:
                    slices = order.interleave(self._alive(batch), self._costs, shuffler)
                    taken = self._take(slices, number)
                self._learn_costs(taken)
                made += self._blocks(taken)
                every += taken
                if self._retakes:
                    self._crew.dismiss()  # a slice that may be taken again is never a case's `last`
        conditions = watch.conditions(
            next(iter(self._placement.runners), None), self._crew.seconds_waited
        )
        if self._lease.boards:
            conditions = Conditions()  # a board counts for itself, whatever its host is doing
        notes, self._notes = list(self._notes.values()), {}
        end = RoundEnd(blocks=len(made), conditions=conditions, notes=notes)
        if self._core and self._retakes:
            end.core = blocks.core_state(every, self._core, self._retakes.seconds_waited)
            self._retakes.seconds_waited = 0.0
        return Round(number, made, end)

    def _to_measure(self, with_extras: bool) -> list[LeasedCase]:
        def trimmed(case: LeasedCase) -> LeasedCase:
            kept = [
                operation
                for operation in case.operations
                if not (operation.optional or operation.extra) or self._has(case, operation.name)
                if with_extras or not operation.extra
            ]
            return case.model_copy(update={"operations": kept})

        return list(map(trimmed, self._alive(self._lease.cases)))

    def _has(self, case: LeasedCase, extra: str) -> bool:
        return extra in self._runner_of[case.index].description.extras

    def _cross_check(self, rivals: list[LeasedCase]) -> None:
        outcomes = self._crew.despite_signals(lambda: agreement.check(rivals, self._exchange))
        for outcome in outcomes:
            if outcome.failure:
                self._fail(outcome.case, outcome.failure)
            else:
                note = self._notes[outcome.case.index]
                note.details = note.details or Details()
                note.details.agrees_with = outcome.agrees_with
        self._crew.dismiss()

    def _exchange(self, case: LeasedCase, step: str, given: Exchanged) -> Exchanged:
        runner = self._runner_of[case.index]
        request = Exchange(case=self._runner_case(case, _REHEARSAL), step=step, given=given)
        line = request.model_dump_json(exclude_none=True).encode()
        timeout = sum(operation.timeout_seconds for operation in case.operations)
        said = self._crew.ask(runner, [line], timeout)
        try:
            if said.fault:
                raise answers.RunnerError(said.fault)
            return answers.parse(said.lines[0], Exchanged)
        except answers.RunnerError:
            self._interrupt()
            self._crew.drop(runner)
            raise

    def _runner_case(self, case: LeasedCase, number: int) -> RunnerCase:
        lease = self._lease
        return RunnerCase(
            id=case.index,
            workload=lease.workload,
            factors=self._runner_of[case.index].in_its_terms(lease.workload, case.factors),
            round_seed=derive_seed(lease.seed, number, "inputs"),
            scratch=str(self._scratch),
            boards=[board.id for board in lease.boards],
        )

    def _take(
        self, slices: list[Slice], number: int, *, inspect: bool = False, release: bool = True
    ) -> Taken | None:
        """Runs the slices in order. None if a runner broke on the way."""
        return self._crew.despite_signals(lambda: self._try(slices, number, inspect, release))

    def _try(self, slices: list[Slice], number: int, inspect: bool, release: bool) -> Taken | None:
        pairs = list(zip(slices, self._requests(slices, number), strict=True))
        if inspect:
            pairs[0][1].inspect = True
        if release:
            for piece, request in {pair[0].case.index: pair for pair in pairs}.values():
                request.last = not (self._retakes and piece.short)
        for runner in {self._runner_of[piece.case.index]: None for piece in slices}:
            self._crew.start(runner)
        taken: Taken = []
        try:
            with self._placement.beside_runners() if self._core else nullcontext():
                # Retakes come before the next operation, which may build on this one's outputs.
                for _, of_step in groupby(pairs, lambda pair: pair[0].step):
                    first = self._ask(list(of_step))
                    taken += first
                    if self._retakes:
                        taken += self._retakes.after(first, self._retake)
        except answers.RunnerError:
            self._crew.dismiss()
            return None
        return taken

    def _retake(self, piece: Slice, request: Measure) -> Take | None:
        again = request.model_copy(update={"id": next(self._slice_ids)})
        return next((replace(take, is_retake=True) for take in self._ask([(piece, again)])), None)

    def _ask(self, pairs: list[tuple[Slice, Measure]]) -> Taken:
        """Without the slices of cases that fail. Raises RunnerError if a runner broke.

        Requests are written before the first and answers read after the last, so that little runs
        between two slices.
        """
        asks = [
            (piece, request, runner, request.model_dump_json().encode())
            for piece, request in pairs
            if (runner := self._runner_of.get(piece.case.index))
        ]
        heard = []
        for piece, _, runner, line in asks:
            heard.append(self._between_probes(runner, line, piece.operation.timeout_seconds))
            if heard[-1][0].fault:
                break
        taken = []
        for (piece, request, runner, _), (said, probes) in zip(asks, heard, strict=False):
            try:
                if not said.lines:
                    raise answers.RunnerError(said.fault)
                taken.append(Take(piece, request, answers.accept(request, said.lines[0]), probes))
            except answers.CaseError as error:
                # A signal that stops the worker may have reached its runner too.
                self._interrupt()
                disk.check_room()
                self._fail(piece.case, str(error))
                if isinstance(error, answers.RunnerError):
                    self._crew.drop(runner)
                    raise
        return taken

    def _between_probes(
        self, runner: Runner, line: bytes, timeout: float
    ) -> tuple[Answers, Probes | None]:
        if self._core is None:
            return self._crew.ask(runner, [line], timeout), None
        process = self._crew.start(runner)
        waited, before, began = process.seconds_waited(), self._core.read(), time.monotonic()
        said = self._crew.ask(runner, [line], timeout)
        seconds, after = time.monotonic() - began, self._core.read()
        return said, Probes(before, after, seconds, process.seconds_waited() - waited)

    def _requests(self, slices: list[Slice], number: int) -> list[Measure]:
        lease = self._lease
        cases = {
            index: self._runner_case(case, number)
            for index, case in {piece.case.index: piece.case for piece in slices}.items()
        }
        positions: defaultdict[tuple[int, str], Iterator[int]] = defaultdict(count)
        requests = []
        for piece in slices:
            key = piece.case.index, piece.operation.name
            requests.append(
                Measure(
                    id=next(self._slice_ids),
                    case=cases[piece.case.index],
                    operation=piece.operation.name,
                    warmup=piece.warmup,
                    samples=piece.samples,
                    # Not of the case: twins get the same inputs.
                    seed=derive_seed(lease.seed, number, key[1], next(positions[key])),
                )
            )
        return requests

    def _learn_costs(self, taken: Taken) -> None:
        seen = defaultdict(list)
        for take in taken:
            piece = take.piece
            cost = take.answer.elapsed_ns / (piece.warmup + piece.samples)
            seen[piece.case.index, piece.operation.name].append(cost)
        for key, costs in seen.items():
            # What was once fast keeps its warm-up. Without it, a slow first call in each new
            # process would be timed, and would go on making it look slow.
            was_fast = self._costs.get(key, order.SLOW_NS) < order.SLOW_NS
            ceiling = order.SLOW_NS - 1 if was_fast else math.inf
            self._costs[key] = min(statistics.median_low(costs), ceiling)

    def _blocks(self, taken: Taken) -> Iterator[Block]:
        by_case = defaultdict(list)
        for take in taken:
            by_case[take.piece.case.index].append(take)
        for index, takes in by_case.items():
            case = takes[0].piece.case
            try:
                series = blocks.join(takes, self._core)
            except answers.CaseError as error:
                self._fail(case, str(error))
            if self._alive([case]):
                yield Block(case=index, series=series)

    def _alive(self, cases: list[LeasedCase]) -> list[LeasedCase]:
        return [case for case in cases if case.index in self._runner_of]

    def _fail(self, case: LeasedCase, reason: str) -> None:
        self._runner_of.pop(case.index, None)
        noted = self._notes.get(case.index)
        if not (noted and noted.failure):
            self._notes[case.index] = CaseNote(case=case.index, failure=reason)

    @contextmanager
    def _fresh_runners(self) -> Iterator[None]:
        # An emulator would disturb others who measure on this machine. A real board cannot.
        elsewhere = any(not board.emulated for board in self._lease.boards)
        if not elsewhere:
            self._placement.reserve(self._interrupt)
        self._crew.seconds_waited = 0.0
        try:
            yield
        finally:
            self._crew.dismiss()


def _warm_slices(take: Take) -> list[Slice]:
    first, elapsed_ns = take.piece, take.answer.elapsed_ns
    if elapsed_ns < order.SLOW_NS:
        return [Slice(first.case, first.operation, 1, 2)] * 2
    return [first] if elapsed_ns < _LONGEST_SET_UP_NS else []
