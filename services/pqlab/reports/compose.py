"""The report of some experiments: each one's view, for each testbed apart."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from pqlab.workloads.definition import Workload
from pqlab.workloads.registry import WORKLOADS
from pqlab_spec.experiment import UNFINISHED
from pqlab_spec.results import Results

from . import cycles, methods, wording
from .charts.marks import slug
from .document import Block, Bullets, Report, Section, Table
from .views import chain, embedded, general, kemtls, matrix, primitives
from .views.figures import distinct_cases
from .views.frame import Frame, View, grouped, key

# A workload that is not here gets the general view.
VIEWS: dict[str, Callable[[Frame], View]] = {
    "kem": primitives.view,
    "signature": primitives.view,
    "kemtls": kemtls.view,
    "matrix": matrix.view,
    "chain": chain.view,
    "embedded": embedded.view,
    "embedded-channel": embedded.channel_view,
}

_MOST_FAILURES = 50
_MOST_NOTES = 20


def report_of(experiments: Sequence[Results]) -> Report:
    """A figure's id starts with its experiment's, and does not depend on the other experiments."""
    return joined([_report(each) for each in {each.id: each for each in experiments}.values()])


def findings(results: Results) -> list[str]:
    """Those of every testbed, without what is said of failures and warnings."""
    places = frames(results)
    return [
        f"{name}: {finding}" if len(places) > 1 else finding
        for name, frame in places.items()
        for finding in _view(frame).findings
    ]


def joined(reports: Sequence[Report]) -> Report:
    if len(reports) == 1:
        return reports[0]
    repeated = Counter(report.title for report in reports)
    titles = [
        f"{report.title} ({number})" if repeated[report.title] > 1 else report.title
        for number, report in enumerate(reports, 1)
    ]
    whole = _chapters(
        dict(zip(titles, (View(r.findings, r.sections) for r in reports), strict=True))
    )
    return Report(
        title=wording.count(len(reports), "experiment"),
        subtitle=wording.listing(titles),
        findings=whole.findings,
        sections=whole.sections,
        methods=list(dict.fromkeys(text for report in reports for text in report.methods)),
        provenance=[table for report in reports for table in report.provenance],
    )


def frames(whole: Results) -> dict[str, Frame]:
    """One for each testbed, under its name."""
    results, core_cycles = cycles.set_apart(whole)
    measured = grouped(results.results, lambda each: (each.target, each.testbed))
    compared = grouped(results.comparisons, lambda each: (each.target, each.testbed))
    machines = {(each.target, each.testbed): methods.machine(each) for each in results.provenance}
    unknown = (results.origin and results.origin.machine) or "unknown machine"
    workload = _workload(results)
    found = {}
    for place, of_place in measured.items():
        target, testbed = place
        id = results.id if len(measured) == 1 else slug(f"{results.id} {target} {testbed}")
        frame = Frame(id, workload, of_place, compared.get(place, []), core_cycles)
        if frame.results:
            found[f"{target} ({machines.get(place, unknown)}, {testbed})"] = frame
    return found


def _workload(results: Results) -> Workload | None:
    """Its rules hold only for cases that have its factors, which another tool's may not."""
    workload = WORKLOADS.get(results.workload)
    if workload is None or any(r.source in ("imported", "published") for r in results.results):
        return None
    factors = {tuple(result.case) for result in results.results}
    return workload if len(factors) == 1 and set(*factors) <= set(workload.factors) else None


def _report(results: Results) -> Report:
    places = frames(results)
    views = {name: _view(frame) for name, frame in places.items()}
    whole = _chapters(views) if len(views) != 1 else next(iter(views.values()))
    cases = {key(case): case for frame in places.values() for case in frame.cases}
    rounds = max((result.n for result in results.results), default=0)
    subtitle = f"Experiment {results.id}: {results.workload}, {wording.count(len(cases), 'case')}"
    if results.origin:
        subtitle += f", imported from {results.origin.tool}"
    elif places:
        subtitle += f", {wording.count(rounds, 'round')} on {wording.listing(places)}"
    shared = next(iter(places.values())).shared([*cases.values()]) if places else ""
    return Report(
        title=results.name,
        subtitle=f"{subtitle}.",
        findings=[*_state(results, bool(places)), *whole.findings, *_doubts(results)],
        sections=[*_failures(results), *whole.sections, *_notes(results, shared)],
        methods=methods.paragraphs([results]),
        provenance=methods.provenance([results]),
    )


def _view(frame: Frame) -> View:
    if frame.workload is None or frame.workload.name not in VIEWS:
        return general.view(frame)
    view = VIEWS[frame.workload.name](frame)
    if not (view.findings and view.sections):
        return general.view(frame)
    # A user's runner may give metrics of its own.
    declared = {metric.name for metric in frame.workload.metrics}
    others = [result for result in frame.results if result.metric not in declared]
    return View(view.findings, view.sections + general.metrics(frame, others, "Other metrics"))


def _chapters(views: dict[str, View]) -> View:
    """Each opens with its own findings, of which the whole repeats the first."""
    return View(
        [f"{name}: {finding}" for name, view in views.items() for finding in view.findings[:1]],
        [
            Section(title=name, blocks=[Bullets(items=view.findings), *view.sections])
            for name, view in views.items()
        ],
    )


def _state(results: Results, has_values: bool) -> Iterator[str]:
    """What a reader must know before any number."""
    if results.status in UNFINISHED:
        so_far = "these are the rounds so far" if has_values else "there are no results yet"
        yield f"The experiment is {results.status}, and {so_far}."
    elif results.status == "cancelled":
        kept = "; these are the rounds that had finished" if has_values else " before any result"
        yield f"The experiment was cancelled{kept}."
    elif not has_values:
        yield "The experiment has no results."
    if failed := [each for each in results.failures if each.case]:
        first = failed[0].reason.rstrip(".")
        which = "" if len({each.reason for each in failed}) == 1 else "; the first reason"
        yield f"{wording.count(len(failed), 'case')} failed and gave no numbers{which}: {first}."
    for failure in [each for each in results.failures if not each.case][:1]:
        yield f"A job on {failure.target} failed. {failure.reason.rstrip('.')}."


def _doubts(results: Results) -> Iterator[str]:
    figures = cycles.set_apart(results)[0].results
    kinds = Counter(kind for r in figures for kind in {each.kind for each in r.warnings})
    if kinds:
        counted = (f"{kind.replace('_', ' ')} ({count:,})" for kind, count in kinds.most_common())
        yield f"Some of the {len(figures):,} numbers carry warnings: {', '.join(counted)}."


def _failures(results: Results) -> Iterator[Section]:
    if not results.failures:
        return
    cases = [each.case for each in results.failures if each.case]
    cases += [each.case for each in results.results]
    name = Frame("", None, [], []).row_namer(distinct_cases(cases))
    rows = [
        [name(each.case) if each.case else "a whole job", each.target, each.reason]
        for each in results.failures[:_MOST_FAILURES]
    ]
    caption = "What failed"
    if len(rows) < len(results.failures):
        caption += f": the first {len(rows)} of {len(results.failures):,}"
    table = Table(caption=caption, headings=["case", "target", "reason"], rows=rows)
    yield Section(title="Failures", blocks=[table])


def _disturbances(results: Results) -> Iterator[str]:
    places = grouped(results.results, lambda each: (each.target, each.testbed))
    for (target, testbed), measured in places.items():
        if said := methods.disturbance(measured):
            yield f"On {target} ({testbed}): {said}" if len(places) > 1 else said


def _notes(results: Results, shared: str) -> Iterator[Section]:
    skipped = Counter(each.reason for each in results.skipped)
    notes = [
        *results.notes,
        *_disturbances(results),
        *(f"Skipped {wording.count(count, 'case')}: {why}" for why, count in skipped.items()),
        *dict.fromkeys(note for result in results.results for note in result.details.notes),
    ]
    blocks: list[Block] = [f"Wherever they apply: {shared}."] if shared else []
    blocks += notes[:_MOST_NOTES]
    if len(notes) > _MOST_NOTES:
        blocks.append(f"The results in JSON have {len(notes) - _MOST_NOTES} more notes.")
    if blocks:
        yield Section(title="Settings and notes", blocks=blocks)
