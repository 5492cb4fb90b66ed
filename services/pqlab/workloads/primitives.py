"""The workloads `kem` and `signature`: one operation of one algorithm at a time."""

from collections.abc import Callable
from fnmatch import fnmatchcase

from pqlab.algorithms import pairs, registry
from pqlab_spec.catalog import Kind
from pqlab_spec.common import Case
from pqlab_spec.results import Doubt

from . import implementations
from .definition import Metric, Step, Workload
from .factors import AlgorithmChoice, Number

# Operations that retry until a random trial succeeds. Their slow calls are real cost, which a
# median would hide.
_LONG_TAILED = {
    "keygen": ("RSA-*", "Classic-McEliece-*", "Falcon-*"),
    "sign": ("ML-DSA-*", "Dilithium*"),
}

# Rough seconds for the slowest calls, so that the estimate of `--dry-run` is not far out.
_SLOW = {
    "keygen": {
        "RSA-2048": 0.1,
        "RSA-3072": 0.3,
        "RSA-4096": 1.0,
        "Classic-McEliece-*": 0.25,
        "SPHINCS+-*s-simple": 0.06,
        "SLH-DSA-*s": 0.2,
    },
    "sign": {
        "SPHINCS+-*s-simple": 0.6,
        "SPHINCS+-*f-simple": 0.04,
        "SLH-DSA-*s": 2.0,
        "SLH-DSA-*f": 0.1,
    },
}


def is_long_tailed(operation: str, algorithm: str) -> bool:
    _, name = pairs.split(algorithm)
    return any(fnmatchcase(name, glob) for glob in _LONG_TAILED.get(operation, ()))


def typical_seconds(operation: str, algorithm: str) -> float:
    _, name = pairs.split(algorithm)
    return next((s for glob, s in _SLOW.get(operation, {}).items() if fnmatchcase(name, glob)), 0)


def _timing(operation: str, help: str) -> Metric:
    def long_tailed(case: Case) -> bool:
        return is_long_tailed(operation, str(case["algorithm"]))

    return Metric(operation, "ns", help, long_tailed=long_tailed, as_rate=True, in_cycles=True)


def _steps(*operations: str) -> Callable[[Case], list[Step]]:
    def step(operation: str, algorithm: str) -> Step:
        seconds = typical_seconds(operation, algorithm)
        if is_long_tailed(operation, algorithm):
            return Step(operation, weight=4, min_samples=2, typical_seconds=seconds)
        return Step(operation, typical_seconds=seconds)

    def steps(case: Case) -> list[Step]:
        timed = [step(operation, str(case["algorithm"])) for operation in operations]
        seconds = sum(each.typical_seconds for each in timed)
        return [*timed, Step("memory", typical_seconds=seconds, extra=True)]

    return steps


def _algorithm(kind: Kind) -> AlgorithmChoice:
    return AlgorithmChoice(name="algorithm", help="What is timed.", kinds=(kind,), required=True)


def known_flaws(algorithm: str) -> list[Doubt]:
    if registry.identify("kem", algorithm).standing == "broken":
        message = "SIKE is broken: Castryck and Decru recovered its secret keys in 2022."
        return [Doubt(kind="broken", message=message, advice="Never use it.")]
    if pairs.split(algorithm)[1] not in ("HQC-128", "HQC-192", "HQC-256"):
        return []
    return [
        Doubt(
            kind="known_flaw",
            message="The HQC of liboqs 0.13 has a known flaw in its IND-CCA2 security.",
            advice="Use these figures for cost only, and do not deploy this version.",
        )
    ]


_KEYGEN = _timing("keygen", "Making a key pair.")
_KEY_SIZES = (
    Metric("public_key_size", "B", "The public key as sent."),
    Metric("secret_key_size", "B", "The secret key as stored.", statistic="mean"),
)
_MEMORY = (
    Metric("stack", "B", "The deepest stack. Each operation is a part; the whole is the largest."),
    Metric("heap", "B", "The most heap in use at once, outputs aside. With parts, as stack."),
)

KEM = Workload(
    name="kem",
    summary="Key encapsulation, with Diffie-Hellman and RSA-OAEP in the same shape.",
    own_factors=(_algorithm("kem"), *implementations.factors("kem")),
    metrics=(
        _KEYGEN,
        _timing("encaps", "Making a secret and its ciphertext. ECDH makes its ephemeral key here."),
        _timing("decaps", "Recovering the secret."),
        *_KEY_SIZES,
        Metric("ciphertext_size", "B", "The ciphertext."),
        Metric("shared_secret_size", "B", "The shared secret."),
        *_MEMORY,
    ),
    steps=_steps("keygen", "encaps", "decaps"),
    warnings=lambda case: known_flaws(str(case["algorithm"])),
)

SIGNATURE = Workload(
    name="signature",
    summary="Stateless signatures.",
    own_factors=(
        _algorithm("signature"),
        *implementations.factors("signature"),
        Number(name="message_size", help="Bytes signed.", default=32, minimum=0, maximum=16 << 20),
    ),
    metrics=(
        _KEYGEN,
        _timing("sign", "Signing a message, hashing included."),
        _timing("verify", "Verifying a signature, hashing included."),
        *_KEY_SIZES,
        Metric(
            "signature_size", "B", "The signature. Falcon's and a hybrid's vary.", statistic="mean"
        ),
        *_MEMORY,
    ),
    steps=_steps("keygen", "sign", "verify"),
)
