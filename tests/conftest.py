import os
from contextlib import closing

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("tests.support")

from tests.support.cli import Pqlab  # noqa: E402
from tests.support.lab import Lab  # noqa: E402
from tests.support.services import PostgreSQL, Redis  # noqa: E402

# Tests share the machine with one another, so a free core may never come.
os.environ["PQLAB_WAIT_SECONDS"] = "0"

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("quick")


@pytest.fixture
def pqlab(tmp_path):
    with closing(Pqlab(tmp_path)) as command:
        yield command


@pytest.fixture(scope="session")
def postgresql(tmp_path_factory):
    server = PostgreSQL(tmp_path_factory.mktemp("postgresql"))
    yield server
    server.stop()


@pytest.fixture
def redis_server(tmp_path_factory):
    server = Redis(tmp_path_factory.mktemp("redis"))
    server.start()
    yield server
    server.stop()


@pytest.fixture(params=["sqlite", "postgresql"])
def lab(request, tmp_path):
    """A control plane on each kind of store, with no HTTP and no worker."""
    url = (
        None if request.param == "sqlite" else request.getfixturevalue("postgresql").new_database()
    )
    with closing(Lab(tmp_path, url)) as made:
        yield made


@pytest.fixture
def local_lab(tmp_path):
    """As `lab`, for what does not depend on the kind of store."""
    with closing(Lab(tmp_path, None)) as made:
        yield made
