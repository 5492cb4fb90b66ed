"""The algorithms that pqlab knows by name. Levels are the NIST categories that liboqs 0.13 claims.

Standing is as of that release, April 2025. `retired` means superseded or dropped by NIST;
`candidate` means that a standards body was still working on it.
"""

from collections.abc import Iterator
from functools import cache
from itertools import product

from pqlab_spec.catalog import Algorithm, Kind, Standing

from . import archive, pairs

Levels = dict[str, int | None]

_CURVES = {"256": ("prime256v1",), "384": (), "521": ()}
_RSA_SIZES = ("2048", "3072", "4096", "7680")
_BY_BITS: Levels = {"128": 1, "192": 3, "256": 5}


def identify(kind: Kind, name: str) -> Algorithm:
    """An algorithm that only a user's runner knows keeps its name, and nothing is guessed."""
    return _known().get((kind, name)) or _pair(kind, name) or Algorithm(name=name, kind=kind)


def everything() -> list[Algorithm]:
    return list(_known().values())


def _pair(kind: Kind, name: str) -> Algorithm | None:
    curve, rest = pairs.split(name)
    half = _known().get((kind, rest))
    if curve is None or half is None:
        return None
    construction = "DHKEM (RFC 9180)" if kind == "kem" else "ECDSA"
    return Algorithm(
        name=name,
        kind=kind,
        family="hybrid",
        level=half.level,
        # No standard joins the two in this way, even where each half has one.
        standing=None if half.standing == "standard" else half.standing,
        specification=f"{half.specification}, joined with {construction}",
    )


@cache
def _known() -> dict[tuple[Kind, str], Algorithm]:
    every = (*_classical(), *_kems(), *archive.algorithms(), *_signatures())
    return {(each.kind, each.name): each for each in every}


def _classical() -> Iterator[Algorithm]:
    def one(kind: Kind, name: str, specification: str, *aliases: str) -> Algorithm:
        return Algorithm(
            name=name,
            kind=kind,
            family="classical",
            standing="standard",
            specification=specification,
            aliases=aliases,
        )

    yield one("kem", "X25519", "RFC 7748", "ECDH-X25519")
    yield one("signature", "Ed25519", "RFC 8032")
    for bits, more in _CURVES.items():
        names = (f"P-{bits}", f"secp{bits}r1", *more)
        yield one("kem", names[0], "SP 800-56A", *names[1:], *(f"ECDH-{n}" for n in names))
        yield one("signature", f"ECDSA-P-{bits}", "FIPS 186-5", *names, f"ECDSA-{names[1]}")
    for bits in _RSA_SIZES:
        name = f"RSA-{bits}"
        yield one("kem", name, "RFC 8017, OAEP", f"RSA-OAEP-{bits}", f"{name}-OAEP")
        yield one("signature", name, "RFC 8017, PSS", f"RSA-PSS-{bits}", f"{name}-PSS")


def _sets(
    kind: Kind, family: str, standing: Standing, specification: str, pattern: str, levels: Levels
) -> Iterator[Algorithm]:
    for parameters, level in levels.items():
        yield Algorithm(
            name=pattern.format(parameters),
            kind=kind,
            family=family,
            level=level,
            standing=standing,
            specification=specification,
        )


def _kems() -> Iterator[Algorithm]:
    kyber: Levels = {"512": 1, "768": 3, "1024": 5}
    yield from _sets("kem", "lattice", "standard", "FIPS 203", "ML-KEM-{}", kyber)
    yield from _sets("kem", "lattice", "retired", "round 3", "Kyber{}", kyber)
    yield from _sets("kem", "lattice", "candidate", "round 3", "sntrup{}", {"761": 2})
    for generator in ("AES", "SHAKE"):
        frodo: Levels = {"640": 1, "976": 3, "1344": 5}
        yield from _sets(
            "kem", "lattice", "candidate", "round 3", "FrodoKEM-{}-" + generator, frodo
        )
    yield from _sets("kem", "code", "candidate", "2023-04-30", "HQC-{}", _BY_BITS)
    yield from _sets("kem", "code", "retired", "round 4", "BIKE-L{}", {"1": 1, "3": 3, "5": 5})
    mceliece: Levels = {"348864": 1, "460896": 3, "6688128": 5, "6960119": 5, "8192128": 5}
    for pattern in ("Classic-McEliece-{}", "Classic-McEliece-{}f"):
        yield from _sets("kem", "code", "candidate", "round 4", pattern, mceliece)
    groups: Levels = {"X25519MLKEM768": 3, "SecP256r1MLKEM768": 3, "SecP384r1MLKEM1024": 5}
    yield from _sets(
        "kem", "hybrid", "standard", "FIPS 203, in the IETF's TLS groups", "{}", groups
    )


def _signatures() -> Iterator[Algorithm]:
    kind: Kind = "signature"
    ml_dsa: Levels = {"44": 2, "65": 3, "87": 5}
    yield from _sets(kind, "lattice", "standard", "FIPS 204", "ML-DSA-{}", ml_dsa)
    yield from _sets(kind, "lattice", "retired", "3.1", "Dilithium{}", {"2": 2, "3": 3, "5": 5})
    for pattern in ("Falcon-{}", "Falcon-padded-{}"):
        yield from _sets(kind, "lattice", "candidate", "round 3", pattern, {"512": 1, "1024": 5})
    for hash_name, goal in product(("SHA2", "SHAKE"), "fs"):
        pattern = f"SPHINCS+-{hash_name}-{{}}{goal}-simple"
        yield from _sets(kind, "hash", "retired", "3.1", pattern, _BY_BITS)
        pattern = f"SLH-DSA-{hash_name}-{{}}{goal}"
        yield from _sets(kind, "hash", "standard", "FIPS 205", pattern, _BY_BITS)
    mayo: Levels = {"1": 1, "2": 1, "3": 3, "5": 5}
    yield from _sets(kind, "multivariate", "candidate", "round 2", "MAYO-{}", mayo)
    for pattern in ("OV-{}", "OV-{}-pkc", "OV-{}-pkc-skc"):
        uov: Levels = {"Is": 1, "Ip": 1, "III": 3, "V": 5}
        yield from _sets(kind, "multivariate", "candidate", "round 2", pattern, uov)
    for problem, goal in product(("rsdp", "rsdpg"), ("balanced", "fast", "small")):
        yield from _sets(kind, "code", "candidate", "2.0", f"cross-{problem}-{{}}-{goal}", _BY_BITS)
