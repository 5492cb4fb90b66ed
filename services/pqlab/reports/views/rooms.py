"""Pairing Matrix's cases, and what can be said of them."""

from collections.abc import Iterator, Sequence

from pqlab.reports import wording
from pqlab_spec.common import Case

from . import figures
from .frame import Frame, key

POLICY = frozenset({"policy", "rotate_every", "max_age_hours", "key_budget_percent"})
PROTOCOL = frozenset({"mode", "setup_kem", "ratchet_kem", "replies", "framing"})

Pair = tuple[Case, Case]


def pairs(frame: Frame) -> list[Pair]:
    """Each hybrid with the same case in our classical Olm, or else in the stock library's."""
    known = {key(case): case for case in frame.cases}
    found = []
    for case in frame.cases:
        twins = (
            known.get(key(case | {"mode": mode, "setup_kem": None, "ratchet_kem": None}))
            for mode in ("classical", "vodozemac")
        )
        if case["mode"] == "hybrid" and (twin := next(filter(None, twins), None)):
            found.append((case, twin))
    return found


def even_pairs(frame: Frame) -> list[Pair]:
    """Under the adaptive policy the hybrid may rotate less often, and is then not the same work."""
    return [
        pair for pair in pairs(frame) if len({r.value for r in frame.each(pair, "rotations")}) < 2
    ]


def findings(frame: Frame) -> Iterator[str]:
    paired = even_pairs(frame)
    name = frame.row_namer(frame.cases)
    if sizes := _growth(frame, paired, "setup_bytes", "rotation_bytes"):
        yield f"The hybrid sends {sizes.format('the bytes of classical Olm')}."
        yield from _largest_overhead(frame, paired)
    else:
        for metric, what in (("setup_bytes", "setup"), ("rotation_bytes", "all rotations")):
            if results := frame.each(frame.cases, metric):
                yield f"The traffic for {what} {figures.extremes(results, name)}."
    if times := _growth(frame, paired, "setup_time", "rotation_time"):
        yield f"It takes {times.format('the time')}, summed over the room."
    if counted := _growth(frame, paired, "study_setup_bytes", "study_rotation_bytes"):
        yield (
            "By the study's accounting (modelled), which has no KEM ciphertext, it would send "
            f"{counted.format('the bytes')}."
        )
    if uneven := len(pairs(frame)) - len(paired):
        yield (
            f"In {wording.count(uneven, 'case')} the hybrid does not rotate as often as classical "
            "Olm, so they expose different numbers of messages and are not compared here."
        )
    yield from _price_of_rotating(frame)
    shares = [r for r in frame.each(frame.cases, "rotation_link_share") if r.value]
    if busiest := max(shares, key=lambda result: result.value or 0, default=None):
        link = wording.level("link_kbps", busiest.case["link_kbps"])
        yield (
            f"Rotations take at most {wording.percent(busiest.value or 0)} of a link of {link} "
            f"(modelled), for {name(busiest.case)}."
        )


def _growth(frame: Frame, paired: Sequence[Pair], setup: str, rotation: str) -> str:
    """With a place for what is multiplied."""
    spans = {}
    for metric, when in ((setup, "at setup"), (rotation, "for rotations")):
        if found := [ratio for pair in paired if (ratio := frame.ratio(*pair, metric))]:
            spans[when] = wording.span(found)
    phrases = [f"{span} {'' if n else '{} '}{when}" for n, (when, span) in enumerate(spans.items())]
    return ", and ".join(phrases)


def _largest_overhead(frame: Frame, paired: Sequence[Pair]) -> Iterator[str]:
    name = frame.row_namer([hybrid for hybrid, _ in paired], without=["mode"])
    extra = []
    for pair in paired:
        ours, theirs = (
            figures.total([frame.at(case, "setup_bytes"), frame.at(case, "rotation_bytes")])
            for case in pair
        )
        if ours and theirs:
            extra.append((ours.value - theirs.value, name(pair[0])))
    ends = dict.fromkeys([min(extra), max(extra)] if extra else [])
    amounts = [f"{wording.amount(size, 'B')} for {case}" for size, case in ends]
    if amounts:
        yield f"In all, that adds {'from ' * (len(amounts) - 1)}{' to '.join(amounts)}."


def _price_of_rotating(frame: Frame) -> Iterator[str]:
    cases, held = frame.hold(frame.cases, POLICY)
    name = frame.row_namer(cases)
    points = sorted(
        (exposed.value or 0, traffic.value or 0, name(traffic.case))
        for traffic in frame.each(cases, "rotation_bytes")
        if (exposed := frame.at(traffic.case, "exposed_messages"))
    )
    if points and points[0][0] < points[-1][0]:
        often, seldom = (
            f"{wording.amount(size, 'B')} with {exposed:,.0f} messages under one key ({policy})"
            for exposed, size, policy in (points[0], points[-1])
        )
        yield f"Rotations cost {often}, and {seldom}.{held}"
