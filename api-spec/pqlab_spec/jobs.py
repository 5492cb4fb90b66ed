"""What workers and the control plane say to each other."""

import hashlib
import json
from datetime import datetime
from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, FailFast, Field

from .common import MAX_CASES, Case, PoolName, Report, Request
from .runner import Board, Description, Details, Series

JobStatus = Literal["queued", "running", "finished", "failed", "cancelled"]
CaseIndex = Annotated[int, Field(ge=0, lt=MAX_CASES)]
Fence = Annotated[int, Field(ge=1, lt=2**31)]
# A list that may be long: noting a mistake in each item would take far more memory than the body.
_Item = TypeVar("_Item")
Many = Annotated[list[_Item], FailFast()]


class Hardware(Request):
    """What makes two machines the same testbed. It holds no host or pod name."""

    architecture: Report
    model: Report
    features: list[Report]
    cpus: int
    virtual: bool

    def testbed(self) -> str:
        return hashlib.sha256(json.dumps(self.model_dump()).encode()).hexdigest()[:12]


class Host(Request):
    hardware: Hardware
    kernel: Report
    governor: Report | None
    cpu_limit: float | None = Field(description="The cgroup's quota, in CPUs.")
    memory_limit: int | None = Field(description="The cgroup's limit, in bytes.")
    pinned: bool = Field(description="Whether runners are kept on one CPU.")
    exclusive_cpus: bool = Field(description="Whether other processes are kept off that CPU.")


class Claim(Request):
    """A worker's request for a job. It also keeps the pool's catalog current."""

    pool: PoolName | None = Field(None, description="Not needed with a job's own token.")
    worker: Report
    pqlab_version: Report
    host: Host
    runners: Many[Description]

    def boards(self) -> list[Board]:
        return [board for runner in self.runners for board in runner.boards]


class Operation(BaseModel):
    name: str
    budget_ns: int
    min_samples: int
    timeout_seconds: float
    extra: bool = Field(
        False, description="One sample in each of a job's first rounds, if the runner has it."
    )


class LeasedCase(BaseModel):
    index: int
    factors: Case
    group: int = Field(description="Cases that are compared with one another share a group.")
    operations: list[Operation]


class Lease(BaseModel):
    job_id: str
    experiment_id: str
    fence: int = Field(description="Raised by every claim; only the latest may upload.")
    heartbeat_seconds: float
    workload: str
    seed: int
    rounds: list[int] = Field(description="Those still missing.")
    round_interval_seconds: float
    turn_seconds: float = Field(30, description="After this long, let waiting jobs go first.")
    cases: list[LeasedCase]
    boards: list[Board] = Field([], description="Those of the claim that the job runs on.")


class Holder(Request):
    """Names the lease in a heartbeat or a release."""

    fence: Fence


class Turn(BaseModel):
    over: bool = Field(description="The job is back in the queue, and the worker must leave it.")


class Conditions(Request):
    """What the host did during a round, as shares of its duration. Null is unknown."""

    steal: float | None = None
    throttled: float | None = None
    preempted: float | None = Field(None, description="Runners waited for their CPU.")
    other_load: float | None = Field(None, description="Other processes, over all CPUs.")


class Block(Request):
    case: CaseIndex
    series: Many[Series] = Field(min_length=1)


class CaseNote(Request):
    case: CaseIndex
    details: Details | None = None
    failure: Report | None = None


class RoundEnd(Request):
    blocks: int = Field(description="In all chunks of the round together.")
    conditions: Conditions
    notes: Many[CaseNote]


class Chunk(Holder):
    """Part of a round. The round counts once the chunk with `end` has arrived."""

    blocks: Many[Block]
    end: RoundEnd | None = None


class Job(BaseModel):
    id: str
    pool: str
    status: JobStatus
    board: str | None = Field(None, description="The kind of board that it needs.")
    first_round: int
    rounds: int
    rounds_done: int
    claims: int
    lease_expires_at: datetime | None
    reason: str | None
