import numpy as np
import pytest

from pqlab.analysis import unpaired

STEADY = [100, 101, 99, 100.5, 99.5]


def test_each_end_of_a_ratio_joins_the_ends_that_push_it_that_way():
    case = unpaired.from_interval(200, (200 * np.exp(-0.03), 200 * np.exp(0.05)), 29)
    baseline = unpaired.from_interval(100, (100 * np.exp(-0.12), 100 * np.exp(0.04)), 29)
    assert unpaired.ratio(case, baseline).interval == pytest.approx(2 * np.exp([-0.05, 0.13]))
    assert unpaired.from_interval(100, (0, 200), 29) is None


@pytest.mark.parametrize("runs", [5, 20])
def test_an_interval_from_history_holds_nineteen_times_in_twenty(runs):
    held = 0
    for *earlier, b in np.exp(np.random.default_rng(1).normal(0, 0.05, (2000, runs + 1))):
        readings = (unpaired.from_history(each, None, earlier) for each in (b, earlier[-1]))
        low, high = unpaired.ratio(*readings).interval
        held += low <= 1 <= high
    assert 0.935 <= held / 2000 <= 0.985


def test_a_change_that_stayed_is_no_noise_but_a_stray_run_is():
    def reach(runs):
        return unpaired.from_history(100, None, runs).above

    assert reach([*STEADY, *(2 * each for each in STEADY)]) < reach(STEADY) < 0.05
    assert reach([*STEADY, 200, *STEADY]) > 0.3


def test_a_noisy_run_is_trusted_no_more_than_its_own_interval():
    assert unpaired.from_history(100, (90, 130), STEADY).above == pytest.approx(np.log(1.3))
