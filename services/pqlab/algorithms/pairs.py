"""Hybrids of a curve and a post-quantum algorithm, written `P-256+HQC-128`.

Every pair can be named. There are hundreds, so lists, selectors and most globs see only a few.
"""

import re

CURVES = ("X25519", "P-256", "P-384", "P-521")

# The KEMTLS study's.
_USUAL = {
    "P-256": "HQC-128 BIKE-L1 Classic-McEliece-348864 Dilithium2",
    "P-384": "HQC-192 BIKE-L3 Classic-McEliece-460896 Dilithium3",
    "P-521": "HQC-256 BIKE-L5 Classic-McEliece-6688128 Dilithium5",
}


def split(name: str) -> tuple[str | None, str]:
    """The curve, if this is a pair, and the rest."""
    curve, plus, rest = name.partition("+")
    return (curve, rest) if plus and curve in CURVES else (None, name)


def is_listed(name: str) -> bool:
    curve, rest = split(name)
    return curve is None or rest in _USUAL.get(curve, "").split()


def within_reach(glob: str, name: str) -> bool:
    """Whether a glob may stand for this name. One with a pair's `+` reaches every pair."""
    if re.search(r"(?<!sphincs)\+", glob.lower()):
        return split(name)[0] is not None
    return is_listed(name)
