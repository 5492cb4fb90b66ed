"""Refusing a request body that is too large, before it is all in memory."""

from http import HTTPStatus

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pqlab.experiments import reading
from pqlab_spec import importing

UPLOAD_BYTES = 16_000_000


class BodyLimit:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        limit = UPLOAD_BYTES if scope.get("method") == "PUT" else reading.MAX_BYTES
        detail = f"the body may hold at most {limit // 1_000_000} MB"
        if scope.get("path", "").endswith("/imports"):
            # A form adds a little to its file, which the import itself then measures.
            limit, detail = importing.MAX_BYTES + 10_000, importing.TOO_LARGE
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, detail)
            return message

        await self._app(scope, counted, send)
