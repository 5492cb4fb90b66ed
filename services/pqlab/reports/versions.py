"""A kept report is outdated by any change to the code that made it."""

import hashlib
from functools import cache
from pathlib import Path

from pqlab_spec import __version__

_PACKAGES = ("algorithms", "analysis", "experiments", "reports", "workloads")


@cache
def of_code() -> str:
    root, digest = Path(__file__).parents[1], hashlib.sha256()
    for package in _PACKAGES:
        for source in sorted((root / package).rglob("*.py")):
            digest.update(source.read_bytes())
    return f"{__version__}/{digest.hexdigest()[:12]}"
