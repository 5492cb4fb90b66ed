from contextlib import closing

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("tests.support")

from tests.support.cli import Pqlab  # noqa: E402

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("quick")


@pytest.fixture
def pqlab(tmp_path):
    with closing(Pqlab(tmp_path)) as command:
        yield command
