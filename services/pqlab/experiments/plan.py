"""The plan: an experiment checked against the catalog and expanded. It is stored with it."""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from pydantic import BaseModel
from sqlalchemy.orm import Session

from pqlab.errors import BadInputError, unknown
from pqlab.settings import Settings
from pqlab.store.tables import PlanRow
from pqlab.workloads.definition import Step
from pqlab.workloads.registry import WORKLOADS, complete
from pqlab_spec.catalog import Pool
from pqlab_spec.common import Case
from pqlab_spec.comparing import Contrast
from pqlab_spec.experiment import ExperimentSpec, Preview, Skipped, seconds
from pqlab_spec.jobs import LeasedCase, Operation

from . import baselines, requirements
from .matrix import Space, notes

# A job pays for a pod and a rehearsal, so it is not made smaller than this.
MIN_ROUNDS_PER_JOB = 5
# Setting a case up, checking it and storing its block, in every round.
SECONDS_AROUND_A_BLOCK = 0.005


@dataclass(frozen=True)
class Share:
    """What one job measures."""

    pool: str
    first_round: int
    rounds: int
    board: str | None
    boards: int


class Plan(BaseModel):
    spec: ExperimentSpec  # with its name, seed and targets filled in
    cases: list[Case]
    twins: list[int | None]
    baseline_target: str | None
    skipped: list[Skipped]
    notes: list[str]
    # The figures at each look after which a gate added rounds. What they settled stays settled.
    looks: list[list[Contrast]] = []

    def shares(self, settings: Settings) -> Iterator[Share]:
        """By target and board, then by rounds; never by case, so that comparisons stay paired."""
        rounds, boards = self.spec.rounds, WORKLOADS[self.spec.workload].boards
        for target, board in product(self.spec.targets, self.placements()):
            # Rounds that are spaced out in time gain nothing from running side by side.
            may_split = target in settings.pools and not seconds(self.spec.spread)
            workers = settings.pools[target].parallelism if may_split else 1
            count = max(1, min(workers, rounds // MIN_ROUNDS_PER_JOB))
            for job in range(count):
                first = job * rounds // count
                yield Share(target, first, (job + 1) * rounds // count - first, board, boards)

    def round_interval_seconds(self) -> float:
        return seconds(self.spec.spread) / max(self.spec.rounds - 1, 1)

    def placements(self) -> list[str | None]:
        """The kinds of board that the cases run on. None is the worker's own machine."""
        return list(dict.fromkeys(map(WORKLOADS[self.spec.workload].board, self.cases)))

    def leased_cases(self, board: str | None = None) -> list[LeasedCase]:
        workload = WORKLOADS[self.spec.workload]
        return [
            LeasedCase(
                index=index,
                factors=case,
                group=self._group(index),
                operations=[self._operation(step) for step in workload.steps(case)],
            )
            for index, case in enumerate(self.cases)
            if workload.board(case) == board
        ]

    def preview(self) -> Preview:
        spec = self.spec
        steps = [step for case in self.cases for step in WORKLOADS[spec.workload].steps(case)]
        one_round = sum(self._seconds(step) for step in steps if not step.extra)
        one_round += SECONDS_AROUND_A_BLOCK * len(self.cases)
        within = sum(twin is not None for twin in self.twins) * len(spec.targets)
        across = len(self.cases) * (len(spec.targets) - 1) if self.baseline_target else 0
        return Preview(
            name=spec.name or spec.workload,
            workload=spec.workload,
            targets=spec.targets,
            rounds=spec.rounds,
            cases=self.cases,
            comparisons=within + across,
            skipped=self.skipped,
            notes=self.notes,
            # The rehearsal and the uploads add about a fifth.
            estimated_seconds=max(1.2 * one_round * spec.rounds, seconds(spec.spread)),
        )

    def _group(self, index: int) -> int:
        """The same for all cases that chains of twins connect, even if the chain is a ring."""
        chain = {index: None}
        while (twin := self.twins[index]) is not None and twin not in chain:
            chain[index := twin] = None
        return index if twin is None else min(list(chain)[list(chain).index(twin) :])

    def _operation(self, step: Step) -> Operation:
        return Operation(
            name=step.name,
            optional=step.optional,
            extra=step.extra,
            one_core=step.one_core,
            budget_ns=round(seconds(self.spec.block_time) * step.weight * 1e9),
            min_samples=max(step.min_samples, self.spec.min_samples),
            timeout_seconds=seconds(self.spec.timeout) + 5 * self._slice_seconds(step),
        )

    def _seconds(self, step: Step) -> float:
        samples = max(step.min_samples, self.spec.min_samples)
        return max(seconds(self.spec.block_time) * step.weight, samples * step.typical_seconds)

    def _slice_seconds(self, step: Step) -> float:
        return max(self._seconds(step) / 10, step.typical_seconds)


def make(spec: ExperimentSpec, pools: dict[str, Pool]) -> Plan:
    workload = WORKLOADS.get(spec.workload.strip().lower())
    if workload is None:
        raise BadInputError("workload", unknown("workload", spec.workload, WORKLOADS))
    targets = _targets(spec, pools, workload.name)
    space = Space(workload, [pools[name] for name in targets])
    cells, skipped = space.expand(spec.matrix)
    baseline_target = baselines.baseline_target(spec.baseline, targets)
    twins: list[int | None] = [None] * len(cells)
    if spec.baseline is not None and baseline_target is None:
        twins = baselines.twins(space, cells, spec.baseline)
    requirements.check_gate(spec, twins, len(targets))
    filled_in = {
        "name": spec.name or workload.name,
        "workload": workload.name,
        "targets": targets,
        "seed": secrets.randbits(32) if spec.seed is None else spec.seed,
    }
    return Plan(
        spec=spec.model_copy(update=filled_in),
        cases=[cell.case for cell in cells],
        twins=twins,
        baseline_target=baseline_target,
        skipped=skipped,
        notes=notes(workload, cells),
    )


def load(session: Session, experiment_id: str) -> Plan:
    stored = Plan.model_validate_json(session.get_one(PlanRow, experiment_id).document)
    stored.cases = [complete(stored.spec.workload, case) for case in stored.cases]
    return stored


def _targets(spec: ExperimentSpec, pools: dict[str, Pool], workload: str) -> list[str]:
    targets = list(dict.fromkeys(target.lower() for target in spec.targets)) or list(pools)[:1]
    if not targets:
        raise BadInputError("targets", "there is no pool yet; start `pqlab worker --pool NAME`")
    for position, target in enumerate(targets):
        if target not in pools:
            raise BadInputError(f"targets[{position}]", unknown("target", target, pools))
        if not pools[target].offers(workload):
            message = f"the pool {target} has no runner for {workload}; see `pqlab doctor` there"
            raise BadInputError("workload", message)
    return targets
