"""A rough time for one chain, for `--dry-run` and for timeouts. No result comes from here."""

import math
from fnmatch import fnmatchcase
from typing import NamedTuple

from pqlab_spec.common import Case


class _Scheme(NamedTuple):
    sign_ms: float
    verify_ms: float
    size: int


# Between the languages, on a server CPU of about 2021.
_SCHEMES = {
    "Ed25519": _Scheme(0.035, 0.1, 64),
    "ECDSA-*": _Scheme(0.035, 0.08, 64),
    "RSA-*": _Scheme(0.8, 0.03, 256),
    "ML-DSA-44": _Scheme(0.4, 0.08, 2420),
    "ML-DSA-*": _Scheme(0.7, 0.15, 4000),
    "Falcon-*": _Scheme(0.4, 0.06, 1000),
    "SLH-DSA-*-128s": _Scheme(600, 0.7, 7856),
    "SLH-DSA-*s": _Scheme(1500, 1.5, 23_000),
    "SLH-DSA-*f": _Scheme(70, 3, 35_000),
    "*": _Scheme(1, 0.1, 3000),
}
_HASHING_SECONDS_A_BYTE = 2e-9
_MOVING_SECONDS_A_BYTE = 1.5e-9


def count(case: Case, factor: str) -> int:
    return int(case[factor] or 0)


def typical_seconds(case: Case) -> float:
    scheme = next(s for glob, s in _SCHEMES.items() if fnmatchcase(str(case["signature"]), glob))
    reached, mean_depth = _reach(case)
    messages = reached
    if case["topology"] == "gossip":
        messages *= min(count(case, "fanout"), count(case, "length") - 1)
    verifications = reached - 1.0
    if case["verify"] == "all":
        verifications *= mean_depth
    elif case["verify"] == "final":
        verifications += reached if case["topology"] == "line" else reached * mean_depth / 2
    size = count(case, "payload") + mean_depth * scheme.size
    # A plain signature covers the whole chain, and serves for all of its signer's messages.
    signatures = reached if case["format"] == "plain" else messages
    hashed = (signatures + verifications) * size if case["format"] == "plain" else 0
    return (
        (signatures * scheme.sign_ms + verifications * scheme.verify_ms) / 1000
        + hashed * _HASHING_SECONDS_A_BYTE
        + messages * size * _MOVING_SECONDS_A_BYTE
    )


def _reach(case: Case) -> tuple[float, float]:
    """The processes that the chain reaches, and the links that it has on average."""
    length, crashed, fanout = (count(case, name) for name in ("length", "crashed", "fanout"))
    if case["topology"] == "vcube":
        return length - crashed, math.log2(length) / 2
    if fanout > 1:
        return length - crashed, max(1, math.log(length, fanout))
    # One path, which ends at the first crash or, in gossip, at the first process met twice.
    reached = length / (crashed + 1)
    if case["topology"] == "gossip":
        reached = min(reached, math.sqrt(2 * length))
    return reached, reached / 2
