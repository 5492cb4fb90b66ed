import json

import numpy as np
import pytest
from scipy import stats
from sqlalchemy import delete

from pqlab.analysis import unpaired
from pqlab.comparing import contrasts, history, twins
from pqlab.errors import BadInputError, NotFoundError
from pqlab.reports import contrasts as views
from pqlab.store.tables import AnalysisRow, PlanRow
from tests.support.runs import finished

EARLIER = [100, 101, 99, 100.5, 99.5]


def compare(lab, a, b, fail_above=None):
    return contrasts.compare(lab.database, a, b, fail_above)


def test_a_timing_gets_a_ratio_but_no_verdict_until_five_earlier_runs_give_the_spread(lab):
    *_, fourth = (finished(lab, time) for time in EARLIER[:4])
    fifth = finished(lab, 200)
    early = compare(lab, fourth, fifth, 2)
    time, size = early.comparisons
    assert time.ratio == pytest.approx(200 / 100.5)
    assert (time.verdict, time.ci, time.runs, time.paired) == (None, None, 4, False)
    assert size.verdict == "same"
    assert early.gate.outcome == "undecided"
    assert "needs 5 earlier runs" in early.gate.message
    # Neither later runs nor another machine's count.
    finished(lab, 100)
    finished(lab, 100, cpu="another chip")
    assert compare(lab, fourth, fifth).comparisons[0].runs == 4


@pytest.mark.parametrize(
    ("time", "verdict", "outcome"),
    [(110, "higher", "failed"), (103, "inconclusive", "passed"), (90, "lower", "passed")],
)
def test_the_gate_fails_only_when_the_whole_interval_is_past_the_threshold(
    local_lab, time, verdict, outcome
):
    first, *_ = [finished(local_lab, each) for each in EARLIER]
    compared = compare(local_lab, first, finished(local_lab, time), 2)
    found = compared.comparisons[0]
    half = stats.t.ppf(0.975, 4) * np.log(EARLIER).std(ddof=1) * 2**0.5
    assert found.ci == pytest.approx(time / 100 * np.exp([-half, half]))
    assert (found.verdict, compared.gate.outcome) == (verdict, outcome)


def test_intervals_between_runs_hold_together_in_nineteen_comparisons_of_twenty():
    random = np.random.default_rng(1)
    missed = 0
    for _ in range(1000):
        runs = np.exp(random.normal(0, 0.05, (3, 6)))
        pairs = [[unpaired.Reading(r[n], None, r[:5]) for n in (5, 4)] for r in runs]
        intervals = [unpaired.of_runs(*pair, family=3).interval for pair in pairs]
        missed += any(not low <= 1 <= high for low, high in intervals)
    assert 15 <= missed <= 60


def test_a_noisy_run_is_trusted_no_more_than_its_own_interval():
    steady = unpaired.Reading(100, (99.9, 100.1), EARLIER)
    assert unpaired.of_runs(unpaired.Reading(110, (109, 111), EARLIER), steady, 1).interval[0] > 1
    assert unpaired.of_runs(unpaired.Reading(110, (90, 130), EARLIER), steady, 1).interval[0] < 1


def test_constants_are_compared_exactly_and_need_no_history(local_lab):
    a, b = finished(local_lab, size=1000), finished(local_lab, size=1021)
    compared = compare(local_lab, a, b, 2)
    assert (compared.comparisons[1].verdict, compared.gate.outcome) == ("higher", "failed")
    assert compare(local_lab, a, b, 2.2).gate.regressions == 0
    assert compare(local_lab, finished(local_lab, size=0), b, 50).gate.outcome == "failed"


def test_unlike_units_and_unlike_algorithms_are_never_divided(local_lab):
    a = finished(local_lab)
    compared = compare(local_lab, a, finished(local_lab, unit="cycles"))
    assert [each.metric for each in compared.comparisons] == ["public_key_size"]
    assert [side.unmatched[0].unit for side in (compared.a, compared.b)] == ["ns", "cycles"]
    assert "A gives ns where B gives cycles" in compared.notes[0]
    kyber = finished(local_lab, matrix={"algorithm": "Kyber768"})
    assert compare(local_lab, a, kyber).comparisons == []


def test_two_testbeds_are_compared_by_their_newest_figures(lab):
    ids = [finished(lab, time, cpu=cpu) for time, cpu in ((50, "x"), (100, "x"), (300, "y"))]
    x, _, y = (lab.results(each).results[0].testbed for each in ids)
    time, _ = compare(lab, x, y).comparisons
    assert (time.ratio, time.verdict, time.baseline_testbed) == (pytest.approx(3), None, x)
    assert compare(lab, f"{ids[0]}@{x}", f"{ids[2]}@a").comparisons[0].ratio == pytest.approx(6)
    with pytest.raises(BadInputError, match="unknown testbed or target"):
        compare(lab, f"{ids[0]}@{y}", y)
    with pytest.raises(NotFoundError, match="no experiment or testbed"):
        compare(lab, "nothing", y)


def test_what_was_changed_between_two_experiments_does_not_keep_their_cases_apart(local_lab):
    a, b = (
        finished(local_lab, [10 * n, 20], matrix={"algorithm": ["X25519", "P-256"], "replicate": n})
        for n in (1, 2)
    )
    compared = compare(local_lab, a, b)
    assert [round(c.ratio, 6) for c in compared.comparisons if c.metric == "encaps"] == [2, 1]
    assert views.lines(compared)[0].case == "X25519, replicate 1 → 2"


def test_a_stored_result_that_lacks_a_factor_compares_at_that_factors_default(local_lab):
    old = finished(local_lab, 100)
    with local_lab.database.writing() as session:
        row = session.get(PlanRow, old)
        row.document = json.dumps(
            json.loads(row.document) | {"cases": [{"algorithm": "ML-KEM-768"}]}
        )
        session.execute(delete(AnalysisRow))
    new = finished(local_lab, [110, 500], matrix={"algorithm": "ML-KEM-768", "replicate": [1, 2]})
    time, _ = compare(local_lab, old, new).comparisons
    assert time.case == time.baseline
    assert time.baseline_value == pytest.approx(100)
    (found,) = history.of_experiment(local_lab.database, new, "encaps", range(1))
    assert [run.experiment for run in found.runs] == [old, new]


@pytest.mark.parametrize(("time", "outcome"), [(110, "failed"), (101.8, "passed"), (80, "passed")])
def test_the_paired_gate_judges_each_case_against_its_twin(local_lab, time, outcome):
    matrix = {"algorithm": "ML-KEM-768", "replicate": [1, 2]}
    run = finished(local_lab, [100, time], matrix=matrix, baseline={"replicate": 1})
    compared = twins.compare(local_lab.database, run, 2)
    assert (compared.gate.outcome, compared.comparisons[0].paired) == (outcome, True)
    assert compared.comparisons[0].ratio == pytest.approx(time / 100, rel=0.002)


def test_markdown_puts_regressions_first_and_keeps_names_as_text(local_lab):
    a = finished(local_lab, name="<img src=x> | *a* [b](c) @all")
    text = views.as_markdown(compare(local_lab, a, finished(local_lab, size=2368), 2))
    assert text.startswith("### The gate failed")
    assert r"\<img src=x\> \| \*a\* \[b\](c) \@all" in text
    first, second = (line for line in text.splitlines() if "ML-KEM-768" in line)
    assert "**2.00×** | **regression**" in first
    assert "ns" in second
    assert "| A, measured | B, measured |" in text
