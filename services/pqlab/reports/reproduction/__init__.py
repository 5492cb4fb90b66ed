"""The reproduction report: each checkable claim of the five studies, beside our figure."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import get_args

from pqlab.experiments import finding
from pqlab.reports import evidence, methods, numbers, wording
from pqlab.reports.charts import marks, plots, theme
from pqlab.reports.charts.axes import Axis
from pqlab.reports.charts.marks import Mark
from pqlab.reports.comparable import are_means, named_statistic
from pqlab.reports.document import Block, Cell, Command, Figure, Report, Section, Table
from pqlab.store.database import Database
from pqlab_spec.results import Results

from .judging import Judgement, Verdict, judge
from .sheet import Line
from .studies import Study, studies

_MOST_EXPERIMENTS = 20
_MOST_QUOTED = 2
_METHOD = (
    "Each claim is judged on the newest experiment that has all its numbers under the study's "
    "conditions, by the test in its row. The tests and their tolerances are ours. A verdict rests "
    "on the estimates, whose intervals and warnings are in the full tables: with few rounds or a "
    "busy machine, a close one can go either way. A claim is not testable only if it needs a real "
    "board or the study's own hardware; our figure then stands beside it, if there is one."
)


def is_meant(labels: Mapping[str, str]) -> bool:
    """Several experiments with this label get this report, and not their workloads'."""
    return labels.get("report") == "reproduction"


def of_store(database: Database) -> Report:
    def newest(study: Study) -> Iterator[Results]:
        return chain.from_iterable(
            finding.newest(database, workload, study.marker, limit=_MOST_EXPERIMENTS)
            for workload in study.workloads
        )

    return _report([(study, judge(study, newest(study))) for study in studies()])


def of_experiments(experiments: Sequence[Results]) -> Report:
    """A later one counts as newer."""

    def newest(study: Study) -> Iterator[Results]:
        return (each for each in reversed(experiments) if each.workload in study.workloads)

    return _report([(study, judge(study, newest(study))) for study in studies()])


def _report(judged: Sequence[tuple[Study, list[Judgement]]]) -> Report:
    everything = [each for _, judgements in judged for each in judgements]
    used = list({j.experiment.id: j.experiment for j in everything if j.experiment}.values())
    findings = [f"Of {len(everything)} claims, {_tally(everything)}."]
    findings += [f"{study.title}: {_tally(judgements)}." for study, judgements in judged]
    sections = [_section(study, judgements) for study, judgements in judged]
    if any(each.verdict == "not measured" for each in everything):
        blocks: list[Block] = [
            "This measures what is missing, in few rounds. The preset reproduce takes them all.",
            Command(command="pqlab run reproduce-quick"),
        ]
        sections.insert(0, Section(title="Gaps", blocks=blocks))
    return Report(
        title="Five studies, repeated",
        subtitle=f"From {wording.count(len(used), 'experiment')}.",
        findings=findings,
        sections=sections,
        methods=[_METHOD, *methods.paragraphs(used)],
        provenance=methods.provenance(used),
    )


def _tally(judgements: Sequence[Judgement]) -> str:
    counts = Counter(each.verdict for each in judgements)
    verbs = {"differs": ("differs", "differ")}
    return wording.listing(
        f"{counts[verdict]} "
        + verbs.get(verdict, (f"is {verdict}", f"are {verdict}"))[counts[verdict] > 1]
        for verdict in get_args(Verdict)
        if counts[verdict]
    )


def _section(study: Study, judgements: Sequence[Judgement]) -> Section:
    lines = [line for each in judgements for line in each.lines]
    rows = [
        [f"{number}. {each.claim.says} ({each.claim.cited})", each.verdict, _grounds(study, each)]
        for number, each in enumerate(judgements, 1)
    ]
    claims = Table(
        caption="Its claims",
        headings=["claim", "verdict", "our figure, and the reason"],
        rows=rows,
        sources=theme.in_order(["published", *(_mark(line).source for line in lines)]),
        warnings=marks.caveats([_mark(line) for line in lines]),
    )
    figures = [figure for n, each in enumerate(judgements, 1) for figure in _figure(study, n, each)]
    details = [_all_figures(judgements)] if lines else []
    return Section(title=study.title, blocks=[study.citation, claims, *figures, *details])


def _summary(judgement: Judgement) -> str:
    """Of many figures, only the first that differ."""
    lines, judged = judgement.lines, judgement.verdict != "not testable here"
    if len(lines) <= _MOST_QUOTED:
        return "; ".join(map(_quoted, lines))
    if not judged:
        ratios = [line.value / line.published for line in lines if line.published]
        return f"{wording.span(ratios)} the published figures{_qualities(lines)}"
    differing = [line for line in lines if not line.holds]
    if not differing:
        return f"all {len(lines)} figures agree{_qualities(lines)}"
    quoted = "; ".join(map(_quoted, differing[:_MOST_QUOTED]))
    return f"{len(differing)} of {len(lines)} figures do not agree: {quoted}"


def _quoted(line: Line) -> str:
    return f"{line.label}: {_ours(line)}{_qualities([line])}"


def _qualities(lines: Sequence[Line]) -> str:
    return wording.qualities([result for line in lines for result in line.basis])


def _grounds(study: Study, judgement: Judgement) -> str | Command:
    claim = judgement.claim
    if judgement.verdict == "not measured":
        return Command(command=f"pqlab run {claim.preset or study.preset}")
    summary = _summary(judgement)
    sentences = [f"Ours: {summary}."] if summary else []
    if judgement.verdict == "not testable here":
        sentences.append(f"It needs {claim.needs}.")
    else:
        sentences.append(f"Test: {claim.test}")
        if any(line.is_close for line in judgement.lines):
            sentences.append("An interval reaches across the limit, so another run may disagree.")
        if judgement.verdict == "differs":
            sentences.append(claim.if_differs)
    return " ".join(sentences).strip()


def _ours(line: Line) -> str:
    if line.unit == "times":
        return numbers.ratio(line.value, line.interval)
    if line.unit == "share":
        return f"{numbers.figure(100 * line.value)}%"
    return numbers.quantity(line.value, line.unit, line.interval)


def _theirs(line: Line) -> str:
    if line.published is None:
        return line.expected
    return _ours(Line("", line.published, line.unit, True, []))


def _mark(line: Line) -> Mark:
    doubts = list({d.message: d for result in line.basis for d in result.warnings}.values())
    exact = all(result.exact for result in line.basis)
    source = theme.in_order(result.source for result in line.basis)[-1]
    statistic = next(filter(None, map(named_statistic, line.basis)), None)
    figure = line.value, source, line.interval, exact, doubts
    return Mark(*figure, line.label, "here", statistic=statistic)


def _figure(study: Study, number: int, judgement: Judgement) -> Iterator[Figure]:
    """Where there are several figures, and they are not simply equal."""
    lines = [line for line in judgement.lines if line.published is not None]
    is_exact = judgement.claim.unit != "ms" and not judgement.claim.within_share
    if len(lines) <= _MOST_QUOTED or (is_exact and lines[0].unit != "share"):
        return
    theirs = [Mark(n.published or 0, "published", label=n.label, series="the study") for n in lines]
    dots = [*theirs, *map(_mark, lines)]
    titles = {"ns": "Time", "share": "Share of the total", "B": "Size"}
    yield marks.figure(
        f"{study.title} {number}",
        f"Claim {number}: {judgement.claim.says.rstrip('.')}",
        plots.dots(dots, Axis(titles[lines[0].unit], lines[0].unit), legend="Figure of"),
        dots,
        caption=f"The study's figures are from its {judgement.claim.cited}.",
        alt=f"{len(lines)} published figures beside ours: {_summary(judgement)}.",
    )


def _all_figures(judgements: Sequence[Judgement]) -> Table:
    rows: list[list[Cell]] = [
        [
            str(number),
            line.label + (" (by mean)" if are_means(line.basis) else ""),
            _theirs(line),
            _ours(line),
            _mark(line).source,
            "" if each.verdict == "not testable here" else "yes" if line.holds else "no",
            evidence.link(each.experiment.id),
        ]
        for number, each in enumerate(judgements, 1)
        if each.experiment
        for line in each.lines
    ]
    headings = ["claim>", "figure", "published or expected>", "ours>", "source", "agrees", "from"]
    return Table(
        caption="Every figure, with 95% intervals", headings=headings, rows=rows, folded=True
    )
