"""`make calibrate`: how often pqlab's intervals and verdicts are right, on this machine.

It takes about 40 minutes; leave the machine alone.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.speed_kem import bursty_load
from tests.calibration import collecting, scoring

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("condition", nargs="?", choices=["quiet", "load"], help="only this one")
parser.add_argument("count", nargs="?", type=int, default=100, help="runs of KEMs when quiet")
parser.add_argument("--only", choices=collecting.KINDS, help="one kind of experiment")
parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the raw runs there")
parser.add_argument("--score", type=Path, metavar="FOLDER", help="analyse kept runs again")
asked = parser.parse_args()
kinds = [asked.only] if asked.only else [*collecting.KINDS]
beside_load = [kind for kind in kinds if kind in collecting.BESIDE_LOAD]

with tempfile.TemporaryDirectory() as temporary:
    folder = (asked.score or asked.keep or Path(temporary)).absolute()
    if not asked.score:
        folder.mkdir(exist_ok=True)
        with collecting.laboratory(folder) as api:
            if asked.condition != "load":
                collecting.collect(api, folder, "quiet", kinds, asked.count)
            if asked.condition != "quiet":
                with bursty_load():
                    collecting.collect(api, folder, "load", beside_load, asked.count / 2)
    missed = False
    for (condition, kind), runs in scoring.runs_in(folder / "home").items():
        print(f"{kind}, {condition}, {len(runs)} runs:")
        for figure in scoring.figures(kind, runs):
            print(f"  {figure}", flush=True)
            missed |= not figure.met
sys.exit(missed)
