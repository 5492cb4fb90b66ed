import numpy as np
import pytest
from scipy import stats

from pqlab.analysis import sequential
from pqlab.analysis.sequential import Look, is_past


def look(ratio, reach):
    return Look(ratio, (ratio / (1 + reach), ratio * (1 + reach)), 17)


def test_rounds_double_three_times_and_never_pass_a_thousand():
    assert sequential.schedule(30) == [30, 60, 120, 240]
    assert sequential.schedule(500) == [500, 1000]


@pytest.mark.parametrize("upwards", [True, False])
def test_the_number_of_figures_makes_failing_harder_and_passing_no_harder(upwards):
    limit, worse = (1.02, 1.035) if upwards else (0.98, 0.965)
    assert is_past([look(worse, 0.012)], limit, upwards, planned=1, family=1) is True
    assert is_past([look(worse, 0.012)], limit, upwards, planned=1, family=100) is None
    assert is_past([look(1, 0.019)], limit, upwards, planned=1, family=100) is False
    assert is_past([look(1, 0.019)], limit, upwards, planned=4, family=1) is None


def test_only_evidence_of_a_regression_undoes_a_pass():
    assert is_past([look(1, 0.005), look(1.02, 0.1)], 1.02, True, 4, 1) is False
    assert is_past([look(1, 0.005), look(1.1, 0.005)], 1.02, True, 4, 1) is True


def test_at_the_limit_each_error_stays_under_one_in_forty_over_all_looks():
    tries, sizes = 3000, sequential.schedule(30)
    logs = np.random.default_rng(1).normal(np.log(1.02), 0.03, (tries, sizes[-1]))
    at = []
    for size in sizes:
        centres = logs[:, :size].mean(axis=1)
        ends = stats.t.interval(0.95, size - 1, centres, stats.sem(logs[:, :size], axis=1))
        at.append([Look(r, (lo, hi), size - 1) for r, lo, hi in np.exp([centres, *ends]).T])
    outcomes = []
    for looks in zip(*at, strict=True):
        so_far = (is_past(looks[:count], 1.02, True, len(sizes), 1) for count in (1, 2, 3, 4))
        outcomes.append(next((each for each in so_far if each is not None), None))
    assert 0.01 < outcomes.count(True) / tries < 0.027
    assert 0.01 < outcomes.count(False) / tries < 0.027
