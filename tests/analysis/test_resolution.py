import re

import numpy as np
import pytest

from pqlab.analysis import paired
from tests.calibration import scoring


@pytest.mark.parametrize("noise", [0.005, 0.1])
def test_the_smallest_resolved_difference_is_found_about_nine_times_in_ten(noise):
    cases, baselines = 1 + noise * np.random.default_rng(0).standard_normal((2, 400, 30))
    claimed = [
        paired.smallest_resolved(r.interval, 30) for r in paired.of_each_mean(cases, baselines)
    ]
    slowed = cases * (1 + np.median(claimed))
    verdicts = [scoring.verdict(*twins, "mean") for twins in zip(slowed, baselines, strict=True)]
    assert verdicts.count("higher") / 400 == pytest.approx(0.9, abs=0.06)


def test_calibration_notices_drift_and_that_spread_takes_it_in():
    generator = np.random.default_rng(0)
    drifting = 10 + generator.standard_normal((100, 1)) + generator.standard_normal((100, 30)) / 10
    assert scoring.time_coverage(drifting) < 20
    assert scoring.time_coverage(scoring.spread_out(drifting)) > 88


def test_doctor_says_what_this_machine_can_resolve(pqlab):
    lines = re.findall(
        r"(ML-\S+ \w+): (?:a difference of [\d.]+%|too noisy)", pqlab("doctor", "--noise").stdout
    )
    assert len(set(lines)) == 6
