"""Results as tidy rows, and rows as CSV."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from pydantic_core import to_json

from pqlab.workloads.registry import WORKLOADS
from pqlab_spec.common import Level
from pqlab_spec.results import Comparison, Quantity, Result, Results

from .numbers import level

Row = Mapping[str, object]

_FIGURES = ("median", "mean", "sd", "q1", "q3", "p95")
_PROBED = ("basis", "all_slices", "undisturbed_share", "undisturbed_rounds", "ghz")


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


def in_workloads_order(results: Results) -> list[Result]:
    """By metric, whichever case has one first. Those that the workload lacks come last."""
    workload = WORKLOADS.get(results.workload)
    declared = [metric.name for metric in workload.metrics] if workload else []
    names = dict.fromkeys([*declared, *(each.metric for each in results.results)])
    position = {name: number for number, name in enumerate(names)}
    return sorted(results.results, key=lambda each: position[each.metric])


def rows(results: Results, in_full: bool = False) -> Iterator[Row]:
    """One for each result with its comparison, and one for each failure.

    `in_full` adds the columns that it takes to import the same results again.
    """
    common = {"experiment": results.id, "name": results.name, "workload": results.workload}
    extra = {"seed": results.seed, "status": results.status} if in_full else {}
    compared = comparisons_by_result(results)
    # The notes may be long, so only the first row has them.
    notes = iter([to_json(results.notes).decode()] if results.notes else [])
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
                **bounds("mean_ci", result.mean_ci),
                **result.model_dump(include={*_PROBED}),
                "ratio_statistic": comparison and comparison.statistic,
                "ratio_degrees": comparison and comparison.degrees,
                "analysis": results.analysis,
                "notes": next(notes, None),
                **(_in_full(result, comparison) if in_full else {}),
                **extra,
            }
    for failure in results.failures:
        yield {
            **common,
            **failure.case,
            "target": failure.target,
            "failure": failure.reason,
            "analysis": results.analysis,
            "notes": next(notes, None),
            **extra,
        }


def as_csv(table: Sequence[Row]) -> str:
    text = io.StringIO()
    columns = list(dict.fromkeys(column for row in table for column in row))
    writer = csv.writer(text, lineterminator="\n")
    if columns:
        writer.writerow(map(inert, columns))
    writer.writerows([inert(row.get(column)) for column in columns] for row in table)
    return text.getvalue()


def _comparison(comparison: Comparison | None) -> Row:
    figures = ("baseline_target", "baseline_testbed", "ratio", "difference", "p", "verdict")
    return {
        "baseline": pairs(comparison.baseline) if comparison else None,
        **{name: getattr(comparison, name, None) for name in figures},
        **bounds("ratio", comparison.ci if comparison else None),
        "ratio_warnings": comparison and " ".join(each.kind for each in comparison.warnings),
    }


def _in_full(result: Result, comparison: Comparison | None) -> Row:
    rest = {
        "details_in_full": result.details.model_dump(exclude_defaults=True),
        "warnings_in_full": result.warnings,
        "ratio_warnings_in_full": comparison.warnings if comparison else [],
    }
    return {"exact": result.exact} | {
        k: to_json(v).decode() if v else None for k, v in rest.items()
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


def inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula. An import drops one quote again."""
    if isinstance(cell, str) and cell.lstrip("'").lstrip().startswith(("=", "+", "-", "@")):
        return "'" + cell
    return cell
