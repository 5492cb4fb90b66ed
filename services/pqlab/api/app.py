"""Putting the API together."""

from typing import Any

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from pqlab.scheduling.control import ControlPlane
from pqlab_spec import API_PREFIX, __version__
from pqlab_spec.common import Problem

from . import (
    catalog,
    comparing,
    decisions,
    experiments,
    jobs,
    limits,
    monitoring,
    problems,
    pruning,
    reports,
    tokens,
    transfers,
)

_ERRORS: dict[int | str, dict[str, Any]] = {
    status: {
        "description": "A problem, as in RFC 9457.",
        "content": {problems.MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}},
    }
    for status in ("4XX", "5XX")
}


def create(control: ControlPlane | None) -> FastAPI:
    """Without a control plane it can only describe itself."""
    # This variant serves the pages' scripts itself, for laboratories that have no internet.
    app = FastAPIOffline(
        title="pqlab",
        version=__version__,
        summary="What does going post-quantum cost on my hardware, my network and my protocol?",
        openapi_url=f"{API_PREFIX}/openapi.json",
        docs_url=f"{API_PREFIX}/docs",
        redoc_url=None,
        static_url=f"{API_PREFIX}/docs/static",
        swagger_ui_parameters={"validatorUrl": None},
        generate_unique_id_function=lambda route: route.name,
        separate_input_output_schemas=False,
        responses=_ERRORS,
    )
    app.state.control = control
    for module in (
        experiments,
        reports,
        decisions,
        comparing,
        transfers,
        catalog,
        jobs,
        tokens,
        pruning,
    ):
        app.include_router(module.router, prefix=API_PREFIX)
    app.include_router(monitoring.router)
    app.add_middleware(limits.BodyLimit)
    app.add_middleware(monitoring.RequestTimer)
    problems.install(app)
    _describe_problems(app)
    return app


def _describe_problems(app: FastAPI) -> None:
    """FastAPI would file a `model` under application/json, so the schema is added by hand."""
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        description = generate()
        schema = Problem.model_json_schema(ref_template="#/components/schemas/{model}")
        description["components"]["schemas"] |= schema.pop("$defs") | {"Problem": schema}
        return description

    app.openapi = openapi  # type: ignore[method-assign]
