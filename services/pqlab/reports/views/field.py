"""The algorithms of a KEM or signature experiment, as the primitives' view sees them."""

from dataclasses import dataclass

from pqlab.algorithms import registry
from pqlab.analysis.doubts import is_portable
from pqlab.reports.charts import theme
from pqlab.reports.charts.marks import Mark
from pqlab_spec.catalog import Algorithm
from pqlab_spec.common import Case

from . import figures
from .frame import Frame

FAMILIES = {
    "lattice": theme.BLUE,
    "code": theme.ORANGE,
    "hybrid": theme.GREEN,
    "isogeny": theme.RED,
    "hash": theme.PINK,
    "multivariate": theme.SKY,
    "classical": theme.GREY,
    "other": theme.YELLOW,
}

# The classical algorithms that are set beside the higher levels, by their bits of security.
_CLASSICAL_LEVELS = {"P-384": 3, "ECDSA-P-384": 3, "RSA-7680": 3, "P-521": 5, "ECDSA-P-521": 5}


@dataclass(frozen=True)
class Kind:
    # What the holder of the public key does, what the holder of the secret key does, and what
    # passes between them.
    public: str
    secret: str
    output: str
    roles: tuple[str, str]
    operations: tuple[str, ...]
    # The operations of one use.
    use: tuple[str, ...]

    @property
    def sizes(self) -> tuple[str, ...]:
        return "public_key_size", "secret_key_size", f"{self.output}_size"

    @property
    def work(self) -> str:
        return " + ".join(self.use)

    @property
    def sent(self) -> str:
        return f"public key and {self.output}"


_EXCHANGE = ("keygen", "encaps", "decaps")
_KEM = Kind("encaps", "decaps", "ciphertext", ("sender", "receiver"), _EXCHANGE, _EXCHANGE)
_SIGNING = ("sign", "verify")
_SIGNATURE = Kind(
    "verify", "sign", "signature", ("verifier", "signer"), ("keygen", *_SIGNING), _SIGNING
)


class Field:
    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.kind = _KEM if frame.workload and frame.workload.name == "kem" else _SIGNATURE
        self.name = frame.namer(frame.cases, always=["algorithm"])
        self._summed = frame.joining(self.kind.use)

    def algorithm(self, case: Case) -> Algorithm:
        return registry.identify(
            "kem" if self.kind is _KEM else "signature", str(case["algorithm"])
        )

    def family(self, case: Case) -> str:
        family = self.algorithm(case).family
        return family if family in FAMILIES else "other"

    def level(self, case: Case) -> int | None:
        """1, 3 or 5, each standing also for the category above it."""
        algorithm = self.algorithm(case)
        if algorithm.family == "classical":
            return _CLASSICAL_LEVELS.get(algorithm.name, 1)
        return algorithm.level and algorithm.level - (algorithm.level + 1) % 2

    def is_standard_post_quantum(self, case: Case) -> bool:
        return self.algorithm(case).standing == "standard" and self.family(case) != "classical"

    def contends(self, case: Case) -> bool:
        return self.algorithm(case).standing != "broken" and self.family(case) != "classical"

    def ranked_name(self, case: Case) -> str:
        """A time says as much about the code as about the algorithm."""
        timed = self.frame.at(case, self.kind.secret)
        portable = timed and is_portable(timed.details.code_path)
        return self.name(case) + (" (portable)" if portable else "")

    def time(self, case: Case) -> Mark | None:
        parts = [self._summed.at(case, operation) for operation in self.kind.use]
        return figures.total(parts, self.ranked_name(case), self.family(case))

    def sent(self, case: Case) -> Mark | None:
        parts = [self.frame.at(case, size) for size in self.kind.sizes[::2]]
        return figures.total(parts, self.name(case), self.family(case))
