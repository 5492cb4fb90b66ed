"""KEMs and signatures: time, size and memory, and how they trade against one another."""

from collections.abc import Iterator, Sequence

from pqlab.reports import numbers, wording
from pqlab.reports.charts import grids
from pqlab.reports.charts.axes import Axis
from pqlab.reports.charts.marks import Mark
from pqlab.reports.document import Figure
from pqlab_spec.common import Case

from . import figures, tradeoffs
from .field import FAMILIES, Field
from .frame import Frame, View

_MOST_COMPARED = 4
_LONG_TAIL = 1.5
_BUSY = ("competing_load", "steal_time", "throttling", "shared_core")


def view(frame: Frame) -> View:
    field = Field(frame)
    cases = sorted(frame.cases, key=lambda case: ((time := field.time(case)) and time.value) or 0)
    operations = {operation: operation for operation in field.kind.operations}
    sizes = {size: size.removesuffix("_size").replace("_", " ") for size in field.kind.sizes}
    memory = {"stack": "stack", "heap": "heap"}

    def dots(
        id: str, title: str, metrics: dict[str, str], axis: Axis, caption: str
    ) -> list[Figure]:
        name = field.ranked_name if axis.unit == "ns" else field.name
        return figures.by_case(
            frame,
            id,
            title,
            cases,
            metrics,
            axis,
            caption,
            name=name,
            series=field.family,
            legend="Family",
            colours=FAMILIES,
        )

    order = f"Ordered by {field.kind.work}."
    findings = [
        *_against_baseline(field, cases),
        *tradeoffs.findings(field),
        *_tail(field),
        *_memory(field),
        *_broken(field),
    ]
    sections = [
        *figures.section(
            "Time and size",
            dots("time", "Time of each operation", operations, Axis("time", "ns"), order),
            dots("size", "Sizes", sizes, Axis("size", "B"), order),
            figures.ratios(frame, cases, operations, name=field.ranked_name),
            _by_message_size(field),
            dots("memory", "Peak memory", memory, Axis("size", "B"), "Of the costliest operation."),
            figures.numbers_of(frame, cases, operations),
            figures.numbers_of(frame, cases, sizes | memory),
        ),
        *tradeoffs.sections(field),
        *figures.section("Distributions", _distributions(field, cases)),
    ]
    return View(findings, sections)


def _against_baseline(field: Field, fastest_first: Sequence[Case]) -> Iterator[str]:
    """Of a large field, only the fastest of the standardised post-quantum algorithms."""
    frame, kind = field.frame, field.kind
    timed = {
        field.name(case): (case, found)
        for case in fastest_first
        if (
            found := [
                c
                for op in kind.operations
                for r in frame.each([case], op)
                for c in frame.compared(r)[:1]
                if c.ratio
            ]
        )
    }
    chosen = list(timed.values())
    if len(chosen) > _MOST_COMPARED:
        standard = [each for each in chosen if field.is_standard_post_quantum(each[0])]
        chosen = sorted(standard, key=lambda each: field.family(each[0]) != "lattice")
    for case, comparisons in chosen[:_MOST_COMPARED]:
        times = wording.listing(
            wording.verdict(each, f"{'' if number else 'the time '}for {each.metric}")
            for number, each in enumerate(comparisons)
        )
        baseline = figures.baseline_name(frame, comparisons[0])
        sentence = f"Against {baseline}: {field.ranked_name(case)} takes {times}"
        ours, theirs = field.sent(case), field.sent(comparisons[0].baseline)
        if ours and theirs and ours.value != theirs.value:
            sent = (wording.amount(each.value, "B") for each in (ours, theirs))
            sentence += "; its {} take {} against {}".format(kind.sent, *sent)
        yield f"{sentence}."


def _tail(field: Field) -> Iterator[str]:
    tails = [
        (result.p95 / result.median, result)
        for operation in field.kind.operations
        for result in field.frame.each(field.frame.cases, operation)
        # A percentile of a few samples is only their largest.
        if result.p95 and result.median and (result.samples or 0) >= 100
        # On a busy machine the tail is the machine's.
        if not any(warning.kind in _BUSY for warning in result.warnings)
    ]
    ratio, result = max(tails, key=lambda each: each[0], default=(0, None))
    if result and ratio >= _LONG_TAIL:
        yield (
            f"The longest tail is that of {result.metric} in {field.name(result.case)}: one call "
            f"in twenty takes {numbers.ratio(ratio)} the median or more."
        )


def _memory(field: Field) -> Iterator[str]:
    if stacks := field.frame.each(field.frame.cases, "stack"):
        yield f"Peak stack {figures.extremes(stacks, field.name)}."


def _broken(field: Field) -> Iterator[str]:
    names = dict.fromkeys(str(case["algorithm"]) for case in field.frame.cases)
    if broken := [name for name in names if numbers.is_broken(name)]:
        yield f"Broken, and so left out of every ranking and front: {wording.listing(broken, 8)}."


def _by_message_size(field: Field) -> list[Figure]:
    frame = field.frame
    if len({case.get("message_size") for case in frame.cases}) < 3:
        return []
    cases, held = frame.fitting(frame.cases)
    name = frame.namer(cases, without=["message_size"], always=["algorithm"])
    marks = [
        Mark.of(each, "", name(each.case), operation, float(each.case["message_size"] or 0))
        for operation in ("sign", "verify")
        for each in frame.each(cases, operation)
    ]
    return figures.along(
        frame,
        "message-size",
        "Time by message size",
        marks,
        Axis("message", "B"),
        Axis("time", "ns"),
        f"Hashing is included.{held}",
        write=lambda size: wording.level("message_size", int(size)),
    )


def _distributions(field: Field, cases: Sequence[Case]) -> Iterator[Figure]:
    cases, held = field.frame.fitting(cases)
    boxes = []
    for operation in field.kind.operations:
        for each in field.frame.each(cases, operation):
            if each.median and each.mean and each.q1 and each.q3 and each.p95:
                names = field.name(each.case), field.family(each.case), operation
                mean = Mark(
                    each.mean / each.median, each.source, None, False, each.warnings, *names
                )
                boxes.append(
                    grids.Box(mean, *(q / each.median for q in (each.q1, each.q3, each.p95)))
                )
    if boxes:
        axis = Axis("over the median", "times", log=True)
        yield figures.drawn(
            field.frame,
            "distributions",
            "How single calls vary",
            grids.boxes(boxes, axis, "Family", FAMILIES),
            [box.mean for box in boxes],
            axis,
            "Each call's time over that operation's median. Operations that retry until a random "
            f"trial succeeds have long tails, and so does any on a busy machine.{held}",
            "Boxes span the quartiles, whiskers reach the 95th percentile, and dots are means.",
        )
