"""How the numbers of a report came about, and where."""

from collections import Counter
from collections.abc import Iterator, Sequence

from pqlab_spec.results import Provenance, Results

from . import numbers, wording
from .document import Table

_MEASURING = (
    "Each round started fresh processes, or reset its boards, and measured every case once, in a "
    "newly shuffled order. "
    "Outputs were checked outside the timers, and no sample was discarded. A median is that of the "
    "rounds' medians, with a 95% interval from their order statistics; a mean has Student's "
    "interval over the rounds. Intervals describe their own run, and machines drift between runs. "
    "Testbeds and experiments are never pooled."
)
_COMPARING = {
    "pqlab": (
        "Comparisons with a baseline are paired by round: the 20% trimmed mean of the log ratios "
        "with the Tukey-McLaughlin interval for medians, and Fieller's interval for means. Holm's "
        "method corrects each metric's tests, and an interval within ±2% counts as the same."
    ),
    "study": (
        "Comparisons with a baseline follow the Matrix study: ratios of medians, which have no "
        "interval; Shapiro-Wilk on the rounds' differences, then a paired t test or Wilcoxon's; "
        "and Holm's correction."
    ),
}
_SOURCES = {
    "emulated": "Emulated numbers come from an emulated link or processor.",
    "modelled": "Modelled numbers are computed, from a formula or a simulation.",
    "imported": "Imported numbers were taken by another tool, with that tool's method.",
    "published": "Published numbers are quoted from their authors.",
}
_READING = (
    "A ratio given without an interval or a verdict is that of two values, and was not tested. "
    "A kB is 1,000 bytes."
)
_LONGEST_SETTING = 160


def paragraphs(experiments: Sequence[Results]) -> list[str]:
    sources = {result.source for each in experiments for result in each.results}
    if not sources:
        return []
    comparing = dict.fromkeys(_COMPARING[e.statistics] for e in experiments if e.comparisons)
    own = [_MEASURING, *comparing] if sources - {"imported", "published"} else []
    others = [text for source, text in _SOURCES.items() if source in sources]
    return [paragraph for part in (own, [*others, _READING]) if (paragraph := " ".join(part))]


def provenance(experiments: Sequence[Results]) -> list[Table]:
    return [
        Table(caption=each.name, headings=["item", "value"], rows=list(_provenance(each)))
        for each in experiments
    ]


def machine(provenance: Provenance) -> str:
    return numbers.processor(provenance.host.hardware.model)


def _provenance(results: Results) -> Iterator[list[str]]:
    yield ["experiment", f"{results.id} ({results.workload}, {results.status})"]
    if origin := results.origin:
        yield ["imported from", f"{origin.file} ({origin.tool})"]
        yield ["machine", origin.machine or "not described"]
        yield from ([name, _cut(fact)] for name, fact in origin.facts.items())
    else:
        yield ["seed", str(results.seed)]
    for each in results.provenance:
        host, hardware = each.host, each.host.hardware
        rounds = wording.count(len(each.rounds), "round")
        yield ["testbed", f"{each.testbed}: {rounds} on {each.target}, pqlab {each.pqlab_version}"]
        virtual = ", virtual" if hardware.virtual else ""
        cpus = wording.count(hardware.cpus, "CPU")
        yield ["processor", f"{hardware.model}, {hardware.architecture}, {cpus}{virtual}"]
        if hardware.features:
            yield ["features", " ".join(hardware.features)]
        system = [
            host.kernel,
            host.governor and f"governor {host.governor}",
            host.cpu_limit and f"limited to {host.cpu_limit:g} CPUs",
            host.memory_limit and f"limited to {wording.amount(host.memory_limit, 'B')}",
            "pinned" if host.pinned else "not pinned",
            "exclusive CPUs" if host.exclusive_cpus else "shared CPUs",
        ]
        if each.boards:
            yield ["boards", ", ".join(each.boards)]
        else:
            yield ["system", ", ".join(str(part) for part in system if part)]
        for runner, build in each.runners.items():
            yield [runner, "; ".join(f"{name}: {_cut(text)}" for name, text in build.items())]
    code = Counter((r.details.library, r.details.code_path) for r in results.results)
    paths = [f"{library} ({path})" if path else library for library, path in code if library]
    if paths:
        yield ["code", "; ".join(paths)]


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_SETTING else text[:_LONGEST_SETTING] + " …"
