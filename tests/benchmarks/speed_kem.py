"""pqlab beside liboqs's own speed_kem, both at their defaults. Takes about eight minutes."""

import multiprocessing
import os
import random
import re
import subprocess
import time
from contextlib import contextmanager, nullcontext

import numpy as np

from tests.benchmarks.common import Figure, fresh_pqlab, timed
from tests.support.cli import pick
from tests.support.liboqs_tools import speed_test

BASELINE, *OTHERS = KEMS = ["ML-KEM-512", "ML-KEM-768", "ML-KEM-1024", "FrodoKEM-640-AES"]
OPERATIONS = ["keygen", "encaps", "decaps"]
RUNS = 4


def figures():
    with fresh_pqlab() as pqlab:
        speed_kem = speed_test("speed_kem", pqlab.folder)
        for condition, load in (("quiet", nullcontext), ("bursty load", bursty_load)):
            ours, theirs = [], []
            with load():
                for _ in range(RUNS):
                    ours.append(timed(lambda: pqlab_ratios(pqlab)))
                    theirs.append(timed(lambda: speed_kem_ratios(speed_kem)))
            (our_spread, our_time), (their_spread, their_time) = map(summary, (ours, theirs))
            yield Figure(f"{condition}: wall time over speed_kem's", our_time / their_time, 0, 0.2)
            yield Figure(f"{condition}: pqlab's ratios vary by, %", 100 * our_spread)
            yield Figure(f"{condition}: speed_kem's ratios vary by, %", 100 * their_spread)
            yield Figure(f"{condition}: ours over theirs", our_spread / their_spread, 0, 1 / 3)


def summary(runs):
    """The ratios' relative standard deviation between runs, averaged, and the mean wall time."""
    ratios, seconds = zip(*runs, strict=True)
    return np.log(ratios).std(axis=0, ddof=1).mean(), np.mean(seconds)


def pqlab_ratios(pqlab):
    found = pqlab.run(workload="kem", matrix={"algorithm": KEMS}, baseline={"algorithm": BASELINE})
    return [
        pick(found["comparisons"], operation, algorithm=kem)["ratio"]
        for kem in OTHERS
        for operation in OPERATIONS
    ]


def speed_kem_ratios(speed_kem):
    means = {}
    for kem in KEMS:
        printed = subprocess.check_output([speed_kem, kem], text=True)
        for operation in OPERATIONS:
            means[kem, operation] = float(
                re.search(rf"^{operation} +\|.*?\|.*?\| *([\d.]+)", printed, re.MULTILINE)[1]
            )
    return [means[kem, op] / means[BASELINE, op] for kem in OTHERS for op in OPERATIONS]


@contextmanager
def bursty_load():
    """Every core busy half of the time, in bursts of 0.1 to 2 s."""
    spinners = [multiprocessing.Process(target=spin, daemon=True) for _ in range(os.cpu_count())]
    for spinner in spinners:
        spinner.start()
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.terminate()


def spin():
    lengths = random.Random(0)
    moment = time.monotonic()
    while True:
        moment += lengths.uniform(0.1, 2)
        while time.monotonic() < moment:
            pass
        moment += lengths.uniform(0.1, 2)
        time.sleep(max(moment - time.monotonic(), 0))
