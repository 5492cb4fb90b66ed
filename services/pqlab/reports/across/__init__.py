"""The cross-workload report: what an algorithm costs against the classical one, in each setting."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pqlab.algorithms import names, registry
from pqlab.errors import BadInputError, NotFoundError, unknown
from pqlab.experiments import plan
from pqlab.reports import evidence, methods, numbers, wording
from pqlab.reports.charts import marks, plots
from pqlab.reports.charts.axes import Axis
from pqlab.reports.document import Block, Cell, Command, Figure, Report, Section, Table
from pqlab.scheduling.control import ControlPlane
from pqlab.store import pools
from pqlab_spec.catalog import Algorithm
from pqlab_spec.experiment import ExperimentSpec

from .pairing import MOST_EXPERIMENTS, Cost, Pair, newest_pairs
from .settings import NOT_APPLICABLE, SETTINGS, STANDARDS, Setting

_METHOD = (
    "Each setting shows the newest experiment that has the algorithm beside a classical one on the "
    f"same testbed, among the last {MOST_EXPERIMENTS} that have it, and there the case nearest to "
    "the defaults. The newest imported file that has both is shown as well. Only ratios share the "
    "axis: settings may come from different machines, and a ratio never spans two."
)


@dataclass(frozen=True)
class _Weighing:
    """An algorithm in one setting."""

    algorithm: Algorithm
    setting: Setting
    pairs: list[Pair]
    # With no pair: the command that measures one, or why there can be none.
    remedy: Command | str | None

    @property
    def place(self) -> str:
        return f"{wording.algorithm(self.algorithm.name)} {self.setting.name}"


def of_algorithm(control: ControlPlane, name: str) -> Report:
    algorithms = named(name)
    title = f"What {wording.algorithm(algorithms[0].name)} costs"
    if algorithms[0].family == "classical":
        finding = f"{algorithms[0].name} is classical: others are weighed against such algorithms."
        return Report(title=title, findings=[finding], sections=[])
    return _report(control, title, algorithms)


def of_level(control: ControlPlane, level: int) -> Report:
    if level not in STANDARDS:
        raise BadInputError("level", f"must be a NIST category from 1 to 5, not {level}")
    algorithms = [evidence.identity(name) for name in STANDARDS[level]]
    return _report(control, f"What level {level} costs", algorithms)


def named(name: str) -> list[Algorithm]:
    if found := [
        each
        for each in registry.everything()
        if names.fold(name) in map(names.fold, (each.name, *each.aliases))
    ]:
        return found
    if (pair := evidence.identity(name)).family:
        return [pair]
    raise NotFoundError(unknown("algorithm", name, (each.name for each in registry.everything())))


def _report(control: ControlPlane, title: str, algorithms: Sequence[Algorithm]) -> Report:
    weighings = [
        _weigh(control, algorithm, setting)
        for algorithm in algorithms
        for setting in SETTINGS[algorithm.kind]
    ]
    pairs = [pair for each in weighings for pair in each.pairs]
    experiments = list({p.measured.experiment.id: p.measured.experiment for p in pairs}.values())
    sections = []
    if pairs:
        blocks: list[Block] = [_figure(title, weighings), _cases(weighings)]
        sections.append(Section(title="Against classical", blocks=[*blocks, _values(weighings)]))
    return Report(
        title=title,
        subtitle="; ".join(map(_described, algorithms)) + ".",
        findings=[*_cautions(algorithms), *(text for w in weighings for text in _findings(w))],
        sections=[*sections, *_gaps(weighings, algorithms)],
        methods=[_METHOD, *methods.paragraphs(experiments)],
        provenance=methods.provenance(experiments),
    )


def _weigh(control: ControlPlane, algorithm: Algorithm, setting: Setting) -> _Weighing:
    if pairs := newest_pairs(control.database, setting, algorithm.name):
        return _Weighing(algorithm, setting, pairs, None)
    with control.database.reading() as session:
        known = pools.by_name(session, control.settings)
    spec = setting.experiment(algorithm.name)
    refusals = []
    for position, pool in enumerate(known):
        aimed = spec | ({"targets": [pool]} if position else {})
        try:
            plan.make(ExperimentSpec.model_validate(aimed), known)
        except BadInputError as error:
            if error.mistakes[0].field == "workload":
                continue  # the command itself will say what this pool lacks
            # The nearest name that the workload does have would be no remedy.
            reason = error.mistakes[0].message
            refusals.append("no runner has it there" if reason.startswith("unknown") else reason)
        else:
            return _Weighing(algorithm, setting, [], evidence.command(aimed))
    return _Weighing(algorithm, setting, [], refusals[0] if refusals else evidence.command(spec))


def _described(algorithm: Algorithm) -> str:
    facts = (algorithm.specification, f"level {algorithm.level}", algorithm.standing)
    return f"{algorithm.name}: {', '.join(filter(None, facts))}"


def _cautions(algorithms: Sequence[Algorithm]) -> Iterator[str]:
    for each in algorithms:
        if each.standing == "broken":
            yield f"{each.name} is broken and protects nothing, whatever it costs."


def _findings(weighing: _Weighing) -> Iterator[str]:
    if not weighing.pairs:
        yield f"{weighing.place}: not measured."
    for pair in weighing.pairs:
        costs = wording.listing(f"{cost.name} {_ratio(cost)}" for cost in pair.costs())
        yield f"{weighing.place}{_form(weighing, pair)}, against {_rival(pair)}: {costs}."


def _ratio(cost: Cost) -> str:
    return numbers.ratio(cost.ratio) + wording.qualities([cost.result, cost.baseline])


def _form(weighing: _Weighing, pair: Pair) -> str:
    """What was measured, where that is more than the algorithm itself."""
    factors = (*pair.setting.factors, *pair.setting.implies(""))
    used = marks.distinct(str(pair.measured.case.get(factor)) for factor in factors)
    if weighing.algorithm.name not in used:
        return f" (as {used[0]})"
    others = [wording.algorithm(name) for name in used if name != weighing.algorithm.name]
    return f" (with {wording.listing(others)})" if others else ""


def _rival(pair: Pair) -> str:
    factor = next(iter(pair.setting.baseline))
    level = pair.twin.case[factor]
    return f"{level} Olm" if factor == "mode" else str(level)


def _figure(title: str, weighings: Sequence[_Weighing]) -> Figure:
    dots = [
        cost.mark(cost.name, _resource(cost), each.place)
        for each in weighings
        for pair in each.pairs
        for cost in pair.costs()
    ]
    spec = plots.dots(
        dots,
        Axis("Cost over that of the classical baseline", "times", log=True),
        legend="Cost in",
        rules={1: ""},
        stacked=True,
        panels=[each.place for each in weighings],
        gaps={each.place: "not measured" for each in weighings if not each.pairs},
    )
    return marks.figure(
        "across",
        f"{title}, in each setting",
        spec,
        dots,
        caption="Left of the line is cheaper than classical. The table below names each baseline.",
        alt=" ".join(text for each in weighings for text in _findings(each)),
    )


def _resource(cost: Cost) -> str:
    if cost.result.unit == "B":
        return "memory" if cost.result.metric == "stack" else "bytes"
    return "time" if cost.result.unit == "ns" else cost.result.unit


def _cases(weighings: Sequence[_Weighing]) -> Table:
    rows: list[list[Cell]] = [
        [
            each.place + _form(each, pair),
            _rival(pair),
            pair.measured.circumstances(without=pair.setting.factors),
            pair.measured.machine,
            evidence.link(pair.measured.experiment.id),
        ]
        for each in weighings
        for pair in each.pairs
    ]
    headings = ["setting", "baseline", "case", "on", "experiment"]
    return Table(caption="What was compared", headings=headings, rows=rows)


def _values(weighings: Sequence[_Weighing]) -> Table:
    costs = [(each, cost) for each in weighings for pair in each.pairs for cost in pair.costs()]
    rows = [
        [
            f"{each.place}: {cost.name}{wording.aside(cost.statistic)}",
            wording.cell(cost.result),
            wording.cell(cost.baseline),
            numbers.ratio(cost.ratio, cost.mark().interval),
            cost.result.source,
        ]
        for each, cost in costs
    ]
    headings = ["cost", "value>", "baseline>", "ratio>", "source"]
    return Table(
        caption="The values, with 95% intervals", headings=headings, rows=rows, folded=True
    )


def _gaps(weighings: Sequence[_Weighing], algorithms: Sequence[Algorithm]) -> Iterator[Section]:
    blocks: list[Block] = []
    for each in weighings:
        if isinstance(each.remedy, Command):
            blocks += [f"{each.place}: not measured. This measures it:", each.remedy]
        elif each.remedy:
            blocks.append(f"{each.place}: not measured, and it cannot be here: {each.remedy}.")
    for algorithm in algorithms:
        setting, reason = NOT_APPLICABLE[algorithm.kind]
        blocks.append(f"{wording.algorithm(algorithm.name)} has no part {setting}: {reason}.")
    yield Section(title="Gaps", blocks=blocks)
