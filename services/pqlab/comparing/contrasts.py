"""Two experiments or testbeds side by side. docs/regressions.md gives the rules."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from pqlab.analysis import doubts, paired, unpaired
from pqlab.store.database import Database
from pqlab_spec.common import Case, Statistic
from pqlab_spec.comparing import Contrast, SideBySide
from pqlab_spec.experiment import UNFINISHED

from . import gate, history, matching, sides
from .entries import Entry, levels_of
from .sides import Selection

# Older runs say less about how the machine behaves now.
HISTORY_RUNS = 20
# From this version of the analysis on, an interval allows for drift between runs.
_ALLOWS_FOR_DRIFT = 2

Matched = tuple[Entry, Entry, Contrast]


def compare(database: Database, a: str, b: str, fail_above: float | None = None) -> SideBySide:
    """`a` and `b` are each `ID`, `ID@TESTBED` or `TESTBED`. Ratios are B over A."""
    left, right = sides.select(database, a), sides.select(database, b)
    if fail_above is not None:
        for results in (*left.experiments, *right.experiments):
            gate.check_finished(results)
    matched = [
        (baseline, entry, contrast(baseline, entry, statistic))
        for baseline, entry in matching.pairs(left.entries, right.entries)
        if (statistic := _shared_statistic(baseline, entry))
        # Each machine's clock ticks at a rate of its own.
        if entry.result.unit != "ticks" or entry.result.testbed == baseline.result.testbed
    ]
    varying = [each for each in matched if not each[2].exact]
    alike = [each for each in varying if not _methods_differ(*each[:2])]
    _give_intervals(database, alike)
    found = [each for *_, each in matched]
    made = SideBySide(
        a=left.side({baseline for baseline, _, _ in matched}),
        b=right.side({entry for _, entry, _ in matched}),
        comparisons=found,
        notes=[],
    )
    for label, side in (("A", left), ("B", right)):
        if any(each.status in UNFINISHED for each in side.experiments):
            made.notes.append(f"{label} has not finished. Its figures are of the rounds so far.")
    if len(alike) < len(varying):
        made.notes.append(
            "A and B come from different versions of pqlab's analysis or method, or only one had "
            "its core probed. Their figures do not mean the same, so only constants get a verdict. "
            "Run the older one again."
        )
    made.notes += _notes(made)
    if fail_above is not None:
        made.gate = gate.judge(found, fail_above, _evidence(left, right, matched))
        if any(each.unit == "ns" and not (each.gate or each.part) for each in found):
            made.notes.append("The gate judges cycles in place of time, as the clock drifts.")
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


def _methods_differ(one: Entry, other: Entry) -> bool:
    """Another tool's figure has a method of its own, which its row names."""

    def method(entry: Entry) -> object:
        warned = {warning.kind for warning in entry.result.warnings}
        return entry.analysis, warned & {doubts.NOT_PROBED.kind, doubts.EARLIER_METHOD.kind}

    return None not in (one.analysis, other.analysis) and method(one) != method(other)


def _needs_history(entry: Entry) -> bool:
    return (entry.analysis or 0) < _ALLOWS_FOR_DRIFT


def _give_intervals(database: Database, matched: Sequence[Matched]) -> None:
    """And verdicts, wherever it is known how far both figures may drift."""
    runs = _earlier_runs(database, matched)
    judged = []
    for baseline, entry, each in matched:
        figures, counts = [], []
        for side, value in ((entry, each.value), (baseline, each.baseline_value)):
            interval, rounds = side.interval(each.statistic), side.rounds
            if _needs_history(side):
                earlier = (
                    run.value(each.statistic)
                    for run in runs[_last_earlier_run(baseline, entry)][side.series]
                    if run.analysis == side.analysis
                )
                values = list(filter(None, earlier))
                counts.append(len(values))
                if len(values) >= unpaired.MIN_RUNS:
                    figures.append(unpaired.from_history(value, interval, values))
            elif interval and rounds >= paired.MIN_ROUNDS:
                figures.append(unpaired.from_interval(value, interval, rounds - 1))
        each.runs = min(counts, default=None)
        if len(known := [figure for figure in figures if figure]) == 2:
            ratio = unpaired.ratio(*known)
            each.ci, each.degrees = ratio.interval, ratio.degrees
            judged.append((each, ratio.p or 0))
    for (each, _), p in zip(judged, paired.holm([p for _, p in judged]), strict=True):
        each.p, each.verdict = p, paired.verdict(each.ci, p, each.difference > 0)


def _last_earlier_run(baseline: Entry, entry: Entry) -> int:
    """The number of the last run that may vouch for B. Any after A may be an earlier try of B."""
    return min(baseline.stored.number, entry.stored.number - 1)


def _earlier_runs(database: Database, matched: Sequence[Matched]) -> dict[int, history.Runs]:
    """By the last that counts, of which a side that is a testbed has several."""
    wanted: defaultdict[int, list[Entry]] = defaultdict(list)
    for baseline, entry, _ in matched:
        wanted[_last_earlier_run(baseline, entry)] += filter(_needs_history, (baseline, entry))
    return {
        last: history.runs(database, involved, HISTORY_RUNS, before=last + 1)
        for last, involved in wanted.items()
    }


def _evidence(a: Selection, b: Selection, matched: Sequence[Matched]) -> gate.Evidence:
    compared = {baseline.figure for baseline, _, _ in matched}
    lost = {e.figure for e in a.entries if not e.result.part and e.figure not in compared}
    obstacles = [f"B lacks {len(lost):,} of A's figures"] if lost else []
    if a.failures:
        obstacles.append("some of A's cases could not be measured")
    for label, side, other in (("A", a, b), ("B", b, a)):
        if any(each.status == "cancelled" for each in side.experiments):
            obstacles.append(f"{label} was cancelled")
        # Its newest figures are the other side's own, or those of an earlier try.
        if side.is_testbed and any(e.result.testbed == side.reference for e in other.entries):
            obstacles.append(f"{label} is the other side's own testbed, so name an experiment")
    if any(x.stored.number == y.stored.number and x.figure == y.figure for x, y, _ in matched):
        obstacles.append("a run is set against itself")
    return gate.Evidence(bool(b.failures), _vanished(a, b, matched), obstacles)


def _vanished(a: Selection, b: Selection, matched: Sequence[Matched]) -> list[Case]:
    """A's cases that B lacks. Only two runs of one tool are expected to have the same."""
    tools = {each.origin and each.origin.format for each in (*a.experiments, *b.experiments)}
    if len(tools) > 1 or a.is_testbed or b.is_testbed:
        return []
    present = {each.levels for each in b.entries} | {levels_of(each.case) for each in b.failures}
    in_use = {each.case.get("implementation") for each in b.entries}
    for baseline, entry, _ in matched:
        # A library that loses an algorithm hands it to the next one, which is no stand-in for it.
        old, new = (each.case.get("implementation") for each in (baseline, entry))
        if old == new or old is None or old not in in_use:
            present.add(baseline.levels)
    return list({e.levels: e.case for e in a.entries if e.levels not in present}.values())


def _notes(made: SideBySide) -> Iterator[str]:
    varying = [each for each in made.comparisons if not each.exact]
    if any(each.verdict and each.runs is None for each in varying):
        yield "A ratio's 95% interval joins the two sides' own, which allow for drift between runs."
    if any(each.verdict and each.runs for each in varying):
        yield "A ratio's 95% interval comes from the noise between earlier runs on its testbed."
    if few := [c.runs for c in varying if c.runs is not None and c.runs < unpaired.MIN_RUNS]:
        yield (
            "Machines drift between runs. A timing whose interval does not allow for that gets a "
            f"verdict only when {unpaired.MIN_RUNS} runs of its case on its testbed, none later "
            f"than A, show how far. Earlier runs found: {max(few)}."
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
