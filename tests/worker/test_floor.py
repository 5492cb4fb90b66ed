import platform
import random

import pytest

from pqlab_worker.floor import Floor
from pqlab_worker.probe import Probe

FREE = 0.2


def floor_of(readings, known=None):
    floor = Floor(known)
    for each in readings:
        floor.add(each)
    floor.update()
    return floor


def free(count, at=FREE):
    draw = random.Random(1)
    return [at * draw.gauss(1, 0.003) for _ in range(count)]


def shared(count):
    draw = random.Random(2)
    return [FREE * draw.uniform(1.13, 1.8) for _ in range(count)]


def test_the_floor_is_found_when_the_core_is_seldom_free():
    interrupted = [0.7 * FREE, 0.9 * FREE]
    floor = floor_of(free(170) + shared(8000) + interrupted)
    assert floor.value == pytest.approx(FREE, rel=0.005)
    assert [floor.is_reached(FREE * each) for each in (0.9, 1.02, 1.05)] == [False, True, False]


def test_a_core_that_is_shared_throughout_shows_no_floor():
    floor = floor_of(shared(100_000))
    assert floor.value is None
    assert not floor.is_reached(1.13 * FREE)


def test_a_steady_neighbour_is_no_floor_if_the_core_was_ever_faster():
    assert floor_of(free(1000, at=1.2 * FREE) + free(80)).value is None
    assert floor_of(free(1000, at=1.2 * FREE), known=FREE).value == FREE


@pytest.mark.skipif(platform.machine() != "x86_64", reason="other cores may be this narrow")
def test_a_steady_neighbour_is_no_floor_if_no_core_is_that_narrow():
    assert floor_of(free(1000, at=1 / 3)).value is None


def test_a_lower_floor_replaces_the_known_one():
    assert floor_of(free(1000), known=1.2 * FREE).value == pytest.approx(FREE, rel=0.005)


def test_the_real_probe_reads_what_a_core_can_do():
    probe = Probe()
    readings = sorted((probe.read() for _ in range(1000)), key=lambda each: each.sharing)
    assert 0.2 < readings[100].ghz < 8
    assert 1 / 8.5 < readings[100].sharing < 1  # it has eight chains, and no core does under one
