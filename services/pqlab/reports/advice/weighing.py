"""One measured case as an option: its cost, and every reason against it."""

from collections.abc import Callable, Iterator, Sequence

from pqlab.reports import evidence, wording
from pqlab.reports.comparable import alike, by_mean
from pqlab.reports.evidence import Measurement
from pqlab.workloads.kemtls.factors import LINKS, Link
from pqlab.workloads.registry import WORKLOADS
from pqlab_spec.advice import Option, Question
from pqlab_spec.catalog import Algorithm
from pqlab_spec.common import Source
from pqlab_spec.results import Interval, Result

from .uses import Use

# A metric's value for an algorithm, from whichever experiment has it.
Sizes = Callable[[str, str], float | None]

_STANDINGS = {
    "candidate": "is only a candidate for standardisation",
    "retired": "is retired",
    None: "is no standard",
}


def weigh(
    question: Question, use: Use, measured: Measurement, sizes: Sizes, means: bool = False
) -> Option | None:
    """Nothing for a case that does another job, or whose cost is not known."""
    terms = _terms(question, use, measured)
    terms = [by_mean(term) for term in terms] if means else alike(terms)
    if not terms or any(t.value is None for t in terms) or not use.does_the_job(measured.case):
        return None

    def size(metric: str) -> float | None:
        if result := measured.get(metric, "B"):
            return max(evidence.value(result), result.p95 or 0)
        return sizes(str(measured.case[use.protecting[0]]), metric)

    cost, interval = sum(map(evidence.value, terms)), _sum_of_bounds(terms)
    source: Source = terms[0].source
    on_link = bool(question.link and use.link_levels)
    transferred = _all_known([size(metric) for metric in use.transfers])
    if question.link and transferred and terms[0].unit == "ns":
        delay = _delay(LINKS[question.link], use.round_trips, sum(transferred))
        cost, source, on_link = cost + delay, "modelled", True
        interval = interval and (interval[0] + delay, interval[1] + delay)
    peaks = [measured.get(metric, "B") for metric in ("stack", "heap")]
    memory = _all_known([each.value if each else None for each in peaks])
    option = Option(
        name=_name(use, measured),
        case=measured.case,
        experiment=measured.experiment.id,
        testbed=measured.testbed,
        cost=cost,
        statistic="mean" if means or any(t.statistic == "mean" for t in terms) else "median",
        ci=interval,
        unit=terms[0].unit,
        source=source,
        message_size=max(_all_known([size(metric) for metric in use.messages]), default=None),
        memory=sum(memory) if memory else None,
        warnings=list({each.message: each for term in terms for each in term.warnings}.values()),
        reasons=[],
    )
    option.reasons = [
        *dict.fromkeys(_against_algorithms(question, use, measured)),
        *_unreliable(measured),
        *_over_limits(question, use, option, on_link),
    ]
    return option


def _terms(question: Question, use: Use, measured: Measurement) -> list[Result]:
    metrics = use.costs
    if question.link and use.link_levels and use.cost_on_link:
        if not measured.has(**use.link_levels(question.link)):
            return []
        metrics = (use.cost_on_link,)
    first = measured.get(metrics[0])
    terms = [first and measured.get(metric, first.unit) for metric in metrics]
    return [term for term in terms if term] if all(terms) else []


def _all_known(values: Sequence[float | None]) -> list[float]:
    known = [value for value in values if value is not None]
    return known if len(known) == len(values) else []


def _sum_of_bounds(terms: Sequence[Result]) -> Interval | None:
    intervals = [term.ci for term in terms if term.ci]
    if len(intervals) < len(terms):
        return None
    return sum(low for low, _ in intervals), sum(high for _, high in intervals)


def _delay(link: Link, round_trips: float, size: float) -> float:
    """Nanoseconds. It leaves out headers, loss and TCP's window, so it is a lower bound."""
    sending = size * 8 / link.bandwidth_kbps if link.bandwidth_kbps else 0
    return (round_trips * link.rtt_ms + sending) * 1e6


def _name(use: Use, measured: Measurement) -> str:
    """A default implementation or form of key goes without saying."""
    case, declared = measured.case, WORKLOADS[use.workload].factors
    implied = {
        name
        for name in ("implementation", "key_form")
        if name in declared and case.get(name) == declared[name].default_for(case)
    }
    factors = (name for name in (*use.algorithm_factors, *use.also_chosen) if name not in implied)
    return ", ".join(wording.level(name, case[name]) for name in factors if case.get(name))


def _against_algorithms(question: Question, use: Use, measured: Measurement) -> Iterator[str]:
    for factor in use.algorithm_factors:
        if (name := measured.case.get(factor)) is None:
            yield "it is classical"
        else:
            yield from _against(question, evidence.identity(name), factor in use.protecting)
    if not question.experimental and (reason := use.undeployable(measured.case)):
        yield reason


def _against(question: Question, algorithm: Algorithm, protecting: bool) -> Iterator[str]:
    if algorithm.standing == "broken":
        yield f"{algorithm.name} is broken"
    elif algorithm.family == "classical":
        if protecting:
            yield f"{algorithm.name} is not post-quantum"
    elif algorithm.level is None:
        yield f"the level of {algorithm.name} is not known"
    else:
        if algorithm.level < question.level:
            yield f"{algorithm.name} has level {algorithm.level}"
        if algorithm.standing != "standard" and not question.experimental:
            yield f"{algorithm.name} {_STANDINGS[algorithm.standing]}"


def _unreliable(measured: Measurement) -> Iterator[str]:
    """A connection that fails gives no timing, so the cost is that of the lucky ones."""
    if (failures := measured.get("failures")) and failures.mean:
        yield f"{wording.percent(failures.mean)} of its connections failed"


def _over_limits(question: Question, use: Use, option: Option, on_link: bool) -> Iterator[str]:
    """A limit that cannot be checked is not taken as met."""
    for limit, size, what in (
        (question.mtu, option.message_size, use.message_name),
        (question.ram, option.memory, "stack and heap"),
    ):
        if limit and size is None:
            yield f"the size of its {what} was not measured"
        elif limit and size and size > limit:
            yield f"{size:,.0f} B of {what}, over the {limit:,} B allowed"
    if not question.latency_ms:
        return
    if option.unit != "ns":
        yield f"its time is not known, only its {option.unit}"
    elif question.link and not on_link:
        yield "its time on the link is not known, since its sizes were not measured"
    elif option.cost > question.latency_ms * 1e6:
        yield f"it takes {wording.amount(option.cost, 'ns')}, over {question.latency_ms:,g} ms"
