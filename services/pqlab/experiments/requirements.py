"""What the gate needs of an experiment."""

from pqlab.analysis.paired import MIN_ROUNDS
from pqlab.errors import BadInputError
from pqlab_spec.experiment import ExperimentSpec

# A look analyses the rounds so far while it holds the experiment's lock, so it must be quick.
MAX_GATED_CASES = 2000


def check_gate(spec: ExperimentSpec, twins: list[int | None], targets: int) -> None:
    """Refuses, before anything is measured, an experiment whose gate could never decide."""
    if spec.fail_above is None:
        return
    if isinstance(spec.baseline, dict) and "target" in spec.baseline:
        raise BadInputError("baseline", "the gate needs pairs, and machines are not paired")
    if all(twin is None for twin in twins):
        example = "such as `baseline: {implementation: before}`"
        raise BadInputError("baseline", f"the gate needs cases with a twin, {example}")
    if spec.rounds < MIN_ROUNDS:
        raise BadInputError("rounds", f"the gate needs {MIN_ROUNDS} rounds or more")
    if spec.statistics == "study":
        raise BadInputError("statistics", "the gate needs the intervals that `pqlab` gives")
    if len(twins) * targets > MAX_GATED_CASES:
        message = f"the gate takes at most {MAX_GATED_CASES:,} cases over all targets; split it"
        raise BadInputError("matrix", message)
