"""`make fuzz`: fuzzes each parser for that many seconds, which its implementations share."""

import argparse
import shutil
import subprocess
import sys
from functools import partial

from tools.native.cache import cache_root, use_installed_compilers

from . import fuzzers

PARSERS = {
    "tls": {"tls": partial(fuzzers.rust, "pqlab-kemtls")},
    "olm": {"olm": partial(fuzzers.rust, "pqlab-matrix")},
    "chain": {
        "chain-cpp": fuzzers.chain_cpp,
        "chain-go": fuzzers.chain_go,
        "chain-python": partial(fuzzers.python, "chain"),
    },
    "frames": {"frames-c": fuzzers.frames_c, "frames-python": partial(fuzzers.python, "frames")},
    "importers": {"importers": partial(fuzzers.python, "importers")},
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--seconds", type=int, default=600)
parser.add_argument("only", nargs="*")
options = parser.parse_args()
names = sorted({*PARSERS, *(name for each in PARSERS.values() for name in each)})
if unknown := set(options.only) - set(names):
    sys.exit(f"no fuzzer is called {unknown.pop()}; choose from {', '.join(names)}")

use_installed_compilers()
failed = False
for subject, implementations in PARSERS.items():
    for name, fuzz in implementations.items():
        if options.only and not {subject, name} & set(options.only):
            continue
        # Keys are made anew, so the corpus of an earlier run would be refused at the door.
        folder = cache_root().absolute() / "fuzz" / name
        shutil.rmtree(folder, ignore_errors=True)
        (folder / "corpus").mkdir(parents=True)
        # To the fuzzers, no seconds would mean no limit.
        seconds = max(options.seconds // len(implementations), 1)
        try:
            print(f"{name}: no fault in {seconds} s, {fuzz(folder, seconds)}", flush=True)
        except subprocess.CalledProcessError:
            print(f"{name}: FAILED; the log and any input at fault are in {folder}", flush=True)
            failed = True
sys.exit(failed)
