"""A server that measures nothing, and requests to it that are left half done."""

import json
import socket
from contextlib import closing, contextmanager
from http.client import HTTPResponse

from pqlab.store import tokens
from pqlab_spec.tokens import TokenRequest
from tests.support.cli import Pqlab
from tests.support.lab import Lab
from tests.support.server import Server


class IdleServer(Server):
    """It launches no workers, so experiments stay queued. `lab` works on the same store."""

    def __init__(self, pqlab, lab):
        super().__init__(pqlab)
        self.lab = lab

    def token_for(self, role, job_id=None):
        with self.lab.database.writing() as session:
            return tokens.create(session, TokenRequest(role=role), job_id).token

    def begin(self, method, path, token=None, length=None, body=b""):
        """A connection on which a request has begun."""
        lines = [f"{method} {path} HTTP/1.1", "Host: localhost"]
        lines += [f"Authorization: Bearer {token}"] if token else []
        lines += [f"Content-Length: {length}"] if length is not None else []
        connection = socket.create_connection(("127.0.0.1", int(self.port)), timeout=60)
        connection.sendall("\r\n".join([*lines, "", ""]).encode() + body)
        return connection


@contextmanager
def idle_server(folder, database_url=None, **environment):
    store = {"PQLAB_DATABASE_URL": database_url} if database_url else {}
    with (
        closing(Lab(folder / "home", database_url)) as lab,
        closing(Pqlab(folder, PQLAB_POOLS="{}", **store, **environment)) as pqlab,
    ):
        yield IdleServer(pqlab, lab)


def bearer(token):
    return {"Authorization": f"Bearer {token}"} if token else {}


def answer_on(connection):
    """Its status and headers, and the `detail` of a problem."""
    with closing(HTTPResponse(connection)) as response:
        response.begin()
        refused = response.getheader("Content-Type") == "application/problem+json"
        response.detail = json.loads(response.read())["detail"] if refused else None
    return response
