"""The regression gate: it fails only when a whole interval is past the threshold."""

from collections.abc import Sequence

from pqlab.analysis.unpaired import MIN_RUNS
from pqlab_spec.comparing import Contrast, Gate
from pqlab_spec.results import Failure

MAX_PERCENT = 100_000


def judge(contrasts: Sequence[Contrast], percent: float, failures: Sequence[Failure]) -> Gate:
    """Marks each whole figure's `regression`. Parts only explain their whole."""
    wholes = [each for each in contrasts if not each.part]
    for each in wholes:
        each.regression = _is_regression(each, percent / 100)
    regressions = sum(each.regression is True for each in wholes)
    unjudged = [each for each in wholes if each.regression is None]
    judged = len(wholes) - len(unjudged)
    made = Gate(
        fail_above=percent,
        outcome="passed",
        regressions=regressions,
        judged=judged,
        unjudged=len(unjudged),
        message=f"The gate passed: none of {judged:,} figures is surely over {percent:g}% worse.",
    )
    if regressions:
        verb = "is" if regressions == 1 else "are"
        made.outcome = "failed"
        made.message = (
            f"The gate failed: {regressions:,} of {judged:,} figures {verb} "
            f"over {percent:g}% worse."
        )
    elif failures:
        made.outcome = "failed"
        made.message = "The gate failed: some cases could not be measured."
    elif unjudged or not judged:
        made.outcome = "undecided"
        made.message = f"The gate cannot judge {_why_not(unjudged, len(wholes))}."
    return made


def _is_regression(contrast: Contrast, share: float) -> bool | None:
    if contrast.ci is None:
        # A constant that was zero has no ratio, and any rise is past any threshold.
        return contrast.verdict not in ("same", contrast.better) if contrast.exact else None
    low, high = contrast.ci
    return low > 1 + share if contrast.better == "lower" else high < 1 - share


def _why_not(unjudged: Sequence[Contrast], total: int) -> str:
    if not unjudged:
        return "these results: nothing in them is compared"
    counted = f"{len(unjudged):,} of {total:,} figures"
    runs = [each.runs for each in unjudged if each.runs is not None and each.runs < MIN_RUNS]
    if not runs:
        return f"{counted}: their ratios have no interval"
    return (
        f"{counted}: it needs {MIN_RUNS} earlier runs on the testbed to know the run-to-run "
        f"spread, and found {max(runs)}"
    )
