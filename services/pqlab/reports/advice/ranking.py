"""Choosing, among all that was measured, the options that can fairly be ranked."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cache, partial

from pqlab.errors import BadInputError
from pqlab.experiments import finding
from pqlab.reports import evidence
from pqlab.reports.evidence import Measurement
from pqlab.store.database import Database
from pqlab_spec.advice import Option, Question

from .uses import USES, Use
from .weighing import weigh

MOST_EXPERIMENTS = 50


@dataclass(frozen=True)
class Field:
    """Options that were measured alike: on one testbed, in one unit, in the same circumstances."""

    use: Use
    options: list[tuple[Option, Measurement]]
    # Cases of the same use that were measured in other ways.
    others: int

    def ranked(self) -> list[Option]:
        return sorted((o for o, _ in self.options if not o.reasons), key=lambda o: o.cost)

    def excluded(self) -> list[Option]:
        """The near misses first."""
        against = (option for option, _ in self.options if option.reasons)
        return sorted(against, key=lambda o: (not self.could_serve(o), len(o.reasons), o.cost))

    def could_serve(self, option: Option) -> bool:
        """Under other limits. A classical or a broken algorithm never could."""
        algorithms = [evidence.identity(option.case.get(name)) for name in self.use.protecting]
        return all(each.level and each.standing != "broken" for each in algorithms)


def best_field(database: Database, question: Question) -> Field:
    use = USES[question.use]
    # ECDH's phases add up to the same cost however they are cut, so they are no circumstance.
    chosen = {*use.algorithm_factors, *use.also_chosen, "phases"}

    @cache
    def size_on_a_host(algorithm: str, metric: str) -> float | None:
        """A board does not report sizes, which are the same everywhere."""
        if use.workload != "embedded":
            return None
        for experiment in finding.newest(database, use.kind, {algorithm}, limit=5):
            for each in evidence.measurements(experiment):
                if each.has(algorithm=algorithm) and (result := each.get(metric, "B")):
                    return result.value
        return None

    fields: dict[Hashable, dict[str, tuple[Option, Measurement]]] = {}
    for experiment in finding.newest(database, use.workload, limit=MOST_EXPERIMENTS):
        for measured in evidence.measurements(experiment):
            if option := weigh(question, use, measured, size_on_a_host):
                rest = frozenset(pair for pair in measured.case.items() if pair[0] not in chosen)
                alike = fields.setdefault((option.testbed, option.unit, option.source, rest), {})
                alike.setdefault(option.name, (option, measured))
    weigh_by_mean = partial(weigh, question, use, sizes=size_on_a_host, means=True)

    def comparable(field: list[tuple[Option, Measurement]]) -> list[tuple[Option, Measurement]]:
        if len({option.statistic for option, _ in field}) == 1:
            return field
        return [(o, m) for _, m in field if (o := weigh_by_mean(m))]

    candidates = [made for field in fields.values() if (made := comparable([*field.values()]))]
    everything = sum(map(len, candidates))
    if question.testbed:
        testbeds = sorted({field[0][0].testbed for field in candidates})
        if question.testbed not in testbeds:
            known = ", ".join(testbeds) or "none"
            raise BadInputError(
                "testbed", f"nothing for this use on it; those that have some: {known}"
            )
        candidates = [field for field in candidates if field[0][0].testbed == question.testbed]
    best = max(candidates, key=_merit, default=[])
    return Field(use, best, everything - len(best))


def _merit(field: list[tuple[Option, Measurement]]) -> tuple[int, ...]:
    """Of equals, the first is the newest."""
    option, measured = field[0]
    eligible = sum(not each.reasons for each, _ in field)
    return (
        bool(eligible),
        option.source != "imported",
        eligible,
        -measured.departures({}),
        len(field),
    )
