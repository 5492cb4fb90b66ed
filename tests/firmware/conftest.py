from contextlib import closing, contextmanager

import pytest

from tests.support.firmware import Console, emulate


@contextmanager
def _pair(chip):
    with emulate(chip, pair=True) as emulator:
        first, second = map(Console, emulator.ports)
        with closing(first), closing(second):
            yield emulator, first, second


@pytest.fixture(scope="session")
def pair():
    """`with pair(chip) as (emulator, first, second)`"""
    return _pair
