"""The settings in which an algorithm is weighed against the classical one that it replaces."""

from collections.abc import Callable
from dataclasses import dataclass, field

from pqlab.algorithms import pairs
from pqlab_spec.catalog import Kind
from pqlab_spec.common import Case

# The TLS groups that hold each ML-KEM, the most deployed first.
_GROUPS = {
    "ML-KEM-768": ("X25519MLKEM768", "SecP256r1MLKEM768"),
    "ML-KEM-1024": ("SecP384r1MLKEM1024",),
}


@dataclass(frozen=True, kw_only=True)
class Setting:
    name: str
    workload: str
    # Where the algorithm stands, and the other factors that may change along with it.
    factors: tuple[str, ...]
    following: tuple[str, ...] = ()
    # What is compared: each metric's name for people.
    costs: dict[str, str]
    # The levels of the usual baseline, and of the usual case where it is not the default one.
    baseline: Case
    usual: Case = field(default_factory=dict)
    # The names under which an algorithm is used here, the usual one first.
    forms: Callable[[str], list[str]] = lambda name: [name]
    # The levels that an algorithm implies for the factors that follow it.
    implies: Callable[[str], Case] = lambda name: {}
    rounds: int = 10

    def experiment(self, algorithm: str) -> dict[str, object]:
        """One that measures the algorithm here."""
        form = self.forms(algorithm)[0]
        levels = dict.fromkeys(self.factors, form) | self.implies(form)
        return {
            "workload": self.workload,
            "matrix": [self.usual | levels, self.usual | self.baseline],
            "baseline": self.baseline,
            "rounds": self.rounds,
        }


def _key_exchanges(name: str) -> list[str]:
    """TLS is moving to hybrids, so they come first where there is a standard one."""
    return [*_GROUPS.get(name, ()), name, *(f"{curve}+{name}" for curve in pairs.CURVES)]


_CAS = ("intermediate_ca", "root_ca")
_CLASSICAL_CHAIN: Case = dict.fromkeys(("authentication", *_CAS), "ECDSA-P-256")
_LINK: Case = {"network": "model", "link": "broadband"}
_TLS_COSTS = {
    "time_to_send": "time to send",
    "server_cpu": "server's CPU",
    "bytes_up": "bytes up",
    "bytes_down": "bytes down",
}


def _board(baseline: str) -> Setting:
    return Setting(
        name="on a board",
        workload="embedded",
        factors=("algorithm",),
        following=("implementation", "phases"),
        costs={"total": "all operations", "stack": "stack"},
        baseline={"algorithm": baseline},
        rounds=5,
    )


SETTINGS: dict[Kind, list[Setting]] = {
    "kem": [
        Setting(
            name="as a primitive",
            workload="kem",
            factors=("algorithm",),
            following=("implementation", "key_form", "benchmark"),
            costs={
                "keygen": "key generation",
                "encaps": "encapsulation",
                "decaps": "decapsulation",
                "public_key_size": "public key",
                "ciphertext_size": "ciphertext",
            },
            baseline={"algorithm": "X25519"},
        ),
        Setting(
            name="in TLS",
            workload="kemtls",
            factors=("key_exchange",),
            costs=_TLS_COSTS,
            baseline={"key_exchange": "X25519"},
            usual=_CLASSICAL_CHAIN | _LINK,
            forms=_key_exchanges,
        ),
        Setting(
            name="in Matrix",
            workload="matrix",
            factors=("ratchet_kem", "setup_kem"),
            following=("mode",),
            costs={
                "setup_time": "setup time",
                "rotation_time": "rotation time",
                "setup_bytes": "setup bytes",
                "rotation_bytes": "rotation bytes",
            },
            baseline={"mode": "classical"},
            usual={"replies": "forced"},
        ),
        _board("P-256"),
    ],
    "signature": [
        Setting(
            name="as a primitive",
            workload="signature",
            factors=("algorithm",),
            following=("implementation", "key_form", "benchmark"),
            costs={
                "keygen": "key generation",
                "sign": "signing",
                "verify": "verification",
                "public_key_size": "public key",
                "signature_size": "signature",
            },
            baseline={"algorithm": "Ed25519"},
        ),
        Setting(
            name="in TLS",
            workload="kemtls",
            factors=("authentication",),
            following=_CAS,
            costs={metric: name for metric, name in _TLS_COSTS.items() if metric != "bytes_up"},
            baseline=_CLASSICAL_CHAIN,
            usual=_LINK,
            implies=lambda name: dict.fromkeys(_CAS, name),
        ),
        Setting(
            name="in a chain",
            workload="chain",
            factors=("signature",),
            costs={"total": "time", "message_size": "last message"},
            baseline={"signature": "Ed25519"},
        ),
        _board("ECDSA-P-256"),
    ],
}

# Settings that have no use for that kind of algorithm, and why.
NOT_APPLICABLE: dict[Kind, tuple[str, str]] = {
    "kem": ("in a chain", "a chain uses only signatures"),
    "signature": ("in Matrix", "the hybrid Olm changes only the key agreement"),
}

# The standards that stand for a level. ML-DSA has no level 1, and ML-KEM no level 2 or 4.
STANDARDS = {
    1: ("ML-KEM-512", "ML-DSA-44"),
    2: ("ML-KEM-768", "ML-DSA-44"),
    3: ("ML-KEM-768", "ML-DSA-65"),
    4: ("ML-KEM-1024", "ML-DSA-87"),
    5: ("ML-KEM-1024", "ML-DSA-87"),
}
