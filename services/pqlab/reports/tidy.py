"""Results as tidy rows, and rows as CSV."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from pqlab_spec.common import Level
from pqlab_spec.results import Comparison, Quantity, Results

from .numbers import level

Row = Mapping[str, object]

_FIGURES = ("median", "mean", "sd", "q1", "q3", "p95")


def result_key(quantity: Quantity) -> object:
    return (
        tuple(quantity.case.values()),
        quantity.metric,
        tuple(quantity.part.items()),
        quantity.unit,
        quantity.source,
        quantity.target,
        quantity.testbed,
    )


def comparisons_by_result(results: Results) -> dict[object, list[Comparison]]:
    found = defaultdict(list)
    for comparison in results.comparisons:
        found[result_key(comparison)].append(comparison)
    return found


def rows(results: Results) -> Iterator[Row]:
    """One for each result with its comparison, and one for each failure."""
    common = {"experiment": results.id, "name": results.name, "workload": results.workload}
    compared = comparisons_by_result(results)
    for result in results.results:
        against: Sequence[Comparison | None] = compared[result_key(result)]
        for comparison in against or [None]:
            yield {
                **common,
                **result.case,
                "metric": result.metric,
                "part": pairs(result.part),
                **result.model_dump(include={"unit", "source", "target", "testbed", "statistic"}),
                **result.model_dump(include={"n", "samples", *_FIGURES}),
                **bounds("ci", result.ci),
                **_comparison(comparison),
                **(_study_test(comparison) if results.statistics == "study" else {}),
                **result.details.model_dump(include={"library", "code_path", "known_answers"}),
                "warnings": " ".join(warning.kind for warning in result.warnings),
            }
    for failure in results.failures:
        yield {**common, **failure.case, "target": failure.target, "failure": failure.reason}


def as_csv(table: Sequence[Row]) -> str:
    text = io.StringIO()
    columns = list(dict.fromkeys(column for row in table for column in row))
    writer = csv.writer(text, lineterminator="\n")
    if columns:
        writer.writerow(map(_inert, columns))
    writer.writerows([_inert(row.get(column)) for column in columns] for row in table)
    return text.getvalue()


def _comparison(comparison: Comparison | None) -> Row:
    figures = ("baseline_target", "baseline_testbed", "ratio", "difference", "p", "verdict")
    return {
        "baseline": pairs(comparison.baseline) if comparison else None,
        **{name: getattr(comparison, name, None) for name in figures},
        **bounds("ratio", comparison.ci if comparison else None),
        "ratio_warnings": comparison and " ".join(each.kind for each in comparison.warnings),
    }


def _study_test(comparison: Comparison | None) -> Row:
    tested = comparison.study if comparison else None
    figures = ("test", "median", "mean", "normality_p", "uncorrected_p")
    return {
        **{f"study_{name}": getattr(tested, name, None) for name in figures},
        **bounds("study", tested.ci if tested else None),
    }


def bounds(name: str, interval: Sequence[float] | None) -> Row:
    return dict(zip((f"{name}_low", f"{name}_high"), interval or (None, None), strict=True))


def pairs(mapping: Mapping[str, Level]) -> str:
    return " ".join(f"{key}={level(value)}" for key, value in mapping.items() if value is not None)


def _inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        return "'" + cell
    return cell
