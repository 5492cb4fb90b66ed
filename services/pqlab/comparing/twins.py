"""One experiment's own comparisons, each case against its twin, put before the gate."""

from pqlab.store.database import Database
from pqlab_spec.comparing import Side, SideBySide
from pqlab_spec.results import Quantity

from . import contrasts, entries, gate

_FROM_PAIRING = {"paired", "ratio", "ci", "difference", "p", "verdict", "study", "warnings"}


def compare(database: Database, experiment_id: str, fail_above: float | None = None) -> SideBySide:
    stored = entries.load(database, experiment_id)
    results = stored.results
    by_place = {
        (e.result.target, e.result.testbed, entries.levels_of(e.result.case), *_key(e.result)): e
        for e in entries.of(stored)
    }
    found = []
    for each in results.comparisons:
        entry = by_place.get((each.target, each.testbed, entries.levels_of(each.case), *_key(each)))
        place = each.baseline_target, each.baseline_testbed, entries.levels_of(each.baseline)
        if entry and (twin := by_place.get((*place, *_key(each)))):
            pairing = {name: getattr(each, name) for name in _FROM_PAIRING}
            found.append(contrasts.contrast(twin, entry, each.statistic).model_copy(update=pairing))
    side = Side(
        reference=results.id,
        name=results.name,
        experiments=[results.id],
        testbeds=list({result.testbed: None for result in results.results}),
        unmatched=[],
        failures=results.failures,
    )
    return SideBySide(
        a=side.model_copy(update={"failures": []}),
        b=side,
        comparisons=found,
        notes=results.notes,
        gate=None if fail_above is None else gate.judge(found, fail_above, results.failures),
    )


def _key(quantity: Quantity) -> tuple[object, ...]:
    return quantity.metric, frozenset(quantity.part.items()), quantity.unit, quantity.source
