"""Real experiments at the default rounds, through a real server and a standing worker."""

import json
from collections import defaultdict
from dataclasses import dataclass
from subprocess import DEVNULL

import numpy as np

from tests.benchmarks.common import fresh_pqlab
from tests.support.cli import until
from tests.support.server import Server

TWINS = {"replicate": [1, 2]}
KEMS = {
    "workload": "kem",
    "matrix": [{"algorithm": "ML-KEM-768", **TWINS}, {"algorithm": ["ML-KEM-512", "X25519"]}],
    # All are compared, so that all alternate.
    "baseline": {"algorithm": "ML-KEM-768", "replicate": 1},
}
SIGNATURES = {
    "workload": "signature",
    "matrix": {"algorithm": "ML-DSA-44", **TWINS},
    "baseline": {"replicate": 1},
}


@dataclass
class Run:
    # Both by metric: what it is compared by, and each round's value by algorithm and replicate.
    statistic: dict
    rounds: dict


def experiments(count):
    """That many of each kind. The kinds take turns, so that each spans the whole time."""
    with fresh_pqlab() as pqlab:
        api = Server(pqlab)
        pqlab.environment["PQLAB_TOKEN"] = api.token
        pqlab.start("worker", "--pool=calibration", "--server", api.url, stderr=DEVNULL)
        until(lambda: len(api.get("/catalog")["pools"]) > 1, "the worker")
        runs = [
            _run(api, api.submit(**spec, targets="calibration"))
            for _ in range(count)
            for spec in (KEMS, SIGNATURES)
        ]
    return runs[::2], runs[1::2]


def _run(api, experiment):
    # The event stream waits without asking again and again beside the measurement.
    api.http.get(f"/experiments/{experiment}/events").raise_for_status()
    results = api.results(experiment)
    assert results["status"] == "succeeded", results["failures"]
    timings = (each for each in results["results"] if each["unit"] == "ns")
    statistic = {each["metric"]: each["statistic"] for each in timings}
    rounds = defaultdict(lambda: defaultdict(list))
    for line in api.http.get(f"/experiments/{experiment}/samples").text.splitlines():
        series = json.loads(line)
        if series["unit"] == "ns":
            case, metric = series["case"], series["metric"]
            value = getattr(np, statistic[metric])(series["values"])
            rounds[metric][case["algorithm"], case["replicate"]].append(value)
    arrays = {m: {case: np.array(v) for case, v in by.items()} for m, by in rounds.items()}
    return Run(statistic, arrays)
