"""Needs a cluster: tools/cluster/test.sh .venv/bin/python -m tests.benchmarks cluster"""

import os
import statistics
import sys
import time

import numpy as np

from tests.benchmarks.common import Figure, fresh_pqlab
from tests.support.cli import pick, until
from tests.support.release import Release

JOB = {"workload": "kem", "matrix": {"algorithm": "ML-KEM-768"}, "rounds": 30}
METRICS = ("keygen", "encaps", "decaps")
ALTERNATIONS = 15


def figures():
    if not os.environ.get("PQLAB_OWN_CLUSTER"):
        print(f"skipped. {__doc__}", file=sys.stderr)
        return
    with fresh_pqlab() as pqlab, Release(pqlab.folder).installed() as release:
        api, waits, ratios = release.api, [], []
        for _ in range(ALTERNATIONS):
            start, experiment = time.monotonic(), api.submit(**JOB, targets="b")
            until(lambda: api.state(experiment)["rounds_done"])  # noqa: B023
            waits.append(time.monotonic() - start)
            time.sleep(1.5)  # so that our polling does not disturb it
            in_pod = medians(api.results(experiment))
            ratios.append(in_pod / medians(pqlab.run(**JOB)))
        yield Figure(
            "submission to the first stored round, median seconds", statistics.median(waits)
        )
        yield Figure("the same, at worst", max(waits), at_most=20)
        for metric, each in zip(METRICS, np.transpose(ratios), strict=True):
            yield Figure(f"{metric} in a pod over bare, median", np.median(each), 0.95, 1.05)
            yield Figure("  its interquartile range", np.subtract(*np.quantile(each, [0.75, 0.25])))
        status = release.kubectl(
            "exec", "deploy/pqlab-api", "--", "grep", "VmRSS", "/proc/1/status"
        )
        yield Figure("the API at rest, MB", int(status.split()[1]) * 1024 / 1e6, at_most=250)


def medians(found):
    return np.array([pick(found["results"], metric)["median"] for metric in METRICS])
