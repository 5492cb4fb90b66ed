"""KEMs that no current library has, kept so that older studies can be repeated.

A pattern stands for them only where it can mean nothing else, so `*` and `HQC-*` leave them out.
"""

from collections.abc import Iterator, Sequence
from functools import cache

from pqlab_spec.catalog import Algorithm, Standing


def holds(name: str) -> bool:
    return name in sources()


def last_resort(names: Sequence[str]) -> list[str]:
    """What a pattern that matches all of these stands for."""
    return [name for name in names if not holds(name)] or list(names)


@cache
def sources() -> dict[str, str]:
    """The implementation that has each of them."""
    return {each.name: implementation for each, implementation in _entries()}


def algorithms() -> list[Algorithm]:
    return [each for each, _ in _entries()]


def _entries() -> Iterator[tuple[Algorithm, str]]:
    """Levels are those that the implementation claims."""
    for name, level in {"LightSaber": 1, "Saber": 3, "FireSaber": 5}.items():
        yield _kem(name, "lattice", level, "round 3", f"{name}-KEM"), "liboqs-0.7"
    hps = {"HPS-2048-509": 1, "HPS-2048-677": 3, "HPS-4096-821": 5, "HPS-4096-1229": 5}
    for parameters, level in (hps | {"HRSS-701": 3, "HRSS-1373": 5}).items():
        yield _kem(f"NTRU-{parameters}", "lattice", level, "round 3"), "liboqs-0.7"
    for bits, level in {128: 1, 192: 3, 256: 5}.items():
        name, alias = f"HQC-{bits}-round3", f"HQC-RMRS-{bits}"
        yield _kem(name, "code", level, "round 3, 2020-10-01", alias), "liboqs-0.7"
    for prime, level in {434: 1, 503: 2, 610: 3, 751: 5}.items():
        for name in (f"SIKE-p{prime}", f"SIKE-p{prime}-compressed"):
            yield _kem(name, "isogeny", level, "round 3", standing="broken"), "liboqs-0.7"
    for size, level in {512: 1, 1024: 5}.items():
        name = f"NewHope-{size}-CCA"
        yield _kem(name, "lattice", level, "round 2", f"NewHope{size}-CCAKEM"), "pqclean"
    for name, level in {"BabyBear": 1, "MamaBear": 3, "PapaBear": 5}.items():
        yield _kem(name, "lattice", level, "round 2", f"ThreeBears-{name}"), "pqclean"


def _kem(
    name: str, family: str, level: int, version: str, *aliases: str, standing: Standing = "retired"
) -> Algorithm:
    return Algorithm(
        name=name,
        kind="kem",
        family=family,
        level=level,
        standing=standing,
        specification=version,
        aliases=aliases,
    )
