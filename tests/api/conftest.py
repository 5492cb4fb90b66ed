from contextlib import closing

import pytest

from tests.support.cli import Pqlab
from tests.support.guarded import idle_server
from tests.support.server import Server


@pytest.fixture(scope="session")
def api(tmp_path_factory):
    with closing(Pqlab(tmp_path_factory.mktemp("api"))) as pqlab:
        yield Server(pqlab)


@pytest.fixture(scope="session")
def idle(tmp_path_factory):
    with idle_server(tmp_path_factory.mktemp("idle")) as server:
        yield server
