"""What a workload declares."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from pqlab_spec.common import Case, Level, Statistic, Unit
from pqlab_spec.results import Doubt
from pqlab_spec.runner import Offer

from .factors import AlgorithmChoice, Factor, Number

REPLICATE = Number(
    name="replicate",
    help="Changes nothing. Compare two levels to check a machine against itself.",
    default=1,
    minimum=0,
    maximum=1_000_000,
)


@dataclass(frozen=True)
class Metric:
    name: str
    unit: Unit
    help: str
    statistic: Statistic = "median"
    better: Literal["lower", "higher"] = "lower"
    # The slow samples of such a case are real cost, so its figure is their mean.
    long_tailed: Callable[[Case], bool] = lambda case: False
    # Tables also show how many of these fit in a second.
    as_rate: bool = False
    # Though no timing, it differs between samples, so one alone is not exact.
    varies: bool = False
    # A time that one thread spends computing and nothing else. It is also given in core cycles.
    in_cycles: bool = False
    # For a time on a modelled or emulated link: the metrics that give the computing within it.
    computing: Callable[[Case], tuple[str, ...] | None] = lambda case: None

    def statistic_of(self, case: Case) -> Statistic:
        return "mean" if self.long_tailed(case) else self.statistic


@dataclass(frozen=True)
class Step:
    """An operation that a runner times. It may give several metrics."""

    name: str
    # Its share of a round, in multiples of the experiment's `block_time`.
    weight: float = 1
    min_samples: int = 1
    # Roughly what a sample costs. It only feeds the estimate and lengthens the timeout.
    typical_seconds: float = 0
    # Asked only of runners that list it among their `extras`.
    optional: bool = False
    # Optional, and no timing: a few rounds take one sample each.
    extra: bool = False
    # It waits for no other thread, process or machine, so probes of its core can vouch for it.
    one_core: bool = True


@dataclass(frozen=True, kw_only=True)
class Workload:
    name: str
    summary: str
    own_factors: tuple[Factor, ...]
    metrics: tuple[Metric, ...]
    # The operations of a case, in the order in which they are measured.
    steps: Callable[[Case], list[Step]]
    # Why a case cannot be measured, if it cannot.
    refusal: Callable[[Case], str | None] = lambda case: None
    # Why a case cannot be set against this twin, if it cannot.
    mismatch: Callable[[Case, Case], str | None] = lambda case, twin: None
    warnings: Callable[[Case], list[Doubt]] = lambda case: []
    # How many boards a case runs on, of the kind that its factor `board` names.
    boards: int = 0
    # A metric that a case has unless its every attempt failed, and what to say if it has not.
    proof_of_success: tuple[str, str] | None = None

    @cached_property
    def factors(self) -> dict[str, Factor]:
        return {factor.name: factor for factor in (*self.own_factors, REPLICATE)}

    def board(self, case: Case) -> str | None:
        return str(case["board"]) if self.boards else None

    def metric(self, name: str, unit: Unit) -> Metric:
        """A user's runner may give metrics of its own, which get the defaults."""
        return next((m for m in self.metrics if m.name == name), None) or Metric(name, unit, "")

    def resolve(self, explicit: Case, offers: Sequence[Offer] = ()) -> Case:
        """Fills in defaults, and nulls the factors that do not apply. Without offers, the
        defaults are those of a full installation."""
        case: Case = {}
        explicit = {name: level for _, name, level in self.implications(explicit)} | explicit
        for name, factor in self.factors.items():
            if not factor.applies(case):
                case[name] = None
            elif name in explicit:
                case[name] = explicit[name]
            else:
                case[name] = factor.default_among(case, offers)
        return case

    def implications(self, explicit: Case) -> Iterator[tuple[str, str, Level]]:
        """Each given factor that decides one that was left out, with that one and its level."""
        for given, factor in self.factors.items():
            if given in explicit:
                for name, level in factor.implies(explicit[given]).items():
                    if name not in explicit:
                        yield given, name, level

    def implied(self, cases: list[Case]) -> set[str]:
        """The factors that only follow other factors in these cases, as members follow a room."""
        return {
            factor.name
            for factor in self.own_factors
            if factor.follows or (isinstance(factor, Number) and callable(factor.default))
            if all(self.resolve(_without(case, factor.name)) == case for case in cases)
        }

    def security_level(self, case: Case, replaced: Collection[str]) -> int | None:
        """The lowest NIST category among the case's post-quantum algorithms, or among those
        that a baseline replaces if it replaces any."""
        factors = [each for each in self.own_factors if isinstance(each, AlgorithmChoice)]
        levels = [
            algorithm.level
            for factor in [each for each in factors if each.name in replaced] or factors
            if case[factor.name] is not None
            for algorithm in factor.algorithms((case[factor.name],))
        ]
        return min(filter(None, levels), default=None)


def _without(case: Case, factor: str) -> Case:
    return {name: level for name, level in case.items() if name != factor}
