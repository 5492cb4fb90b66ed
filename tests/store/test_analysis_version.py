"""Pins the figures that this version of the analysis gives for some invented rounds.

To write them again: python -m tests.store.test_analysis_version
"""

import json
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from pqlab_spec.results import ANALYSIS
from tests.support import probed
from tests.support.lab import Lab

PINNED = Path(__file__).with_name(f"analysis_{ANALYSIS}.json")
CHANGED = f"""\
The same rounds no longer give the figures that analysis {ANALYSIS} gave, and people cite those.
If that version has been released, raise ANALYSIS in api-spec/pqlab_spec/results.py and say in
CHANGELOG.md what differs. Then, or if it has not: python -m tests.store.test_analysis_version"""


def handshakes(lab, shared):
    matrix, baseline = {"key_exchange": ["X25519", "ML-KEM-768"]}, {"key_exchange": "X25519"}

    def cycles(case):
        return {"client_cpu": 900_000 if case["key_exchange"] == "X25519" else 800_000}

    return probed.measure(lab, cycles, shared, workload="kemtls", matrix=matrix, baseline=baseline)


EXPERIMENTS = {
    "sometimes shared": lambda lab: probed.signatures(lab, 0.3),
    "always shared": lambda lab: probed.signatures(lab, 1),
    "study": lambda lab: probed.signatures(lab, 0.3, statistics="study"),
    "one core": lambda lab: handshakes(lab, 0.3),
    "several cores": lambda lab: handshakes(lab, None),
}


def figures(home):
    found = {}
    for name, run in EXPERIMENTS.items():
        with closing(Lab(home / name, None)) as lab:
            results = lab.results(run(lab))
        for each in results.results:
            intervals = *each.ci, *each.mean_ci
            figure = each.statistic, each.basis, each.value, each.all_slices, *intervals
            found[label(name, each)] = figure
        for each in results.comparisons:
            figure = each.statistic, each.verdict, each.ratio, each.p, *(each.ci or ())
            found[f"{label(name, each)}, ratio"] = figure
    return {name: [*map(rounded, each)] for name, each in found.items() if "_size" not in name}


def label(experiment, quantity):
    case = quantity.case.get("algorithm") or quantity.case["key_exchange"]
    return f"{experiment}: {case} {quantity.metric} in {quantity.unit}"


def rounded(figure):
    return float(f"{figure:.8g}") if isinstance(figure, float) else figure


def about(figure):
    return pytest.approx(figure, rel=1e-6) if isinstance(figure, float) else figure


def test_the_same_rounds_give_the_same_figures_until_the_version_is_raised(tmp_path):
    assert PINNED.exists(), CHANGED
    pinned = json.loads(PINNED.read_text())
    expected = {name: [*map(about, each)] for name, each in pinned.items()}
    assert figures(tmp_path) == expected, CHANGED


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        lines = [f"  {json.dumps(k)}: {json.dumps(v)}" for k, v in figures(Path(folder)).items()]
    PINNED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
