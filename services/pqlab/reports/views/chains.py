"""Choosing among signature chains, and what can be said of them."""

from collections.abc import Collection, Iterator

from pqlab.reports import numbers, wording
from pqlab_spec.common import Case

from . import figures
from .frame import Frame, grouped

POLICIES = {"previous": "the newest link", "all": "every link", "final": "every link, at the end"}


def longest(frame: Frame, shown: Collection[str]) -> tuple[list[Case], str]:
    """At the greatest length, and at one level of each factor that is not shown."""
    length = max(int(case["length"] or 0) for case in frame.cases)
    return frame.hold(frame.cases, set(shown) - {"length"}, {"length": length})


def other_policy(case: Case) -> tuple[str, float] | None:
    """In a line, checking every link takes N/2 times the verifications of checking the newest."""
    if case["topology"] != "line" or case["crashed"] or case["verify"] == "final":
        return None
    half = int(case["length"] or 0) / 2
    return (
        (POLICIES["all"], half)
        if case["verify"] == "previous"
        else (POLICIES["previous"], 1 / half)
    )


def findings(frame: Frame) -> Iterator[str]:
    yield from _fragmenting(frame)
    cases, held = longest(frame, {"language", "signature", "verify", "format", "topology"})
    name = frame.row_namer(cases)
    if times := frame.each(cases, "total"):
        yield f"The time of a whole chain {figures.extremes(times, name)}.{held}"
    yield from _signing_share(frame, cases)
    yield from _languages(frame, cases)
    yield from _checking(frame, cases)
    cases, held = longest(frame, {"signature", "topology", "crashed"})
    name = frame.row_namer(cases)
    deliveries = frame.each(cases, "delivery_time")
    if deliveries and any(case["rtt_ms"] or case["bandwidth_kbps"] for case in cases):
        yield f"Delivery over the link {figures.extremes(deliveries, name)}.{held}"
    if reached := [each for each in frame.each(cases, "coverage") if (each.value or 0) < 1]:
        worst = min(reached, key=lambda each: each.value or 0)
        share = wording.percent(worst.value or 0)
        yield f"Not every live process is reached: only {share} for {name(worst.case)}."


def _fragmenting(frame: Frame) -> Iterator[str]:
    cases, _ = frame.hold(frame.cases, {"signature", "format"})
    name = frame.namer(cases, always=["signature"])
    first = grouped(
        frame.each(cases, "first_fragmenting_length"), lambda each: int(each.value or 0)
    )
    lengths = [
        f"{wording.count(length, 'link')} with {wording.listing((name(r.case) for r in same), 3)}"
        for length, same in sorted(first.items(), reverse=True)
    ]
    if lengths:
        payload, encryption = (wording.level(f, cases[0][f]) for f in ("payload", "encryption"))
        formats = " or ".join(dict.fromkeys(str(case["format"]) for case in cases))
        yield (
            f"A {formats} chain ({payload}, {encryption}) first exceeds the MTU of "
            f"{cases[0]['mtu']:,} B at {wording.listing(lengths)} (modelled)."
        )


def _signing_share(frame: Frame, cases: list[Case]) -> Iterator[str]:
    joined = frame.joining({"sign", "total"})
    shares = grouped(
        (
            (wording.algorithm(case["signature"]), signing.value / total.value)
            for case in cases
            if (signing := joined.at(case, "sign")) and signing.value
            if (total := joined.at(case, "total")) and total.value
        ),
        lambda pair: pair[0],
    )
    ranked = sorted(shares.items(), key=lambda each: -max(share for _, share in each[1]))
    described = [
        f"{wording.span((min(100, 100 * share) for _, share in pairs), '%', 2)} with {signature}"
        for signature, pairs in (ranked if len(ranked) <= 3 else [ranked[0], ranked[-1]])
    ]
    if described:
        yield f"Of that time, signing takes {wording.listing(described)}."


def _languages(frame: Frame, cases: list[Case]) -> Iterator[str]:
    name = frame.namer(cases, ["language"], always=["signature"])
    gaps = []
    for rest, results in grouped(frame.each(cases, "total"), lambda each: name(each.case)).items():
        fast, *_, slow = sorted([*results, results[0]], key=lambda each: each.value or 0)
        if fast is not slow and fast.value and slow.value:
            gaps.append((slow.value / fast.value, rest, slow, fast))
    if gaps:
        ratio, rest, slow, fast = max(gaps, key=lambda gap: gap[0])
        yield (
            f"Languages, each with its own libraries, differ most for {rest}: "
            f"{slow.case['language']} takes {numbers.ratio(ratio)} the time of "
            f"{fast.case['language']}{wording.qualities([slow, fast])}."
        )


def _checking(frame: Frame, cases: list[Case]) -> Iterator[str]:
    every = [case for case in cases if case["verify"] == "all"]
    found = [
        r for case in every if (r := frame.ratio(case, case | {"verify": "previous"}, "total"))
    ]
    if found:
        yield (
            f"With {cases[0]['length']} processes, checking every link takes {wording.span(found)} "
            "the time of a chain that checks only the newest."
        )
    if any(case["verify"] == "previous" for case in frame.cases):
        yield "Checking only the newest link is not secure: a relay can change the payload."
