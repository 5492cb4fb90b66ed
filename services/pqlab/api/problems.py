"""Every error as an RFC 9457 problem."""

import logging
from collections.abc import Mapping, Sequence
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from pqlab.errors import BadInputError, ConflictError, GoneError, NotFoundError
from pqlab.store.database import UNAVAILABLE, is_full
from pqlab_spec.common import Mistake, Problem, printable

MEDIA_TYPE = "application/problem+json"

_STATUSES = {
    NotFoundError: HTTPStatus.NOT_FOUND,
    ConflictError: HTTPStatus.CONFLICT,
    GoneError: HTTPStatus.GONE,
}

log = logging.getLogger(__name__)


def install(app: FastAPI) -> None:
    for kind in (*_STATUSES, *UNAVAILABLE, BadInputError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _answer)
    app.add_exception_handler(Exception, _answer)


def problem(
    status: int,
    detail: str,
    errors: Sequence[Mistake] = (),
    headers: Mapping[str, str] | None = None,
) -> Response:
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail, errors=[*errors])
    return Response(body.model_dump_json(), status, headers, MEDIA_TYPE)


async def _answer(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        first, *more = (
            Mistake(field=printable(".".join(map(str, each["loc"][1:]))), message=each["msg"])
            for each in error.errors()[:20]
        )
        error = BadInputError(first.field, first.message, *more)
    if isinstance(error, BadInputError):
        return problem(HTTPStatus.UNPROCESSABLE_ENTITY, str(error), error.mistakes)
    if isinstance(error, HTTPException):
        return problem(error.status_code, error.detail, headers=error.headers)
    if isinstance(error, UNAVAILABLE):
        log.warning("the database is unavailable: %s", getattr(error, "orig", error))
        request.app.state.control.note_outage()
        detail = "the database is unavailable; try again shortly"
        if is_full(error):
            detail = "the database's disk is full; make room on it"
        return problem(HTTPStatus.SERVICE_UNAVAILABLE, detail, headers={"Retry-After": "5"})
    if type(error) in _STATUSES:
        return problem(_STATUSES[type(error)], str(error))
    return problem(HTTPStatus.INTERNAL_SERVER_ERROR, "a fault in pqlab; the server's log has more")
