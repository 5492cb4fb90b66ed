"""One experiment's own comparisons, each case against its twin, put before the gate."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from pqlab.analysis import sequential
from pqlab.experiments import plan
from pqlab.store.database import Database
from pqlab.workloads.registry import WORKLOADS
from pqlab_spec.common import Case
from pqlab_spec.comparing import Contrast, Side, SideBySide
from pqlab_spec.results import Quantity, Results

from . import contrasts, entries, gate
from .entries import Entry, Stored, levels_of

_FROM_PAIRING = {
    "paired",
    "ratio",
    "ci",
    "degrees",
    "difference",
    "p",
    "verdict",
    "study",
    "warnings",
}


def compare(database: Database, experiment_id: str, fail_above: float | None = None) -> SideBySide:
    """Without `fail_above`, the gate is the experiment's own, if it has one."""
    stored = entries.load(database, experiment_id)
    gate.check_finished(stored.results)
    with database.reading() as session:
        planned = plan.load(session, stored.results.id)
    return judge(stored, planned, fail_above)


def judge(stored: Stored, planned: plan.Plan, fail_above: float | None = None) -> SideBySide:
    results, spec = stored.results, planned.spec
    every = entries.of(stored)
    matched = list(_matched(results, every))
    side = Side(
        reference=results.id,
        name=results.name,
        experiments=[results.id],
        testbeds=list({result.testbed: None for result in results.results}),
        unmatched=[],
        failures=results.failures,
    )
    lost = _lost(every, matched)
    made = SideBySide(
        a=side.model_copy(update={"failures": [], "unmatched": [each.result for each in lost]}),
        b=side,
        comparisons=[each for *_, each in matched],
        notes=results.notes,
    )
    if (percent := spec.fail_above if fail_above is None else fail_above) is not None:
        obstacles = ["the experiment was cancelled"] if results.status == "cancelled" else []
        if count := len({each.figure for each in lost}):
            obstacles.append(f"cases lack {count:,} of their twins' figures")
        evidence = gate.Evidence(
            failures=bool(results.failures),
            vanished=_vanished(results),
            obstacles=obstacles,
            earlier=planned.looks,
            planned_looks=1 if spec.fail_above is None else len(sequential.schedule(spec.rounds)),
        )
        made.gate = gate.judge(made.comparisons, percent, evidence)
    return made


def _matched(results: Results, every: Sequence[Entry]) -> Iterator[contrasts.Matched]:
    by_place = {(*_subject(e), *_key(e.result)): e for e in every}
    for each in results.comparisons:
        entry = by_place.get((each.target, each.testbed, levels_of(each.case), *_key(each)))
        place = each.baseline_target, each.baseline_testbed, levels_of(each.baseline)
        if entry and (twin := by_place.get((*place, *_key(each)))):
            pairing = {name: getattr(each, name) for name in _FROM_PAIRING}
            made: Contrast = contrasts.contrast(twin, entry, each.statistic)
            yield twin, entry, made.model_copy(update=pairing)


def _lost(every: Sequence[Entry], matched: Sequence[contrasts.Matched]) -> list[Entry]:
    """The twins' figures that some case of theirs was not compared in."""
    compared = defaultdict(set)
    for twin, entry, _ in matched:
        compared[_subject(twin), _subject(entry)].add(twin.figure)
    common: dict[tuple[object, ...], set[tuple[object, ...]]] = {}
    for (subject, _), found in compared.items():
        common[subject] = common.get(subject, found) & found
    return [
        each
        for each in every
        if not each.result.part and _subject(each) in common
        if each.figure not in common[_subject(each)]
    ]


def _vanished(results: Results) -> list[Case]:
    """Cases that a glob named and no runner offered, though their twins were measured."""
    replaced = {
        frozenset(pair for pair in each.baseline.items() if each.case.get(pair[0]) != pair[1])
        for each in results.comparisons
    }
    # A runner that lacks an algorithm names no form for its keys, so null matches any form.
    forms = defaultdict(set)
    for result in results.results:
        forms[levels_of(result.case | {"key_form": None})].add(result.case.get("key_form"))

    def was_measured(twin: Case) -> bool:
        found, form = forms.get(levels_of(twin | {"key_form": None})), twin.get("key_form")
        return bool(found and (form is None or found & {form, None}))

    workload = WORKLOADS.get(results.workload)
    return [
        each.case
        for each in results.skipped
        # What the workload itself rules out was never in any build.
        if not (workload and workload.refusal(each.case))
        if any(was_measured(each.case | dict(levels)) for levels in replaced)
    ]


def _subject(entry: Entry) -> tuple[object, ...]:
    return entry.result.target, entry.result.testbed, levels_of(entry.result.case)


def _key(quantity: Quantity) -> tuple[object, ...]:
    return quantity.metric, frozenset(quantity.part.items()), quantity.unit, quantity.source
