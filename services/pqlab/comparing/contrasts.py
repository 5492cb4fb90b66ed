"""Two experiments or testbeds side by side. docs/regressions.md gives the rules."""

from collections.abc import Iterator, Sequence

from pqlab.analysis import doubts, paired, unpaired
from pqlab.store.database import Database
from pqlab_spec.common import Statistic
from pqlab_spec.comparing import Contrast, SideBySide

from . import gate, history, matching, sides
from .entries import Entry

# Older runs say less about how the machine behaves now.
SPREAD_RUNS = 20

Matched = tuple[Entry, Entry, Contrast]


def compare(database: Database, a: str, b: str, fail_above: float | None = None) -> SideBySide:
    """`a` and `b` are each `ID`, `ID@TESTBED` or `TESTBED`. Ratios are B over A."""
    left, right = sides.select(database, a), sides.select(database, b)
    matched = [
        (baseline, entry, contrast(baseline, entry, statistic))
        for baseline, entry in matching.pairs(left.entries, right.entries)
        if (statistic := _shared_statistic(baseline, entry))
        # Each machine's clock ticks at a rate of its own.
        if entry.result.unit != "ticks" or entry.result.testbed == baseline.result.testbed
    ]
    _judge_by_history(database, [each for each in matched if not each[2].exact])
    found = [each for *_, each in matched]
    made = SideBySide(
        a=left.side({baseline for baseline, _, _ in matched}),
        b=right.side({entry for _, entry, _ in matched}),
        comparisons=found,
        notes=[],
    )
    made.notes += _notes(made)
    if fail_above is not None:
        made.gate = gate.judge(found, fail_above, made.b.failures)
    return made


def contrast(baseline: Entry, entry: Entry, statistic: Statistic) -> Contrast:
    """With a verdict only if both are constants."""
    ours, theirs = entry.result, baseline.result
    top, bottom = entry.value(statistic) or 0, baseline.value(statistic) or 0
    ratio = top / bottom if bottom else None
    exact = ours.exact and theirs.exact
    warnings = {warning.message: warning for warning in ours.warnings + theirs.warnings}
    portable = {doubts.is_portable(side.details.code_path) for side in (ours, theirs)}
    if not exact and portable == {True, False}:
        warnings[doubts.PORTABLE.message] = doubts.PORTABLE
    return Contrast(
        workload=entry.measure.workload,
        metric=ours.metric,
        part=ours.part,
        unit=ours.unit,
        statistic=statistic,
        better=ours.better,
        exact=exact,
        experiment=entry.stored.results.id,
        case=entry.case,
        source=ours.source,
        target=ours.target,
        testbed=ours.testbed,
        value=top,
        value_ci=entry.interval(statistic),
        baseline_experiment=baseline.stored.results.id,
        baseline=baseline.case,
        baseline_source=theirs.source,
        baseline_target=theirs.target,
        baseline_testbed=theirs.testbed,
        baseline_value=bottom,
        baseline_value_ci=baseline.interval(statistic),
        paired=False,
        ratio=ratio,
        ci=(ratio, ratio) if exact and ratio is not None else None,
        difference=top - bottom,
        p=None,
        verdict=paired.exact_verdict(top - bottom) if exact else None,
        warnings=list(warnings.values()),
    )


def _shared_statistic(one: Entry, other: Entry) -> Statistic | None:
    """A mean is never divided by a median. Where the two disagree, one has a long tail."""
    agreed = one.result.statistic if one.result.statistic == other.result.statistic else "mean"
    choices: tuple[Statistic, ...] = (agreed, "median")
    return next((s for s in choices if None not in (one.value(s), other.value(s))), None)


def _judge_by_history(database: Database, matched: Sequence[Matched]) -> None:
    """Gives an interval and a verdict where both figures have enough earlier runs."""
    involved = [entry for *both, _ in matched for entry in both]
    runs = history.runs(
        database,
        involved,
        SPREAD_RUNS + 1,
        before=max((entry.stored.number for entry in involved), default=0) + 1,
    )
    judged = []
    for baseline, entry, each in matched:
        # The later of the two is on trial, so it cannot vouch for itself.
        later = max(baseline, entry, key=lambda side: side.stored.number)
        readings = []
        for side, value in ((entry, each.value), (baseline, each.baseline_value)):
            earlier = (
                run.value(each.statistic)
                for run in runs[side.series]
                if run.stored.number != later.stored.number
            )
            values = list(filter(None, earlier))[:SPREAD_RUNS]
            readings.append(unpaired.Reading(value, side.interval(each.statistic), values))
        each.runs = min(len(reading.earlier) for reading in readings)
        if each.runs >= unpaired.MIN_RUNS and each.value and each.baseline_value:
            judged.append((each, readings))
    for each, (case, against) in judged:
        ratio = unpaired.of_runs(case, against, len(judged))
        each.ci, each.p = ratio.interval, ratio.p
        each.verdict = paired.verdict(each.ci, each.p, each.difference > 0)


def _notes(made: SideBySide) -> Iterator[str]:
    varying = [each for each in made.comparisons if not each.exact]
    if any(each.verdict for each in varying):
        yield (
            "A ratio's interval comes from the spread of earlier runs on its testbed. "
            "All of them hold together at 95%."
        )
    if few := [each.runs or 0 for each in varying if (each.runs or 0) < unpaired.MIN_RUNS]:
        yield (
            f"Machines drift between runs, so a timing gets a verdict only when "
            f"{unpaired.MIN_RUNS} earlier runs of each side's case on its testbed show how far. "
            f"Earlier runs found: {max(few)}."
        )
    units = [
        {(r.case.get("algorithm"), r.metric): r.unit for r in side.unmatched}
        for side in (made.a, made.b)
    ]
    both = units[0].keys() & units[1].keys()
    for left, right in sorted({(units[0][key], units[1][key]) for key in both}):
        if left != right:
            yield f"A gives {left} where B gives {right}. Unlike units are not divided."
        elif left == "ticks":
            yield "Two testbeds' clocks tick at different rates, so their ticks are not divided."
    if not made.comparisons:
        yield "The two have no figure in common: the same workload, algorithm, metric and unit."
