"""Each result against its twin's."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pqlab.analysis import doubts, drift, paired, study
from pqlab.analysis.blocks import Array
from pqlab.analysis.drift import Drift
from pqlab.workloads.registry import WORKLOADS
from pqlab_spec.common import Statistic
from pqlab_spec.results import Comparison, Result, StudyTest, Verdict

from .estimates import Estimate, is_timing
from .plan import Plan

_NOT_INHERITED = ("high_spread", doubts.PORTABLE.kind)

# These choose the code that does the work, and not the work.
_BUILD_FACTORS = ("implementation", "replicate")


class Shared(NamedTuple):
    """The statistic of a case and of its baseline, in each round that both have."""

    case: Array
    baseline: Array
    drift: Drift
    # The results are of undisturbed slices, but too seldom in the same rounds.
    fell_back: bool


def compare_all(plan: Plan, estimates: list[Estimate]) -> list[Comparison]:
    pairs = [(*pair, _shared_rounds(plan, *pair)) for pair in _pairs(plan, estimates)]
    ratios = _paired_ratios(pairs) if plan.spec.statistics == "pqlab" else {}
    comparisons = [_compare(plan, *pair, ratios.get(at)) for at, pair in enumerate(pairs)]
    families = defaultdict(list)
    for each in comparisons:
        if each.p is not None:
            families[each.metric, each.unit, each.testbed].append((each, each.p))
    for family in families.values():
        for (each, _), p in zip(family, paired.holm([p for _, p in family]), strict=True):
            each.p, each.verdict = p, paired.verdict(each.ci, p, _is_higher(each))
    return comparisons


def left_out(plan: Plan, estimates: list[Estimate]) -> Iterator[str]:
    """A measured time is not set against a modelled one, nor cycles against instructions."""
    kinds: defaultdict[str, defaultdict[int, set[tuple[str, str]]]]
    kinds = defaultdict(lambda: defaultdict(set))
    for each in estimates:
        kinds[each.key.metric][each.subject.index].add((each.key.unit, each.key.source))
    pairs = [(index, twin) for index, twin in enumerate(plan.twins) if twin is not None]
    for metric, of_case in kinds.items():
        both = ((of_case[a], of_case[b]) for a, b in pairs if a in of_case and b in of_case)
        if any(ours.isdisjoint(theirs) for ours, theirs in both):
            yield f"{metric} is not compared where a case's twin has another unit or source."


def _is_higher(comparison: Comparison) -> bool:
    if tested := comparison.study:
        # The median is zero where most rounds tie.
        return (tested.mean if tested.test == "t" else tested.median or tested.mean) > 0
    return comparison.difference > 0 if comparison.ratio is None else comparison.ratio > 1


def _pairs(plan: Plan, estimates: list[Estimate]) -> Iterator[tuple[Estimate, Estimate]]:
    board = WORKLOADS[plan.spec.workload].board
    found = defaultdict(list)
    for each in estimates:
        found[each.subject.place.target, each.subject.index, each.key].append(each)
    for each in estimates:
        place, index = each.subject.place, each.subject.index
        if plan.baseline_target not in (None, place.target):
            yield from ((each, other) for other in found[plan.baseline_target, index, each.key])
        elif (twin := plan.twins[index]) is not None:
            twins = found[place.target, twin, each.key]
            # A twin on another kind of board can never share a testbed, so it goes unpaired.
            apart = board(plan.cases[twin]) != board(plan.cases[index])
            yield from ((each, other) for other in twins if apart or other.subject.place == place)


def _statistic(case: Estimate, baseline: Estimate) -> Statistic:
    """A mean is never set against a median, and a long tail on either side is real cost."""
    return "mean" if "mean" in (case.result.statistic, baseline.result.statistic) else "median"


def _shared_rounds(plan: Plan, case: Estimate, baseline: Estimate) -> Shared | None:
    if case.subject.place != baseline.subject.place:
        return None
    ours, theirs = case.rounds, baseline.rounds
    as_study = plan.spec.statistics == "study"  # which set nothing aside
    if as_study or len({*ours.numbers} & {*theirs.numbers}) < min(paired.MIN_ROUNDS, case.result.n):
        ours, theirs = case.all_slices, baseline.all_slices
    fell_back = not as_study and (ours is not case.rounds or theirs is not baseline.rounds)
    top, bottom = ours.figures, theirs.figures
    # A slice that was taken again may have had another clock than its twin.
    if ours.cycles is not None and theirs.cycles is not None and not as_study:
        top, bottom = ours.cycles, theirs.cycles
    if ours.numbers != theirs.numbers:
        _, in_case, in_baseline = np.intersect1d(
            ours.numbers, theirs.numbers, assume_unique=True, return_indices=True
        )
        top, bottom = top[in_case], bottom[in_baseline]
    column = int(_statistic(case, baseline) == "mean")
    allowance = drift.of_ratio(ours.drift, theirs.drift)
    return Shared(top[:, column], bottom[:, column], allowance, fell_back) if len(top) else None


def _paired_ratios(
    pairs: list[tuple[Estimate, Estimate, Shared | None]],
) -> dict[int, paired.Ratio]:
    """By position. Those with the same statistic and number of rounds are computed together."""
    alike: defaultdict[tuple[str, int], dict[int, Shared]] = defaultdict(dict)
    for position, (case, baseline, shared) in enumerate(pairs):
        if shared and not (case.result.exact and baseline.result.exact):
            alike[_statistic(case, baseline), len(shared.case)][position] = shared
    ratios: dict[int, paired.Ratio] = {}
    for (statistic, _), group in alike.items():
        method = paired.of_each_median if statistic == "median" else paired.of_each_mean
        cases = np.array([each.case for each in group.values()])
        baselines = np.array([each.baseline for each in group.values()])
        for (position, shared), ratio in zip(group.items(), method(cases, baselines), strict=True):
            allowance = shared.drift
            if ratio.value and _is_same_code(*pairs[position][:2]):
                allowance = allowance.times(drift.share_for_same_code(ratio.value))
            ratios[position] = drift.widen_ratio(ratio, allowance)
    return ratios


def _is_same_code(case: Estimate, baseline: Estimate) -> bool:
    """The same work by one library, as before and after a change, and on the same basis."""

    def code(result: Result) -> object:
        work = {name: level for name, level in result.case.items() if name not in _BUILD_FACTORS}
        library = (result.details.library or "").partition(" ")[0]  # without its version
        return work, library, result.details.code_path, result.basis

    return code(case.result) == code(baseline.result)


def _compare(
    plan: Plan,
    case: Estimate,
    baseline: Estimate,
    rounds: Shared | None,
    paired_ratio: paired.Ratio | None,
) -> Comparison:
    ours, theirs = case.result, baseline.result
    statistic = _statistic(case, baseline)
    top, bottom = getattr(ours, statistic) or 0, getattr(theirs, statistic) or 0
    ratio = paired.Ratio(top / bottom if bottom else None)
    verdict: Verdict | None = None
    tested: StudyTest | None = None
    if ours.exact and theirs.exact:
        verdict = paired.exact_verdict(top - bottom)
        if ratio.value is not None:
            ratio = paired.Ratio(ratio.value, (ratio.value, ratio.value))
    elif rounds and plan.spec.statistics == "study":
        top, bottom = (float(np.median(side)) for side in rounds[:2])
        tested = study.of_differences(rounds.case - rounds.baseline, plan.spec.seed or 0)
        ratio = paired.Ratio(top / bottom if bottom else None, p=tested.uncorrected_p)
        constant = tested.test == "none" and len(rounds.case) >= paired.MIN_ROUNDS
        verdict = paired.exact_verdict(tested.median) if constant else "inconclusive"
    elif paired_ratio:
        ratio = paired_ratio
        verdict = "inconclusive"  # until its family is corrected
    # Each side's own spread does not carry over, since pairing removes the drift they share.
    warnings = [w for w in ours.warnings + theirs.warnings if w.kind not in _NOT_INHERITED]
    portable = {doubts.is_portable(side.details.code_path) for side in (ours, theirs)}
    if is_timing(case.key) and portable == {True, False}:
        warnings.append(doubts.PORTABLE)
    if rounds and rounds.fell_back:
        warnings.append(doubts.SHARED_CORE)
    return Comparison(
        case=ours.case,
        baseline=theirs.case,
        metric=ours.metric,
        part=ours.part,
        unit=ours.unit,
        source=ours.source,
        target=ours.target,
        testbed=ours.testbed,
        baseline_target=theirs.target,
        baseline_testbed=theirs.testbed,
        statistic=statistic,
        paired=rounds is not None,
        ratio=ratio.value,
        ci=ratio.interval,
        degrees=ratio.degrees or None,
        difference=top - bottom,
        p=ratio.p,
        verdict=verdict,
        study=tested,
        warnings=list({warning.message: warning for warning in warnings}.values()),
    )
