"""From another tool's name for an algorithm to ours. Nothing is guessed."""

from functools import cache
from typing import NamedTuple

from pqlab.algorithms import names, registry
from pqlab_spec.catalog import Kind
from pqlab_spec.results import Doubt

from .sheets import Sizes

KINDS: tuple[Kind, ...] = ("kem", "signature")

_OTHERS_NAMES: dict[Kind, dict[str, str]] = {
    "kem": {
        f"{prefix}{bits}": f"P-{bits}" for prefix in ("nistp", "ecp") for bits in (256, 384, 521)
    }
    | {
        f"mceliece{size}{fast}": f"Classic-McEliece-{size}{fast}"
        for size in (348864, 460896, 6688128, 6960119, 8192128)
        for fast in ("", "f")
    },
    "signature": {f"nistp{bits}": f"ECDSA-P-{bits}" for bits in (256, 384, 521)},
}

# Names that several versions of a specification have had, with the sizes of the version we mean.
_SIZES = {
    "HQC-128": Sizes(2249, 4433),
    "HQC-192": Sizes(4522, 8978),
    "HQC-256": Sizes(7245, 14421),
    "HQC-128-round3": Sizes(2249, 4481),
    "HQC-192-round3": Sizes(4522, 9026),
    "HQC-256-round3": Sizes(7245, 14469),
    "Kyber512": Sizes(800, 768),
    "Kyber768": Sizes(1184, 1088),
    "Kyber1024": Sizes(1568, 1568),
    "BIKE-L1": Sizes(1541, 1573),
    "BIKE-L3": Sizes(3083, 3115),
    "BIKE-L5": Sizes(5122, 5154),
    **{
        f"Classic-McEliece-{parameters}{fast}": sizes
        for parameters, sizes in {
            348864: Sizes(261120, 96),
            460896: Sizes(524160, 156),
            6688128: Sizes(1044992, 208),
            6960119: Sizes(1047319, 194),
            8192128: Sizes(1357824, 208),
        }.items()
        for fast in ("", "f")
    },
    "Dilithium2": Sizes(1312, 2420),
    "Dilithium3": Sizes(1952, 3293),
    "Dilithium5": Sizes(2592, 4595),
    "MAYO-1": Sizes(1420, 454),
    "MAYO-2": Sizes(4912, 186),
    "MAYO-3": Sizes(2986, 681),
    "MAYO-5": Sizes(5554, 964),
    **{
        f"cross-{problem}-{goal}": Sizes(public_key, signature)
        for problem, (public_key, *signatures) in {
            "rsdp-128": (77, 13152, 18432, 12432),
            "rsdp-192": (115, 29853, 41406, 28391),
            "rsdp-256": (153, 53527, 74590, 50818),
            "rsdpg-128": (54, 9120, 11980, 8960),
            "rsdpg-192": (83, 22464, 26772, 20452),
            "rsdpg-256": (106, 40100, 48102, 36454),
        }.items()
        for goal, signature in zip(("balanced", "fast", "small"), signatures, strict=True)
    },
}
# A standard's name has had one meaning, so it is in doubt only if the sizes contradict it.
_STANDARD_SIZES = {
    "ML-KEM-512": Sizes(800, 768),
    "ML-KEM-768": Sizes(1184, 1088),
    "ML-KEM-1024": Sizes(1568, 1568),
    "ML-DSA-44": Sizes(1312, 2420),
    "ML-DSA-65": Sizes(1952, 3309),
    "ML-DSA-87": Sizes(2592, 4627),
}
SIZES = _SIZES | _STANDARD_SIZES

_UNKNOWN = Doubt(
    kind="unknown_algorithm",
    message="pqlab does not know this algorithm, and has kept the file's name for it.",
    advice="It is compared only with results of the very same name.",
)
_UNCHECKED = Doubt(
    kind="unchecked_version",
    message="Several versions have had this name, and the file gives no sizes to tell which it is.",
    advice="Check the version before comparing. liboqs's tools print sizes with --info.",
)
_OTHER_VERSION = Doubt(
    kind="other_version",
    message="These sizes are not those of the version that pqlab knows by this name.",
    advice="It is kept apart, under a name that holds its public key's and its output's sizes.",
)


class Identity(NamedTuple):
    name: str
    warnings: tuple[Doubt, ...] = ()


def known(kind: Kind, name: str) -> str | None:
    return _spellings(kind).get(names.fold(name))


def kinds_of(name: str) -> list[Kind]:
    folded = names.fold(name)
    return [kind for kind in KINDS if folded in _spellings(kind)]


def identify(kind: Kind | None, name: str, sizes: Sizes | None) -> Identity:
    ours = known(kind, name) if kind else None
    if ours is None:
        return Identity(name, (_UNKNOWN,))
    if sizes is None or ours not in SIZES:
        in_doubt = ours in _SIZES and not ours.endswith("-round3")
        return Identity(ours, (_UNCHECKED,) if in_doubt else ())
    for version in (ours, f"{ours}-round3"):
        if SIZES.get(version) == sizes:
            return Identity(version)
    return Identity(f"{name} ({sizes.public_key} B, {sizes.sent} B)", (_OTHER_VERSION,))


@cache
def _spellings(kind: Kind) -> dict[str, str]:
    return _OTHERS_NAMES[kind] | {
        names.fold(name): each.name
        for each in registry.everything()
        if each.kind == kind
        for name in (*each.aliases, each.name)
    }
