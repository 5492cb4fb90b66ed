"""Routes that compare across experiments."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response

from pqlab.comparing import contrasts, gate, history, twins
from pqlab.reports import contrasts as views
from pqlab.reports import tidy
from pqlab_spec.comparing import History, SideBySide

from .auth import VIEWER, Control

router = APIRouter(tags=["comparing"], dependencies=[VIEWER])

Reference = Annotated[str, Query(max_length=500, description="`ID`, `ID@TESTBED` or `TESTBED`.")]
FailAbove = Annotated[float | None, Query(ge=0, le=gate.MAX_PERCENT, description="In percent.")]
Format = Annotated[Literal["json", "csv", "markdown"], Query(alias="format")]
_AS_TEXT: dict[int | str, dict[str, Any]] = {
    200: {"content": {"text/csv": {}, "text/markdown": {}}}
}


@router.get("/compare", response_model=SideBySide, responses=_AS_TEXT)
def compare(
    control: Control,
    a: Reference,
    b: Reference,
    fail_above: FailAbove = None,
    form: Format = "json",
) -> Response:
    """Two experiments or testbeds side by side. Ratios are B over A."""
    return _answer(contrasts.compare(control.database, a, b, fail_above), form)


@router.get("/experiments/{experiment_id}/gate", response_model=SideBySide, responses=_AS_TEXT)
def get_gate(
    control: Control, experiment_id: str, fail_above: FailAbove = None, form: Format = "json"
) -> Response:
    """Each case against its twin, as `pqlab run --fail-above` judges them."""
    return _answer(twins.compare(control.database, experiment_id, fail_above), form)


@router.get("/experiments/{experiment_id}/history")
def get_history(
    control: Control,
    experiment_id: str,
    metric: str | None = None,
    case: Annotated[int | None, Query(ge=0, description="Its position in the results.")] = None,
) -> list[History]:
    """Each of its figures in every run of the same case on the same testbed."""
    return history.of_experiment(control.database, experiment_id, metric, case)


def _answer(compared: SideBySide, form: str) -> Response:
    if form == "csv":
        return Response(tidy.as_csv(list(views.rows(compared))), media_type="text/csv")
    if form == "markdown":
        return Response(views.as_markdown(compared), media_type="text/markdown")
    return Response(compared.model_dump_json(), media_type="application/json")
