"""Advice for a terminal and for a spreadsheet."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from pqlab.reports import numbers, terminal, tidy
from pqlab_spec.advice import Advice, Option


def cost(option: Option) -> str:
    return numbers.quantity(option.cost, option.unit, option.ci)


def size(known: float | None) -> str:
    return "not measured" if known is None else f"{known:,.0f} B"


def render(advice: Advice) -> Iterator[RenderableType]:
    yield from map(Text, advice.findings)
    if advice.ranked:
        costs = f"{advice.ranked[0].statistic} cost [95%]>"
        headings = ["rank>", "option", costs, "source", "message>", "memory>", "warnings"]
        yield ""
        yield terminal.table([*headings, "evidence"], map(_ranked, enumerate(advice.ranked, 1)))
    if advice.excluded:
        against = ([o.name, "; ".join(o.reasons), o.experiment] for o in advice.excluded)
        yield ""
        yield terminal.table(["excluded", "why", "evidence"], against)
    if advice.ranked or advice.excluded:
        yield "\n`pqlab show EVIDENCE` has the measurements."
    if not advice.ranked:
        yield Text(f"This measures the usual options:\n{advice.command}")


def _ranked(placed: tuple[int, Option]) -> list[str]:
    place, option = placed
    sizes = size(option.message_size), size(option.memory)
    warnings = ", ".join(dict.fromkeys(each.kind.replace("_", " ") for each in option.warnings))
    return [
        str(place),
        option.name,
        cost(option),
        option.source,
        *sizes,
        warnings,
        option.experiment,
    ]


def rows(advice: Advice) -> list[tidy.Row]:
    places = [*enumerate(advice.ranked, 1), *((None, each) for each in advice.excluded)]
    return [
        {
            "rank": place,
            **option.model_dump(exclude={"case", "ci", "warnings", "reasons"}),
            "ci_low": option.ci[0] if option.ci else None,
            "ci_high": option.ci[1] if option.ci else None,
            "warnings": " ".join(each.kind for each in option.warnings),
            "excluded_because": "; ".join(option.reasons),
        }
        for place, option in places
    ]
