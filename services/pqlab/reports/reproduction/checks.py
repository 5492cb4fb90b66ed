"""The ways of putting our figures beside a claim's. Each raises MissingError if it lacks one.

SciPy's statistics are imported where they are used, since every command would wait for them.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from pqlab.reports import numbers, wording
from pqlab.reports.comparable import alike
from pqlab.reports.evidence import paired, value
from pqlab_spec.common import Case, Unit
from pqlab_spec.results import Result

from .sheet import Line, MissingError, Sheet
from .studies import Claim

Lines = Iterator[Line]

_KEM_METRICS = (
    "keygen",
    "encaps",
    "decaps",
    "public_key_size",
    "secret_key_size",
    "ciphertext_size",
)


def values(claim: Claim, sheet: Sheet) -> Lines:
    for case, metric, published in _published(claim):
        result = sheet.get(metric, case, _unit(claim))
        yield _against_published(claim, _label(case, metric), value(result), published, [result])


def added_by_hybrid(claim: Claim, sheet: Sheet) -> Lines:
    for case, metric, published in _published(claim):
        hybrid = sheet.get(metric, case | {"mode": "hybrid"})
        classical = sheet.get(
            metric, case | {"mode": "classical", "replies": hybrid.case["replies"]}
        )
        hybrid, classical = _alike([hybrid, classical])
        added = value(hybrid) - value(classical)
        yield _against_published(claim, _label(case, metric), added, published, [hybrid, classical])


def phase_shares(claim: Claim, sheet: Sheet) -> Lines:
    for case, metric, percent in _published(claim):
        found = _alike(sheet.get(name, case) for name in ("keygen", "encaps", "decaps"))
        phases = {each.metric: each for each in found}
        share = value(phases[metric]) / sum(map(value, phases.values()))
        holds = abs(100 * share - percent) <= claim.within
        yield Line(_label(case, metric), share, "share", holds, [*phases.values()], percent / 100)


def ratios(claim: Claim, sheet: Sheet) -> Lines:
    for figure in claim.figures:
        case, twin = figure["case"], figure["against"]
        result = sheet.get(claim.metric, case)
        result, baseline = _alike([result, sheet.twin(result, case, twin)])
        if not value(baseline):
            raise MissingError
        ratio, interval = value(result) / value(baseline), None
        if (compared := paired(sheet.experiment, result, baseline)) and compared.ratio:
            ratio, interval = compared.ratio, None if result.exact else compared.ci
        differing = {name: level for name, level in twin.items() if case.get(name) != level}
        counted = f", in {result.unit}" if result.unit == "instructions" else ""
        label = figure.get("label", f"{_label(case)} over {_label(differing)}") + counted
        low, high = figure["ratio"]
        yield Line(
            label,
            ratio,
            "times",
            holds=low <= ratio <= high,
            basis=[result, baseline],
            published=figure.get("published"),
            expected=_between(low, high, "×"),
            interval=interval,
            is_close=bool(interval and any(interval[0] < end < interval[1] for end in (low, high))),
        )


def shares(claim: Claim, sheet: Sheet) -> Lines:
    for figure in claim.figures:
        total, *parts = _alike(sheet.get(m, figure["case"]) for m in ("total", *figure["of"]))
        share = sum(map(value, parts)) / value(total)
        low, high = figure["share"]
        label = _label(figure["case"], " and ".join(figure["of"]))
        expected = _between(100 * low, math.inf if high == 1 else 100 * high, "%")
        yield Line(label, share, "share", low <= share <= high, [*parts, total], None, expected)


def places(claim: Claim, sheet: Sheet) -> Lines:
    for figure in claim.figures:
        field = _field(sheet, figure["metric"], 0)
        best, worst = figure["places"]
        expected = f"{best}" if best == worst else f"{best} to {worst}"
        for family in figure["families"]:
            result = field[family]
            place = 1 + sum(value(other) < value(result) for other in field.values())
            amount = wording.amount(value(result), result.unit)
            label = f"place of {_label(_named(result), figure['metric'])} ({amount})"
            yield Line(label, place, "count", best <= place <= worst, [result], None, expected)


def most_balanced(claim: Claim, sheet: Sheet) -> Lines:
    from scipy import stats

    fields = [_field(sheet, metric, 0) for metric in _KEM_METRICS]
    ranks = np.mean([stats.rankdata([*map(value, field.values())]) for field in fields], axis=0)
    mean_rank = dict(zip(fields[0], map(float, ranks), strict=True))
    family = claim.figures[0]["family"]
    rival = min((name for name in mean_rank if name != family), key=mean_rank.__getitem__)
    label = f"mean rank of {family}, where {rival} has {numbers.figure(mean_rank[rival])}"
    holds = mean_rank[family] <= mean_rank[rival]
    basis = [field[name] for field in fields for name in (family, rival)]
    yield Line(label, mean_rank[family], "ratio", holds, basis, None, "the lowest")


def same_order(claim: Claim, sheet: Sheet) -> Lines:
    from scipy import stats

    least = claim.figures[0]["at_least"]
    for metric in _KEM_METRICS:
        first = _field(sheet, metric, 0)
        for position, level in ((1, 3), (2, 5)):
            other = _field(sheet, metric, position)
            at_first = [value(first[family]) for family in other]
            # Rounded, or a correlation of exactly 0.9 could fall short in its last bit.
            rho = round(
                float(stats.spearmanr(at_first, [*map(value, other.values())]).statistic), 9
            )
            label = f"correlation of levels 1 and {level}, {_words(metric)}"
            basis = [*first.values(), *other.values()]
            yield Line(label, rho, "ratio", rho >= least, basis, None, f"{least} or more")


def growth_with_room(claim: Claim, sheet: Sheet) -> Lines:
    case: Case = {"mode": "hybrid", "policy": "balanced"}
    large = sheet.get("setup_bytes", case | {"room": "large"})
    medium = sheet.get("setup_bytes", case | {"room": "medium", "replies": large.case["replies"]})
    recipients = [int(each.case["members"] or 0) - 1 for each in (large, medium)]
    exponent = math.log(value(large) / value(medium)) / math.log(recipients[0] / recipients[1])
    figure = claim.figures[0]
    holds = exponent >= figure["at_least"]
    yield Line("exponent", exponent, "ratio", holds, [large, medium], figure["published"])


def linear_in_length(claim: Claim, sheet: Sheet) -> Lines:
    least, lengths = claim.figures[0]["at_least"], range(1, 9)
    for language in ("cpp", "go", "python"):
        for signature in ("RSA-2048", "Ed25519"):
            case: Case = {"language": language, "signature": signature}
            totals = _alike(sheet.get("total", case | {"length": length}) for length in lengths)
            fit = float(np.corrcoef(lengths, [*map(value, totals)])[0, 1] ** 2)
            label = f"R² of {_label(case)}"
            yield Line(label, fit, "ratio", fit >= least, totals, None, f"{least} or more")


def heap_difference(claim: Claim, sheet: Sheet) -> Lines:
    peaks = [sheet.get("heap", {"algorithm": name}) for name in ("P-256", "ML-KEM-512")]
    difference, most = abs(value(peaks[0]) - value(peaks[1])), claim.figures[0]["at_most"]
    label = " against ".join(f"{_label(_named(each))}'s {value(each):,.0f} B" for each in peaks)
    yield Line(label, difference, "B", difference <= most, peaks, None, f"at most {most:,} B")


CHECKS: dict[str, Callable[[Claim, Sheet], Lines]] = {
    check.__name__: check
    for check in (
        values,
        added_by_hybrid,
        phase_shares,
        ratios,
        shares,
        places,
        most_balanced,
        same_order,
        growth_with_room,
        linear_in_length,
        heap_difference,
    )
}


def _published(claim: Claim) -> Iterator[tuple[Case, str, Any]]:
    for figure in claim.figures:
        yield from ((figure["case"], name, n) for name, n in figure.items() if name != "case")


def _unit(claim: Claim) -> Unit:
    return "ns" if claim.unit == "ms" else claim.unit


def _against_published(
    claim: Claim, label: str, ours: float, published: float, basis: list[Result]
) -> Line:
    published *= 1e6 if claim.unit == "ms" else 1
    interval = basis[0].ci if len(basis) == 1 and not basis[0].exact else None
    if claim.at_most:
        expected = f"at most {wording.amount(published, _unit(claim))}"
        return Line(label, ours, _unit(claim), ours <= published, basis, None, expected, interval)
    holds = abs(ours - published) <= claim.within + claim.within_share * published
    return Line(label, ours, _unit(claim), holds, basis, published, "", interval)


def _field(sheet: Sheet, metric: str, position: int) -> dict[str, Result]:
    """Each family's result at the study's first, second or third level."""
    unit: Unit = "B" if metric.endswith("_size") else "ns"
    found = {
        family: sheet.get(metric, {"algorithm": names[position]}, unit)
        for family, names in sheet.study.families.items()
        if names[position]
    }
    return dict(zip(found, _alike(found.values()), strict=True))


def _alike(results: Iterable[Result]) -> list[Result]:
    made = alike(results)
    if any(each.value is None for each in made):
        raise MissingError
    return made


def _named(result: Result) -> Case:
    return {"algorithm": result.case["algorithm"]}


def _label(case: Case, metric: str = "") -> str:
    levels = [wording.level(name, level) for name, level in case.items()]
    return ", ".join([*levels, *filter(None, [_words(metric)])])


def _words(metric: str) -> str:
    return metric.replace("_", " ")


def _between(low: float, high: float, suffix: str) -> str:
    if math.isinf(high):
        return f"over {low:g}{suffix}"
    return f"{low:g}{suffix} to {high:g}{suffix}" if low else f"under {high:g}{suffix}"
