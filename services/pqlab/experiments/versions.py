"""What is computed and kept is outdated by any change to the code that computed it."""

import hashlib
from functools import cache
from pathlib import Path

from pqlab_spec import __version__

_ANALYSING = ("algorithms", "analysis", "experiments", "workloads")


@cache
def of_analysis(*further_packages: str) -> str:
    root, digest = Path(__file__).parents[1], hashlib.sha256()
    for package in (*_ANALYSING, *further_packages):
        for source in sorted((root / package).rglob("*.py")):
            digest.update(source.read_bytes())
    return f"{__version__}/{digest.hexdigest()[:12]}"
