from contextlib import closing

import pytest

from tests.support.cli import Pqlab
from tests.support.server import Server


@pytest.fixture(scope="session")
def api(tmp_path_factory):
    with closing(Pqlab(tmp_path_factory.mktemp("api"))) as pqlab:
        yield Server(pqlab)
