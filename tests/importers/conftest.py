from contextlib import closing

import pytest

from tests.support.lab import Lab


@pytest.fixture
def empty(tmp_path):
    """Another home."""
    with closing(Lab(tmp_path / "empty", None)) as made:
        yield made
