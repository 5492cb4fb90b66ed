"""Naming handshakes, and what can be said of them."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from pqlab.reports import wording
from pqlab.reports.comparable import are_means
from pqlab_spec.common import Case

from . import figures
from .frame import Frame, Namer, grouped

LINK = frozenset({"link", "rtt_ms", "bandwidth_kbps", "loss", "initcwnd"})
# The data in one TCP segment, in bytes.
SEGMENT = 1448

_CAS = ("intermediate_ca", "root_ca")


def namer(frame: Frame, cases: Sequence[Case], without: Collection[str] = ()) -> tuple[Namer, str]:
    """Names leave out CAs that follow the certified key, and the sentence then gives them."""
    chains = {
        leaf: {tuple(case[ca] for ca in _CAS) for case in of_leaf}
        for leaf, of_leaf in grouped(cases, lambda case: case["authentication"]).items()
    }
    varying = frame.varying(cases)
    follow = all(len(each) == 1 for each in chains.values()) and "authentication" in varying
    if not follow or not set(_CAS) & set(varying):
        return frame.namer(cases, without, always=["protocol"]), ""
    described = (
        "{} under {} and {}".format(*map(wording.algorithm, (leaf, *cas)))
        for leaf, (cas,) in chains.items()
    )
    name = frame.namer(cases, {*without, *_CAS}, always=["protocol"])
    return name, f" The chains: {'; '.join(described)}."


def findings(frame: Frame, on_one_link: Sequence[Case], held: str) -> Iterator[str]:
    name, _ = namer(frame, on_one_link)
    if times := frame.each(on_one_link, "time_to_send"):
        yield f"The time until a client can send {figures.extremes(times, name)}.{held}"
    yield from _against_baselines(frame)
    yield from _extra_trips(frame)
    if sizes := frame.each(on_one_link, "bytes_down"):
        yield f"What the server sends for a handshake {figures.extremes(sizes, name)}."
    yield from _costliest_work(frame, on_one_link)
    name, _ = namer(frame, frame.cases)
    if rates := frame.each(frame.cases, "handshakes_per_second"):
        yield f"Under load, the rate of handshakes {figures.extremes(rates, name)}."
    if failed := [each for each in frame.each(frame.cases, "failures") if each.value]:
        cases = wording.listing((name(each.case) for each in failed), 3)
        yield f"Some connections failed, and gave no timing: {cases}."


def _against_baselines(frame: Frame) -> Iterator[str]:
    """A sentence for each kind of change from the baseline."""
    times = frame.each(frame.cases, "time_to_send")
    compared = [each for result in times for each in frame.compared(result) if each.ratio]

    def change(case: Case, baseline: Case) -> tuple[str, ...]:
        factor = next((name for name in case if case[name] != baseline[name]), None)
        if factor is None:
            return "this machine", "the baseline's"
        return tuple(wording.level(factor, side[factor]) for side in (case, baseline))

    groups = grouped(compared, lambda c: (change(c.case, c.baseline), c.source, are_means([c])))
    for ((ours, theirs), source, by_mean), group in list(groups.items())[:4]:
        tally = Counter(_OUTCOMES[each.verdict] for each in group)
        outcomes = wording.listing(
            f"{outcome} in {count}" for outcome, count in tally.most_common()
        )
        yield (
            f"With {ours}, the time to send is {wording.span(each.ratio or 0 for each in group)} "
            f"that with {theirs}{wording.aside(source, 'by mean' if by_mean else None)}: "
            f"{outcomes} of {wording.count(len(group), 'case')}."
        )


_OUTCOMES = {
    "lower": "shorter",
    "higher": "longer",
    "same": "the same",
    "inconclusive": "inconclusive",
    None: "not tested",
}


def _extra_trips(frame: Frame) -> Iterator[str]:
    seen = frame.each(frame.cases, "link_trips_to_send")
    late = [
        each
        for each in seen
        if (needed := frame.at(each.case, "round_trips"))
        and (each.value or 0) >= (needed.value or 0) + 1
    ]
    if late:
        name, _ = namer(frame, frame.cases, LINK)
        which = wording.listing(dict.fromkeys(name(each.case) for each in late), 3)
        sources = " or ".join(dict.fromkeys(each.source for each in late))
        yield (
            f"In {len(late)} of {wording.count(len(seen), 'case')} the client waits at least one "
            f"round trip more than its protocol needs ({sources}), as when a flight overflows "
            f"TCP's window: {which}."
        )


def _costliest_work(frame: Frame, cases: Sequence[Case]) -> Iterator[str]:
    divided = [parts for case in cases if (parts := frame.parts(case, "client_cpu", "work"))]
    largest = Counter(max(parts, key=lambda p: p.value or 0).part["work"] for parts in divided)
    for work, count in largest.most_common(1):
        yield (
            f"The largest share of the client's CPU time is {work} in {count} of "
            f"{wording.count(len(divided), 'case')}."
        )
