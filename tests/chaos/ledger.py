"""What the server was told and what it answered, as seen from outside."""

import time
from dataclasses import dataclass, field
from http import HTTPStatus

from pqlab_spec.jobs import Chunk


@dataclass(frozen=True)
class Upload:
    job_id: str
    round: int
    chunk: Chunk
    # The job's highest fence that the server had handed out before this was sent to it.
    newest_fence: int
    status: int | None  # None if no answer came
    answered_at: float = field(default_factory=time.monotonic)

    @property
    def acknowledged(self):
        return self.status == HTTPStatus.NO_CONTENT and self.chunk.end is not None

    @property
    def stale(self):
        return self.chunk.fence < self.newest_fence


@dataclass
class Ledger:
    accepted: dict[str, float] = field(default_factory=dict)  # when, by experiment
    fences: dict[str, int] = field(default_factory=dict)  # by job
    uploads: list[Upload] = field(default_factory=list)
    # Whatever else went wrong: an answer of 500, or a process that died unprovoked.
    incidents: list[str] = field(default_factory=list)

    def accept(self, experiment_id):
        self.accepted[experiment_id] = time.monotonic()

    def grant(self, job_id, fence):
        self.fences[job_id] = max(fence, self.fences.get(job_id, 0))

    def acknowledged(self):
        return {(each.job_id, each.round) for each in self.uploads if each.acknowledged}

    def until(self, moment):
        """What a backup that began then must hold."""
        return Ledger(
            accepted={key: at for key, at in self.accepted.items() if at < moment},
            uploads=[each for each in self.uploads if each.answered_at < moment],
        )
