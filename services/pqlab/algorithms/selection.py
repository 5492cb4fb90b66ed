"""Choosing algorithms by what they are, as in `{family: lattice, level: 3}`."""

from collections.abc import Mapping, Sequence

from pqlab.errors import unknown
from pqlab_spec.catalog import Algorithm

from . import archive

PROPERTIES = ("family", "level", "standing", "kind")


def select(selector: Mapping[str, object], among: Sequence[Algorithm]) -> list[Algorithm]:
    """Those with every given property. A property may list several values."""
    for name, given in selector.items():
        if name not in PROPERTIES:
            raise ValueError(unknown("selector key", name, PROPERTIES))
        existing = sorted({str(getattr(each, name)) for each in among} - {"None"})
        for value in _wanted(given):
            if value not in existing:
                raise ValueError(unknown(name, value, existing))
    chosen = [each for each in among if fits(selector, each)]
    if not chosen:
        raise ValueError("the selector matches no algorithm")
    if "standing" in selector:
        return chosen
    meant = archive.last_resort([each.name for each in chosen])
    return [each for each in chosen if each.name in meant]


def fits(selector: Mapping[str, object], algorithm: Algorithm) -> bool:
    return all(str(getattr(algorithm, name)) in _wanted(given) for name, given in selector.items())


def _wanted(given: object) -> list[str]:
    return [str(value).lower() for value in (given if isinstance(given, list) else [given])]
