"""`make calibrate`: how often pqlab's verdicts and intervals are right, on this machine's timings.

It takes about 45 minutes; leave the machine alone. Arguments narrow it: `quiet` or `load`, and a
number of experiments other than 100.
"""

import sys
from contextlib import nullcontext

from tests.benchmarks.speed_kem import bursty_load
from tests.calibration import collecting, scoring

CONDITIONS = {"quiet": nullcontext, "load": bursty_load}

count = next((int(each) for each in sys.argv[1:] if each.isdigit()), 100)
missed = False
for condition in [each for each in sys.argv[1:] if each in CONDITIONS] or CONDITIONS:
    with CONDITIONS[condition]():
        kems, signatures = collecting.experiments(count)
    print(f"{condition}, in 100 (from {count} experiments):")
    for figure in scoring.figures(kems, signatures):
        print(figure, flush=True)
        missed |= not figure.met
sys.exit(missed)
