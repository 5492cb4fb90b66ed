"""Every error as an RFC 9457 problem."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from http import HTTPStatus
from itertools import islice

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import compile_path

from pqlab.errors import BadInputError, ConflictError, GoneError, NotFoundError, TooManyError
from pqlab.store.database import UNAVAILABLE, is_full
from pqlab_spec.common import Mistake, Problem, printable

MEDIA_TYPE = "application/problem+json"
RETRY = {"Retry-After": "5"}

_STATUSES = {
    NotFoundError: HTTPStatus.NOT_FOUND,
    ConflictError: HTTPStatus.CONFLICT,
    GoneError: HTTPStatus.GONE,
}

log = logging.getLogger(__name__)


def install(app: FastAPI) -> None:
    of_requests = (HTTPException, RequestValidationError, ClientDisconnect)
    for kind in (*_STATUSES, *UNAVAILABLE, *of_requests, BadInputError, TooManyError, Exception):
        app.add_exception_handler(kind, _answer)


def problem(
    status: int,
    detail: str,
    errors: Sequence[Mistake] = (),
    headers: Mapping[str, str] | None = None,
) -> Response:
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail, errors=[*errors])
    return Response(body.model_dump_json(), status, headers, MEDIA_TYPE)


def as_bad_input(found: Iterable[tuple[Sequence[int | str], str]]) -> BadInputError:
    """From pydantic's places and messages."""
    first, *more = (
        Mistake(field=printable(".".join(map(str, place))[:200]), message=printable(message))
        for place, message in islice(found, 20)
    )
    return BadInputError(first.field, first.message, *more)


def _allowed(request: Request) -> dict[str, str]:
    """Starlette would name the methods of only one of a path's routes."""
    for template, operations in request.app.openapi()["paths"].items():
        if compile_path(template)[0].match(request.scope["path"]):
            return {"Allow": ", ".join(operations).upper()}
    return {}


async def _answer(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        error = as_bad_input((each["loc"][1:], each["msg"]) for each in error.errors())
    if isinstance(error, BadInputError):
        return problem(HTTPStatus.UNPROCESSABLE_ENTITY, str(error), error.mistakes)
    if isinstance(error, HTTPException):
        headers = error.headers
        if error.status_code == HTTPStatus.METHOD_NOT_ALLOWED:
            headers = _allowed(request) or headers
        return problem(error.status_code, error.detail, headers=headers)
    if isinstance(error, TooManyError):
        return problem(HTTPStatus.TOO_MANY_REQUESTS, str(error), headers=RETRY)
    if isinstance(error, ClientDisconnect):
        return problem(HTTPStatus.BAD_REQUEST, "the body was cut short")
    if isinstance(error, UNAVAILABLE):
        log.warning("the database is unavailable: %s", getattr(error, "orig", error))
        request.app.state.control.note_outage()
        detail = "the database is unavailable; try again shortly"
        if is_full(error):
            detail = "the database's disk is full; make room on it"
        return problem(HTTPStatus.SERVICE_UNAVAILABLE, detail, headers=RETRY)
    if type(error) in _STATUSES:
        return problem(_STATUSES[type(error)], str(error))
    # Uvicorn closes the connection after a fault, so the client must not use it again.
    detail = "a fault in pqlab; the server's log has more"
    return problem(HTTPStatus.INTERNAL_SERVER_ERROR, detail, headers={"Connection": "close"})
