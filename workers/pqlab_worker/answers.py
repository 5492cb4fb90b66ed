"""Reading a runner's answers, and refusing those that are not results."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from pqlab_spec.common import MAX_SAMPLES_PER_BLOCK
from pqlab_spec.runner import Measure, Measured, Refusal, Series

Answer = TypeVar("Answer", bound=BaseModel)


class CaseError(Exception):
    """The case has no valid result, though its runner is still in step with us."""


class RunnerError(CaseError):
    """Nothing more that this process says can be trusted."""


class BoardLostError(Exception):
    """A leased board was unplugged or quarantined. That is no fault of the case."""


def parse(line: bytes, expected: type[Answer]) -> Answer:
    try:
        return expected.model_validate_json(line)
    except ValidationError as invalid:
        first = invalid.errors()[0]
    try:
        refusal = Refusal.model_validate_json(line)
    except ValidationError:
        place = ".".join(map(str, first["loc"]))
        cause = f"{place}: {first['msg']}" if place else "not a JSON object"
        excerpt = line[:80].decode(errors="replace")
        raise RunnerError(f"the runner's answer is unreadable ({cause}): {excerpt!r}") from None
    raise (BoardLostError if refusal.board_lost else CaseError)(refusal.error)


def accept(request: Measure, line: bytes) -> Measured:
    answer = parse(line, Measured)
    if answer.id != request.id:
        raise RunnerError(f"the runner answered slice {answer.id} when asked for {request.id}")
    for check in answer.checks:
        if check.expected != check.actual:
            raise CaseError(
                f"check failed ({check.what}): expected {check.expected}, got {check.actual}"
            )
    if not answer.series:
        raise CaseError(f"the runner gave no samples for {request.operation}")
    if len({series.key() for series in answer.series}) < len(answer.series):
        raise CaseError("the runner gave one series twice")
    for series in answer.series:
        if len(series.values) > request.samples:
            raise CaseError(
                f"the runner gave {len(series.values)} values of {series.metric} "
                f"for {request.samples} samples"
            )
    return answer


def join(slices: list[Measured]) -> list[Series]:
    """One block, from the answers to its slices."""
    if not any(answer.checks for answer in slices):
        raise CaseError("the runner checked none of its outputs")
    joined: dict[object, Series] = {}
    for series in (series for answer in slices for series in answer.series):
        if earlier := joined.get(series.key()):
            earlier.values += series.values
        else:
            joined[series.key()] = series.model_copy(update={"values": [*series.values]})
    wholes = {series.metric for series in joined.values() if not series.part}
    for series in joined.values():
        if series.metric not in wholes:
            raise CaseError(f"the runner gave parts of {series.metric} without the whole")
        if len(series.values) > MAX_SAMPLES_PER_BLOCK:
            raise CaseError(f"the runner gave {series.metric} in more than one operation")
    return list(joined.values())
