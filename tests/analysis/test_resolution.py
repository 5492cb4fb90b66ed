import re

import numpy as np
import pytest

from pqlab.analysis import paired
from tests.calibration import scoring
from tests.support import invented


@pytest.mark.parametrize("noise", [0.005, 0.1])
def test_the_smallest_resolved_difference_is_found_about_nine_times_in_ten(noise):
    cases, baselines = 1 + noise * np.random.default_rng(0).standard_normal((2, 400, 30))
    claimed = [
        paired.smallest_resolved(r.interval, 30) for r in paired.of_each_mean(cases, baselines)
    ]
    slowed = cases * (1 + np.median(claimed))
    verdicts = [
        paired.verdict(r.interval, r.p, r.value > 1) for r in paired.of_each_mean(slowed, baselines)
    ]
    assert verdicts.count("higher") / 400 == pytest.approx(0.9, abs=0.06)


def test_calibration_notices_intervals_that_miss_the_median_of_all_runs():
    runs = [(True, invented.result({}, "encaps", value)) for value in (90, 99.5, 100, 100.5, 110)]
    assert scoring.holds(runs) == [False, True, True, True, False]


def test_doctor_says_what_this_machine_can_resolve(pqlab):
    lines = re.findall(
        r"(ML-\S+ \w+): (?:a difference of [\d.]+%|too noisy)", pqlab("doctor", "--noise").stdout
    )
    assert len(set(lines)) == 6
