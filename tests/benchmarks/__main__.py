"""`make bench`: runs each module here that has `figures()`. Leave the machine alone meanwhile."""

import importlib
import pkgutil
import sys
from pathlib import Path

names = [m.name for m in pkgutil.iter_modules([str(Path(__file__).parent)]) if m.name != "__main__"]
if unknown := set(sys.argv[1:]) - set(names):
    sys.exit(f"no benchmark is called {unknown.pop()}; choose from {', '.join(names)}")

missed = False
for name in sys.argv[1:] or names:
    module = importlib.import_module(f"tests.benchmarks.{name}")
    for figure in getattr(module, "figures", list)():
        print(figure, flush=True)
        missed |= not figure.met
sys.exit(missed)
