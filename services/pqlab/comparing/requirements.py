"""What the gate needs of an experiment."""

from pqlab.analysis.paired import MIN_ROUNDS
from pqlab.errors import BadInputError
from pqlab_spec.experiment import ExperimentSpec, Preview


def check_can_fail(spec: ExperimentSpec, preview: Preview) -> None:
    """Refuses, before anything is measured, an experiment that a gate could never fail."""
    if not preview.comparisons:
        example = "such as `baseline: {implementation: before}`"
        raise BadInputError("baseline", f"--fail-above needs cases with a twin, {example}")
    if isinstance(spec.baseline, dict) and "target" in spec.baseline:
        raise BadInputError("baseline", "--fail-above needs pairs, and machines are not paired")
    if preview.rounds < MIN_ROUNDS:
        raise BadInputError("rounds", f"--fail-above needs {MIN_ROUNDS} rounds or more")
    if spec.statistics == "study":
        raise BadInputError("statistics", "--fail-above needs the intervals that `pqlab` gives")
