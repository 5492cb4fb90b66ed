"""Advice: the measured options for a use, ranked, with the reasons against the others."""

from collections import Counter
from collections.abc import Iterator, Sequence

from pqlab.reports import evidence, methods, wording
from pqlab.reports.charts import marks, plots
from pqlab.reports.charts.axes import Axis
from pqlab.reports.charts.marks import Mark
from pqlab.reports.document import Block, Cell, Figure, Report, Section, Table
from pqlab.store.database import Database
from pqlab_spec.advice import Advice, Option, Question

from .plain import cost, size
from .ranking import MOST_EXPERIMENTS, Field, best_field

_MOST_DRAWN = 20
_METHOD = (
    f"The options come from the workload's newest {MOST_EXPERIMENTS} experiments, and of each only "
    "its newest measurement counts. They are ranked together only if they share a testbed, a unit, "
    "a source and every factor that is not part of the choice; the largest such group is shown. "
    "Options from different experiments are not paired. If any term of any option's cost is a "
    "mean, all are. The interval of a sum is the sum of its terms' bounds. A size that varies is "
    "taken at its 95th percentile, and a limit that cannot be checked is not met. "
    "The ranking is by cost alone: it does not judge an implementation's safety."
)
_LINK_MODEL = (
    "The link is modelled: its round trips, and the bytes at its bandwidth. Headers, loss and "
    "TCP's window are left out, so the real time is longer."
)


def advise(database: Database, question: Question) -> Advice:
    field = best_field(database, question)
    return Advice(
        question=question,
        findings=list(_findings(question, field)),
        ranked=field.ranked(),
        excluded=field.excluded(),
        command=evidence.command(field.use.experiment(question)).command,
    )


def report(database: Database, question: Question) -> Report:
    field = best_field(database, question)
    ranked, excluded = field.ranked(), field.excluded()
    sections = []
    if ranked:
        blocks: list[Block] = [_figure(field, ranked[:_MOST_DRAWN]), _ranking(field, ranked)]
        sections.append(Section(title="Ranking", blocks=blocks))
    if excluded:
        sections.append(Section(title="Exclusions", blocks=[_exclusions(excluded)]))
    command = evidence.command(field.use.experiment(question))
    sections.append(
        Section(title="Measuring more", blocks=["This measures the usual options:", command])
    )
    experiments = list({m.experiment.id: m.experiment for _, m in field.options}.values())
    modelled = [_LINK_MODEL] if question.link and field.use.transfers else []
    return Report(
        title=f"Advice on {field.use.purpose}",
        subtitle=_asked(question),
        findings=list(_findings(question, field)),
        sections=sections,
        methods=[_METHOD, *modelled, *methods.paragraphs(experiments)],
        provenance=methods.provenance(experiments),
    )


def _asked(question: Question) -> str:
    wishes = [
        f"Level {question.level} or higher",
        question.mtu and f"messages of at most {question.mtu:,} B",
        question.ram and f"at most {question.ram:,} B of memory",
        question.latency_ms and f"at most {question.latency_ms:,g} ms",
        question.link and f"on the {question.link} link",
        "experiments included" if question.experimental else "standards and deployable protocols",
    ]
    return "; ".join(str(wish) for wish in wishes if wish) + "."


def _findings(question: Question, field: Field) -> Iterator[str]:
    use, ranked = field.use, field.ranked()
    if not field.options:
        on_link = f" on the {question.link} link" if question.link and use.link_levels else ""
        yield f"Nothing has been measured for {use.purpose}{on_link}."
        return
    if ranked:
        yield from _about_the_best(question, field, ranked)
    else:
        yield from _about_no_choice(question, field)
    _, measured = field.options[0]
    circumstances = measured.circumstances(without=(*use.algorithm_factors, *use.also_chosen))
    yield f"All were measured on {measured.machine} ({measured.testbed}): {circumstances}."
    if field.others:
        yield (
            f"{wording.count(field.others, 'case')} from other testbeds or circumstances "
            "cannot be ranked with them."
        )


def _about_the_best(question: Question, field: Field, ranked: Sequence[Option]) -> Iterator[str]:
    best, *rest = ranked
    source = None if best.source == "measured" else best.source
    qualities = wording.aside(source, "by mean" if best.statistic == "mean" else None)
    on_link = f" on the {question.link} link" if question.link and best.unit == "ns" else ""
    standing = f"the cheapest of {len(ranked)} options" if rest else "the only measured option"
    amount = wording.amount(best.cost, best.unit) + qualities
    what = _cost_name(question, field) + on_link
    yield f"{best.name} is {standing} within the limits: {amount} for {what}."
    if question.link and best.unit != "ns":
        yield f"The link is left out, since {best.unit} cannot be added to its time."
    if close := [each.name for each in rest if _overlap(best, each)]:
        yield f"The intervals do not tell it from {wording.listing(close, 4)}."
    if best.warnings:
        yield f"Take its figure with care. {' '.join(each.message for each in best.warnings)}"


def _about_no_choice(question: Question, field: Field) -> Iterator[str]:
    excluded = field.excluded()
    nearest = excluded[0]
    yield f"None of the {wording.count(len(excluded), 'measured option')} is within the limits."
    reason, count = Counter(why for each in excluded for why in each.reasons).most_common(1)[0]
    if count > 1:
        yield f"The commonest reason, for {count} of them: {reason}."
    if field.could_serve(nearest):
        yield f"The nearest is {nearest.name}: {'; '.join(nearest.reasons)}."
    if not question.experimental:
        yield "Asking for experimental options would admit non-standard algorithms and protocols."


def _cost_name(question: Question, field: Field) -> str:
    delivered = question.link and field.use.cost_on_link == "delivery_time"
    return "delivery to the last process" if delivered else field.use.cost_name


def _overlap(best: Option, other: Option) -> bool:
    return bool(best.ci and other.ci and other.ci[0] <= best.ci[1])


def _marks(options: Sequence[Option]) -> list[Mark]:
    return [
        Mark(o.cost, o.source, o.ci, warnings=o.warnings, label=o.name, statistic=o.statistic)
        for o in options
    ]


def _figure(field: Field, ranked: Sequence[Option]) -> Figure:
    dots = _marks(ranked)
    return marks.figure(
        "advice",
        "The cheapest options within the limits",
        plots.dots(dots, Axis("Cost", ranked[0].unit)),
        dots,
        caption="The cheapest is at the top.",
        alt="; ".join(f"{option.name}: {cost(option)}" for option in ranked),
    )


def _ranking(field: Field, ranked: Sequence[Option]) -> Table:
    rows: list[list[Cell]] = [
        [
            str(place),
            option.name,
            cost(option),
            size(option.message_size),
            size(option.memory),
            evidence.link(option.experiment),
        ]
        for place, option in enumerate(ranked, 1)
    ]
    sizes = f"{field.use.message_name}>", "memory>"
    return Table(
        caption="Within the limits, with 95% intervals",
        headings=["rank>", "option", f"cost, {ranked[0].statistic}>", *sizes, "evidence"],
        rows=rows,
        sources=[ranked[0].source],
        warnings=marks.caveats(_marks(ranked)),
    )


def _exclusions(excluded: Sequence[Option]) -> Table:
    rows: list[list[Cell]] = [
        [option.name, "; ".join(option.reasons), cost(option), evidence.link(option.experiment)]
        for option in excluded
    ]
    return Table(
        caption="Excluded, the near misses first",
        headings=["option", "why", f"cost, {excluded[0].statistic}>", "evidence"],
        rows=rows,
        sources=[excluded[0].source],
        warnings=marks.caveats(_marks(excluded)),
        folded=len(rows) > _MOST_DRAWN,
    )
