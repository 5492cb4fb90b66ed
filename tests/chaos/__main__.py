"""`make chaos`: seeded faults against a cluster's processes, then against one machine's."""

import argparse
import os
import shutil
import signal
import sys
import tempfile
import time
from contextlib import closing
from functools import partial
from pathlib import Path

from . import machine

FAULTS = {"cluster": 200, "one-machine": 40}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--site", choices=FAULTS, help="only this one")
    parser.add_argument("--faults", type=int, help=f"instead of {FAULTS}")
    parser.add_argument("--minutes", type=int, default=20, help="after which the run fails")
    options = parser.parse_args()
    machine.enter()
    signal.signal(signal.SIGALRM, _give_up)
    signal.alarm(60 * options.minutes)
    names = [options.site] if options.site else FAULTS
    passed = [_run(name, options.seed, options.faults or FAULTS[name]) for name in names]
    return 0 if all(passed) else 1


def _run(name, seed, count):
    # Slow to import, and not needed outside the namespaces.
    from . import faults, sites, storm

    say = partial(print, f"{name}:", flush=True)
    folder, began = Path(tempfile.mkdtemp(prefix="pqlab-chaos-")), time.monotonic()
    say(f"seed {seed}; logs in {folder}, kept if it fails")
    with closing(sites.BY_NAME[name](folder)) as site:
        wrong = storm.weather(site, faults.schedule(name, seed, count), say)
    for line in wrong:
        say("WRONG:", line)
    if not wrong:
        say(f"nothing was lost ({time.monotonic() - began:.0f} s)")
        shutil.rmtree(folder)
    return not wrong


def _give_up(*_):
    print("out of time", flush=True)
    os._exit(1)  # every process ends with the namespace


sys.exit(main())
